"""Pens, plates, profiles and crop marks."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree

import cmyk_profile
import numpy as np
import pypdf
import pytest
import shapely
import vpype
import vpype_cli
from helpers import drawn_as, files, load, pdf_pixels, pixels, run, save, svg_pixels
from PIL import Image, ImageCms

import render

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

PENS = {"format": "svg", "size": "200x200mm", "pens": True}
MM = 96 / 25.4
WALK = {"layers": [{"mark": "path", "width": "0.3mm", "color": {"by": "manhattan", "steps": 3}}]}
GAME = {"simulation": {"kind": "factions", "board": {"size": 21}}}
INKS = {"pink": "#ff48b0", "blue": "#0078bf"}


def plotted(scene, **output):
    (path,) = render.write(render.load({**scene, "outputs": [{**PENS, **output}]}))
    return path


def lines_of(path):
    """In millimetres, for each pen."""
    layers = vpype.read_multilayer_svg(str(path), 0.1, crop=False).layers.values()
    return [
        shapely.MultiLineString([np.c_[line.real, line.imag] / MM for line in layer])
        for layer in layers
    ]


@pytest.mark.parametrize(("scene", "pens"), [(WALK, 3), (GAME, 2), ({**GAME, "layers": "dots"}, 2)])
def test_vpype_reads_each_pen_and_finds_little_travel_to_save(scene, pens):
    path = plotted(scene)
    ours = vpype_cli.execute(f"read {path.as_posix()}")
    assert sorted(ours.layers) == list(range(1, pens + 1))
    theirs = vpype_cli.execute(f"read {path.as_posix()} linemerge linesort")
    assert theirs.pen_up_length() > 0.8 * ours.pen_up_length()


def test_the_metres_reported_are_those_in_the_file():
    save({**GAME, "outputs": [PENS]})
    said = run("scene.yaml").stderr
    ink, travel = map(
        float, re.search(r"([\d.]+) m of ink, and ([\d.]+) m of travel", said).groups()
    )
    document = vpype.read_multilayer_svg("output/scene.svg", 0.1)
    assert ink == pytest.approx(document.length() / MM / 1000, rel=0.01)
    assert travel == pytest.approx(document.pen_up_length() / MM / 1000, abs=0.01)


def test_a_plot_is_only_lines_on_the_page_each_drawn_once():
    Image.new("RGB", (4, 4), "red").save("a.png")
    path = {"mark": "path", "width": "0.3mm", "color": "black"}
    layers = [{"mark": "image", "file": "a.png"}, path, path, {"mark": "text", "text": "Hi"}]
    file = plotted({"camera": {"span": 20}, "layers": layers, "canvas": {"background": "white"}})
    tags = {element.tag.split("}")[1] for element in ElementTree.parse(file).iter()}
    assert not tags & {"image", "rect", "use", "text", "clipPath"}
    lines = shapely.union_all(lines_of(file))
    assert sum(own.length for own in lines_of(file)) == pytest.approx(lines.length, rel=0.002)
    assert lines.bounds == pytest.approx((0, 0, 200, 200), abs=0.01)


def test_a_walk_is_one_line_as_long_as_its_moves():
    path = {"mark": "path", "width": "0.3mm", "color": "black"}
    (lines,) = lines_of(plotted({"camera": {"span": 100}, "layers": [path]}))
    assert lines.length == pytest.approx(2015 * 5**0.5 * 2, rel=0.001)
    assert len(lines.geoms) == 1


def test_a_hidden_line_is_left_out_and_a_fill_is_hatched_at_the_nib():
    layers = [
        {"mark": "path", "width": "0.3mm", "color": "black"},
        {"mark": "dots", "at": "start", "width": 10, "color": "red"},
    ]
    path = plotted({"camera": {"span": 100, "center": [0, 0]}, "layers": layers}, pen="0.5mm")
    walk, disc = lines_of(path)
    assert walk.distance(shapely.Point(100, 100)) > 9.7
    assert disc.length == pytest.approx(np.pi * 10**2 / 0.5, rel=0.15)
    assert (svg_pixels(path, 800)[380:420, 380:420, 3] > 150).all()


def test_too_many_colours_are_refused_with_advice():
    save({"outputs": [PENS]})
    assert re.search(r"(?s)16.*steps", run("scene.yaml", status=2).stderr)
    assert files() == ["scene.yaml"]


@pytest.mark.parametrize("ending", ["png", "tiff", "pdf"])
def test_plates_multiply_back_into_the_picture(ending):
    layers = [
        {"mark": "cells", "color": INKS["pink"], "opacity": {"by": "x"}},
        {"mark": "path", "color": INKS["blue"], "width": 0.5, "blend": "multiply"},
    ]
    scene = {"simulation": {"limit": 30}, "canvas": {"background": "white"}, "layers": layers}
    output = {"format": ending, "size": 200, "plates": INKS}
    paths = render.write(render.load({**scene, "outputs": [output]}))
    assert [path.name for path in paths] == [f"scene.{ink}.{ending}" for ink in INKS]
    printed = np.full((200, 200, 3), 255.0)
    for path, colour in zip(paths, ([255, 72, 176], [0, 120, 191]), strict=True):
        plate = pdf_pixels(path, 200)[..., :3] if ending == "pdf" else pixels(path)
        assert np.ptp(plate, axis=-1).max() == 0
        assert (plate[0, 0, 0], plate.min()) == (255, 0)
        printed *= 1 - (1 - plate / 255) * (1 - np.array(colour) / 255)
    assert np.abs(printed - drawn_as("png", scene)[..., :3]).mean() < 1


@pytest.mark.parametrize("ending", ["tiff", "jpg", "pdf"])
def test_a_profile_converts_to_cmyk_and_is_embedded(ending):
    profile = cmyk_profile.profile()
    Path("press.icc").write_bytes(profile)
    scene = {"simulation": {"limit": 9}, "canvas": {"background": "#4080c0"}}
    output = {"format": ending, "size": 200, "profile": "press.icc"}
    (path,) = render.write(render.load({**scene, "outputs": [output]}))
    if ending == "pdf":
        (xobject,) = pypdf.PdfReader(path).pages[0]["/Resources"]["/XObject"].values()
        assert xobject["/ColorSpace"][1].get_data() == profile
        assert np.abs(pdf_pixels(path, 200)[2, 2, :3] - [64, 128, 192]).max() < 16
        return
    with Image.open(path) as image:
        assert (image.mode, image.info["icc_profile"]) == ("CMYK", profile)
        # On the ideal press, black takes a quarter of the light, and cyan two thirds of the red.
        assert image.getpixel((2, 2)) == pytest.approx((170, 85, 0, 63), abs=14)


def test_a_file_that_is_no_output_profile_is_refused():
    Path("screen.icc").write_bytes(
        ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    )
    Path("cut.icc").write_bytes(cmyk_profile.profile()[:900])
    for name in ("screen.icc", "cut.icc"):
        with pytest.raises(render.SceneError, match=r"scene.yaml:1:.*\(output\) profile"):
            load(f"outputs: [{{format: tiff, profile: {name}}}]")


def test_crop_marks_lie_outside_the_bleed_and_the_trim_box_stays_true():
    output = {"format": "pdf", "size": "4x6in", "bleed": "0.125in", "crop_marks": True}
    scene = {"simulation": {"limit": 9}, "canvas": {"background": "red"}, "outputs": [output]}
    (path,) = render.write(render.load(scene))
    page = pypdf.PdfReader(io.BytesIO(path.read_bytes())).pages[0]
    assert (page.trimbox.width, page.trimbox.height) == pytest.approx((288, 432), abs=0.01)
    assert page.bleedbox.width == pytest.approx(306, abs=0.3)
    image = pdf_pixels(path, round(4 * page.mediabox.width))
    above = image[: round(4 * (page.mediabox.top - page.bleedbox.top)) - 2]
    marks = np.flatnonzero(((above[..., 0] < 160) & (above[..., 3] > 90)).any(axis=0)) / 4
    assert (marks.min(), marks.max()) == pytest.approx(
        (page.trimbox.left, page.trimbox.right), abs=0.6
    )
    assert not (above[..., 0] - above[..., 1] > 99).any()
