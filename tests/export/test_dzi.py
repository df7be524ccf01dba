"""The format dzi: its tiles against the PNG, its folder, and the real OpenSeadragon."""

import io
import math
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from tests.support.helpers import ROOT, files, pixels, run, save

WALK = {"simulation": {"limit": 200}, "layers": [{"mark": "path", "width": 0.4}]}
NAMESPACE = "{http://schemas.microsoft.com/deepzoom/2008}"


def write(scene, size, **settings):
    outputs = [{"format": "dzi", "size": size, **settings}, {"format": "png", "size": size}]
    return run(save({**scene, "outputs": outputs}, "a.yaml"), "-o", "./")


def levels_of(path, mode="RGB"):
    """Yield each level from the finest, put together as the Deep Zoom format lays it out."""
    image = ElementTree.parse(path).getroot()
    side, overlap = int(image.get("TileSize")), int(image.get("Overlap"))
    full = [int(image.find(f"{NAMESPACE}Size").get(name)) for name in ("Height", "Width")]
    finest = math.ceil(math.log2(max(full)))
    for level in range(finest, -1, -1):
        height, width = (math.ceil(length / 2 ** (finest - level)) for length in full)
        whole = np.full((height, width, len(mode)), -1)
        for row, column in np.ndindex(math.ceil(height / side), math.ceil(width / side)):
            name = f"{Path(path).stem}_files/{level}/{column}_{row}.{image.get('Format')}"
            top, left = (max(0, index * side - overlap) for index in (row, column))
            place = whole[top : (row + 1) * side + overlap, left : (column + 1) * side + overlap]
            tile = pixels(name, mode)
            assert tile.shape == place.shape
            assert image.get("Format") == "jpg" or ((place == tile) | (place < 0)).all()
            place[:] = tile
        yield whole


def mean_of_fours(image):
    image = np.pad(image, [(0, len(image) % 2), (0, image.shape[1] % 2), (0, 0)], "edge")
    return (image[::2, ::2] + image[1::2, ::2] + image[::2, 1::2] + image[1::2, 1::2]) / 4


@pytest.mark.parametrize("size", ["1021x601", "3x1531", "511x510", 1])
def test_the_finest_level_is_the_png_and_each_other_is_its_mean(size, monkeypatch):
    # Strips of an odd height, which end at every kind of place in a tile.
    monkeypatch.setattr("render.export.still.Still.strip_rows", 73)
    write({**WALK, "camera": {"span": 9}, "canvas": {"margin": 0}}, size)
    expected = pixels("a.png")
    for number, level in enumerate(levels_of("a.dzi")):
        assert np.abs(level - expected).max() <= (0.51 if number else 0)
        expected = mean_of_fours(level)
    assert level.shape == (1, 1, 3)


def test_cells_are_averaged_in_linear_light_as_the_renderer_averages_them():
    layers = [{"mark": "cells", "of": "board", "shades": ["black", "white"]}]
    write(
        {"layers": layers, "camera": {"span": 16, "center": [0.5, 0.5]}, "canvas": {"margin": 0}},
        16,
    )
    _, half, *_ = levels_of("a.dzi")
    assert (half == 188).all()  # Half of the light is 188 in sRGB.


def test_png_tiles_keep_transparency_and_jpg_tiles_say_that_they_do_not():
    scene = {**WALK, "canvas": {"background": "transparent"}}
    write(scene, 90)
    assert np.array_equal(next(levels_of("a.dzi", "RGBA")), pixels("a.png", "RGBA"))
    assert "a jpg tile has no transparency" in write(scene, 90, tiles="jpg").stderr
    assert next(levels_of("a.dzi"))[0, 0].min() > 250
    write(scene, 2)
    assert files("a_files") == ["0/0_0.png", "1/0_0.png"]


@pytest.mark.parametrize("name", ["notes.txt", "3/notes.txt", "3/0_0.png", "9/0_0.png"])
def test_a_folder_with_a_file_of_the_users_is_not_replaced(name):
    write(WALK, 8)
    mine = Path("a_files", name)
    mine.parent.mkdir(exist_ok=True)
    mine.write_bytes(Path("a.png").read_bytes())
    before = {file: Path(file).read_bytes() for file in files()}
    assert "other files than tiles" in run("a.yaml", "-o", "a.dzi", status=2).stderr
    assert {file: Path(file).read_bytes() for file in files()} == before


def test_a_failed_render_leaves_the_earlier_pyramid(monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    write(WALK, 8)
    before = {file: Path(file).read_bytes() for file in files()}
    monkeypatch.setattr("render.export.web.tiles.halved", fail)
    run("a.yaml", "-o", "a.dzi", "--size", 600, status=1)
    assert {file: Path(file).read_bytes() for file in files()} == before


def test_resume_mends_a_damaged_tile_and_the_recipe_makes_the_same_pyramid():
    write({**WALK, "overlay": [{"text": "]]> -- </Recipe>"}]}, 8)
    tile = Path("a_files/3/0_0.png")
    whole = tile.read_bytes()
    tile.write_bytes(whole[:-20])
    run("a.yaml", "-o", "./", "--resume")
    assert tile.read_bytes() == whole
    run("a.dzi", "-o", "b.dzi")
    assert Path("b.dzi").read_bytes() == Path("a.dzi").read_bytes()
    assert np.array_equal(next(levels_of("b.dzi")), pixels("a.png"))


@pytest.mark.parametrize("tab", [{"viewport": {"width": 550, "height": 300}}], indirect=True)
def test_openseadragon_opens_it(tab):
    write(WALK, "1100x600")
    save('<body style="margin: 0"><div id="viewer" style="height: 100vh"></div>', "index.html")
    # The browser's requests are answered from the test's folder, and reach no server.
    origin = "http://127.0.0.1:8000/"
    tab.route("**/*", lambda route: route.fulfill(path=route.request.url.removeprefix(origin)))
    tab.goto(f"{origin}index.html")
    tab.add_script_tag(path=ROOT / "tests/support/openseadragon/openseadragon.min.js")
    tab.evaluate("""() => {
        window.viewer = OpenSeadragon({
            id: "viewer", tileSources: "a.dzi", showNavigationControl: false, drawer: "canvas",
        });
    }""")

    def shown():
        tab.evaluate(
            "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        tab.wait_for_function("viewer.world.getItemAt(0)?.getFullyLoaded()")
        return pixels(io.BytesIO(tab.screenshot()))

    whole = pixels("a.png")
    assert np.abs(shown() - mean_of_fours(whole)).mean() < 2
    # At full size, this view crosses the corner of four tiles.
    tab.evaluate("""() => {
        const {viewport} = viewer;
        viewport.fitBounds(viewport.imageToViewportRectangle(300, 280, 550, 300), true);
    }""")
    assert np.abs(shown() - whole[280:580, 300:850]).mean() < 1
