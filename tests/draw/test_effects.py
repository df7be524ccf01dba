"""Blend modes, glow and grain match their formulas."""

import math
from pathlib import Path

import numpy as np
import pypdf
import pytest

import render
from render.draw.effects import glow
from tests.support.helpers import (
    drawn_as,
    folder_of_frames,
    pdf_pixels,
    picture,
    seen_on_grey,
    warnings_of,
)

every_format = pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
BLENDS = {
    "normal": lambda below, above: above,
    "multiply": lambda below, above: below * above,
    "screen": lambda below, above: below + above - below * above,
    "add": lambda below, above: below + above,
    "darken": np.minimum,
    "lighten": np.maximum,
    "overlay": lambda below, above: np.where(
        below <= 0.5, 2 * below * above, 1 - 2 * (1 - below) * (1 - above)
    ),
    "difference": lambda below, above: abs(below - above),
}


def scene(*layers, span=8, **canvas):
    return {
        "simulation": {"limit": 12},
        "canvas": {"background": "#030208", **canvas},
        "camera": {"center": [0, 0], "span": span},
        "layers": list(layers),
    }


def linear(levels):
    srgb = levels / 255
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def levels(light):
    light = np.minimum(light, 1)
    return 255 * np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@every_format
@pytest.mark.parametrize("blend", BLENDS)
@pytest.mark.parametrize("mark", [{"mark": "dots", "width": 3}, {"mark": "cells"}], ids=str)
def test_the_whole_layer_blends_as_in_css(ending, blend, mark):
    below, above = np.array([200, 60, 130]), np.array([90, 160, 220])
    layer = {**mark, "color": above.tolist(), "blend": blend, "opacity": 0.8}
    image = drawn_as(ending, scene(layer, background=below.tolist()))
    expected = 0.8 * 255 * BLENDS[blend](below / 255, above / 255) + 0.2 * below
    assert image[100, 100, :3] == pytest.approx(np.minimum(expected, 255), abs=2)
    assert image[1, 1, :3].tolist() == below.tolist()
    if ending != "png" and mark["mark"] == "dots":
        data = Path(f"output/scene.{ending}").read_bytes()
        assert (b"<image" in data or b"/Subtype /Image" in data) == (blend == "add")


def halo(layer, side, span, radius, margin):
    """The mean of the three blurs, from the layer alone on a larger page."""
    wide = side + 2 * margin
    alone = picture(scene(layer, span=span * wide / side, background="transparent"), wide)
    light = linear(alone[..., :3]) * alone[..., 3:] / 255
    places = np.arange(wide)
    total = 0
    for sigma in np.array([0.25, 1, 4]) * radius * side / span:
        weights = np.exp(-0.5 * ((places[margin:-margin, None] - places) / sigma) ** 2)
        weights /= sigma * math.sqrt(math.tau)
        total = total + np.stack([weights @ light[..., c] @ weights.T for c in range(3)], axis=-1)
    return total / 3


@pytest.mark.slow
@pytest.mark.parametrize(
    ("ending", "radius", "span"),
    [("png", 0.15, 8), ("png", 0.9, 8), ("png", 0.3, 3), ("svg", 0.5, 8), ("pdf", 0.5, 8)],
)
def test_glow_adds_the_mean_of_three_blurs_in_linear_light(ending, radius, span):
    line = {"mark": "path", "width": 0.1, "color": {"by": "step", "palette": "night"}}
    plain = drawn_as(ending, scene(line, span=span), 400)[..., :3]
    lit = scene({**line, "glow": {"radius": radius, "strength": 1.5}}, span=span)
    expected = levels(linear(plain) + 1.5 * halo(line, 400, span, radius, margin=200))
    errors = np.abs(drawn_as(ending, lit, 400)[..., :3] - expected)
    assert errors.mean() < (0.7 if ending == "png" else 1.2)
    assert np.percentile(errors, 99.9 if ending == "png" else 95) < 2.5


def test_no_seam_shows_between_strips_or_blocks_and_a_dark_glow_has_no_bands(monkeypatch):
    lit = scene({"mark": "dots", "at": "start", "width": 0.3, "glow": 0.4}, background="black")
    image = picture(lit, 1400)[..., 0]
    monkeypatch.setattr(glow, "_BLOCK_WIDTH", 70)
    monkeypatch.setattr(glow, "_BLOCK_PIXELS", 0)
    monkeypatch.setattr(glow, "_FEWEST_BLOCK_ROWS", 60)
    assert np.abs(picture(lit, 1400)[..., 0] - image).max() <= 1
    # Bands would be long runs of one level. Blocks of the dither follow the slope between them.
    means = image[:400, 696:704].reshape(-1, 4, 8).mean(axis=(1, 2))
    assert 1 < means[-1] < 20
    assert np.abs(np.diff(means)).max() < 0.45
    blocks = image.reshape(350, 4, 350, 4).mean(axis=(1, 3))
    assert np.abs(blocks - blocks.T).max() < 1  # strips run one way only


def test_glow_on_a_clear_ground_looks_on_black_as_it_does_there():
    line = {"mark": "path", "width": 0.1, "color": "night", "glow": 0.5}
    clear = picture(scene(line, background="transparent"))
    on_black = picture(scene(line, background="black"))
    assert np.abs(clear[..., :3] * clear[..., 3:] / 255 - on_black[..., :3]).max() < 2
    assert clear[0, 0, 3] < 40


@pytest.mark.parametrize("ground", ["#f4efe4", "#0b0d17", "#808080", "#ffffff", "#c22f27"])
def test_grain_shows_and_keeps_the_mean_colour(ground):
    image = picture(scene(background=ground, grain=0.5), 600)[..., :3]
    assert image.mean(axis=(0, 1)) == pytest.approx(list(bytes.fromhex(ground[1:])), abs=1)
    assert image.std(axis=(0, 1)).min() > (1.5 if ground == "#ffffff" else 4)


def test_grain_is_the_same_paper_at_every_size_in_every_frame_and_not_for_every_seed():
    paper = scene(background="gray", grain={"amount": 0.8, "size": "0.5%"})
    draft = picture(paper, 400)[..., 0]
    reduced = picture(paper, 1600)[..., 0].reshape(400, 4, 400, 4).mean(axis=(1, 3))
    assert np.corrcoef(draft.ravel(), reduced.ravel())[0, 1] > 0.95
    assert draft.std() == pytest.approx(reduced.std(), rel=0.1)
    other = picture({**paper, "seed": 1}, 400)[..., 0]
    assert abs(np.corrcoef(draft.ravel(), other.ravel())[0, 1]) < 0.05
    paper["animation"] = {"duration": 0.1, "tracks": {"camera.rotate": [0, 0.1]}}
    (frames,) = render.write(render.load(paper), "a.frames", size=400)
    assert (folder_of_frames(frames)[..., 0] == draft).all()


@pytest.mark.parametrize("ending", ["svg", "pdf"])
def test_vectors_stay_vectors_under_glow_and_grain(ending):
    layers = [{"mark": "dots", "glow": 0.3, "width": 0.3}, {"mark": "path", "color": "red"}]
    lit = scene(*layers, grain={"amount": 0.6, "size": "1%"})
    image = seen_on_grey(drawn_as(ending, lit, 300))
    assert np.abs(image - picture(lit, 300)[..., :3]).mean() < 1.5
    if ending == "svg":
        text = Path("output/scene.svg").read_text()
        marks = [
            text.index("<circle"),
            text.index("<image"),
            text.index("<polyline"),
            text.rindex("<image"),
        ]
        assert marks == sorted(marks)
    else:
        sizes = [
            embedded.image.size for embedded in pypdf.PdfReader("output/scene.pdf").pages[0].images
        ]
        # One for the glow, and one each for the dark and the bright specks of the grain.
        assert len(sizes) == 3 and (300, 300) in sizes


@every_format
@pytest.mark.parametrize("in_panels", [False, True])
def test_a_blend_overprints_after_a_clipped_layer_with_the_same_blend(ending, in_panels):
    disc = {"mark": "dots", "at": "start", "width": 30, "color": "cyan", "blend": "multiply"}
    block = {"mark": "text", "text": "█", "size": "30%", "position": "center"}
    block |= {"color": "yellow", "blend": "multiply"}
    clipped = {**scene(disc, background="white", clip="circle"), "overlay": [block]}
    if in_panels:
        clipped["panels"] = [{}]
    assert drawn_as(ending, clipped, 60)[30, 30].tolist() == [0, 255, 0, 255]


@pytest.mark.parametrize("ending", ["svg", "pdf"])
@pytest.mark.parametrize(
    ("background", "dot"), [("#20406080", "transparent"), ("transparent", "#20406080")]
)
def test_grain_leaves_a_translucent_colour_its_alpha(ending, background, dot):
    disc = {"mark": "dots", "at": "start", "width": 30, "color": dot}
    grainy = scene(disc, background=background, grain={"amount": 0.5, "size": "3%"})
    # At 72 dpi, PDFium need not resample the grain.
    image = drawn_as(ending, grainy, 100, **({"dpi": 72} if ending == "pdf" else {}))
    assert np.abs(image[..., 3] - 0x80).max() <= 4
    assert image[..., :3].mean(axis=(0, 1)) == pytest.approx([0x20, 0x40, 0x60], abs=2.5)
    assert np.abs(image - picture(grainy, 100)).mean() < 1.5


@pytest.mark.parametrize("background", ["#f4efe4", "#0b0d17", "#c22f27"])
def test_grain_keeps_the_mean_colour_when_a_pdf_is_seen_small(background):
    (path,) = render.write(scene(background=background, grain=0.5), "a.pdf", size=600)
    mean = pdf_pixels(path, 150)[..., :3].mean(axis=(0, 1))
    assert mean == pytest.approx(list(bytes.fromhex(background[1:])), abs=3)


def test_a_seed_that_nothing_uses_is_warned_of():
    (warning,) = warnings_of(lambda: picture({**scene("path"), "seed": 2}))
    assert "seed has no effect" in warning
