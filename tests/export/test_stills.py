"""Each still format is correct when a library other than its writer reads it."""

import io
import zlib
from pathlib import Path
from xml.etree import ElementTree

import imageio.v3 as imageio
import numpy as np
import pypdf
import pypdfium2
import pytest
from PIL import Image, ImageCms

import render
from render.export import png_stream
from tests.support.helpers import (
    at,
    load,
    pdf_pixels,
    pixels,
    run,
    run_process,
    save,
    svg_pixels,
    video,
)

SVG = "{http://www.w3.org/2000/svg}"
SMALL = {"simulation": {"limit": 60}}


def write(scene, **output):
    (path,) = render.write(load({**scene, "outputs": [output]}))
    return path


@pytest.mark.slow
@pytest.mark.parametrize(
    ("size", "dpi", "expected"),
    [
        ("A2", 300, (4961, 7016)),
        ("a4 Landscape", 72, (842, 595)),
        ("B5", 100, (693, 984)),
        ("letter", 100, (850, 1100)),
        ("tabloid landscape", 10, (170, 110)),
        ("50x70cm", 20, (394, 551)),
        ("18x24in", 10, (180, 240)),
        ("40 mm × 3cm", 254, (400, 300)),
        ("333x77", 300, (333, 77)),
    ],
)
def test_sizes(size, dpi, expected):
    with Image.open(write({"layers": []}, format="png", size=size, dpi=dpi)) as image:
        assert image.size == expected
        assert image.info["dpi"] == pytest.approx((dpi, dpi), abs=0.02)


@pytest.mark.parametrize(("ending", "tolerance"), [("png", 0), ("tiff", 0), ("jpg", 2.5)])
def test_rasters_hold_the_picture_their_dpi_and_srgb(ending, tolerance):
    path = write(SMALL, format=ending, size="403x1300", dpi=240)
    expected = render.frame(load(SMALL), "403x1300")[..., :3]
    assert np.abs(video(path)[0, ..., :3] - expected).mean() <= tolerance
    assert np.abs(imageio.imread(path, plugin="pillow") - expected.astype(int)).mean() <= tolerance
    with Image.open(path) as image:
        assert image.mode == "RGB"
        assert tuple(map(float, image.info["dpi"])) == pytest.approx((240, 240), abs=0.02)
        if ending == "png":
            assert "srgb" in image.info
        else:
            profile = ImageCms.ImageCmsProfile(io.BytesIO(image.info["icc_profile"]))
            assert "sRGB" in ImageCms.getProfileDescription(profile)


CLEAR = {
    "simulation": {"limit": 1},
    "canvas": {"background": "transparent"},
    "camera": {"center": [0, 0], "span": 6},
    "layers": [{"color": "#ff8040", "opacity": 0.5, "width": 1}],
}


@pytest.mark.parametrize("ending", ["png", "tiff", "pdf", "svg"])
def test_transparency_is_not_premultiplied(ending):
    path = write(CLEAR, format=ending, size=120)
    reader = {"pdf": pdf_pixels, "svg": svg_pixels}.get(ending, lambda p, _: pixels(p, "RGBA"))
    image = reader(path, 120)
    assert image[0, 0, 3] == 0
    assert np.abs(at(image, 1, -0.5, 6) - (255, 128, 64, 128)).max() <= 2


def test_a_jpeg_of_a_transparent_scene_is_on_white():
    done = run(save(CLEAR), "--size", 64, "-o", "out.jpg")
    assert "no transparency" in done.stderr
    assert pixels("out.jpg")[0, 0].tolist() == [255] * 3


def test_bleed_extends_the_picture_without_moving_it():
    scene = {"camera": {"span": 12}, "layers": ["path", {"mark": "text", "text": "edge"}]}
    trimmed = pixels(write(scene, size="40x30mm", dpi=254))
    bled = pixels(write(scene, size="40x30mm", dpi=254, bleed="3mm"))
    assert bled.shape == (360, 460, 3)
    # cairo smooths a line a little differently where it cuts it at the edge.
    moved = np.abs(bled[30:-30, 30:-30] - trimmed).max(axis=-1)
    assert moved.max() < 16
    assert (moved > 0).mean() < 0.001
    assert len(np.unique(bled[:30].reshape(-1, 3), axis=0)) > 50


@pytest.mark.parametrize("ending", ["png", "tiff"])
@pytest.mark.parametrize("size", [(40_000, 24), (24, 40_000)])
def test_past_cairos_largest_surface(ending, size):
    # One line, from the middle to beyond the far edge.
    scene = {
        "simulation": {"piece": [0, 1000], "limit": 1},
        "canvas": {"background": "black"},
        "camera": {"center": [0, 0], "span": 1, "rotate": 0 if size[0] > 24 else -0.25},
        "layers": [{"color": "white", "width": 0.5}],
    }
    image = pixels(write(scene, format=ending, size=list(size)))[..., 0]
    along = image.sum(axis=0 if size[0] > 24 else 1)
    assert image.shape == size[::-1]
    assert (along[:19_990] == 0).all()
    assert (along[20_000:] == 12 * 255).all()


def test_a_pdf_has_true_size_and_boxes_and_vector_paths():
    page = pypdfium2.PdfDocument(write(SMALL, format="pdf", size="A2", bleed="3mm"))[0]
    in_mm = [
        [v * 25.4 / 72 for v in box]
        for box in (page.get_mediabox(), page.get_bleedbox(), page.get_trimbox())
    ]
    expected = [[0, 0, 426, 600], [0, 0, 426, 600], [3, 3, 423, 597]]
    assert np.abs(np.array(in_mm) - expected).max() < 0.01
    kinds = [item.type for item in page.get_objects()]
    assert kinds.count(pypdfium2.raw.FPDF_PAGEOBJ_PATH) >= 60
    assert pypdfium2.raw.FPDF_PAGEOBJ_IMAGE not in kinds


def test_an_svg_has_real_units_named_layers_and_one_line_for_a_plotter():
    name = '<b>"&ink'
    layers = [
        {"name": name, "color": "black"},
        {"mark": "dots", "at": "end"},
        {"mark": "text", "text": "</svg>"},
    ]
    root = ElementTree.parse(write({"layers": layers}, format="svg", size="A4")).getroot()
    assert (root.get("width"), root.get("height")) == ("210mm", "297mm")
    groups = root.findall(f"{SVG}g")
    labels = [group.get("{http://www.inkscape.org/namespaces/inkscape}label") for group in groups]
    assert labels == [name, "dots", "text"]
    assert [group.get("id") for group in groups[1:]] == ["dots", "text"]
    (line,) = root.iter(f"{SVG}polyline")
    assert len(line.get("points").split()) == 2016


@pytest.mark.parametrize("ending", ["pdf", "svg"])
def test_a_large_board_stays_small(ending):
    (path,) = render.write(render.load("red-black"), f"board.{ending}")
    assert path.stat().st_size < 150_000


FADING = {"layers": [{"width": 0.4, "color": "white", "opacity": {"by": "step", "at": "along"}}]}


@pytest.mark.slow
@pytest.mark.parametrize("reader", [pdf_pixels, svg_pixels])
@pytest.mark.parametrize(
    "scene",
    [
        {"simulation": {"limit": 200}},
        {"simulation": {"limit": 30}, **FADING},
        {"extends": "spiral-arrow"},
        {"extends": "second-move"},
        {"extends": "trapped-plot", "simulation": {"limit": 80}},
        {"simulation": {"window": 25}},
        {"simulation": {"window": 25}, "camera": {"rotate": 0.1}},
        {"simulation": {"window": 15, "board": "hex"}},
    ],
    ids=["gradients", "fading", "spiral", "arrows", "plot", "squares", "turned", "hexagons"],
)
def test_vectors_match_the_png(scene, reader):
    path = write(scene, format=reader.__name__[:3], size=800)
    difference = np.abs(reader(path, 800) - render.frame(load(scene), 800)).max(axis=-1)
    # Rasterisers differ on edges, but only there: no small patch is wrong throughout.
    side = 5 if "camera" in scene else 3  # PDFium places a turned image to the nearest pixel
    patches = np.lib.stride_tricks.sliding_window_view(difference, (side, side)).min(axis=(2, 3))
    assert patches.max() <= 16
    assert difference.mean() < 4


@pytest.mark.parametrize("reader", [pdf_pixels, svg_pixels])
@pytest.mark.parametrize("board", ["spiral", "hex"])
def test_vector_cells_have_no_hairlines(board, reader):
    sides = [{"name": name, "avoids": []} for name in ("red", "blue")]
    scene = {"simulation": {"board": {"kind": board, "size": 41}, "factions": sides}}
    scene |= {"canvas": {"background": "lime"}, "camera": {"span": 17.3}}
    assert reader(write(scene, format=reader.__name__[:3], size=900), 333)[2:-2, 2:-2, 1].max() == 0


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["png", "jpg", "tiff", "pdf", "svg", "gif"])
def test_the_same_scene_gives_the_same_bytes(ending):
    for seed in "12":
        environment = {"PYTHONHASHSEED": seed, "TZ": f"UTC+{seed}"}
        run_process(
            "wavy-draw",
            "--size",
            90,
            "--set=animation.duration=2.2",
            "-o",
            f"{seed}/a.{ending}",
            env=environment,
        )
    assert Path(f"1/a.{ending}").read_bytes() == Path(f"2/a.{ending}").read_bytes()


@pytest.mark.parametrize("alpha", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_repeated_rows_of_a_png_decode_as_they_were(alpha, seed, monkeypatch):
    monkeypatch.setattr(png_stream, "_BAND_BYTES", 100)
    chance = np.random.default_rng(seed)
    # Only three rows are distinct, so a band may also end as it began, and differ in between.
    distinct = chance.integers(0, 256, (3, 9, 4), np.uint8)
    distinct[..., 3] = 255
    bgra = distinct[np.repeat(chance.integers(0, 3, 40), chance.choice([1, 1, 4, 13], 40))]
    strips = [png_stream.deflate(strip, alpha) for strip in np.array_split(bgra, 3)]
    png = b"".join(png_stream.png_parts((9, len(bgra)), alpha, strips))
    assert np.array_equal(np.array(Image.open(io.BytesIO(png)))[..., :3], bgra[..., 2::-1])
    zlib.decompress(b"".join(png_stream.zlib_parts(strips)))  # This checks the Adler-32 checksum.


@pytest.mark.parametrize("size", ["16385x1", "16390x184", "33000x2", "1x16385"])
@pytest.mark.parametrize("ending", ["png", "tiff"])
def test_a_last_strip_of_one_row(size, ending):
    scene = {"canvas": {"background": "red"}, "simulation": {"window": 9}}
    image = pixels(*render.write(render.load(scene), f"a.{ending}", size=size))
    assert "x".join(map(str, image.shape[1::-1])) == size
    assert image[-1, -1].tolist() == [255, 0, 0]


@pytest.mark.long
@pytest.mark.parametrize(
    "scene",
    [
        {"simulation": {"backtrack": True, "limit": 600_000}, "layers": [{"color": "red"}]},
        {"simulation": {"kind": "factions", "board": {"kind": "hex", "size": 481}}},
        {
            "simulation": {"board": {"size": 1901}, "limit": 1},
            "layers": [
                {
                    "mark": "cells",
                    "of": "board",
                    "color": {"by": "(label * e)^2 % 1", "hue": [0, 1]},
                }
            ],
        },
    ],
    ids=["path", "hexagons", "image"],
)
def test_no_attribute_of_an_svg_is_too_long_for_libxml2(scene):
    (path,) = render.write(render.load(scene), "a.svg")
    values = [
        value for element in ElementTree.parse(path).iter() for value in element.attrib.values()
    ]
    assert sum(map(len, values)) > 4_000_000
    assert max(map(len, values)) < 3_000_000


def test_a_pdf_wider_than_acrobat_allows_is_measured_in_a_larger_unit():
    scene = {
        "simulation": {"limit": 9},
        "outputs": [{"format": "pdf", "size": "600x200cm", "bleed": "1cm"}],
    }
    reader = pypdf.PdfReader(*render.write(render.load(scene)))
    page = reader.pages[0]
    assert page.mediabox.width <= 14_400
    assert page.trimbox.width * page.user_unit == pytest.approx(600 / 2.54 * 72)
    assert reader.pdf_header >= "%PDF-1.6"
