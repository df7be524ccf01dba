"""A setting that is valid but probably a mistake keeps its picture, and gets a warning."""

from pathlib import Path

import numpy as np
import pytest
import yaml

import render
from render.scene.presets import presets
from tests.support.effort import IS_LONG, seeds
from tests.support.helpers import load, run, save, warnings_of
from tests.support.random_scenes import random_scene

WAVE = "layers.path.color.wave.phase"


def colour(keys, mark="path"):
    return f"layers: [{{mark: {mark}, color: {{{keys}}}}}]"


def track(path, values):
    return f"animation: {{tracks: {{{path}: {values}}}}}"


def warned(text):
    """At a time, so that tracks count too."""
    scene = load(text)
    return warnings_of(lambda: render.frame(scene, 300, 0 if "tracks" in text else None))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "camera: {rotate: 90}",
            "camera.rotate has 90, which means 90 whole turns: for degrees, write 90deg",
        ),
        ("camera: {rotate: -3}", "write -3deg"),
        (colour("hue: [20, 220]"), "layers.path.color.hue has 20"),
        (colour("wave: {phase: 180}"), "write 180deg"),
        (track("camera.rotate", "[0, 360]"), "the track camera.rotate has 360"),
        ("simulation: {factions: [zebra, b], window: 9}", "write {name: zebra, piece: zebra}"),
        ("simulation: {factions: [Camels], window: 9}", "places knights"),
        (colour("palette: magma, saturation: 0.1"), "color.saturation has no effect"),
        (colour("value: 0.1"), "color.value has no effect"),
        (colour("by: euclidean, p: 3"), "color.p has no effect, since it is the exponent"),
        ("layers: [{width: {by: euclidean, p: 3}}]", "width.p has no effect"),
        (colour("by: step, center: [1, 1]"), "color.center has no effect"),
        (colour("wave: 9, domain: [0, 5]"), "color.domain has no effect"),
        (colour("at: middle", "dots"), "color.at has no effect"),
        ("simulation: {window: 9}\n" + colour("wave: 3", "cells"), "color.wave has no effect"),
        ("layers: [{mark: cells, of: board, reveal: 3}]", "layers.cells.reveal has no effect"),
        ("layers: [{mark: axes, trail: 3}]", "layers.axes.trail has no effect"),
        ("layers: [{mark: pieces, name: horse, trail: 3}]", "layers.horse.trail has no effect"),
        ("layers: [{mark: text, text: a, reveal: 3}]", "reveal has no effect"),
        ("layers: [{mark: cells, shades: [red, blue]}]", "shades has no effect"),
        (
            "layers: [{mark: cells, of: board, color: red, shades: [red, blue]}]",
            "color has no effect",
        ),
        ("reveal: 3\nlayers: [{reveal: 9}]", "reveal has no effect, since no layer follows it"),
        ("canvas: {margin: 20%}\ncamera: {span: 9}", "canvas.margin has no effect"),
        ("sample: 3", "sample has no effect"),
        ("animation: {loop: true, hold: 1}", "animation.loop has no effect"),
        (track("layers.path.color.p", "[2, 5]"), "color.p has no effect, since"),
        (colour("by: faction"), "faction has no meaning in a walk"),
        (
            "simulation: {window: 9}\n" + colour('by: "direction + x"', "dots"),
            "direction has no meaning",
        ),
        (
            "simulation: {limit: 10.000}",
            "limit has 10.000, which means 10: for thousands, write 10000",
        ),
        ("reveal: 1.500", "write 1500"),
        (track("reveal", "[0, 100]"), "as far as 100 moves: for all of them write 100%"),
        (track("layers.path.trail", "{0: 0, 1: 0.5, 2: 1}"), "or else write 1 move"),
        (track("layers.path.width", "[0,1,0,4]"), "write [0.1, 0.4]"),
    ],
)
def test_a_trap_in_the_picture(text, words):
    (warning,) = warned(text)
    assert words in warning
    assert warning.startswith("scene.yaml:")
    scene = load(text)
    assert warning in warnings_of(lambda: render.write(scene, formats="json"))


@pytest.mark.parametrize(
    "text",
    [
        "camera: {rotate: 720deg}",
        colour("hue: [0, 3]"),
        track(WAVE, "[0, 4]"),
        "simulation: {factions: [{name: zebra, piece: knight}, knights], window: 9}",
        colour("palette: classic, saturation: 0.5"),
        colour('by: "minkowski + x", p: 3'),
        colour("wave: {}, domain: [0, 5]"),
        colour("saturation: 0.5") + "\n" + track("layers.path.color.hue", "[[0, 1], [1, 2]]"),
        "layers: [{mark: path, of: spiral, reveal: 3}]",
        'layers: [{mark: text, text: "{step}", reveal: 3}]',
        "canvas: {margin: 20%}\ncamera: {span: 9}\nlayers: [{mark: text, text: a}]",
        "canvas: {margin: 20%}\n" + track("camera.span", "[9, 30]"),
        "layers: [{width: 0.250}]",
        track("reveal", "[0, 100 moves]"),
        track("reveal", "[0, 1 move]"),
        track("reveal", "[0, 100, 100%]"),
        track("reveal", "[50, 100]"),
        track("layers.path.opacity", "[0,1,0,1]"),
        track("layers.path.width", "[0, 1, 0, 4]"),
    ],
)
def test_what_has_an_effect_is_not_warned_of(text):
    assert warned(text) == []


@pytest.mark.slow
def test_no_preset_warns_and_nor_does_it_when_printed_or_in_a_recipe():
    for name in list(presets())[:: 1 if IS_LONG else 6]:
        save(render.load(name).to_yaml(), f"printed/{name}.yaml")
    assert run(*presets(), "--check", "-q").stderr == ""
    assert run("printed", "--check", "-q").stderr == ""
    for name in ("poster", "red-black-9", "walk-5", "first-move"):
        (path,) = render.write(render.load(name), "a.png", size=600)
        assert warnings_of(lambda: render.frame(render.load(path), 600)) == []  # noqa: B023


@pytest.mark.slow
def test_a_key_that_is_said_to_have_no_effect_has_none():
    tried = 0
    for seed in seeds(50, 500):
        plain = random_scene(seed)
        del plain["animation"]
        if "x / y" in str(plain):
            continue
        scene = render.load(plain)
        images = []
        said = warnings_of(lambda: images.append(render.frame(scene, 90)))  # noqa: B023
        idle = [text.split()[0] for text in said if "has no effect" in text]
        # The innermost first, since an outer one takes them with it.
        reset = scene.set(dict.fromkeys(sorted(idle, key=len, reverse=True)))
        warnings_of(lambda: images.append(render.frame(reset, 90)))  # noqa: B023
        assert np.array_equal(*images), (idle, yaml.safe_dump(plain))
        tried += len(idle)
    assert tried > 30


def test_a_waves_domain_is_used_by_a_legend():
    layers = [{"mark": "path", "color": {"wave": 5, "domain": [0, 9]}}]
    assert "domain has no effect" in run(save({"layers": layers}), "--check").stderr
    assert "warning" not in run(save({"layers": [*layers, "legend"]}), "--check").stderr


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("canvas.outer=5mm", "use the path canvas.margin.outer"),
        ("shots.1.background=red", "use the path shots.1.canvas.background"),
        ("shots.1.outputs=gif", 'unknown key "outputs" in a panel or a shot'),
        ("sound=lost.wav", "cannot read the sound PATH"),
    ],
)
def test_a_misplaced_setting_or_a_missing_file_is_named_plainly(change, words):
    said = run(save("shots: [{}, {}]"), "--check", "--set", change, status=2).stderr
    assert words in said.replace(str(Path("lost.wav").absolute()), "PATH")


def test_only_the_first_shots_dissolve_has_no_effect():
    (warning,) = warned("shots: [{dissolve: 1}, {dissolve: 1}]")
    assert "shots.0.dissolve has no effect" in warning


def test_panels_that_share_their_layers_are_each_still_checked_in_their_own_way():
    shots = "shots: [{}, {animation: {tracks: {panels.1.layers.dots.color.p: [1, 3]}}}]"
    panels = "panels: [{}, {seed: 1}, {simulation: {kind: factions, window: 9}}]"
    said = warned(f"{colour('by: direction, at: middle', 'dots')}\n{panels}\n{shots}")
    for words in ("direction has no meaning", "at has no effect", "remove its track"):
        assert sum(words in warning for warning in said) == 1


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (
            "layers: [{color: {by: data}}]\npanels: [{data: [1, 2]}, {name: c}]",
            "in panels.c, this formula reads data, and none is given",
        ),
        ("layers: [path]\npanels: [{}, {simulation: factions}]", ": in panels.1, a path of moves"),
        (
            "layers: [path]\nshots: [{}, {panels: [{simulation: factions}]}]",
            ": in shots.1.panels.0, a path of moves",
        ),
        (
            "simulation: {limit: 3}\nlayers: [{color: {by: 1 / (x - 50)}}]\n"
            "panels: [{}, {name: far, set: {layers.0.color.by: 1 / x}}]",
            ": in far, ",
        ),
    ],
)
def test_an_error_in_an_inherited_layer_names_the_panel(scene, words):
    assert words in run(save(scene), "--size", "20", status=2).stderr
