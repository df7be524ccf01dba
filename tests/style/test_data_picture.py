"""A picture or lettering as the scene's data."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

import render
from render.scene.watcher import Watcher
from render.studio.server import file_routes
from render.style import image_files
from tests.studio.test_added_layers import Client
from tests.support.helpers import at, drawn_as, load, picture, pixels, resolved, run, save

BY_DATA = [{"mark": "dots", "color": {"by": "data"}}]
BLACK_TO_WHITE = {"by": "data", "domain": [0, 1], "palette": ["black", "white"]}


def write(levels, name="own.png", **options):
    Image.fromarray(np.asarray(levels, np.uint8)).save(name, **options)
    return name


def linear(levels):
    srgb = np.asarray(levels) / 255
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def encoded(light):
    return np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055).item()


def data_by_cell(data, board="spiral"):
    """Each cell's value in a scene's data."""
    scene = load({"data": data, "simulation": {"board": board, "limit": 0}, "layers": BY_DATA})
    simulation = scene._scene.simulation
    cells = simulation.board.region.cells_of(simulation.data.labels)
    return dict(zip(map(tuple, cells.tolist()), simulation.data.values, strict=True))


def test_a_square_has_the_mean_luminance_under_it():
    grey, red, clear = (128, 128, 128, 255), (255, 0, 0, 255), (0, 0, 0, 0)
    black, white = (0, 0, 0, 255), (255, 255, 255, 255)
    row = [black, black, grey, grey, black, white, red, red, clear, clear]
    found = data_by_cell({"image": write([row, row]), "span": 5, "center": [10, -3]})
    expected = [0, 128 / 255, encoded(0.5), encoded(0.2126), 1]
    assert found == pytest.approx({(8 + x, -3): expected[x] for x in range(5)}, abs=1e-5)
    assert found[12, -3] == 1


@pytest.mark.parametrize("board", ["spiral", "hex"])
@pytest.mark.parametrize("shape", [(3, 4), (47, 31)])
def test_means_agree_with_counting_points(board, shape, monkeypatch):
    monkeypatch.setattr(image_files, "_BAND_PIXELS", 100)
    levels = np.random.default_rng(1).integers(0, 256, shape)
    found = data_by_cell({"image": write(levels), "span": 4.6, "center": [0.2, -0.1]}, board)

    light = np.kron(linear(levels), np.ones((600 // max(shape),) * 2))
    rows, columns = light.shape
    step = 4.6 / max(rows, columns)
    down, across = np.mgrid[:rows, :columns] + 0.5
    points = 0.2 - 0.1j + step * (across - columns / 2 - 1j * (down - rows / 2))
    up = np.exp(1j * np.pi / 3) if board == "hex" else 1j
    cells = [(x, y) for x in range(-4, 5) for y in range(-3, 4)]
    nearest = np.argmin([abs(points - x - y * up).astype("f4") for x, y in cells], axis=0)
    expected = {}
    for index, (x, y) in enumerate(cells):
        offset = (x + y * up - (0.2 - 0.1j)) / step
        if abs(offset.real) <= columns / 2 and abs(offset.imag) <= rows / 2:
            expected[x, y] = encoded(light[nearest == index].mean())
    assert found == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_picture_is_turned_the_right_way_up_band_by_band(orientation, monkeypatch):
    monkeypatch.setattr(image_files, "_BAND_PIXELS", 5)
    exif = Image.Exif()
    exif[0x0112] = orientation
    write(np.arange(15).reshape(3, 5) * 17, exif=exif)
    upright = np.asarray(ImageOps.exif_transpose(Image.open("own.png"))) / 255
    rows, columns = upright.shape
    expected = {(x - columns // 2, rows // 2 - y): v for (y, x), v in np.ndenumerate(upright)}
    assert data_by_cell({"image": "own.png", "span": 5}) == pytest.approx(expected, abs=1e-5)


def test_a_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    write([[(255, 0, 0)]], icc_profile=swapped)  # Its red is sRGB's green.
    found = data_by_cell({"image": "own.png", "span": 1})
    assert found[0, 0] == pytest.approx(encoded(0.7152), abs=0.005)


def test_equalize_spreads_the_tones_of_a_dark_picture():
    found = data_by_cell({"image": write([[0, 10, 20, 30, 40]]), "span": 5, "equalize": True})
    assert [found[x, 0] for x in range(-2, 3)] == pytest.approx(np.linspace(0, 1, 5), abs=0.16)
    flat = data_by_cell({"image": write([[51]], "flat.png"), "span": 1, "equalize": True})
    assert flat == pytest.approx({(0, 0): 0.2})


def test_lettering_is_black_on_white_and_cropped_to_its_ink():
    found = data_by_cell({"text": "L", "weight": "bold", "span": 21})
    right = max(x for x, _ in found)
    assert {y for _, y in found} == set(range(-10, 11))
    assert [found[-right, 10], found[-right, -10], found[right, -10]] == [0, 0, 0]
    assert found[right, 10] == 1


def line_over(levels, **layer):
    """A scene with one straight line from (-1, 0) to (1, 0), over a picture of three cells."""
    return {
        "data": {"image": write(levels), "span": 3},
        "simulation": {"kind": "route", "cells": [[-1, 0], [1, 0]]},
        "canvas": {"background": "gray"},
        "camera": {"center": [0, 0], "span": 4},
        "layers": [{"mark": "path", "width": 0.1, **layer}],
    }


@pytest.mark.parametrize("ending", ["png", "pdf", "svg"])
def test_a_line_shows_colours_finer_than_a_cell(ending):
    red, blue = (255, 0, 0), (0, 0, 255)
    image = drawn_as(ending, line_over([[red, blue] * 3] * 2, color="picture"))
    for x, colour in [(-0.75, blue), (-0.25, red), (0.25, blue), (0.75, red)]:
        assert at(image, x, 0, span=4)[:3] == pytest.approx(colour, abs=12)


def test_only_along_reads_between_the_squares():
    stripes = [[0, 255] * 3] * 2
    along = picture(line_over(stripes, color={**BLACK_TO_WHITE, "at": "along"}))
    assert at(along, -0.25, 0, span=4)[0] < 10 and at(along, 0.25, 0, span=4)[0] > 245
    start = picture(line_over(stripes, color=BLACK_TO_WHITE))
    assert 128 < at(start, -0.25, 0, span=4)[0] == at(start, 0.25, 0, span=4)[0] < 200


def test_a_rounded_corner_reads_the_picture_where_it_is_drawn():
    # The corner is at (2, 2). Its curve passes through (1.5, 1.5), and only there is it red.
    levels = np.zeros((10, 10, 3))
    levels[1:3, 7:9] = (255, 0, 0)
    scene = line_over(levels, color="picture", curve=1)
    scene["data"]["span"] = 5
    scene["simulation"]["cells"] = [[-2, 2], [2, 2], [2, -2]]
    assert at(picture(scene), 1.5, 1.5, span=4)[:3] == pytest.approx((255, 0, 0), abs=12)


@pytest.mark.parametrize("mark", ["cells", "dots", "fill"])
def test_marks_take_the_pictures_colour(mark):
    scene = line_over([[(200, 30, 90), (0, 0, 0), (10, 220, 40)]] * 3, mark=mark, color="picture")
    del scene["layers"][0]["width"]
    scene["simulation"]["cells"] = [[-1, 0], [-1, 1], [1, 1], [1, 0], [1, -1], [-1, -1]]
    image = picture(scene)
    assert tuple(at(image, -0.8, 0, span=4)) == (200, 30, 90, 255)
    assert tuple(at(image, 0.8, 0, span=4)) == (10, 220, 40, 255)


CORNER = "{board: {kind: hilbert, where: data}}"
RING = {(x, y) for x in (0, 1, 2) for y in (0, 1, 2)} - {(1, 1)}


@pytest.mark.parametrize(
    "simulation",
    [
        {"board": {"where": "data < 0.5"}},
        {"board": {"kind": "hilbert", "where": "data < 0.5"}},
        {"board": {"kind": "custom", "size": 9, "label": "x + 9 * y", "where": "data < 0.5"}},
        {"board": {"where": "data >= 0"}, "allow": "data < 0.5", "piece": "wazir"},
        {"kind": "factions", "board": {"size": 9, "where": "data < 0.5"}, "factions": ["one"]},
    ],
)
def test_a_walk_or_a_game_keeps_to_a_shape(simulation):
    data = {"image": write([[0, 0, 0], [0, 255, 0], [0, 0, 0]]), "span": 3, "center": [1, 1]}
    played = render.simulate(load({"data": data, "simulation": simulation}))
    assert set(map(tuple, played.cells.tolist())) == RING


def test_a_rule_that_meets_the_pictures_edge_says_so():
    scene = {"data": {"image": write([[0]]), "span": 5}, "simulation": {"rank": "data"}}
    assert "the picture's edge acts as a wall" in run(save(scene), "-o", "walk.json").stderr


def test_image_and_text_replace_each_other_and_keep_the_span():
    write([[0]])
    save({"data": {"text": "A", "font": "serif", "span": 9}, "layers": BY_DATA}, "base.yaml")

    def merged(data):
        return resolved(load({"extends": "base.yaml", "data": data}))["data"]

    for change in ("own.png", {"image": "own.png"}):
        data = merged(change)
        assert (Path(data["image"]).name, data["text"], data["span"]) == ("own.png", None, 9)
    assert "warning" not in run("scene.yaml", "--check").stderr
    assert resolved(render.load("scene.yaml", {"data.text": "B"}))["data"]["image"] is None
    assert (merged({"span": 5})["text"], merged({"span": 5})["span"]) == ("A", 5)
    assert merged({1: 7}) == "1;7;\n"


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ("data: {image: own.png, text: A}", "not both"),
        ("data: {span: 9}", "needs an image or a text"),
        ("data: {imgae: own.png}", 'did you mean "image"'),
        ("data: {text: ' '}", "is blank"),
        ("data: {image: own.png, span: 5000}", "2001"),
        ("data: phone.heic", "export it as a PNG"),
        ("{data: [1], layers: [{mark: dots, color: picture}]}", "like data: face.jpg"),
        (f"{{data: {{text: A, center: [-99, 0]}}, simulation: {CORNER}}}", "covers none"),
    ],
)
def test_mistakes_are_explained(scene, words):
    write([[0]])
    Path("phone.heic").write_bytes(b"\0\0\0\x18ftypheic")
    said = run(save(scene), "--check", status=2).stderr
    assert words in said.replace(",", "") and "scene.yaml:1" in said


def test_the_file_is_in_the_recipe_watched_protected_and_sent_to_workers():
    scene = save(line_over([[(9, 99, 199), (250, 0, 0)]], color="picture"))
    run(scene, "--size", 40, "-o", "first.png")
    run("first.png", "-o", "again.png")
    assert (pixels("first.png") == pixels("again.png")).all()
    assert "own.png" in run(scene, "-o", "own.png", status=2).stderr
    watcher = Watcher()
    with watcher.recording():
        loaded = render.load(scene)._scene
    assert Path("own.png").absolute() in watcher.files

    sent = pickle.loads(pickle.dumps(loaded))
    contents = Path("own.png").read_bytes()
    Path("own.png").unlink()
    for asset in sent.assets():
        asset.supply(contents)
    assert sent.layers[0].color.picture.image.data == contents
    assert sent.simulation.data.source.image.data == contents
    assert "--set data.image=PATH" in run("first.png", "-o", "lost.png", status=2).stderr


def test_panels_and_sweeps_each_read_their_own_picture():
    scene = line_over([[(255, 0, 0)]], color="picture", width=1)
    blue = write([[(0, 0, 255)]], "blue.png")
    run(save({**scene, "sweep": {"data.image": ["own.png", blue]}}), "--size", 20, "-o", "swept/")
    middles = {tuple(pixels(file)[10, 10]) for file in Path("swept").rglob("*.png")}
    assert middles >= {(255, 0, 0), (0, 0, 255)}
    panels = {"panels": [{}, {"data": blue}], "layout": {"columns": 2, "margin": 0, "gap": 0}}
    image = picture({**scene, **panels}, 80)
    assert [tuple(image[40, x, :3]) for x in (20, 60)] == [(255, 0, 0), (0, 0, 255)]


def test_a_pen_draws_only_the_dark_part_of_a_picture():
    scene = line_over([[0, 255, 255]], where="data < 0.5", color="black", width=0.02)
    scene["simulation"]["cells"] = [[-1, 0], [0, 0], [1, 0]]
    scene["canvas"]["background"] = "white"
    image = drawn_as("svg", scene, pens=True, pen="2mm")
    assert at(image, -0.5, 0, span=4)[3] == 255 and at(image, -0.5, 0, span=4)[0] < 50
    assert tuple(at(image, 0.5, 0, span=4)) in [(0, 0, 0, 0), (255, 255, 255, 255)]


@pytest.mark.parametrize("shape", [(30, 20), (8, 30)])
def test_the_portrait_covers_a_picture_of_any_shape(shape):
    scene = render.load("portrait", {"data.image": write(np.zeros(shape)), "data.span": 15})
    played = render.simulate(scene)
    assert len(set(played.labels.tolist())) == len(scene._scene.simulation.data.labels)


def test_the_built_in_picture_goes_with_a_recipe_and_gives_way_to_a_file():
    run(save({"data": {"image": "carved-knight", "span": 9}, "layers": BY_DATA}), "--size", 20)
    run("output/scene.png", "-o", "again.png")
    assert (pixels("output/scene.png") == pixels("again.png")).all()
    write([[51]], "carved-knight", format="png")
    assert data_by_cell({"image": "carved-knight", "span": 1}) == pytest.approx({(0, 0): 0.2})


def test_the_studio_has_controls_for_a_picture_and_takes_a_dropped_one():
    client = Client("data: {text: A, span: 9}\nlayers: [{mark: dots, color: picture}]\n")
    controls = client.controls()
    assert controls["data.image"]["takesFile"] and controls["data.span"]["value"] == 9
    assert controls["layers.0.color"]["text"] == "picture"
    contents = Path(write([[0]])).read_bytes()
    file_routes.receive_file(client.studio, {"name": "me.png", "data": contents})
    use, _ = client.call("uses", name="me.png")["uses"]
    assert client.edit(*use["edits"])["data"] == {"image": "me.png", "span": 9}
    assert "data.font" in controls and "data.font" not in client.controls()


@pytest.mark.filterwarnings("error")
def test_a_palette_with_alphas_and_a_profile_is_read_without_a_warning():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    Image.new("RGBA", (1, 1), (0, 0, 0, 102)).quantize().save("own.png", icc_profile=profile)
    assert data_by_cell({"image": "own.png", "span": 1}) == pytest.approx({(0, 0): 0.6}, abs=0.005)
