"""Changes to a scene, by `extends`, `set` or --set, combine in any order."""

import pytest

import render
from tests.support.helpers import FROZEN, load, resolved, rows, run, save


@pytest.mark.slow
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
    old = render.load(FROZEN / "outputs/camel.png", {"simulation.board.first": 0})
    assert render.simulate(old).cells[0].tolist() == [1, 0]
