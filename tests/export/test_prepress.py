"""Colour plates, ICC profiles and crop marks are right for a printing press."""

import io
from pathlib import Path

import numpy as np
import pypdf
import pytest
from PIL import Image, ImageCms

import render
from tests.support import cmyk_profile
from tests.support.helpers import drawn_as, load, pdf_pixels, pixels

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
