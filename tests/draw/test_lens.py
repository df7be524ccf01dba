"""The camera's lens, against a plain supersampled version of its formula."""

import math
from functools import cache

import numpy as np
import pytest

import render
from render.draw.cells import lens_levels
from render.draw.cells.pyramid import Pyramid
from tests.support.helpers import drawn_as, folder_of_frames, picture, pixels, run, save

PAPER = (240, 230, 200)
INKS = [(0, 0, 90), (220, 30, 0), (0, 200, 60)]
SIDE = 96
# The reference takes this many samples along each side of a pixel.
FINER = 12


def game(window=201, camera=(), board="spiral", **others):
    """Three armies that stay irregular for a long way out."""
    factions = [
        {"piece": piece, "color": "#{:02x}{:02x}{:02x}".format(*ink)}
        for piece, ink in zip(("dromedary", "giraffe", "ferz"), INKS, strict=True)
    ]
    return {
        "simulation": {"kind": "factions", "board": board, "window": window, "factions": factions},
        "canvas": {"background": "#f0e6c8", "margin": 0},
        "camera": {"lens": {"core": 3}, **dict(camera)},
        **others,
    }


def linear(levels):
    unit = np.asarray(levels) / 255
    return np.where(unit <= 0.04045, unit / 12.92, ((unit + 0.055) / 1.055) ** 2.4)


def drawn_distance(d, core, span):
    return span / 2 * math.log(1 + d / core) / math.log(1 + span / (2 * core))


@cache
def pieces(window, board):
    played = render.simulate(game(window, board=board))
    return played.cells, played.factions


def expected_light(window, core=3, span=None, center=(0, 0), turns=0, board="spiral", shown=None):
    """The mean linear light in each quarter of a pixel, from points that look up their squares."""
    span = span or window
    cells, owners = (column[:shown] for column in pieces(window, board))
    edge = window // 2 + 1
    light = np.tile(linear(PAPER), (2 * edge + 1, 2 * edge + 1, 1))
    light[cells[:, 0] + edge, cells[:, 1] + edge] = linear(INKS)[owners]

    steps = ((np.arange(SIDE * FINER) + 0.5) / (SIDE * FINER) - 0.5) * span
    drawn = (steps - 1j * steps[:, None]) * np.exp(-1j * math.tau * turns)
    f = np.maximum(abs(drawn.real), abs(drawn.imag))
    d = core * ((1 + span / (2 * core)) ** (2 * f / span) - 1)
    points = drawn * d / f + complex(*center)
    if board == "hex":  # Cube coordinates, of which the one that rounds worst is left out.
        b = points.imag * 2 / math.sqrt(3)
        cube = np.array([points.real - b / 2, b, -points.real - b / 2])
        whole = np.rint(cube)
        whole -= whole.sum(axis=0) * (abs(whole - cube).argmax(axis=0) == [[[0]], [[1]], [[2]]])
        x, y, _ = whole
    else:
        x, y = np.rint([points.real, points.imag])
    fine = light[
        np.clip(x, -edge, edge).astype(int) + edge, np.clip(y, -edge, edge).astype(int) + edge
    ]
    return block_means(fine, FINER // 2)


def block_means(image, side):
    return image.reshape(len(image) // side, side, -1, side, 3).mean(axis=(1, 3))


def assert_shows(image, quarters):
    """Each pixel must be between its own mean and that mean with the blur against moiré."""
    light = linear(image[..., :3])
    plain = block_means(quarters, 2)
    blurred = np.pad(quarters, ((1, 1), (1, 1), (0, 0)), "edge")
    for _ in "xy":
        blurred = blurred[:-3:2] + 3 * blurred[1:-2:2] + 3 * blurred[2:-1:2] + blurred[3::2]
        blurred = blurred.swapaxes(0, 1) / 8
    error = light - np.clip(light, np.minimum(plain, blurred), np.maximum(plain, blurred))
    inside = np.s_[1:-1, 1:-1]  # The outermost pixels are blurred with what is off the page.
    assert abs(error[inside]).mean() < 0.008
    assert abs(error[inside]).max() < 0.13
    assert abs((light - plain)[inside].mean(axis=(0, 1))).max() < 0.003


@pytest.mark.parametrize(
    ("window", "camera", "board"),
    [
        (41, {}, "spiral"),
        (201, {}, "spiral"),
        (401, {}, "spiral"),
        (201, {"center": [30.3, -12]}, "spiral"),
        (201, {"center": [5, 9], "span": 60, "rotate": 0.07}, "spiral"),
        (201, {"center": [150, 0], "span": 900}, "spiral"),
        (41, {}, "hex"),
        (201, {"center": [-8, 3], "span": 250, "rotate": 0.4}, "hex"),
    ],
)
def test_each_pixel_is_the_average_of_the_squares_under_it(window, camera, board):
    view = {"span": camera.get("span"), "center": camera.get("center", (0, 0))}
    expected = expected_light(window, **view, turns=camera.get("rotate", 0), board=board)
    assert_shows(picture(game(window, camera, board), SIDE), expected)


def test_single_squares_are_crisp_in_the_middle():
    middle = np.s_[40:56, 40:56]
    light = linear(picture(game(41, {"lens": 2}), SIDE)[..., :3])
    assert abs(light - block_means(expected_light(41, core=2), 2))[middle].max() < 0.06


def test_a_reveal_shows_the_first_pieces():
    assert_shows(picture(game(reveal=9000), SIDE), expected_light(201, shown=9000))


def test_a_field_is_read_on_the_squares_own_positions():
    colour = {"by": "chebyshev > 10", "palette": ["black", "white"], "domain": [0, 1]}
    image = picture(game(layers=[{"mark": "cells", "of": "board", "color": colour}]), 200)
    dark = (1 - linear(image[..., 1])).sum()
    assert math.sqrt(dark) == pytest.approx(2 * drawn_distance(10.5, 3, 201) * 200 / 201, abs=0.2)


@pytest.mark.parametrize("stripes", ["x % 2", "(x + y) % 2", "y % 3 == 0"])
def test_stripes_too_fine_to_see_are_an_even_grey_with_no_seams(stripes):
    colour = {"by": stripes, "palette": ["black", "white"], "domain": [0, 1]}
    scene = game(layers=[{"mark": "cells", "of": "board", "color": colour}])
    scene["simulation"] = {"kind": "walk", "limit": 0, "board": {"size": 601}}
    light = linear(picture(scene, SIDE)[2:-2, 2:-2, 1])
    light[14:-14, 14:-14] = np.nan  # Further in, some stripes are wide enough to show.
    assert np.nanmax(abs(light - (1 / 3 if "3" in stripes else 1 / 2))) < 0.05


@pytest.mark.parametrize(("window", "core", "most"), [(21, 1e4, 0.3), (301, 1e5, 3), (41, 1e12, 0)])
def test_a_very_large_core_gives_the_flat_picture(window, core, most):
    flat, image = (picture(game(window, {"lens": lens}), SIDE) for lens in ("none", core))
    assert abs(image - flat).mean() <= most


@pytest.mark.parametrize(("board", "turns"), [("spiral", 0), ("spiral", 0.1), ("hex", 0.1)])
def test_the_board_fills_the_room_inside_the_margin(board, turns):
    scene = game(61, {"rotate": turns}, board, layers=[{"mark": "cells", "of": "board"}])
    scene["canvas"] = {"background": "transparent", "margin": "10%"}
    rows = np.flatnonzero(picture(scene, "160x100")[..., 3].any(axis=1))
    assert (rows[0], rows[-1]) == pytest.approx((10, 89), abs=1)


def test_solid_territory_and_strips_change_no_pixel(monkeypatch):
    scene = game(501, {"lens": 10})
    scene["simulation"]["factions"] = ["black", "red"]
    scene = render.load(scene)
    quick = render.frame(scene, 520).astype(int)
    monkeypatch.setattr("render.draw.cells.lens_sampler._PATCH", 1000)
    assert abs(render.frame(scene, 520) - quick).max() <= 1


@pytest.mark.parametrize("most_values", [10**9, 60_000])
def test_each_level_is_read_once_and_within_a_budget(most_values, monkeypatch):
    scene = render.load(game(401))
    render.frame(scene, 20)  # This builds the stored levels, which read each other.
    lens_levels._latest.clear()
    reads = []
    texels = Pyramid.texels

    def counted(pyramid, level, box):
        reads.append((level, box.area))
        return texels(pyramid, level, box)

    monkeypatch.setattr(Pyramid, "texels", counted)
    monkeypatch.setattr(lens_levels, "_BOX_ROUNDING", 0)
    monkeypatch.setattr(lens_levels, "_MOST_VALUES", most_values)
    for _ in range(2):
        image = render.frame(scene, SIDE)
    levels, areas = zip(*reads, strict=True)
    assert len(set(levels)) == len(levels) > 1
    assert len(INKS) * sum(areas) <= most_values
    light = linear(image[..., :3])
    assert abs(block_means(light, 8) - block_means(expected_light(401), 16)).mean() < 0.01


@pytest.mark.parametrize("rasteriser", ["plain", "compiled"])
def test_a_track_changes_the_core_geometrically(rasteriser, monkeypatch):
    choice = rasteriser == "compiled"
    monkeypatch.setattr("render.draw.frame_cache.workload._repays_compiling", lambda *_: choice)
    scene = game(animation={"duration": 1, "tracks": {"camera.lens.core": [2, 200]}})
    scene["outputs"] = [{"format": "frames", "size": SIDE, "fps": 3}]
    (folder,) = render.write(render.load(scene))
    for frame, core in zip(folder_of_frames(folder), (2, 20, 200), strict=True):
        assert_shows(frame, expected_light(201, core))


def test_the_lens_follows_a_zoom_from_an_automatic_span():
    scene = game(animation={"duration": 2, "tracks": {"camera.span": ["auto", 201 / 4]}})
    assert_shows(picture(scene, SIDE, time=1), expected_light(201, span=201 / 2))


def test_panels_shots_and_sweeps_have_their_own_lenses():
    flat = game(camera={"lens": "none"})
    panels = {"panels": [{}, {"camera": {"lens": 3}}], "layout": {"gap": 0, "margin": 0}}
    both = picture(flat | panels, f"{2 * SIDE}x{SIDE}")
    shots = {"shots": [{"duration": 1}, {"duration": 1, "camera": {"lens": 3}}]}
    run(save(flat | {"sweep": {"camera.lens.core": [3, 9]}}), "--size", SIDE)
    alone = picture(game(), SIDE)
    assert (both[:, :SIDE] == picture(flat, SIDE)).all()
    assert (both[:, SIDE:] == alone).all()
    assert (picture(flat | shots, SIDE, time=1.5) == alone).all()
    assert (pixels("output/scene/core=3.png", "RGBA") == alone).all()


@pytest.mark.parametrize("ending", ["pdf", "svg"])
def test_a_vector_file_shows_the_same_picture(ending, monkeypatch):
    monkeypatch.setattr("render.draw.vector.substitutes._ENLARGED_SIDE", 400)
    scene = game(15, {"rotate": 0.1, "span": 24})
    difference = drawn_as(ending, scene, 200) - picture(scene, 200)
    assert abs(difference).mean() < 4


def test_a_callout_rings_its_square_where_the_lens_puts_it():
    callout = {"mark": "text", "text": "here", "at": [12, -5], "color": "blue", "size": "6%"}
    scene = game(camera={"center": [2, 0], "rotate": 0.25}, layers=[callout])
    is_ink = picture(scene, 402)[..., 0] < 160
    # The square is 10 across and 5 down from the centre, which the quarter turn moves.
    right, up = np.array([5, 10]) * drawn_distance(10, 3, 201) / 10 * 2
    around = np.exp(1j * np.arange(12) * math.tau / 12) * 0.4 * 0.06 * 402
    assert is_ink[
        (201 - up + around.imag).astype(int), (201 + right + around.real).astype(int)
    ].all()


@pytest.mark.parametrize(
    ("layer", "said"),
    [
        *((mark, f"and not {mark}") for mark in ("dots", "pieces", "labels", "regions", "axes")),
        ({"mark": "cells", "width": 0.8}, "remove the width"),
        ({"mark": "cells", "vector": True}, "remove vector"),
    ],
)
def test_what_the_lens_cannot_draw_is_refused(layer, said):
    error = run(save(game(9, layers=[layer])), "--check", status=2).stderr
    assert "camera.lens" in error
    assert said in error


def test_a_walk_is_told_how_to_get_cells():
    error = run(save("simulation: walk\ncamera: {lens: 5}"), "--check", status=2).stderr
    assert "scene.yaml:2:" in error
    run("scene.yaml", "--check", "--set", "layers=[cells]")
    assert "add layers: [cells]" in error


def test_a_pen_and_a_width_from_a_track_are_refused_too():
    plot = game(9, outputs=[{"format": "svg", "size": "A5", "pens": True}])
    with pytest.raises(render.SceneError, match="a pen cannot draw"):
        render.write(render.load(plot))
    shrinking = game(9, animation={"duration": 1, "tracks": {"layers.cells.width": [1, 0.5]}})
    with pytest.raises(render.SceneError, match="only whole cells"):
        picture(shrinking, time=0.5)


@pytest.mark.parametrize("cells", ["visited", "board"])
def test_a_board_that_is_out_of_sight_draws_nothing(cells):
    scene = game(9, {"center": [1e6, 0], "span": 50}, layers=[{"mark": "cells", "of": cells}])
    assert (picture(scene, 20)[..., :3] == PAPER).all()


def test_page_marks_and_hidden_layers_are_left_alone():
    layers = [{"mark": "dots", "hidden": True}, {"mark": "text", "text": "Title"}, "rule"]
    flat, image = (picture(game(9, {"lens": lens}, layers=layers)) for lens in ("none", 1))
    assert (image == flat).all()
