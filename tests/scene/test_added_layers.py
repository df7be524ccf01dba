"""Scenes with `add_layers` or `hidden` match scenes that list their layers plainly."""

import copy

import numpy as np
import pytest
import yaml

import render
from tests.support.helpers import run, save, warnings_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

WALK = {"limit": 60}
GAME = {"kind": "factions", "board": {"size": 9}}
PATH = {"mark": "path", "color": "teal"}
DOTS = {"mark": "dots", "color": "red"}
TITLE = {"mark": "text", "text": "A title", "size": "9%"}
NUMBERS = {"mark": "labels", "of": "visited", "size": 0.9}


def frame(scene, time=None):
    return render.frame(scene, 160, time)


def assert_same(scene, plain, time=None):
    np.testing.assert_array_equal(frame(scene, time), frame(plain, time))


def with_second(parts, **settings):
    """A scene of two panels or two shots, of which the second has these settings."""
    return {"simulation": WALK, "layers": [PATH], parts: [{}, {"name": "second", **settings}]}


# For each kind of part, a time at which its second one shows.
each_part = pytest.mark.parametrize(("parts", "time"), [("panels", None), ("shots", 7)])


@each_part
@pytest.mark.slow
def test_added_layers_are_drawn_after_the_inherited_ones(parts, time):
    added = with_second(parts, add_layers=[DOTS, TITLE])
    assert_same(added, with_second(parts, layers=[PATH, DOTS, TITLE]), time)
    assert (frame(added, time) != frame(with_second(parts, layers=[DOTS, TITLE, PATH]), time)).any()


@each_part
def test_they_follow_the_default_layers_of_the_parts_own_game(parts, time):
    added = {parts: [{}, {"simulation": GAME, "add_layers": "pieces"}]}
    assert_same(added, {parts: [{}, {"simulation": GAME, "layers": ["cells", "pieces"]}]}, time)


@each_part
@pytest.mark.parametrize("reopened", ["as typed", "as printed", "from a recipe"])
@pytest.mark.slow
def test_later_changes_to_the_scenes_layers_still_reach_the_part(parts, time, reopened):
    scene = render.load(with_second(parts, add_layers=[DOTS]))
    if reopened == "as printed":
        scene = render.load(save(scene.to_yaml()))
    elif reopened == "from a recipe":
        scene = render.load(render.write(scene, "old.png", size=32)[0])

    wide = {**PATH, "width": 0.8}
    expected = {**with_second(parts, layers=[wide, DOTS]), "layers": [wide]}
    assert_same(scene.set({"layers.path.width": 0.8}), expected, time)
    expected = {**with_second(parts, layers=["cells", DOTS]), "layers": ["cells"]}
    assert_same(scene.set({"layers": ["cells"]}), expected, time)


@each_part
@pytest.mark.parametrize(
    "path",
    [
        "{}.second.add_layers.dots",
        "{}.1.add_layers.0",
        "{}.second.layers.dots",
        "layers.dots",
        "add_layers.dots",
    ],
)
@pytest.mark.slow
def test_a_path_reaches_an_added_layer(parts, time, path):
    scene = render.load(with_second(parts, add_layers=[DOTS]), {f"{path.format(parts)}.width": 0.2})
    assert_same(scene, with_second(parts, layers=[PATH, {**DOTS, "width": 0.2}]), time)


@each_part
@pytest.mark.parametrize("path", ["add_layers.dots", "add_layers.0", "layers.dots"])
@pytest.mark.slow
def test_a_track_moves_an_added_layer(parts, time, path):
    def animated(scene, layer):
        tracks = {f"{layer}.width": {0: 0.1, 4: 0.9}}
        if parts == "shots":
            scene["shots"][1]["animation"] = {"tracks": tracks}
            return scene
        return {**scene, "animation": {"tracks": {f"panels.1.{p}": v for p, v in tracks.items()}}}

    added = animated(with_second(parts, add_layers=[DOTS]), path)
    plain = animated(with_second(parts, layers=[PATH, DOTS]), "layers.dots")
    assert_same(added, plain, time or 1)
    assert (frame(added, time or 1) != frame(added, (time or 1) + 2)).any()


@pytest.mark.slow
def test_a_shot_adds_its_layers_to_every_panel_after_the_panels_own():
    scene = {
        "simulation": WALK,
        "layers": ["cells"],
        "panels": [{"add_layers": [NUMBERS]}, {"simulation": GAME}],
        "shots": [
            {"add_layers": ["dots"], "animation": {"tracks": {"add_layers.0.width": [0, 1]}}}
        ],
    }
    dots = {"mark": "dots", "width": 0.5}
    panels = [{"layers": ["cells", NUMBERS, dots]}, {"simulation": GAME, "layers": ["cells", dots]}]
    plain = {"simulation": WALK, "panels": panels}
    np.testing.assert_array_equal(frame(scene, 3), frame(plain))

    # The dots' automatic colour differs between the two games, and must survive being stored.
    del scene["shots"][0]["animation"]
    loaded = render.load(scene)
    assert_same(render.load(save(loaded.to_yaml())), loaded, 3)
    assert_same(render.load(render.write(loaded, "old.png", size=32)[0]), loaded, 3)


def dots_in_a_panel_and_a_shot(**dots):
    """The left panel adds dots, and the second shot adds more to both panels."""
    return {
        "simulation": WALK,
        "panels": [{"add_layers": [{**DOTS, "at": "end", "shape": "square", **dots}]}, {}],
        "shots": [{}, {"add_layers": [{**DOTS, "color": "blue", "opacity": 0.5, **dots}]}],
    }


def test_a_change_reaches_both_a_panels_and_a_shots_added_layer_of_that_name():
    changed = render.load(dots_in_a_panel_and_a_shot(), {"layers.dots.width": 1.5})
    for time in (1, 7):
        assert_same(changed, dots_in_a_panel_and_a_shot(width=1.5), time)


def test_a_track_reaches_both_a_panels_and_a_shots_added_layer_of_that_name():
    scene = dots_in_a_panel_and_a_shot()
    scene["shots"][1]["animation"] = {"tracks": {"layers.dots.width": [1, 2]}}
    assert_same(scene, dots_in_a_panel_and_a_shot(width=1.5), 9)


def test_a_track_that_could_mean_two_added_layers_is_refused():
    panels = [{"add_layers": [DOTS, DOTS]}, {"add_layers": [DOTS]}]
    with pytest.raises(render.SceneError, match='2 items of add_layers are "dots"'):
        render.load({"panels": panels, "animation": {"tracks": {"layers.dots.width": [0, 1]}}})


def test_a_shots_added_layers_are_printed_once():
    scene = {"simulation": WALK, "panels": [{}, {}], "shots": [{"add_layers": [DOTS]}]}
    printed = render.load(scene).to_yaml()
    assert printed.count("mark: dots") == 1
    assert_same(render.load(save(printed)), scene, 1)


@pytest.mark.slow
def test_an_added_layers_times_count_from_the_start_of_its_shot():
    scene = with_second("shots", add_layers=[{**DOTS, "from": 2}])
    assert_same(scene, with_second("shots"), 7.9)
    assert_same(scene, with_second("shots", add_layers=[DOTS]), 8.1)


@each_part
def test_an_added_layer_may_refer_to_an_inherited_one(parts, time):
    inherited = [{"mark": "path", "color": {"by": "step"}}, {**TITLE, "name": "title"}]
    more = ["legend", {"mark": "text", "text": "and more", "below": "title"}]
    added = {**with_second(parts, add_layers=more), "layers": inherited}
    plain = {**with_second(parts, layers=inherited + more), "layers": inherited}
    assert_same(added, plain, time)


def test_mistakes_in_added_layers_are_named_at_their_line():
    text = "simulation: factions\npanels:\n  - add_layers:\n      - {mark: path}\n"
    assert "scene.yaml:4:" in run(save(text), "--check", status=2).stderr
    text = "panels:\n  - add_layers:\n      - {mark: axes, reveal: 3}\n"
    assert "scene.yaml:3: panels.0.add_layers.axes.reveal has no effect" in (
        run(save(text), "--check").stderr
    )


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("listed", ["layers", "add_layers"])
@pytest.mark.parametrize(
    ("mistyped", "hint"),
    [("dots.widht", 'did you mean "width"'), ("dot.width", 'did you mean "dots"')],
)
def test_a_mistyped_path_to_an_added_layer_gets_the_right_hint(listed, mistyped, hint, order):
    scene = {"panels": [{"add_layers": [DOTS]}, {}][::order]}
    with pytest.raises(render.SceneError, match=hint):
        render.load(scene, {f"{listed}.{mistyped}": 1})


def test_add_layers_at_the_top_of_a_scene_is_sent_to_a_panel_or_a_shot():
    with pytest.raises(render.SceneError, match="move it into an item of panels or shots"):
        render.load({"add_layers": [DOTS]})


def test_the_limit_on_layers_counts_both_lists():
    with pytest.raises(render.SceneError, match="limit of 64 layers"):
        render.load({"layers": ["path"] * 40, "panels": [{"add_layers": ["dots"] * 25}]})


HIDDEN_CASES = {
    "a mark": {"layers": [PATH, DOTS]},
    "the board, which the camera would fit": {
        "simulation": {"limit": 5, "board": {"size": 21}},
        "layers": [PATH, {"mark": "cells", "of": "board"}],
    },
    "a text, which a margin would make room for": {
        "canvas": {"margin": "auto"},
        "layers": [PATH, {**TITLE, "size": "20%"}],
    },
    "a path, whose curve the piece would keep to": {
        "reveal": 3.5,
        "layers": ["pieces", {**PATH, "smooth": 2}],
    },
    "a piece, which the camera would follow": {
        "camera": {"center": "follow"},
        "layers": [PATH, {"mark": "pieces", "reveal": 3}],
    },
    "a glow": {"layers": [DOTS, {**PATH, "glow": 1}]},
    "a layer of the overlay": {"overlay": [TITLE]},
}


@pytest.mark.parametrize("case", HIDDEN_CASES)
def test_a_hidden_layer_gives_the_picture_without_it(case):
    shown = {"simulation": WALK, **HIDDEN_CASES[case]}
    hidden = copy.deepcopy(shown)
    without = copy.deepcopy(shown)
    listed = "overlay" if "overlay" in shown else "layers"
    hidden[listed][-1]["hidden"] = True
    without[listed].pop()
    assert_same(hidden, without)
    assert (frame(shown) != frame(without)).any()


def test_a_hidden_layer_is_in_no_vector_file_and_on_no_pen():
    layers = [PATH, {**DOTS, "name": "secret", "hidden": True}]
    outputs = [{"format": "svg"}, {"format": "svg", "name": "pens", "pens": True}]
    for path in render.write(
        render.load({"simulation": WALK, "layers": layers, "outputs": outputs})
    ):
        drawing = path.read_text()
        assert 'id="secret"' not in drawing
        assert 'stroke="#ff0000"' not in drawing
        assert 'fill="#ff0000"' not in drawing
        assert "#008080" in drawing


def test_a_hidden_layer_is_still_checked():
    with pytest.raises(render.SceneError, match="needs a walk"):
        render.load({"simulation": GAME, "layers": [{**PATH, "hidden": True}]})
    with pytest.raises(render.SceneError, match='unknown key "widht"'):
        render.load({"layers": [{**PATH, "hidden": True, "widht": 1}]})


def test_hiding_a_layer_brings_no_new_warning():
    layers = [{"mark": "dots", "color": {"by": "random"}, "hidden": True}]
    assert warnings_of(lambda: frame({"simulation": WALK, "seed": 3, "layers": layers})) == []


def test_a_hidden_text_leaves_its_place_to_the_one_below_it():
    above = {**TITLE, "name": "title", "position": "top", "hidden": True}
    below = {"mark": "text", "text": "Words", "size": "9%"}
    scene = {"simulation": WALK, "canvas": {"margin": "auto"}}
    assert_same(
        {**scene, "layers": [PATH, above, {**below, "below": "title"}]},
        {**scene, "layers": [PATH, {**below, "position": "top"}]},
    )


def test_a_legend_explains_a_visible_layer_before_a_hidden_one():
    by_step = {"mark": "path", "color": {"by": "step"}}
    by_x = {"mark": "dots", "color": {"by": "x"}, "hidden": True}
    scene = {"simulation": WALK}
    assert_same(
        {**scene, "layers": [by_x, by_step, "legend"]}, {**scene, "layers": [by_step, "legend"]}
    )


def test_one_panel_can_show_a_layer_that_the_scene_hides():
    scene = with_second("panels", set={"layers.dots.hidden": False})
    scene["layers"] = [PATH, {**DOTS, "hidden": True}]
    assert_same(scene, with_second("panels", layers=[PATH, DOTS]))
    assert yaml.safe_load(render.load(scene).to_yaml())["layers"][1]["hidden"] is True
