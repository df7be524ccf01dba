"""With a real CMYK profile, each ink's plate holds what a printer expects."""

import re
from pathlib import Path

import numpy as np
import pikepdf
import pytest
from PIL import Image, ImageCms

import render
from tests.support.pages import pdf_text
from tests.support.separations import inks

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BLUE = "#4080c0"
BLACK_DETAIL = [
    {"mark": "path", "color": "black", "width": 0.3},
    {"mark": "path", "color": "black", "width": 0.2, "curve": 1, "blend": "multiply"},
    {"mark": "dots", "color": "black", "opacity": 0.5},
    {"mark": "text", "text": "Knight", "color": "black", "size": "15%"},
    {"mark": "rule", "color": "black", "width": "2%"},
]
FORMULA = {**BLACK_DETAIL[3], "text": r"$\frac{a}{\sqrt{2}}$", "markup": True, "position": "top"}
ARROW = {"mark": "line", "through": [1, 9], "arrow": "both", "dash": 0.2, "color": "black"}
GRADIENT = {"by": "x", "at": "along", "palette": ["#d02020", "#f0e040", "#2050c0"]}
TAN_CELLS = {"mark": "cells", "color": "#e0b060"}
# Layers, and the mean difference in levels that is allowed between their PDF and their TIFF.
MORE_LOOKS = [
    ([{"mark": "path", "width": 0.9, "color": GRADIENT, "curve": 1, "casing": 0.1}], 3),
    ([{"mark": "cells", "color": "#808080"}], 2),
    ([{"mark": "fill", "color": {"by": "x"}}], 2),
    ([{"mark": "path", "width": 0.5, "color": "#f08030", "glow": 1}], 3),
    ([TAN_CELLS, {"mark": "dots", "color": BLUE, "opacity": 0.6}], 6),
    ([TAN_CELLS, {"mark": "dots", "color": BLUE, "blend": "screen"}], 6),
]


def written(layers, ending="pdf", background="white", canvas=(), **output):
    output = {"format": ending, "size": 144, "dpi": 72, "profile": "swop.icc", **output}
    scene = {"simulation": {"limit": 12}, "layers": layers, "outputs": [output]}
    scene["canvas"] = {"background": background, **dict(canvas)}
    (path,) = render.write(render.load(scene))
    return path


def converted(colour):
    """A colour's inks, straight from LittleCMS."""
    srgb = ImageCms.createProfile("sRGB")
    options = {"outputMode": "CMYK", "flags": ImageCms.Flags.BLACKPOINTCOMPENSATION}
    swatch = Image.new("RGB", (1, 1), colour)
    return ImageCms.profileToProfile(swatch, srgb, "swop.icc", 1, **options).getpixel((0, 0))


def images_in(path):
    with pikepdf.open(path) as pdf:
        streams = (item for item in pdf.objects if isinstance(item, pikepdf.Stream))
        return sum(stream.get("/Subtype") == "/Image" for stream in streams)


@pytest.mark.parametrize("ending", ["pdf", "tiff", "jpg"])
def test_black_text_and_lines_use_only_the_black_ink(real_profile, ending):
    plates = inks(written([*BLACK_DETAIL, FORMULA, ARROW], ending))
    assert plates[..., :3].max() == 0
    assert (plates[..., 3] > 250).mean() > 0.1


@pytest.mark.parametrize("ending", ["pdf", "tiff"])
def test_black_lines_knock_out_a_colour_and_black_areas_are_rich(real_profile, ending):
    dot = {"mark": "dots", "at": "start", "color": "black", "width": 3}
    plates = inks(written([dot], ending, BLUE))
    assert plates[2, 2] == pytest.approx(converted(BLUE), abs=1)
    is_black = plates[..., 3] == 255
    assert is_black.any() and plates[is_black][:, :3].max() == 0
    covered = inks(written([dot, {**dot, "color": BLUE, "width": 4}], ending, BLUE))
    assert np.abs(covered - converted(BLUE)).max() <= 2
    assert inks(written([], ending, "black"))[2, 2] == pytest.approx(converted("black"), abs=1)


@pytest.mark.parametrize("ending", ["pdf", "tiff"])
def test_grain_puts_no_colour_on_black_text(real_profile, ending):
    title = [{"mark": "text", "text": "█", "color": "black", "size": "60%", "position": "center"}]
    plates = inks(written(title, ending, canvas={"grain": {"amount": 0.5, "size": "2%"}}))
    assert plates[64:80, 64:80, :3].max() <= 1
    assert plates[64:80, 64:80, 3].mean() > 245


@pytest.mark.parametrize("ending", ["pdf", "tiff"])
def test_crop_marks_are_solid_in_every_ink(real_profile, ending):
    path = written([], ending, BLUE, crop_marks=True, size="20x20mm", dpi=254, bleed="2mm")
    slug = inks(path, dpi=254)[:88]
    assert (slug == slug[..., :1]).all()
    # There are two marks at the top, 20 mm apart and 11 mm from the edge of the sheet.
    columns = np.flatnonzero(slug[40, :, 0])
    assert (columns.min(), columns.max()) == pytest.approx((110, 310), abs=1.5)
    assert slug[40, :200, 0].sum() >= 254


@pytest.mark.parametrize(
    ("layers", "tolerance"),
    [
        ([{"mark": "path", "width": 0.9, "color": GRADIENT}], 3),
        ([{"mark": "cells", "color": {"by": "step"}}], 2),
        ([{"mark": "path", "width": 0.9, "color": BLUE, "opacity": {"by": "step"}}], 5),
        ([TAN_CELLS, {"mark": "dots", "color": BLUE, "blend": "multiply"}], 6),
        *(pytest.param(*case, marks=pytest.mark.long) for case in MORE_LOOKS),
    ],
)
def test_a_pdf_has_a_tiffs_inks_and_no_more_images_than_in_rgb(real_profile, layers, tolerance):
    path = written(layers, background="#d8e0d0")
    # Ghostscript does not smooth edges, so it draws larger and the result is averaged.
    from_pdf = inks(path, dpi=288).reshape(144, 4, 144, 4, 4).mean(axis=(1, 3))
    from_tiff = inks(written(layers, "tiff", "#d8e0d0"))
    assert np.abs(from_pdf - from_tiff).mean() < tolerance
    with pikepdf.open(path) as pdf:
        pdf.save("plain.qdf", qdf=True)
    assert not re.search(rb"DeviceRGB|\d (rg|RG)\s", Path("plain.qdf").read_bytes())
    assert images_in(path) == images_in(written(layers, background="#d8e0d0", profile=None))


@pytest.mark.parametrize(
    "light", [{"glow": 2}, pytest.param({"blend": "add", "opacity": 0.4}, marks=pytest.mark.long)]
)
def test_light_on_a_dark_page_keeps_its_colour(real_profile, light):
    layers = [{"mark": "path", "width": 0.5, "color": "#ff20a0", **light}]
    from_pdf, from_tiff = (inks(written(layers, ending, "#080810")) for ending in ("pdf", "tiff"))
    assert np.percentile(np.abs(from_pdf - from_tiff), 85) <= 3


def test_several_glows_and_a_difference_can_share_a_page(real_profile):
    layers = [{"mark": "dots", "glow": 1, "blend": blend} for blend in ("difference", "normal")]
    with pikepdf.open(written(layers, crop_marks=True)) as pdf:
        streams = (item for item in pdf.objects if isinstance(item, pikepdf.Stream))
        assert [stream.Width for stream in streams if "/Decode" in stream] == [144, 144]


def test_a_difference_is_taken_in_rgb_and_later_text_is_still_black(real_profile):
    inverted = {"mark": "cells", "of": "board", "color": "white", "blend": "difference"}
    plates = inks(written([inverted, BLACK_DETAIL[3]], background="#b08860"))
    assert plates[2, 2] == pytest.approx(converted("#4f779f"), abs=20)
    assert (plates == (0, 0, 0, 255)).all(axis=-1).any()


@pytest.mark.parametrize("crop_marks", [False, True])
def test_black_text_under_a_difference_keeps_to_one_ink_where_it_is_not_covered(
    real_profile, crop_marks
):
    text = {**BLACK_DETAIL[3], "position": "top"}
    dot = {"mark": "dots", "where": "step == 0", "width": 2, "color": "white"}
    layers = [text, {**dot, "blend": "difference", "opacity": 0.25}]
    plates = inks(written(layers, background="#b08860", crop_marks=crop_marks))
    assert (plates == (0, 0, 0, 255)).all(axis=-1).any()
    # A quarter of the way from the background to its inverse, #4f779f.
    assert (np.abs(plates - converted("#988470")).max(axis=-1) <= 10).sum() > 500


def test_a_pdf_names_its_profile_and_keeps_its_text(real_profile):
    path = written(BLACK_DETAIL, background="none")
    assert pdf_text(path) == "Knight"
    assert images_in(path) == 0
    with pikepdf.open(path) as pdf:
        (intent,) = pdf.Root.OutputIntents
        assert (intent.S, intent.DestOutputProfile.N) == ("/GTS_PDFX", 4)
        assert intent.DestOutputProfile.read_bytes() == Path(real_profile).read_bytes()
        assert "SWOP" in str(intent.Info)
