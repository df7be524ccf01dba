"""Curves, tapers, casings and fills match their formulas, worked out point by point."""

import math
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pypdf
import pytest
import shapely

import render
from render.draw.frame_cache import workload
from render.draw.vector import pdf
from tests.support.helpers import FIRST_SQUARES, at, drawn_as, folder_of_frames, picture, rows

SPAN, SIDE = 7, 560
SQUARES = np.array(FIRST_SQUARES, float)
every_format = pytest.mark.parametrize("ending", ["png", "svg", "pdf"])


def scene(*layers, **keys):
    return {
        "simulation": {"limit": 7},
        "canvas": {"background": "black"},
        "camera": {"center": [0, 0], "span": SPAN},
        "layers": list(layers),
        **keys,
    }


def path(**keys):
    return {"mark": "path", "color": "white", "width": 0.1, **keys}


def smoothed(points, sigma):
    last = len(points) - 1

    def continued(i):
        if i < 0:
            return 2 * points[0] - continued(-i)
        return 2 * points[last] - continued(2 * last - i) if i > last else points[i]

    if not sigma:
        return points
    weights = {k: math.exp(-0.5 * (k / sigma) ** 2) for k in range(-40, 41)}
    total = sum(weights.values())
    return np.array(
        [sum(w * continued(i + k) for k, w in weights.items()) / total for i in range(last + 1)]
    )


def on_curve(t, smooth=0, curve=0):
    points = smoothed(SQUARES, smooth)

    def one(t):
        i = round(t)
        if 0 < i < 7 and abs(t - i) < curve / 2:
            start, end = (points[i] + curve / 2 * (points[j] - points[i]) for j in (i - 1, i + 1))
            u = (t - i) / curve + 0.5
            return (1 - u) ** 2 * start + 2 * u * (1 - u) * points[i] + u * u * end
        i = min(int(t), 6)
        return points[i] + (t - i) * (points[i + 1] - points[i])

    return np.array([one(moment) for moment in np.ravel(t)])


def places():
    x = (np.arange(0, SIDE, 2) + 0.5 - SIDE / 2) * SPAN / SIDE
    return np.stack(np.meshgrid(x, -x), axis=-1)


def assert_is_discs(image, centres, widths):
    """It is white inside some disc and black outside them all, but for a pixel at the edge."""
    depth = np.full(places().shape[:2], -np.inf)
    points = places() @ [1, 1j]
    for centre, width in zip(centres @ [1, 1j], np.broadcast_to(widths, len(centres)), strict=True):
        np.maximum(depth, width / 2 - np.abs(points - centre), out=depth)
    pixel = SPAN / SIDE
    levels = image[::2, ::2, 0]
    assert (depth > pixel).sum() > 50
    assert levels[depth > 1.2 * pixel].min() > 240
    assert levels[depth < -1.5 * pixel].max() < 15


@pytest.mark.slow
@every_format
@pytest.mark.parametrize("bend", [{"curve": 1}, {"curve": 0.4}, {"smooth": 0.6, "curve": 0.7}])
def test_the_line_is_the_contracts_curve(ending, bend):
    image = drawn_as(ending, scene(path(**bend)), SIDE)
    assert_is_discs(image, on_curve(np.linspace(0, 7, 700), **bend), 0.1)


def test_smoothing_reflects_again_and_again_and_comes_before_the_cut():
    whole = picture(scene(path(smooth=3)), SIDE)
    assert_is_discs(whole, on_curve(np.linspace(0, 7, 300), smooth=3), 0.1)
    cut = picture(scene(path(smooth=0.7, curve=1), reveal=4.3, trail=2.1), SIDE)
    assert_is_discs(cut, on_curve(np.linspace(2.2, 4.3, 300), 0.7, 1), 0.1)


@pytest.mark.slow
@every_format
@pytest.mark.parametrize("curve", [0, 1])
def test_a_width_that_flows_and_tapers_is_one_smooth_outline(ending, curve):
    width = {"by": "x", "domain": [-2, 2], "range": [0.1, 0.6], "at": "along"}
    image = drawn_as(ending, scene(path(curve=curve, width=width, taper=1.5), reveal=6.5), SIDE)
    t = np.linspace(0, 6.5, 900)
    centres = on_curve(t, curve=curve)
    taper = np.minimum(1, np.minimum(t, 6.5 - t) / 1.5)
    assert_is_discs(image, centres, (0.35 + centres[:, 0] / 8) * taper)
    if ending == "svg":
        (data,) = re.findall(r' d="(.*?)"', Path("output/scene.svg").read_text())
        assert "c" in data and "m" not in data


@every_format
def test_colour_is_read_on_the_curve_and_direction_is_its_tangent(ending):
    t = np.array([0.3, 0.8, 1, 1.2, 1.6, 2.3])
    points = on_curve(t, curve=1)
    x, y = (on_curve(t + 1e-4, curve=1) - points).T
    for field, expected in (
        ("(x + 2) / 4", points[:, 0] / 4 + 0.5),
        ("direction", np.arctan2(y, x) / math.tau % 1),
    ):
        opacity = {"by": field, "domain": [0, 1], "range": [0, 1], "at": "along"}
        layer = path(curve=1, opacity=opacity, reveal=2.5)
        image = drawn_as(ending, scene(layer), SIDE)
        assert [at(image, *point, SPAN)[0] for point in points] == pytest.approx(
            255 * expected, abs=6
        )


def by_every_painter(painter, scene, monkeypatch):
    """Draw a scene as a still in some format, or as a film's frame with the kernels."""
    if painter != "kernels":
        return drawn_as(painter, scene, SIDE)
    monkeypatch.setattr(workload, "_LOADING_SECONDS", -1)
    animation = {"duration": 1, "tracks": {"camera.span": [SPAN, 2 * SPAN]}}
    film = {"animation": animation, "outputs": {"format": "frames", "size": SIDE, "fps": 2}}
    return folder_of_frames(*render.write(scene | film))[0]


every_painter = pytest.mark.parametrize("painter", ["png", "svg", "pdf", "kernels"])


@pytest.mark.slow
@every_painter
@pytest.mark.parametrize("steps", [None, 5])
def test_a_bulge_has_the_colours_of_the_centre_line_beside_it(painter, steps, monkeypatch):
    opacity = {"by": "x", "domain": [-1, 1], "range": [0, 1], "at": "along"}
    width = {"by": "abs(x) < 1", "domain": [0, 1], "range": [0.2, 3], "at": "along"}
    layer = path(opacity=opacity | {"steps": steps or "none"}, width=width)
    route = {"kind": "route", "cells": [[-3, 0], [3, 0]]}
    image = by_every_painter(painter, scene(layer, simulation=route), monkeypatch)[::2, ::2, 0]
    x, y = places().transpose(2, 0, 1)
    t = (x + 1) / 2
    expected = 255 * (np.floor(t * steps) / (steps - 1) if steps else t)
    # The radius is 0.1 at x = -1, and may grow by 0.9 for each cell. So it is 1 in the middle.
    is_inside = np.hypot(x, y) < 0.96
    is_between_steps = np.abs(5 * t - np.rint(5 * t)) < 0.07
    assert np.abs(image - expected)[is_inside & ~is_between_steps].max() <= 5


@pytest.mark.slow
@every_painter
@pytest.mark.parametrize("curve", [0, 0.3])
def test_inside_a_tight_turn_the_later_colour_lies_over_the_earlier(painter, curve, monkeypatch):
    # The colour changes on the way into a turn, at x = 1.5. The way out is all blue.
    field = "x > 1.5 or y > 0"
    colour = {"by": field, "domain": [0, 1], "palette": ["red", "blue"], "steps": 2, "at": "along"}
    route = {"kind": "route", "cells": [[-3, 0], [2, 0], [-2, 3]]}
    layer = path(color=colour, width=2, curve=curve)
    image = by_every_painter(painter, scene(layer, simulation=route), monkeypatch)
    assert tuple(at(image, -1, 0, SPAN)[:3]) == (255, 0, 0)
    for point in ((1.2, 0.1), (1.1, 0.1), (0.9, 0), (0.7, 0.1)):
        assert tuple(at(image, *point, SPAN)[:3]) == (0, 0, 255), point


def test_a_pdf_keeps_more_gradients_for_a_line_with_bulges(monkeypatch):
    monkeypatch.setattr(pdf, "_MOST_GRADIENTS", 1)
    colour = {"by": "x", "domain": [-1, 1], "palette": ["black", "white"], "at": "along"}
    width = {"by": "abs(x) < 1", "domain": [0, 1], "range": [0.2, 3], "at": "along"}
    route = {"kind": "route", "cells": [[-3, 0], [0, 0], [3, 0]]}
    bulge = scene(path(color=colour, width=width), simulation=route)
    image, expected = (drawn_as(ending, bulge, 140)[62:78, 60:80] for ending in ("pdf", "png"))
    assert np.abs(image - expected).max() <= 12


def test_a_wide_curve_whose_middle_is_off_the_page_shows_in_a_pdf():
    # A turn beyond the right edge wraps to just outside the left one.
    layer = path(width=0.45, curve=1, casing=0.3)
    beside = scene(layer, canvas={"background": "black", "wrap": "half-drop"}, camera={"span": 3.5})
    image, expected = (drawn_as(ending, beside, 96)[:24, :6, 0] for ending in ("pdf", "png"))
    assert expected.sum() > 40 * 255
    assert image.sum() == pytest.approx(expected.sum(), rel=0.1)


@pytest.mark.parametrize("curve", [0, 1])
def test_steps_along_a_line_are_exactly_their_colours_with_crisp_edges(curve):
    colour = {"by": "x", "domain": [-1, 2], "palette": ["red", "lime", "blue"], "steps": 3}
    image = picture(scene(path(curve=curve, color={**colour, "at": "along"})), SIDE)
    for x, y in on_curve(np.linspace(0, 7, 300), curve=curve):
        if min(abs(x), abs(x - 1)) > 0.12:
            assert (
                at(image, x, y, SPAN)[:3].tolist()
                == (255 * np.eye(3)[int(x + 1) if x < 2 else 2]).tolist()
            )


@every_format
@pytest.mark.parametrize("look", [{}, {"curve": 0.5, "taper": 0.1}, {"smooth": 4, "curve": 1}])
def test_a_line_does_not_cut_itself_at_a_joint(ending, look):
    plain, cased = (
        drawn_as(ending, scene(path(width=0.2, casing=casing, reveal=2, **look)), SIDE)
        for casing in (0, 0.3)
    )
    assert cased[plain[..., 0] == 255].min() > 180


@every_format
def test_a_later_move_passes_over_an_earlier_one(ending):
    board = {"mark": "cells", "of": "board", "shades": ["blue", "blue"]}
    image = drawn_as(ending, scene(board, path(width=0.2, casing=0.2, reveal=5)), SIDE)
    # The fifth move, from (1, -1) to (0, 1), crosses the first at (2/3, -1/3).
    fifth = shapely.LineString(SQUARES[4:6])
    seen = set()
    for point in on_curve(np.linspace(0.02, 0.98, 100)):
        distance = fifth.distance(shapely.Point(point))
        if min(abs(distance - 0.1), abs(distance - 0.3)) > 0.025:
            is_cut = 0.1 < distance < 0.3
            assert at(image, *point, SPAN)[:3].tolist() == ([0, 0, 255] if is_cut else [255] * 3)
            seen.add(is_cut)
    assert seen == {True, False}
    for point in on_curve(np.linspace(4, 5, 50)):
        assert at(image, *point, SPAN)[:3].min() > 250


@every_format
@pytest.mark.parametrize("look", [{"curve": 0.2}, {"taper": 0.1}], ids=str)
def test_the_later_move_is_on_top_whichever_walker_makes_it(ending, look):
    walkers = [{"name": "red", "color": "red"}, {"name": "blue", "color": "blue"}]
    two = scene(
        {"mark": "path", "width": 0.1, **look}, simulation={"limit": 12, "walkers": walkers}
    )
    (table,) = render.write(two, "moves.csv")
    standing, moves = {}, []
    for row in rows(table):
        square = (int(row["x"]), int(row["y"]))
        if row["walker"] in standing:
            moves.append((row["walker"], shapely.LineString([standing[row["walker"]], square])))
        standing[row["walker"]] = square
    image = drawn_as(ending, two, 280)
    on_top = set()
    for (lower, earlier), (upper, later) in combinations(moves, 2):
        crossing = earlier.intersection(later)
        near = [line for _, line in moves if line.distance(crossing) < 0.15]
        if lower != upper and len(near) == 2 and earlier.crosses(later):
            colour = at(image, crossing.x, crossing.y, SPAN)[:3].tolist()
            assert colour == ([255, 0, 0] if upper == "red" else [0, 0, 255])
            on_top.add(upper)
    assert on_top == {"red", "blue"}


def centre_of(image, channel):
    weights = image[..., channel] * (image[..., 1] == 0)
    rows, columns = np.indices(weights.shape) + 0.5 - SIDE / 2
    return (
        np.array([(columns * weights).sum(), -(rows * weights).sum()]) / weights.sum() * SPAN / SIDE
    )


def test_the_piece_the_arrowhead_and_the_camera_keep_to_the_curve():
    bend = {"smooth": 0.6, "curve": 1}
    (here,) = on_curve(2.2, **bend)
    piece = {"mark": "pieces", "color": "red"}
    plain = centre_of(picture(scene(piece, reveal=0), SIDE), 0)
    moved = picture(scene(path(width=0, **bend), piece, reveal=2.2), SIDE)
    assert centre_of(moved, 0) - plain == pytest.approx(here, abs=0.01)

    following = scene(path(width=0, **bend), piece, reveal=2.2)
    following["camera"]["center"] = "follow"
    assert centre_of(picture(following, SIDE), 0) == pytest.approx(plain, abs=0.01)

    (ahead,) = on_curve(2.201, **bend) - here
    arrow = picture(scene(path(width=0.1, arrow=True, **bend), reveal=2.2), SIDE)
    tip = ahead / np.hypot(*ahead) * (0.25 + 2.2 * 0.1) * 0.62
    assert at(arrow, *here + 0.85 * tip, SPAN)[0] == 255
    assert at(arrow, *here + 1.15 * tip, SPAN)[0] == 0


def test_looks_can_be_tracks():
    tracks = {"layers.path.curve": [0, 1], "layers.path.smooth": [0, 1], "layers.path.glow": [0, 1]}
    film = scene(path(), animation={"duration": 2, "tracks": tracks})
    halfway = scene(path(curve=0.5, smooth=0.5, glow=0.5))
    assert np.array_equal(picture(film, 200, time=1), picture(halfway, 200))


@pytest.mark.slow
@every_format
@pytest.mark.parametrize("inside", ["even-odd", "winding"])
def test_a_fill_is_what_the_closed_walk_goes_round(ending, inside):
    layer = {"mark": "fill", "color": "white", "inside": inside, "curve": 0.6, "reveal": 6.6}
    image = drawn_as(ending, scene(layer), SIDE)[::2, ::2, 0]
    ring = on_curve(np.linspace(0, 6.6, 199), curve=0.6)
    points = places() @ [1, 1j]
    corners = ring @ [1, 1j]
    turns = sum(
        np.angle((b - points) / (a - points))
        for a, b in zip(corners, np.roll(corners, -1), strict=True)
    )
    winding = np.rint(turns / math.tau)
    expected = winding % 2 if inside == "even-odd" else winding != 0
    clear = ~shapely.contains_xy(shapely.LinearRing(ring).buffer(0.025), points.real, points.imag)
    assert np.abs(winding).max() > 1
    assert np.abs(image - 255 * expected)[clear].max() < 10


@every_format
def test_a_fills_colour_can_follow_a_position(ending):
    colour = {"by": "y", "domain": [-1, 1], "palette": ["red", "blue"], "steps": 2}
    image = drawn_as(ending, scene({"mark": "fill", "color": colour, "reveal": 2}), SIDE)
    assert [at(image, 1, y, SPAN)[:3].tolist() for y in (-0.2, 0.3, -0.9)] == [
        [255, 0, 0],
        [0, 0, 255],
        [0, 0, 0],
    ]
    with pytest.raises(render.SceneError, match="between the squares, where there is no step"):
        render.load(scene({"mark": "fill", "color": {"by": "step"}}))


@pytest.mark.parametrize("layer", [path(curve=1, casing=0.1), {"mark": "fill", "curve": 1}])
def test_curves_are_curves_in_vector_files(layer):
    svg, pdf = render.write(render.load(scene(layer)), formats=["svg", "pdf"])
    assert "<image" not in svg.read_text()
    assert re.search(r' d="M[^"]*c', svg.read_text())
    page = pypdf.PdfReader(pdf).pages[0]
    assert not page.images
    assert svg.stat().st_size < 10_000 > pdf.stat().st_size


@pytest.mark.parametrize("layer", [path(curve=1, taper=0.1), {"mark": "fill", "color": "white"}])
def test_a_very_close_view_of_a_long_leap_still_draws(layer):
    close = scene(layer, simulation={"piece": [999, 1000], "limit": 2})
    start, middle, end = render.simulate(close).cells
    point = middle / 4 if layer["mark"] == "path" else (start + middle + end) / 3
    close["camera"] = {"center": point.tolist(), "span": 0.1}
    assert picture(close, 2000)[1000, 1000].tolist() == [255] * 4
