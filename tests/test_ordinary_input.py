"""What people ordinarily type is read, or is answered with the way to type it."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from helpers import files, load, pixels, resolved, rows, run, save, video, warnings_of

import render


@pytest.mark.parametrize(
    ("typed", "digits"),
    [
        ("rgb(255, 128, 0)", "#ff8000"),
        ("RGBA(255 128 0 / 50%)", "#ff800080"),
        ("rgba(255,128,0,0.2)", "#ff800033"),
        ("rgb(100%, 0%, 20%)", "#ff0033"),
        ("hsl(120, 100%, 25%)", "#008000"),
        ("hsl(0.5turn 100% 50%)", "#00ffff"),
        ("oklch(0.62796 0.25768 29.234)", "#ff0000"),  # CSS Color 4's own figures for red
        ("[255, 128, 0]", "#ff8000"),
        ("[255, 128, 0, 0.2]", "#ff800033"),
        ("[1.0, 0.2, 0]", "#ff3300"),
        ("[0, 0, 0]", "#000000"),
        ("none", "#00000000"),
    ],
)
def test_colours(typed, digits):
    text = f"canvas:\n  background: {typed}\nlayers:\n- color: {typed}\n"
    text += f"- color:\n    palette:\n    - {typed}"
    assert load(text) == load(text.replace(typed, f'"{digits}"'))


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("layers: [{color: viridis}]", "layers: [{color: {palette: viridis}}]"),
        (
            "layers: [{mark: dots, color: [red, blue]}]",
            "layers: [{mark: dots, color: {palette: [red, blue]}}]",
        ),
        (
            "layers: [{color: [112233, 000111, 000222]}]",
            'layers: [{color: {palette: ["#112233", "#000111", "#000222"]}}]',
        ),
        (
            "layers: [{color: magma}]\nset: {layers.path.color.by: x}",
            "layers: [{color: {palette: magma, by: x}}]",
        ),
        ("animation: {duration: 3s, hold: 250ms}", "animation: {duration: 3, hold: 0.25}"),
        ("camera: {rotate: 90deg, span: 9 cells}", "camera: {rotate: 0.25, span: 9}"),
        ("camera: {rotate: -90°}", "camera: {rotate: -0.25}"),
        ("layers: [{color: {hue: [0deg, 180 deg]}}]", "layers: [{color: {hue: [0, 0.5]}}]"),
        (
            "outputs: [{format: mp4, fps: 29.97fps}, {dpi: 150 DPI}]",
            "outputs: [{format: mp4, fps: 29.97}, {dpi: 150}]",
        ),
        ("simulation: {limit: 50 moves}\nreveal: 9 moves", "simulation: {limit: 50}\nreveal: 9"),
        (
            "layers: [{colour: {centre: [1, 2]}}]\ncamera: {Centre: follow}",
            "layers: [{color: {center: [1, 2]}}]\ncamera: {center: follow}",
        ),
        ("set: {layers.path.colour: red}", "layers: [{color: red}]"),
        (
            "layers: [cells]\nset: {layers.cells.color.palette: night}",
            "layers: [{mark: cells, color: {wave: {}, at: along, palette: night}}]",
        ),
        (
            "layers: [dots]\nset: {layers.dots.color.wave.phase: 0.5}",
            "layers: [{mark: dots, color: {wave: {phase: 0.5}, at: along}}]",
        ),
    ],
)
def test_two_ways_to_write_one_scene(typed, meant):
    assert load(typed) == load(meant)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("canvas: {background: rgb(255, 128, 0)}", 'put it in quotes: "rgb(255, 128, 0)"'),
        ("layers: [{color: hsl(30,100%,50%), width: 1}]", 'put it in quotes: "hsl(30,100%,50%)"'),
        ("layers: [{color: {palette: [red, rgb(1, 2, 3)]}}]", 'quotes: "rgb(1, 2, 3)"'),
        ("layers: [{color: {by: max(x, y)}}]", 'put it in quotes: "max(x, y)"'),
        ("canvas:\n  background: rgb(1, 2)", "write it like rgb(255, 128, 0)"),
        ("canvas: {background: [1, 0, 0]}", "could be out of 1 or out of 255"),
        ("canvas: {background: [300, 0, 0]}", "over 255"),
        ("animation: {duration: 90deg}", "is in seconds, and cannot be in deg"),
        ("camera: {rotate: 3s}", "write it like 0.25 or 90deg"),
        ("camera: {span: 3px}", "is in cells"),
        ("layers: [{opacity: 2cm}]", "write it like"),
        ("layers:\n- mark: text\n  text: {last} is the end", "put text that has { } in quotes"),
        ("layers: [{mark: text, text: {last} is the end}]", "put text that has { } in quotes"),
        ("layers: [{mark: text, text: It ends on {last}}]", "put text that has { } in quotes"),
        (
            "extends: wavy\nanimation: {tracks: {layers.path.widht: [0, 1]}}",
            'did you mean "width"?',
        ),
    ],
)
def test_what_cannot_be_read_gets_the_way_to_write_it(text, words):
    with pytest.raises(render.SceneError) as caught:
        load(text)
    assert words in str(caught.value)


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("extends: wavy", ["--set", "layers.path.color=red"]),
        ("extends: wavy", ["--set", "layers.path.color.wave=none"]),
        ("extends: wavy", ["--set", "layers=[dots]"]),
        ("extends: wavy\nlayers: [cells]", []),
        ("extends: wavy\nset: {layers.path.color: red}", []),
        ("extends: wavy\nsweep: {layers.path.color: [red, blue]}", []),
    ],
)
def test_a_track_that_a_change_orphans_is_dropped_with_a_warning(text, arguments):
    done = run(save(text), *arguments, "--size", 20, "--format", "png")
    assert done.stderr.count("the track layers.path.color.wave.phase is dropped") == 1


def test_a_path_reaches_into_a_track_or_a_sweep():
    track = "layers.path.color.wave.phase"
    changes = {f"animation.tracks.{track}.ease": "in", f"animation.tracks.{track}.values.1": 2}
    assert resolved(render.load("wavy", changes))["animation"]["tracks"] == {
        track: {"values": [0, 2], "ease": "in"}
    }
    scene = render.load({"sweep": {"reveal": {"to": 9}}}, {"sweep.reveal.steps": 2})
    assert resolved(scene)["sweep"] == {"reveal": {"from": 0, "to": 9, "steps": 2}}


@pytest.mark.parametrize(
    ("path", "steps", "values"),
    [
        ("simulation.start", "from: 1, to: 100, steps: 5", "1 26 51 75 100"),
        ("simulation.start", "from: 1, to: 3, steps: 9", "1 2 3"),
        ("simulation.board.size", "from: 5, to: 15, steps: 4", "5 8 12 15"),
        ("camera.rotate", "from: 0, to: 90deg, steps: 3", "0deg 45deg 90deg"),
    ],
)
def test_a_sweeps_steps_are_values_that_its_key_takes(path, steps, values):
    render.write(load(f"sweep: {{{path}: {{{steps}}}}}"), formats="json")
    assert [row[path] for row in rows("output/scene/manifest.csv")] == values.split()


@pytest.mark.parametrize(
    "changes",
    [
        [("outputs.png.size", 100), ("animation.duration", 2)],
        [("outputs.mp4.size", 100), ("animation.duration", 2)],
        [("layers.cells.width", 0.5), ("simulation.kind", "factions")],
        [("layers.0.opacity", 0.5), ("simulation.kind", "factions")],
    ],
)
def test_the_order_of_changes_does_not_matter(changes):
    forwards, backwards = (
        render.load({"reveal": 5}, dict(order)) for order in (changes, changes[::-1])
    )
    assert forwards == backwards


def test_nor_does_it_between_a_file_its_child_and_the_command():
    save("set: {outputs.png.size: 100}", "base.yaml")
    for scene in (
        render.load("base.yaml", {"animation.duration": 2}),
        load("extends: base\nanimation: {}"),
    ):
        outputs = resolved(scene)["outputs"]
        assert [(output["format"], output["size"]) for output in outputs] == [
            ("png", 100),
            ("mp4", 1080),
        ]


@pytest.mark.parametrize(
    ("scene", "changes"),
    [
        ({}, {"simulation.board.first": 0}),
        ({"simulation": {"start": 1}}, {"simulation.board.first": 0}),
        ({"layers": ["dots"]}, {"simulation": {"window": 9}}),
        ({"simulation": "factions"}, {"simulation.window": 9}),
        ({"simulation": {"window": 9}}, {"simulation.factions.red.name": "blue"}),
        ({"simulation": {"limit": 9}}, {"layers.path.of": "spiral"}),
    ],
)
def test_a_change_to_a_recipe_does_what_it_does_to_the_scene(scene, changes):
    scene = render.load({"outputs": [{"size": 20}], **scene})
    (old,) = render.write(scene)
    assert resolved(render.load(old)) == resolved(scene)
    assert resolved(render.load(old, changes)) == resolved(scene.set(changes))


def test_an_old_recipe_keeps_its_start():
    old = render.load(
        Path(__file__).parent / "frozen/outputs/camel.png", {"simulation.board.first": 0}
    )
    assert render.simulate(old).cells[0].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("output", "ending", "size"),
    [
        ({"format": "png", "size": "300x100"}, "jpg", (300, 100)),
        ({"format": "pdf", "size": "2x1in", "dpi": 100}, "tiff", (200, 100)),
        ({"format": "png", "size": "300x100"}, "gif", (1800, 600)),
        ({"format": "gif", "size": "100x200"}, "mp4", (1080, 2160)),
        ({"format": "mp4", "size": "120x100"}, "png", (5184, 4320)),
    ],
)
@pytest.mark.filterwarnings("ignore:nothing moves")
def test_another_format_keeps_the_scenes_shape(output, ending, size):
    scene = {"layers": [], "animation": {"duration": 0.04}, "outputs": [output]}
    (path,) = render.write(render.load(scene), f"a.{ending}")
    image = video(path)[0] if ending == "mp4" else pixels(path)
    assert image.shape[1::-1] == size


def test_a_tilde_is_the_home_folder(monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, os.path.abspath("home"))  # noqa: PTH100
    run("--new=~/mine")
    run("~/mine.yaml", "--output=~/a.json")
    render.write(render.load("~/mine.yaml"), "~/art/", formats="json")
    assert files() == ["home/a.json", "home/art/mine.json", "home/mine.yaml"]


def test_the_api_takes_arrays_ranges_and_tuples():
    scene = {
        "camera": {"center": np.array([1.5, 2]), "span": np.float32(9)},
        "layers": [{"arrow": np.True_}],
    }
    scene["sweep"] = {"simulation.limit": range(1, 3), "reveal": np.linspace(0, 1, 2)}
    assert render.load(scene) == render.load(
        json.loads(json.dumps(scene, default=lambda v: np.array(v).tolist()))
    )
    (path,) = render.write(render.load("walk-5"), "a.png", size=(300, 200))
    assert np.array_equal(pixels(path, "RGBA"), render.frame("walk-5", np.array([300, 200])))
    with pytest.raises(render.SceneError, match="over the limit"):
        render.load({"sweep": {"reveal": range(10**12)}})


def test_the_api_loads_a_scene_that_it_is_given_by_name():
    assert np.array_equal(render.frame("wavy", 50), render.frame(render.load("wavy"), 50))
    assert render.simulate("wavy").facts["last"] == 2084
    assert warnings_of(lambda: render.write({"reveal": 3}, "a.json")) == []
