"""Scenes load, inherit and print correctly, and each mistake is located and explained."""

import json
import pickle
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest
import yaml

import render
from tests.support.helpers import ROOT, files, load, resolved, run, save

PRESETS = sorted((ROOT / "configs").glob("*.yaml"))


def refusal(text):
    with pytest.raises(render.SceneError) as caught:
        load(text)
    return str(caught.value)


def test_an_error_shows_the_file_line_column_cause_and_fix():
    save("layers:\n  - mark: path\n    color:\n      by: manhatan\n", "wavy.yaml")
    done = run("wavy.yaml", status=2)
    assert done.stderr.splitlines() == [
        'wavy.yaml:4:11: unknown field "manhatan" in layers.path.color.by',
        "  4 |       by: manhatan",
        '    |           ^^^^^^^^ did you mean "manhattan"?',
    ]
    assert (done.stdout, files()) == ("", ["wavy.yaml"])


@pytest.mark.parametrize(
    ("text", "place", "words"),
    [
        ("layers:\n- mark: path\n  colr: red", "3:3", 'did you mean "color"?'),
        ("canvas:\n  background: #ff0000", "2:15", 'write "#ff0000"'),
        ("canvas: {background: #ff0000}", "1:22", 'write "#ff0000"'),
        ("layers:\n- color:\n    palette: [red, #00f,\n      blue]", "3:20", 'write "#00f"'),
        ("layers:\n- color:\n    palette:\n    - #00f\n    - red", "4:7", 'write "#00f"'),
        ("simulation: walk\nsimulation: factions", "2:1", "the one on line 1"),
        ("simulation: walk\nSimulation: walk", "2:1", "given twice"),
        ("canvas:\n\tmargin: 5%", "2:1", "tab"),
        ("canvas:\n  margin: 0,05", "2:11", "with a point"),
        ("canvas: {margin: 0,05}", "1:20", "with a point"),
        ("animation: {tracks: {camera.rotate: [0,5, 1]}}", "1:40", "with a point"),
        ("canvas: {margin: 10}", "1:18", "did you mean 10%?"),
        ("canvas:\n  margin:", "2:3", "has no value"),
        ("margin: 5%", "1:1", "indent it under canvas"),
        ("camera: {span: .nan}", "1:16", "must be a number"),
        ("camera: {span: inf}", "1:16", "must be a number"),
        ("camera: {span: 1/0}", "1:16", "must be a number"),
        ("camera: {span: 2024-13-01}", "1:16", "must be a number"),
        ("outputs: [{format: mp4, size: 16:9}]", "1:31", "write 1920x1080"),
        ("outputs: [{format: mp4, size: 1081x720}]", "1:31", "use 1082x720"),
        ("outputs: [{format: mp4, size: A4}]", "1:31", "give pixels"),
        ("outputs: [{format: gif, fps: 60}]", "1:30", "use fps: 50"),
        ("outputs: [{format: png, fps: 30}]", "1:25", "it is for mp4, gif"),
        ("outputs: [{format: png, name: ../up}]", "1:31", "not a plain file name"),
        ("outputs: [{format: pdf, bleed: 3}]", "1:32", "3mm"),
        ("outputs: [{format: jpg, size: 70000}]", "1:31", "use png or tiff"),
        ("simulation: walk\n---\nsimulation: factions", "3:1", "one scene in each file"),
        ("simulation: !!python/object/apply:os.getcwd []", "1:13", "no YAML tags"),
        ("simulation: {kind: walk\ncanvas: {}", "1:13", "close the mapping"),
        ("simulation: *other", "1:13", "names no anchor"),
        ("version: 2", "1:10", "upgrade render"),
        ("simulation: {kind: walk, piece: quen}", "1:33", "queen"),
        ("simulation: {piece: [0, 0]}", "1:21", "goes nowhere"),
        ("simulation: {piece: nite}", "1:21", "unknown piece"),
        ("simulation: {start: 26, board: {size: 5}}", "1:21", "off a board of size 5"),
        ("simulation: {start: 0}", "1:21", "start on 1 or higher"),
        ("simulation: {board: {size: 8, kind: hex}}", "1:28", "use 7 or 9"),
        ("simulation: {limit: 2.5}", "1:21", "use 2 or 3"),
        ("simulation: {kind: walk, window: 9}", "1:26", "it is for factions"),
        ("simulation: {window: 9, board: {size: 9}}", "1:22", "remove one"),
        ("simulation: {factions: [a, {name: b, avoids: [c]}]}", "1:46", "no such faction"),
        ("simulation: {factions: [red, Red]}", "1:30", "two factions are named"),
        ("simulation: factions\nlayers: [fill]", "2:10", "needs a walk"),
        ("simulation: factions\ncamera: {center: follow}", "2:18", "only a walker"),
        ("layers: [{color: {hue: [0, 1], palette: night}}]", "1:41", "not both"),
        ("layers: [{color: oragne}]", "1:18", 'did you mean "orange"?'),
        ("layers: [{mark: text, text: '{lats}'}]", "1:29", 'did you mean "last"?'),
        ("layers: [{mark: text, text: '{last.__class__}'}]", "1:29", "no fact called"),
        ("layers:\n- mark: text\n  text: Edition #3", "3:9", "whole text in quotes"),
        ("layers:\n- mark: text\n  text: {last}", "3:9", "in quotes"),
        ("layers: [{mark: text, font: lost.ttf}]", "1:29", "cannot read the font"),
        ("layers: [{mark: text, font: scene.yaml}]", "1:29", "is not a font"),
        ("layers: [{color: {by: \"__import__('os')\"}}]", "1:23", "cannot read the formula"),
        ("layers: [{color: {by: x.real}}]", "1:23", "cannot read the formula"),
        ("layers: [{color: {by: eval(x)}}]", "1:23", 'unknown function "eval"'),
        ("animation: {duration: 2, hold: 2}", "1:32", "part of the duration"),
        ("animation: {tracks: {simulation.limit: [1, 9]}}", "1:22", "use sweep"),
        ("animation: {tracks: {layers.pth.width: [1, 9]}}", "1:22", 'did you mean "path"?'),
        ("animation: {tracks: {layers.path.of: [moves, spiral]}}", "1:22", "cannot be blended"),
        ("animation: {tracks: {layers.path.width: [1, -1]}}", "1:45", "out of range"),
        ("animation: {duration: 2}\noutputs: [{time: 3}]", "2:18", "after the animation ends"),
        ("layers: [dots, dots]\nset: {layers.dots.width: 1}", "2:7", "give each a name"),
        ("set: {camera.rotate.left: 1}", "1:7", "end the path at camera.rotate"),
        ("extends: wavvy", "1:10", 'did you mean "wavy"?'),
        ("extends: scene.yaml", "1:10", "goes in a circle"),
    ],
)
def test_a_mistake_is_placed_and_explained(text, place, words):
    message = refusal(text)
    assert message.startswith(f"scene.yaml:{place}: "), message
    assert words in message


@pytest.mark.parametrize("text", ["", "\n\n", "# only a comment\n", "---\n", "{}"])
def test_an_empty_file_is_an_error(text):
    assert "the scene is empty" in refusal(text)


def test_scalars_mean_what_the_schema_says():
    scene = resolved(
        "simulation: {limit: 1e6, factions: [no, 2024-13-01]}\n"
        "canvas: {background: 001100, margin: 1/8}\n"
        "outputs: [{format: png, name: no}]"
    )
    assert scene["simulation"]["limit"] == 1_000_000
    assert [faction["name"] for faction in scene["simulation"]["factions"]] == ["no", "2024-13-01"]
    assert scene["canvas"].items() >= {"background": "#001100", "margin": 0.125}.items()
    assert scene["outputs"][0]["name"] == "no"


def test_defaults():
    walk, game = resolved("simulation: walk"), resolved("simulation: factions\nanimation: {}")
    assert (walk["simulation"]["board"]["first"], walk["simulation"]["limit"]) == (1, 2_000_000)
    unset = {"where": "none", "label": "none"}
    assert game["simulation"]["board"] == {"kind": "spiral", "size": 499, "first": 0, **unset}
    sides = [
        (f["name"], f["piece"], f["avoids"], f["color"]) for f in game["simulation"]["factions"]
    ]
    assert sides == [
        ("black", "knight", ["red"], "#000000"),
        ("red", "knight", ["black"], "#ff0000"),
    ]
    assert [[layer["mark"] for layer in s["layers"]] for s in (walk, game)] == [["path"], ["cells"]]
    assert [[o["format"] for o in s["outputs"]] for s in (walk, game)] == [["png"], ["png", "mp4"]]


def test_extends_merges_mappings_and_replaces_lists():
    save("extends: wavy\nset: {canvas.margin: 3%}\nsimulation: {piece: camel}", "bases/base.yaml")
    scene = resolved(
        "extends: bases/base.yaml\nsimulation: walk\noutputs: [svg]\ncanvas: {background: red}"
    )
    assert scene["simulation"]["piece"] == "camel"
    assert scene["canvas"].items() >= {"background": "#ff0000", "margin": 0.03}.items()
    assert [output["format"] for output in scene["outputs"]] == ["svg"]
    assert scene["animation"]["loop"] is True


def test_an_error_in_a_parent_names_the_parent():
    save("\ncanvas: {margn: 1%}", "base.yaml")
    assert "base.yaml:2:10: " in refusal("extends: base.yaml")


def test_the_order_is_extends_then_set_then_the_command_line():
    save("extends: wavy\nset: {layers.path.width: 0.1, canvas.margin: 0}")
    done = run(
        "scene.yaml", "--set", "LAYERS.0.width=1/2", "--set=canvas.background=#123", "--print"
    )
    scene = yaml.safe_load(done.stdout)
    assert scene["layers"][0]["width"] == 0.5
    assert scene["canvas"].items() >= {"background": "#112233", "margin": 0}.items()


def test_paths_reach_through_shorthands_and_defaults():
    changes = {
        "simulation.board.size": 9,
        "layers.path.color.wave.phase": 0.5,
        "outputs.png.size": 64,
    }
    scene = resolved(load("simulation: walk").set(changes))
    assert scene["simulation"]["board"]["size"] == 9
    assert scene["layers"][0]["color"]["wave"] == {"length": "auto", "phase": 0.5}
    assert scene["outputs"][0]["size"] == 64
    game = resolved(load("simulation: factions").set({"simulation.factions.red.piece": [1, 3]}))
    assert [f["piece"] for f in game["simulation"]["factions"]] == ["knight", [1, 3]]


def test_a_palette_set_later_replaces_the_hue():
    colour = resolved(render.load("wavy", {"layers.path.color.palette": "night"}))["layers"][0][
        "color"
    ]
    assert (colour["palette"], colour["hue"]) == ("night", "none")


@pytest.mark.parametrize("preset", PRESETS, ids=lambda path: path.stem)
def test_a_preset_is_short_and_prints_as_itself(preset):
    scene = render.load(preset)
    assert load(scene.to_yaml()) == scene == pickle.loads(pickle.dumps(scene))
    is_composed = scene._scene.shots or scene._scene.panels
    assert len(preset.read_text().splitlines()) < (100 if is_composed else 30)


@pytest.mark.parametrize(
    "text", ["null", "a: “b”", "50% #1", "two\nlines\n", " x ", "é♞😀", "a\xa0b\u2028", "- x", "{{"]
)
def test_any_text_prints_as_itself(text):
    scene = render.load({"layers": [{"mark": "text", "text": text}]})
    assert load(scene.to_yaml()) == scene


@pytest.mark.slow
def test_check_writes_nothing_and_needs_no_heavy_library():
    script = (
        "import sys; from render.cli import main; status = main(['--check', *sys.argv[1:]]);"
        "print(status, sorted({'numpy', 'cairo', 'numba', 'PIL', 'imageio'} & set(sys.modules)))"
    )
    # Checking a picture decodes it, and checking a board's `where` evaluates it.
    plain = [preset for preset in PRESETS if preset.stem not in ("portrait", "lettering")]
    done = subprocess.run([sys.executable, "-c", script, *plain], capture_output=True, text=True)
    assert done.stdout == "0 []\n"
    assert files() == []


@pytest.mark.slow
def test_check_imports_only_the_marks_and_formats_that_the_scene_names():
    script = "import sys, render.cli; render.cli.main(['--check', 'wavy']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    imported = re.findall(r"render\.(?:style\.marks|export\.formats)\.(\w+)", done.stdout)
    assert sorted(imported) == ["gif", "images", "path", "videos"]
    only_for_drawing = {
        "render.draw.picture",
        "render.draw.shapes",
        "render.draw.text.glyphs",
        "render.engine",
        "render.export.video.ffmpeg",
        "render.style.samples",
    }
    slow_and_unused = {"ast", "dataclasses", "inspect", "json", "subprocess"}
    assert not (only_for_drawing | slow_and_unused) & set(done.stdout.split())


@pytest.mark.slow
def test_the_json_schema_accepts_presets_and_refuses_mistakes():
    text = run("--schema").stdout
    assert len(text) < 400_000
    schema = json.loads(text)
    assert schema["$schema"] == jsonschema.Draft7Validator.META_SCHEMA["$id"]
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    for preset in PRESETS:
        validator.validate(yaml.safe_load(Path(preset).read_text()))
        validator.validate(resolved(render.load(preset)))
    assert not validator.is_valid({"layers": [{"mark": "path", "colour": "red"}]})
    assert not validator.is_valid({"shots": [{"panels": [{"layers": [{"wdith": 1}]}]}]})
    assert not validator.is_valid({"simulation": {"choose": "nearest"}})


def test_a_newer_preset_takes_no_name_from_a_users_file():
    save({"extends": "ink", "simulation": {"piece": "camel"}}, "ink.yaml")
    scene = resolved(render.load("ink"))
    assert scene["simulation"]["piece"] == "camel"
    assert scene["layers"][0]["curve"] == 1
    assert resolved({"extends": "ink"})["simulation"]["piece"] == "camel"
    assert "warning" not in run("ink", "--check").stderr


def test_print_keeps_unused_looks_on_one_line_and_loads_the_same():
    printed = run("wavy", "--print", "--set", "layers.path.curve=1").stdout
    assert "    curve: 1\n" in printed
    (line,) = [line for line in printed.splitlines() if "casing: 0" in line]
    assert "smooth: 0" in line and "glow: none" in line
    assert load(printed).to_yaml() == printed
