"""Marks, channels and the camera, by the pixels that they give."""

import colorsys
import math
import shutil

import literal
import numpy as np
import pytest
from helpers import FIRST_SQUARES, ROOT, at, load, picture, pixels, run, save

import render

BLACK, WHITE, RED, BLUE = [0, 0, 0, 255], [255] * 4, [255, 0, 0, 255], [0, 0, 255, 255]


def scene(*layers, span=7, simulation=None, **keys):
    return {
        "simulation": simulation or {"limit": 7},
        "canvas": {"background": "black"},
        "camera": {"center": [0, 0], "span": span},
        "layers": list(layers),
        **keys,
    }


def along(move, share):
    (x, y), (to_x, to_y) = FIRST_SQUARES[move : move + 2]
    return x + (to_x - x) * share, y + (to_y - y) * share


def ink(image):
    """The box around everything that is not background: left, top, right, bottom."""
    rows, columns = np.nonzero((image != image[0, 0]).any(axis=-1))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def to_linear(levels):
    share = np.asarray(levels) / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def test_the_poster_has_the_hue_of_the_formula():
    run("wavy", "-o", "wavy.png")
    image = pixels("wavy.png")
    assert image.shape == (4320, 4320, 3)
    path, _ = literal.walk("spiral", None, ["knight"], 0, "lowest", False, 10**4)
    # The walk's squares are 56 across and 57 up, and fill the page but for a 10% margin.
    span, starts, ends = 57 / 0.8, np.array(path[:-1]), np.array(path[1:])
    checked = 0
    for move, (start, end) in enumerate(zip(starts, ends, strict=True)):
        point, later = start + (end - start) * 0.3, slice(move + 1, None)
        steps = ends[later] - starts[later]
        shares = np.clip(((point - starts[later]) * steps).sum(axis=1) / 5, 0, 1)
        if np.hypot(*(starts[later] + steps * shares[:, None] - point).T).min(initial=9) > 0.18:
            hue = 0.35 + 0.3 * math.sin(3 * math.pi * np.abs(start).sum() / 55)
            expected = np.array(colorsys.hsv_to_rgb(hue, 1, 1)) * 255
            assert np.abs(at(image, *point, span, (-0.5, 0)) - expected).max() <= 0.51
            checked += 1
    assert checked > 1500
    assert image[0, 0].tolist() == [0x0B, 0x0D, 0x17]


@pytest.mark.parametrize(
    ("by", "value"),
    [
        ("manhattan", lambda x, y, step: abs(x) + abs(y)),
        ("euclidean", lambda x, y, step: math.hypot(x, y)),
        ("chebyshev", lambda x, y, step: max(abs(x), abs(y))),
        ("minkowski", lambda x, y, step: (abs(x) ** 3 + abs(y) ** 3) ** (1 / 3)),
        ("angle", lambda x, y, step: math.atan2(y, x) / math.tau % 1),
        ("x", lambda x, y, step: x),
        ("y", lambda x, y, step: y),
        ("step", lambda x, y, step: step),
        ("label", lambda x, y, step: [1, 10, 3, 6, 9, 4, 7, 2][step]),
        ("abs(x*y) / 2 + 2^step % 3", lambda x, y, step: abs(x * y) / 2 + 2**step % 3),
        ("max(X, -y) * sin(pi/6)", lambda x, y, step: max(x, -y) / 2),
    ],
)
def test_fields_from_a_moved_centre(by, value):
    colour = {"by": by, "center": [0.5, -2], "p": 3, "domain": [-2, 10], "hue": [0, 0.8]}
    image = picture(scene({"mark": "dots", "color": colour}))
    for step, (x, y) in enumerate(FIRST_SQUARES):
        hue = 0.8 * (value(x - 0.5, y + 2, step) + 2) / 12
        assert (
            np.abs(at(image, x, y, 7)[:3] - np.array(colorsys.hsv_to_rgb(hue, 1, 1)) * 255).max()
            < 1
        )


@pytest.mark.parametrize(("place", "x"), [("start", 0), ("middle", 1), ("along", 1.5)])
def test_where_a_move_reads_its_field(place, x):
    colour = {"by": "x", "at": place, "domain": [0, 2], "hue": [0, 1 / 6]}
    image = picture(scene({"color": colour}, reveal=1), 700)
    assert at(image, *along(0, 0.75), 7)[1] == pytest.approx(255 * x / 2, abs=2)


def test_direction_is_the_way_that_a_move_points():
    image = picture(
        scene({"color": {"by": "direction", "domain": [0, 1], "hue": [0, 1]}}, reveal=1)
    )
    expected = np.array(colorsys.hsv_to_rgb(math.atan2(-1, 2) / math.tau % 1, 1, 1)) * 255
    assert np.abs(at(image, *along(0, 0.5), 7)[:3] - expected).max() < 1


def test_palettes_blend_in_oklab():
    image = picture(
        scene(
            {"mark": "dots", "color": {"by": "x", "domain": [-1, 1], "palette": ["black", "white"]}}
        )
    )
    # Half way up OKLab's lightness is an eighth of the light.
    assert to_linear(at(image, 0, 0, 7)[:3]) == pytest.approx([1 / 8] * 3, abs=0.002)


def test_the_default_domain_is_the_whole_run_even_while_revealing():
    layer = {"mark": "dots", "color": {"by": "step", "hue": [0, 0.7]}}
    early, whole = picture(scene(layer, reveal=2)), picture(scene(layer))
    assert at(early, 1, 1, 7).tolist() == at(whole, 1, 1, 7).tolist() == [204, 255, 0, 255]


@pytest.mark.parametrize(
    ("by", "words"), [("1 / x", "divides by zero"), ("9^9^9", "overflows"), ("sqrt(x)", "no value")]
)
def test_a_formula_that_fails_says_why(by, words):
    message = run(save(f'layers:\n- color: {{by: "{by}"}}'), "--size", 50, status=2).stderr
    assert "scene.yaml:2:15: " in message
    assert words in message


def test_lines_have_their_width_and_round_caps():
    image = picture(scene({"color": "white", "width": 0.6}, reveal=1), 700)
    area = image[..., 0].sum() / 255 / 100**2
    assert area == pytest.approx(0.6 * math.sqrt(5) + math.pi * 0.3**2, rel=0.003)


def test_width_and_opacity_follow_fields():
    width = {"by": "x", "domain": [0, 2], "range": [0.2, 0.8]}
    opacity = {"by": "x", "domain": [0, 2], "range": [1, 0.4]}
    image = picture(
        scene({"mark": "dots", "color": "white", "width": width, "opacity": opacity}, reveal=1), 700
    )
    assert (at(image, 0, 0, 7)[0], at(image, 2, -1, 7)[0]) == (255, 102)
    assert image[:, 450:, 0].sum() / 102 == pytest.approx(math.pi * 40**2, rel=0.01)
    assert image[:, :450, 0].sum() / 255 == pytest.approx(math.pi * 10**2, rel=0.01)


def test_a_width_that_flows_tapers():
    width = {"by": "x", "range": [0.1, 0.5], "domain": [0, 2], "at": "along"}
    image = picture(scene({"color": "white", "width": width}, reveal=1), 700)
    for x in (0.5, 1.5):
        across = image[:, 350 + int(100 * x), 0].sum() / 255 / 100 * 2 / math.sqrt(5)
        assert across == pytest.approx(0.1 + 0.2 * x, abs=0.025)


@pytest.mark.parametrize(
    "style",
    [
        {"color": "white", "opacity": 0.4},
        {"color": "#ffffff66"},
        {"color": {"palette": ["#ffffff66", "#ffffff66"]}},
        {"color": "white", "opacity": {"by": "step", "range": [0.4, 0.4]}},
        {"color": "white", "opacity": "40%", "of": "spiral"},
    ],
)
def test_a_translucent_path_has_no_darker_joints(style):
    image = picture(scene(style), 400)
    assert image[..., 0].max() == 102
    assert [at(image, x, y, 7)[0] for x, y in FIRST_SQUARES] == [102] * 8


def test_reveal_and_trail_draw_parts_of_moves():
    image = picture(scene({"color": "white", "width": 0.05}, reveal=2.5, trail=1), 700)
    lit = [at(image, *along(move, share), 7)[0] for move in (0, 1, 2) for share in (0.3, 0.7)]
    assert lit == [0, 0, 0, 255, 255, 0]


def test_a_layers_reveal_overrides_the_scenes():
    layers = {"mark": "cells", "color": "red", "reveal": "100%"}, {"mark": "dots", "color": "blue"}
    image = picture(scene(*layers, reveal=1))
    assert [at(image, *square, 7).tolist() for square in FIRST_SQUARES[:3]] == [BLUE, BLUE, RED]


def test_dots_mark_the_end_once_it_is_reached():
    layer = {"mark": "dots", "at": ["start", "end"], "color": "red"}
    for reveal, expected in ((6, [0]), (7, [0, 7])):
        image = picture(scene(layer, reveal=reveal))
        assert [i for i, square in enumerate(FIRST_SQUARES) if at(image, *square, 7)[0]] == expected


@pytest.mark.parametrize("board", ["spiral", "diamond", "diagonal", "hex"])
@pytest.mark.parametrize("rotate", [0, 0.1])
def test_each_cell_has_its_factions_colour(board, rotate):
    game = {"kind": "factions", "board": {"kind": board, "size": 9}, "factions": ["red", "blue"]}
    camera = {"center": [1, -2], "span": 26, "rotate": rotate}
    image = picture(scene("cells", simulation=game, camera=camera), 400)
    owners = dict(literal.factions(board, [(["knight"], [1]), (["knight"], [0])], size=9))
    for index in literal.numbering(board).within(9):
        a, b = literal.numbering(board).cell(index)
        point = complex(a + b / 2, b * math.sqrt(3) / 2) if board == "hex" else complex(a, b)
        point = (point - complex(1, -2)) * np.exp(1j * math.tau * rotate)
        assert (
            at(image, point.real, point.imag, 26).tolist()
            == [RED, BLUE, BLACK][owners.get(index, 2)]
        )


@pytest.mark.parametrize("board", ["spiral", "hex"])
@pytest.mark.parametrize(("span", "rotate"), [(13.7, 0), (13.7, 0.07), (90, 0), (90, 0.07)])
def test_cells_meet_without_seams(board, span, rotate):
    game = {"board": {"kind": board, "size": 201}, "factions": ["red", "blue"]}
    game["factions"] = [{"name": name, "avoids": []} for name in game["factions"]]
    layers = scene("cells", simulation=game, camera={"span": span, "rotate": rotate})
    image = picture({**layers, "canvas": {"background": "lime"}}, 211)
    assert image[..., 1].max() == 0


def test_hexagons_are_regular_and_distances_on_them_are_true():
    walk = {"board": "hex", "limit": 0}
    image = picture(scene({"mark": "cells", "color": "white"}, simulation=walk, span=2), 600)
    left, top, right, bottom = ink(image)
    assert (right - left, bottom - top) == pytest.approx((300, 600 / math.sqrt(3)), abs=2.5)
    assert to_linear(image[..., 0]).sum() / 300**2 == pytest.approx(math.sqrt(3) / 2, rel=0.002)
    for by in ("euclidean", "manhattan"):
        colour = {"by": by, "domain": [0, 2], "hue": [0, 1 / 6]}
        layer = {"mark": "cells", "of": "board", "color": colour}
        image = picture(scene(layer, simulation={"board": {"kind": "hex", "size": 5}}))
        ring = [(math.cos(k * math.pi / 3), math.sin(k * math.pi / 3)) for k in range(6)]
        assert [at(image, x, y, 7)[1] for x, y in ring] == pytest.approx([127.5] * 6, abs=0.6)


@pytest.mark.parametrize("span", [150, 187, 233, 401, 777, 1234, 2500])
def test_a_far_view_is_an_even_average_in_linear_light(span):
    # Wazirs that avoid each other fill alternate squares, the worst case for moiré.
    game = {"window": 1201, "factions": [{"name": "white", "piece": "wazir", "avoids": ["white"]}]}
    image = picture(scene("cells", simulation=game, span=span), 120)[45:75, 45:75, 0]
    assert image.mean() == pytest.approx(187.5, abs=1)  # half the light, not half the level
    assert np.ptp(image) <= 2


def test_a_zoom_does_not_shimmer():
    base = render.load(scene("cells", simulation={"window": 999}, canvas={"background": "white"}))
    render.simulate(base)  # once, for all the copies
    # Across two changes of the pyramid's level, each tiny step changes the picture about alike.
    spans = 300 * 1.004 ** np.arange(0, 260)
    frames = np.array([render.frame(base.set({"camera.span": float(s)}), 96) for s in spans], float)
    steps = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    assert (steps[1:-1] < 1.5 * (steps[:-2] + steps[2:]) / 2).all()


def test_the_camera_fits_the_run_and_never_stretches():
    board = {"simulation": {"board": {"size": 5}}, "layers": [{"mark": "cells", "of": "board"}]}
    assert ink(picture(board, "200x200")) == (20, 20, 180, 180)
    assert ink(picture(board, "400x200")) == (120, 20, 280, 180)
    assert ink(picture({**board, "camera": {"span": 10}}, "200x400")) == (50, 150, 150, 250)


def test_a_view_from_very_close_still_draws():
    image = picture(
        scene(
            {"color": "white", "width": 0.01},
            simulation={"piece": [1000, 1000], "limit": 1},
            span=0.1,
        ),
        2000,
    )
    assert at(image, 0.03, 0.03, 0.1).tolist() == WHITE


def test_lines_thinner_than_a_pixel_keep_their_colour():
    image = picture({"simulation": {"choose": "manhattan", "limit": 60_000}}, 150)[55:95, 55:95]
    brightest, dullest = image[..., :3].max(axis=-1), image[..., :3].min(axis=-1)
    assert brightest.min() > 150
    assert np.median((brightest - dullest) / brightest) > 0.55


def test_labels_keep_contrast_fit_and_drop_out():
    board = {"mark": "cells", "of": "board", "shades": ["white", "black"]}
    walk = {"board": {"size": 7, "first": 1_000_000}}
    bare, labelled = (
        picture(scene(*layers, simulation=walk), 700) for layers in ([board], [board, "labels"])
    )
    change = np.abs(labelled - bare)[..., 0].reshape(7, 100, 7, 100)
    assert change.max(axis=(1, 3)).min() > 200
    assert change[..., :8].max() == change[..., -8:].max() == 0
    small = (
        picture(scene(*layers, simulation=walk), 80) for layers in ([board], [board, "labels"])
    )
    assert np.array_equal(*small)


def test_the_piece_glides_between_squares():
    boxes = [ink(picture(scene("pieces", reveal=reveal), 700)) for reveal in (0, 0.5, 1)]
    middles = [((left + right) / 2, (top + bottom) / 2) for left, top, right, bottom in boxes]
    assert np.abs(np.array(middles) - [(350, 350), (450, 400), (550, 450)]).max() <= 2


def test_arrows_tell_chosen_free_and_used_apart():
    image = picture(
        scene({"mark": "arrows", "color": "white", "chosen": "red"}, reveal=1, span=10), 1000
    )
    colours = {
        leap: at(image, 2 + leap[0] / 2, -1 + leap[1] / 2, 10).tolist()
        for leap in literal.moves(["knight"], "spiral", literal.LEAPERS)
    }
    assert colours.pop((-1, 2)) == RED
    assert 0 < colours.pop((-2, 1))[0] < 100
    assert list(colours.values()) == [WHITE] * 6


def test_axes_have_round_ticks_at_equal_scales():
    image = picture(scene({"mark": "axes", "color": "white"}, span=80), 800)[..., 0]
    for line in (image[333, 100:700], image[100:700, 333]):
        gridlines = np.flatnonzero((line[1:] > 0) & (line[:-1] == 0)) + 102
        assert gridlines.tolist() == [200, 300, 400, 500, 600, 700]  # every 10 cells


def caption(text, **keys):
    return picture(scene({"mark": "text", "text": text, "size": "8%", **keys}), 400)


def test_captions_fill_in_facts():
    assert np.array_equal(caption("{last} {Moves} {{x}}"), caption("2 7 {{x}}"))
    assert not np.array_equal(caption("{last}"), caption("3"))


def test_text_has_size_alignment_position_and_spacing():
    left, top, right, bottom = ink(caption("HHH", position=[0.5, 0.25]))
    assert ((left + right) / 2, (top + bottom) / 2) == pytest.approx((200, 300), abs=1)
    assert bottom - top == pytest.approx(0.729 * 32, abs=1.5)  # DejaVu Sans's cap height
    assert 200 <= ink(caption("HHH", position=[0.5, 0.25], align="left"))[0] <= 204
    assert 196 <= ink(caption("HHH", position=[0.5, 0.25], align="right"))[2] <= 200
    spaced = ink(caption("HHH", spacing=0.5))
    assert spaced[2] - spaced[0] == pytest.approx(right - left + 32, abs=1)
    assert ink(caption("H" * 80))[0] > 0


def test_a_missing_glyph_is_named():
    done = run(save(scene({"mark": "text", "text": "♞ 馬"})), "--size", 100, "-q")
    assert done.stderr.count("warning") == 1
    assert "U+99AC" in done.stderr


def test_a_font_of_the_users_own():
    import matplotlib

    shutil.copy(f"{matplotlib.get_data_path()}/fonts/ttf/DejaVuSansMono.ttf", "mono.ttf")
    shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", "same.ttf")
    assert np.array_equal(caption("Will", font="same.ttf"), caption("Will"))
    narrow, wide = (ink(caption(f"|{letter * 4}|", font="mono.ttf")) for letter in "iW")
    assert narrow[::2] == wide[::2]


def test_a_transparent_background_stays_clear():
    image = render.frame(load(scene({"color": "#ff800080"}, canvas={"background": "transparent"})))
    assert image[0, 0, 3] == 0
    assert at(image, 0, 0, 7).tolist() == [255, 128, 0, 128]
