"""The scene's font, the style of captions, lines and arrows, and the entries of a legend."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.helpers import ROOT, at, drawn_as, picture, pixels, run, save
from tests.support.marks import BLACK, RED, WHITE, ink, scene
from tests.support.pages import frame, pdf_text, where

LETTERED = ("text", "labels", "axes", "legend", "scale")


def lettered(**font):
    """A layer of each mark that has text."""
    layers = [{"mark": mark, **font} for mark in LETTERED]
    layers[0] |= {"text": "Knight", "size": 0.1, "position": "center"}
    layers[3] |= {"position": [0.5, 0.3]}
    return [{"mark": "path"}, *layers]


def test_the_scenes_font_is_that_of_every_layer_that_names_none():
    by_scene = picture(scene(*lettered(), font="Source Sans 3"))
    assert (by_scene == picture(scene(*lettered(font="Source Sans 3")))).all()
    by_layer = picture(scene(*lettered(font="sans"), {"mark": "text"}, font="serif"))
    assert (by_layer == picture(scene(*lettered()))).all()
    assert (by_scene != by_layer).any()


def test_source_sans_gains_ink_with_each_weight():
    def amount(weight, italic):
        text = {"mark": "text", "text": "Knight", "size": 0.2, "weight": weight, "italic": italic}
        return picture(scene(text, font="Source Sans 3"))[..., 0].sum()

    for italic in (False, True):
        assert (np.diff([amount(weight, italic) for weight in (200, 400, 650, 900)]) > 0).all()


def test_the_font_reaches_shots_panels_the_overlay_captions_and_switches():
    def film(own, **top):
        text = {"mark": "text", "text": "a", "size": 0.2, **own}
        tracks = {"layers.text.text": {"values": ["b", "c"], "ease": "step"}}
        shots = [{"duration": 1, "caption": "Words", "animation": {"tracks": tracks}}]
        overlay = [{**text, "position": "top"}]
        return scene(text, panels=[{}, {}], overlay=overlay, shots=shots, caption_style=own, **top)

    expected = picture(film({"font": "serif"}), time=0.5)
    assert (picture(film({}, font="serif"), time=0.5) == expected).all()


def test_a_recipe_keeps_the_font_as_the_scenes():
    shutil.copy(ROOT / "render/fonts/DejaVuSans-Bold.ttf", "mine.ttf")
    text = {"mark": "text", "text": "Knight", "size": 0.2}
    run(save(scene(text, font="mine.ttf")), "-o", "first.png", "--size", "99")
    assert "warning" not in run("first.png", "-o", "again.png").stderr
    assert (pixels("again.png") == pixels("first.png")).all()
    run("first.png", "--set", "font=serif", "-o", "changed.png")
    assert (pixels("changed.png") == frame(scene(text, font="serif"), 99)).all()


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"font": "serif"}, "font"),
        ({"caption_style": {"size": 0.1}}, "caption_style.size"),
        ({"layers": [{"mark": "path", "label": "route"}]}, "layers.path.label"),
        ({"layers": [{"mark": "text", "text": "a", "gap": 0.1}]}, "layers.text.gap"),
        ({"layers": [{"mark": "text", "text": "a", "offset": [0, 0]}]}, "layers.text.offset"),
    ],
)
def test_a_setting_with_nothing_to_act_on_gets_a_warning(settings, name):
    assert f"{name} has no effect" in run(save(settings), "--check").stderr


def test_gap_is_the_space_between_two_backings():
    title = {"mark": "text", "name": "title", "text": "a", "background": "red", "position": "top"}
    under = {"mark": "text", "below": "title", "text": "b", "background": "blue", "gap": 0.2}
    image = frame(scene(title, under))
    assert where(image, (0, 0, 255))[1] - where(image, (255, 0, 0))[3] == pytest.approx(40, abs=2)


def test_a_caption_takes_its_style_and_a_shot_may_change_it():
    style = {"size": 0.2, "color": "red", "background": "blue", "position": "top-left"}
    shots = [{"caption": "H"}, {"caption": "H", "caption_style": {"position": [0.5, 0.5]}}]
    film = scene(caption_style=style, shots=shots)
    first = frame(film, time=1)
    assert where(first, (0, 0, 255))[:2] == pytest.approx((14, 14), abs=1)
    _, top, _, bottom = where(first, (255, 0, 0))
    assert bottom - top == pytest.approx(0.729 * 40, abs=2)  # DejaVu Sans's cap height
    left, top, right, bottom = where(frame(film, time=7), (0, 0, 255))
    assert (left + right, top + bottom) == pytest.approx((200, 200), abs=2)


@pytest.mark.parametrize("is_from_file", [False, True])
def test_subtitles_get_the_words_without_the_markup(is_from_file):
    words = r"**Red** [wins](red) \$5: $a_{n+1} = \frac{k+1}{2} - \sqrt{x^2}$ {moves}"
    save(f"1\n00:00:00,000 --> 00:00:01,000\n{words}\n", "talk.srt")
    captions = "talk.srt" if is_from_file else {0: words}
    film = scene(caption_style={"markup": True}, animation={"captions": captions})
    run(save(film), "-o", "out.srt")
    expected = "Red wins $5: aₙ₊₁ = (k + 1)/2 − √x² " + ("{moves}" if is_from_file else "7")
    assert Path("out.srt").read_text().splitlines()[2] == expected


def line(**settings):
    return {"mark": "line", "through": [[-3, 0], [3, 0]], "color": "red", "width": 0.2, **settings}


def colours_along(image, *points):
    return [list(at(image, x, y, span=7)) for x, y in points]


def test_a_line_joins_labels_and_points_as_far_as_it_is_drawn():
    # The squares 1 and 11 are (0, 0) and (2, 0), so the line is 4 long.
    image = picture(scene(line(through=[1, 11, [2, 2]], drawn=0.75)))
    assert colours_along(image, (1, 0), (2, 0.9), (2, 1.3), (1, 1)) == [RED, RED, BLACK, BLACK]


def test_a_curve_of_1_is_a_semicircle_on_the_left():
    image = picture(scene(line(curve=1)))
    on_circle = [(3 * np.cos(angle), 3 * np.sin(angle)) for angle in (0.3, 1.2, 2.5)]
    assert colours_along(image, *on_circle, (0, 0), (0, -3)) == [RED] * 3 + [BLACK] * 2


def test_dashes_and_gaps_have_their_lengths():
    row = picture(scene(line(dash=[1, 0.5], width=0.1)), 700)[350, :, 0] > 128
    assert np.diff(np.flatnonzero(np.diff(row)))[:4] == pytest.approx([100, 50, 100, 50], abs=2)


@pytest.mark.parametrize(("arrow", "heads"), [("none", 0), ("end", 1), ("both", 2)])
def test_arrowheads_end_at_the_inset(arrow, heads):
    image = picture(scene(line(arrow=arrow, inset=0.5)), 350)
    assert colours_along(image, (1.8, 0.19), (-1.8, 0.19)) == ([RED] * heads + [BLACK] * 2)[:2]
    assert ink(image)[2] == pytest.approx(300 if heads else 305, abs=2)


@pytest.mark.parametrize("ending", ["png", "pdf", "svg"])
def test_a_translucent_arrow_is_no_darker_where_its_parts_meet(ending):
    image = drawn_as(ending, scene(line(arrow="both", curve=0.4, color="#ff000080")))
    assert image[..., 0].max() == pytest.approx(128, abs=6)


def test_a_track_draws_a_line_on():
    tracks = {"layers.line.drawn": {"values": [0, 1], "ease": "linear"}}
    film = scene(line(arrow="end"), animation={"duration": 2, "tracks": tracks})
    assert ink(picture(film, time=1))[2] == pytest.approx(100, abs=2)


def test_a_line_refuses_a_label_that_is_off_the_board_and_too_many_dashes():
    assert "off the board" in run(save(scene(line(through=[0, 5]))), "--check", status=2).stderr
    assert "dashes in a line" in run(save(scene(line(dash=1e-6))), status=2).stderr


def legend_words(*layers, legend=None, **settings):
    legend = {"mark": "legend", "counts": True, **(legend or {})}
    run(save(scene(*layers, legend, **settings)), "-o", "legend.pdf")
    return " ".join(pdf_text("legend.pdf").split())


def test_a_legend_shows_a_flat_layers_own_colour_and_shape():
    rings = {"mark": "dots", "where": "0", "shape": "ring", "color": "red", "label": "none"}
    image = picture(scene(rings, {"mark": "legend", "size": 0.2, "color": "white"}))
    left, top, right, bottom = where(image[..., :3], RED[:3])
    assert right - left == pytest.approx(0.9 * 40, abs=2)
    assert list(image[(top + bottom) // 2, (left + right) // 2]) == BLACK
    assert where(image[..., :3], WHITE[:3])[0] > right


def test_counts_follow_where_and_reveal():
    # The walk begins 1, 10, 3, 6, 9, 4, 7, 2.
    primes = {"mark": "dots", "where": "prime(label)", "label": "primes"}
    route = {"mark": "path", "label": "route"}
    assert legend_words(route, primes, line(label="cut")) == "route (8) primes (3) cut"
    assert legend_words(route, primes, reveal=3) == "route (4) primes (1)"
    # There are 15 primes among the 49 squares in view.
    assert legend_words(primes | {"of": "board"}) == "primes (15)"


@pytest.mark.parametrize(("reveal", "counts"), [("100%", (5, 4)), (4, (2, 2))])
def test_counts_of_factions(reveal, counts):
    game = {"kind": "factions", "limit": 9, "window": 9}
    words = legend_words({"mark": "cells"}, simulation=game, reveal=reveal)
    assert words == "black ({}) red ({})".format(*counts)


def test_a_legends_markup_reaches_the_labels():
    dots = {"mark": "dots", "color": "red", "label": "*all* $a_{n}$"}
    assert legend_words(dots, legend={"markup": True}) == "all aₙ (8)"
    assert legend_words(dots) == "*all* $a_{n}$ (8)"
