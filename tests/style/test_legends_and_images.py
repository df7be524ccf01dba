"""The legend and image marks draw what the scene asks for."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageCms

import render
from tests.support.helpers import drawn_as
from tests.support.pages import BARE, BLUE, RED, bounds, frame, pdf_text

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_a_legend_is_a_bar_of_the_layers_colours_with_round_ticks():
    path = {"mark": "path", "opacity": 0, "color": {"by": "step", "palette": ["red", "blue"]}}
    scene = {"canvas": {"background": "white"}, "layers": [path]}
    scene["overlay"] = [{"mark": "legend", "title": "move", "size": "3%"}]
    image = drawn_as("png", scene, 600)[..., :3]
    left, top, right, bottom = bounds(np.ptp(image, axis=-1) > 60)
    bar = image[(top + bottom) // 2]
    assert np.abs(bar[left + 1] - RED).max() < 25
    assert np.abs(bar[right - 2] - BLUE).max() < 25
    drawn_as("pdf", scene)
    words = pdf_text(next(Path().rglob("*.pdf"))).split()
    assert words == ["move", "0", "500", "1,000", "1,500", "2,000"]


def test_a_legend_names_the_factions():
    scene = {"simulation": {"kind": "factions", "limit": 9}, "overlay": ["legend"]}
    (path,) = render.write(render.load(scene), "a.pdf")
    assert pdf_text(path).split() == ["black", "red"]


@pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
def test_an_image_is_turned_as_its_tag_says(ending):
    photo = Image.new("RGB", (80, 40), "red")
    photo.paste("blue", (40, 0, 80, 40))
    exif = Image.Exif()
    exif[0x0112] = 6  # a quarter turn clockwise
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    photo.save("logo.jpg", exif=exif, icc_profile=profile, quality=100)
    logo = {"mark": "image", "file": "logo.jpg", "position": [0.5, 0.5], "size": "20%"}
    image = drawn_as(ending, {**BARE, "overlay": [logo]})[..., :3]
    assert bounds(image[..., 1] < 128) == pytest.approx((80, 60, 120, 140), abs=1)
    assert np.abs(image[75, 100] - RED).max() < 8
    assert np.abs(image[125, 100] - BLUE).max() < 8


def test_an_image_covers_the_page():
    Image.new("RGB", (8, 4), "red").save("scan.png")
    assert (
        frame({**BARE, "layers": [{"mark": "image", "file": "scan.png", "size": "cover"}]}) == RED
    ).all()
