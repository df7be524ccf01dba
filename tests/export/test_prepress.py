"""Colour plates, ICC profiles and crop marks are right for a printing press."""

import io
from pathlib import Path

import numpy as np
import pypdf
import pytest
from PIL import Image, ImageCms

import render
from tests.support import cmyk_profile
from tests.support.helpers import drawn_as, load, pdf_pixels, pixels, run, save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")
INKS = {"pink": "#ff48b0", "blue": "#0078bf"}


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
        document = pypdf.PdfReader(path)
        assert document.root_object["/OutputIntents"][0]["/DestOutputProfile"].get_data() == profile
        steps = document.pages[0].get_contents().operations
        background = next(operands for operands, operator in steps if operator == b"k")
        assert background == pytest.approx([2 / 3, 1 / 3, 0, 1 / 4], abs=0.06)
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


def inks_in_the_middle(background, layers, inks):
    """Each ink's coverage from 0 to 255, where the layers cover the middle of the page."""
    cells = [{"mark": "cells", **layer} for layer in layers]
    output = {"format": "png", "size": 16, "plates": inks}
    scene = {"simulation": {"limit": 0}, "canvas": {"background": background}, "layers": cells}
    scene["camera"] = {"span": 3}
    plates = [pixels(path, "L") for path in render.write(render.load({**scene, "outputs": output}))]
    assert all(plate[0, 0] == 255 for plate in plates)
    return [255 - plate[8, 8] for plate in plates]


@pytest.mark.parametrize("paper", ["white", "#f7f2e6", "#b08d5a", "#0b0d17", "black"])
def test_a_mark_in_an_inks_colour_is_solid_on_any_paper(paper):
    inks = {**INKS, "yellow": "#ffe800"}
    pink, blue = ({"color": colour} for colour in INKS.values())
    assert inks_in_the_middle(paper, [pink], inks) == [255, 0, 0]
    assert inks_in_the_middle(paper, [blue], inks) == [0, 255, 0]
    assert inks_in_the_middle(paper, [pink, {**blue, "blend": "multiply"}], inks) == [255, 255, 0]
    tint = inks_in_the_middle(paper, [{**pink, "opacity": 0.4}], inks)
    assert tint == [pytest.approx(102, abs=2), 0, 0]


def test_inks_that_multiply_a_tinted_paper_are_solid_too():
    pink, blue = ({"color": colour, "blend": "multiply"} for colour in INKS.values())
    assert inks_in_the_middle("#f7f2e6", [blue], INKS) == [0, 255]
    assert inks_in_the_middle("#f7f2e6", [pink, blue], INKS) == [255, 255]


def test_light_inks_are_mixed_on_dark_paper():
    # Half of each ink leaves a quarter each of paper, red, green and their black overprint.
    mixed = inks_in_the_middle("#000040", [{"color": "#404010"}], {"r": "red", "g": "#00ff00"})
    assert mixed == pytest.approx([128, 128], abs=6)


def test_only_a_blank_plate_gets_a_warning():
    output = {"format": "png", "size": 64, "dpi": 30, "crop_marks": True, "plates": INKS}
    layer = {"mark": "path", "color": INKS["pink"], "width": 0.5}
    said = run(save({"simulation": {"limit": 9}, "layers": [layer], "outputs": [output]})).stderr
    assert "the plate blue is blank" in said
    assert "pink" not in said


def test_the_hint_for_a_screens_profile_mends_the_scene():
    Path("a.icc").write_bytes(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    scene = save("{simulation: {limit: 9}, outputs: [{format: tiff, size: 16, profile: a.icc}]}")
    said = run(scene, "--check", status=2).stderr
    assert "describes a screen" in said and "remove profile" in said
    run(save(scene.read_text().replace(", profile: a.icc", "")))


def test_a_profile_that_fails_only_when_applied_is_refused_by_the_check():
    # Like Ghostscript's ps_cmyk.icc, it claims version 4, and has an older table with a matrix.
    profile = bytearray(cmyk_profile.profile())
    profile[8] = 4
    profile[profile.rindex(b"mft1") + 13] = 2
    Path("odd.icc").write_bytes(profile)
    said = run(save("outputs: [{format: tiff, profile: odd.icc}]"), "--check", status=2).stderr
    assert "odd.icc is not a usable" in said
