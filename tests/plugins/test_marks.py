"""A mark that is written in Python draws in every format, and with every other feature."""

import base64
import pickle
import re
from pathlib import Path
from typing import Literal

import numpy as np
import pytest

import render
from tests.support.helpers import (
    at,
    drawn_as,
    folder_of_frames,
    picture,
    run,
    save,
    svg_pixels,
    video,
    warnings_of,
)
from tests.support.plugins import STARS

RED, BLUE, WHITE = (255, 0, 0, 255), (0, 0, 255, 255), (255, 255, 255, 255)
# The knight starts on (0, 0), and goes to (2, -1), (1, 1) and (-1, 0).
WALK = {"simulation": {"limit": 3}, "camera": {"span": 6, "center": [0, 0]}}
WALK["canvas"] = {"background": "white"}


def colour_at(image, x, y):
    return tuple(at(image, x, y, span=6))


def scene_of(drawing, **settings):
    """A scene with one mark, which calls `drawing` with its `Drawing`."""

    @render.mark
    def sketch(draw, run):
        drawing(draw)

    return {**WALK, "layers": ["sketch"], **settings}


@pytest.fixture
def stars():
    exec(STARS, {"__name__": "stars"})


def test_the_manuals_mark_is_in_a_png_a_pdf_an_svg_and_a_film(stars):
    scene = {**WALK, "layers": [{"mark": "diamonds", "color": "red", "size": 0.5}]}
    render.write(
        {**scene, "animation": {"duration": 0.1, "tracks": {"reveal": [3, 3]}}}, "a.mp4", size=120
    )
    for image in (*(drawn_as(e, scene, 120) for e in ("png", "pdf", "svg")), video("a.mp4")[0]):
        assert colour_at(image, 2.2, -1) == pytest.approx(RED, abs=30)
        assert colour_at(image, 2.4, -0.6) == pytest.approx(WHITE, abs=30)


def test_a_pen_draws_each_kind_of_item():
    def drawing(draw):
        draw.line([(-2, 2), (2, 2)], "red", 0.02)
        draw.polygon([(-2, -1), (-1, -1), (-1, 1), (-2, 1)], "blue")
        draw.circles((1, 0), 0.6, "lime")
        draw.text("I", (0, -2), 1, "black")

    scene = scene_of(drawing, outputs=[{"format": "svg", "size": "60x60mm", "pens": True}])
    (path,) = render.write(scene)
    assert set(re.findall('stroke="#(\\w+)"', path.read_text())) == {
        "ff0000",
        "0000ff",
        "00ff00",
        "000000",
    }
    image = svg_pixels(path, 300)
    assert colour_at(image, -1.5, 0)[0] < 60
    assert colour_at(image, 1, 0)[0] < 60
    assert colour_at(image, 0, 1) == WHITE or colour_at(image, 0, 1)[3] == 0


@pytest.mark.parametrize("ending", ["png", "pdf", "svg"])
@pytest.mark.parametrize(
    "repeat", [{}, {"symmetry": 2}, {"canvas": {**WALK["canvas"], "wrap": True}}]
)
def test_later_items_are_painted_over_earlier_ones(ending, repeat):
    half_black = (0, 0, 0, 0.5)

    def drawing(draw):
        draw.polygon([(-200, 2.6), (200, 2.6), (0, 2.9)], "blue")
        draw.circles([(-2, 2), (-1.8, 2)], 0.4, half_black)
        draw.line([[(0, 1.5), (0, 2.4)], [(-0.5, 2), (0.5, 2)]], half_black, 0.3)
        draw.polygon([(1, 1), (2.5, 1), (2.5, 2.5), (1, 2.5)], "red")
        draw.circles((2, 2), 0.3, "blue")

    image = drawn_as(ending, scene_of(drawing, **repeat), 120)
    for x, y, level in [(-1.9, 2, 64), (-2.3, 2, 128), (0, 2, 64), (0, 1.6, 128)]:
        assert colour_at(image, x, y)[:3] == pytest.approx([level] * 3, abs=3)
    assert [colour_at(image, *point) for point in [(2, 2), (1.3, 1.3), (0, 2.75)]] == [
        BLUE,
        RED,
        BLUE,
    ]
    assert colour_at(image, -2, -2) == (BLUE if "symmetry" in repeat else WHITE)


def test_widths_radii_and_colours_may_be_arrays():
    def drawing(draw):
        draw.circles([(-2, 2), (0, 2)], [0.2, 0.8], np.array([[1.0, 0, 0], [0, 0, 1.0]]))
        draw.line([(-2, 0), (0, 0), (2, 0)], ["red", "#00f"], [0.2, 0.8])
        draw.line([(-2, -1), (2, -1)], np.array([[255, 0, 0], [0, 0, 255]]), 0.4)
        draw.text(["█", "█\n█"], [(-2, -2.2), (2, -2.2)], 0.6, ["red", (0, 0, 255)])

    image = picture(scene_of(drawing), 120)
    expected = {(-2, 2): RED, (-2, 2.4): WHITE, (0, 2.6): BLUE, (-1, 0): RED, (-1, 0.3): WHITE}
    expected |= {(1, 0.3): BLUE, (-2, -2.2): RED, (2, -1.85): BLUE, (2, -2.55): BLUE}
    assert {point: colour_at(image, *point) for point in expected} == expected
    assert colour_at(image, 0, -1) == pytest.approx((128, 0, 128, 255), abs=4)


def test_circles_are_the_built_in_dots_all_through_a_film():
    @render.mark
    def discs(draw, run, *, radius: float = 0.3):
        for row in range(draw.first, draw.shown):
            draw.circles(run.points[row], radius, "red")

    def frames(layer, track):
        tracks = {"reveal": [0, 30], "trail": [30, 5], **track}
        scene = {"simulation": {"board": "hex", "limit": 30}, "layers": [layer]}
        scene["animation"] = {"duration": 0.3, "tracks": tracks}
        render.write(scene, "film.frames", size=60)
        return folder_of_frames("film.frames")

    ours = frames("discs", {"layers.discs.radius": [0.1, 0.4]})
    dots = frames({"mark": "dots", "color": "red"}, {"layers.dots.width": [0.2, 0.8]})
    assert np.abs(ours - dots).max() <= 1
    assert not np.array_equal(ours[0], ours[-1])


def test_a_mark_that_reads_the_time_makes_a_film_and_another_is_called_once():
    calls = []

    def position(drawing):
        return 20 * drawing.time - 2, 0

    @render.mark
    def comet(draw, run):
        draw.circles(position(draw), 0.4, "red")

    @render.mark
    def still(draw, run):
        calls.append(draw.shown)

    assert "mp4" in render.load({"layers": ["comet"]}).to_yaml()
    assert "mp4" not in render.load({"layers": ["still"]}).to_yaml()
    scene = {**WALK, "layers": ["still", "comet"], "animation": {"duration": 0.3}}
    render.write({**scene, "outputs": [{"format": "frames", "size": 60, "fps": 10}]}, "a.frames")
    frames = folder_of_frames("a.frames")
    red = [[colour_at(frame, x, 0) == RED for x in (-2, 0, 2)] for frame in frames]
    assert red == np.eye(3, dtype=bool).tolist()
    assert calls == [4]


def test_the_time_arrives_however_it_is_asked_for():
    scene = scene_of(lambda draw: draw.circles((getattr(draw, "ti" + "me"), 0), 0.3, "red"))
    scene = render.load({**scene, "animation": {"duration": 3, "tracks": {"reveal": [3, 3]}}})
    for time in (0, 2):
        assert colour_at(render.frame(scene, 60, time), time, 0) == RED


def test_settings_are_checked_and_arrive_as_their_own_types():
    given = []

    @render.mark
    def kinds(
        draw,
        run,
        *,
        size: "float" = 1,
        N=3,
        filled: bool = False,
        words: str = "a",
        style: Literal["Thin", "data", 2] = "Thin",
        colour: render.Color = (255, 0, 0),
    ):
        given.append((size, N, filled, words, style, colour))

    changes = {"size": "1/4", "n": 5, "filled": "yes", "words": 7, "style": 2, "color": "blue"}
    scene = render.load({**WALK, "layers": ["kinds", {"mark": "kinds", **changes}]})
    assert render.load(save(scene.to_yaml())) == scene == pickle.loads(pickle.dumps(scene))
    render.frame(scene, 8)
    assert given == [(1, 3, False, "a", "Thin", "#ff0000"), (0.25, 5, True, "7", 2, "#0000ff")]
    for wrong, words in [({"n": 1.5}, "whole"), ({"style": "fat"}, "thin"), ({"sise": 1}, "size")]:
        with pytest.raises(render.SceneError, match=words):
            render.load({"layers": [{"mark": "kinds", **wrong}]})


def test_panels_shots_and_a_layer_that_has_the_marks_name(stars):
    layers = [{"mark": "dots", "name": "diamonds", "color": "red", "hidden": True}]
    panels = [
        {"add_layers": [{"mark": "diamonds", "color": "blue"}]},
        {"set": {"layers.diamonds.hidden": False}},
    ]
    scene = render.load(
        {**WALK, "layers": layers, "panels": panels, "shots": [{"animation": {"duration": 1}}]}
    )
    left, right = np.split(render.frame(scene, (120, 60), 0.5), 2, axis=1)
    assert [(side == BLUE).all(axis=-1).any() for side in (left, right)] == [True, False]
    assert [(side == RED).all(axis=-1).any() for side in (left, right)] == [False, True]


def test_changing_the_runs_arrays_harms_nothing_else():
    @render.mark
    def vandal(draw, run):
        run.points[:] = 99

    plain = picture({**WALK, "layers": ["dots"]}, 30)
    assert np.array_equal(picture({**WALK, "layers": ["vandal", "dots"]}, 30), plain)


def test_defining_a_name_again_replaces_it_even_in_a_loaded_scene():
    scene = render.load(scene_of(lambda draw: draw.circles((0, 0), 1, "red")))
    assert colour_at(render.frame(scene, 30), 0, 0) == RED
    scene_of(lambda draw: draw.circles((0, 0), 1, "blue"))
    assert colour_at(render.frame(scene, 30), 0, 0) == BLUE


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("circles([[0, 0, 0]], 1, 'red')", r"centers must have the shape .* not (1, 3)"),
        ("circles([[0, np.nan]], 1, 'red')", "nan in centers"),
        ("circles([[0, 0]], [1, 2], 'red')", "radius has 2 values for 1 circles"),
        ("circles([0, 0], -1, 'red')", "negative radius"),
        ("circles([0, 0], 1, 'rde')", 'did you mean "red"'),
        ("circles([0, 0], 1, None)", "None is not a colour"),
        ("circles([0, 0], 1, (np.nan, 0, 0))", "nan in color"),
        ("circles([0, 0], 1, (-1, 0, 0))", "negative channel"),
        ("circles([0, 0], 1, np.array([[255.0, 0, 0]]))", "floats run from 0 to 1"),
        ("line([[0, 0], [1]], 'red', 1)", "differ in length"),
        ("line(np.zeros((2, 5)), 'red', 1)", r"not (2, 5)"),
        ("line(np.zeros((5, 2)), 'red', [1, 2])", "2 values for 4 segments"),
        ("line(np.zeros((5, 2)), 'red', np.inf)", "inf in width"),
        ("polygon([[1j, 0]] * 3, 'red')", "z.real, z.imag"),
        ("circles([0, 0], 'red', 1)", "radius must be real numbers, and not text"),
        ("circle([0, 0], 1, 'red')", 'did you mean "circles"'),
        ("line(run.steps, 'red', 1)", "labels, points"),
        ("text(None, [0, 0], 1, 'red')", "words must be a text"),
        ("square(1 / 0)", "AttributeError"),
        ("time / 0", "ZeroDivisionError"),
    ],
)
def test_a_bad_call_is_reported_at_the_plugins_line(call, words):
    source = f"import numpy as np, render\n@render.mark\ndef bad(draw, run):\n    draw.{call}\n"
    arguments = ("--plugin", save(source, "bad.py"), save({**WALK, "layers": ["bad"]}))
    message = run(*arguments, "-o", "a.png", "--size", 8, status=2).stderr
    assert re.search(r"bad\.py:4:\d+: the mark bad failed: ", message)
    assert all(part in message for part in words.split(" .* "))
    assert not Path("a.png").exists()


def test_a_film_plays_in_a_notebook(stars):
    scene = {**WALK, "layers": ["diamonds"], "sweep": {"seed": [1, 2]}}
    scene["animation"] = {"duration": 0.1, "tracks": {"reveal": [0, 3]}}
    scene["outputs"] = [{"format": "mp4", "size": "1920x120"}]
    html = render.film(scene)._repr_html_()
    assert not list(Path().iterdir())
    Path("a.mp4").write_bytes(base64.b64decode(re.search('<video .*base64,(.*?)"', html)[1]))
    assert video("a.mp4").shape == (3, 46, 720, 4)


def test_points_are_in_the_plane():
    points = render.simulate({"simulation": {"piece": [0, 1], "board": "hex", "limit": 6}}).points
    assert np.hypot(*points.T) == pytest.approx([0, 1, 1, 1, 1, 1, 1])


def test_text_is_set_in_the_scenes_font():
    scene = scene_of(lambda draw: draw.text("Ag", (0, 0), 3, "black"))
    serif = picture({**scene, "font": "serif"}, 40)
    assert np.array_equal(
        serif, picture({**scene, "layers": [{"mark": "sketch", "font": "serif"}]}, 40)
    )
    assert not np.array_equal(serif, picture(scene, 40))


def test_a_mark_with_a_weight_of_its_own_also_takes_the_scenes_font():
    @render.mark
    def heavy(draw, run, *, weight: float = 3):
        draw.text("Ag", (0, 0), weight, "black")

    plain = scene_of(lambda draw: draw.text("Ag", (0, 0), 3, "black"))
    for font in ({"font": "serif"}, {}, {"panels": [{}, {"font": "serif"}]}):
        scene = {**WALK, "layers": ["heavy"], **font}
        loaded = pickle.loads(pickle.dumps(render.load(scene)))
        assert np.array_equal(render.frame(loaded, 40), render.frame({**plain, **font}, 40))
        assert warnings_of(lambda scene=scene: picture(scene, 8)) == []


def test_the_names_that_users_would_choose_stay_free_for_their_settings():
    """A new attribute or setting of `Layer` with one of these names would break their plugins."""
    names = ["size", "width", "color", "seed", "label", "text", "font", "weight", "angle", "count"]
    names += ["shape", "style", "at", "of", "symbol", "radius", "scale", "speed"]
    parameters = ", ".join(f"{name}='x'" for name in names)
    given = {}
    source = f"@render.mark\ndef mine(draw, run, *, {parameters}): given.update(locals())"
    exec(source, {"render": render, "given": given})
    layer = {"mark": "mine", **dict.fromkeys(names, "y")}
    assert warnings_of(lambda: picture({**WALK, "layers": [layer]}, 8)) == []
    assert all(given[name] == "y" for name in names)
