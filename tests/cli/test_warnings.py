"""The command warns of options and outputs that are probably not what was meant."""

import pytest

from tests.support.helpers import run, save

WAVE = "layers.path.color.wave.phase"


def checked(text, *arguments):
    return run(save(text), "--check", "-q", *arguments).stderr


def colour(keys, mark="path"):
    return f"layers: [{{mark: {mark}, color: {{{keys}}}}}]"


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        ("outputs: [{time: 2}]", [], "outputs.png.time has no effect"),
        ("outputs: [{format: svg, size: 99, dpi: 72}]", [], "dpi has no effect"),
        (
            "outputs: [{name: cover.jpg}]",
            [],
            "is written as cover.jpg.png: for that format, add format: jpg",
        ),
        ("outputs: [{format: mp4, size: 4320}]", [], "level 5.1"),
        ("outputs: [{format: mp4, size: 4k, fps: 60}]", [], "use 30 at most"),
        ("extends: wavy", ["--size", 4320], "level 5.1"),
        ("extends: wavy", ["--set", f"{WAVE}=0.3"], "has a track, which overrides it"),
        ("extends: wavy", ["--set", "layers.0.color.wave.phase=0.3"], "has a track"),
        (f"extends: wavy\nsweep: {{{WAVE}: [0, 0.5]}}", [], "has a track"),
        ("sweep: {layers.path.color.p: [2, 3]}", [], "color.p has no effect"),
        ("sweep: {camera.rotate: [0, 45]}", [], "write 45deg"),
    ],
)
def test_a_trap_in_the_outputs_or_options(text, arguments, words):
    (line,) = checked(text, *arguments).splitlines()
    assert line.startswith("warning: ")
    assert words in line


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("extends: wavy", ["--set", f"{WAVE}=0.3", "--format", "png"]),
        ("outputs: [png, {format: mp4, size: 4320}]", ["--format", "png"]),
        (colour("p: 3") + "\nsweep: {layers.path.color.by: [euclidean, minkowski]}", []),
    ],
)
def test_no_warning_about_what_this_command_does_use(text, arguments):
    assert checked(text, *arguments) == ""


def test_a_preset_that_hides_the_users_own_file():
    save("simulation: walk", "poster.yaml")
    assert "for your own, write poster.yaml" in run("poster", "--check").stderr
    assert "for your own, write poster.yaml" in checked("extends: poster")
    assert "warning" not in run(save("extends: poster", "poster.yaml"), "--check").stderr


def test_a_draft_that_replaces_a_finished_file():
    arguments = ["walk-5", "--draft", "-q", "-o", "a.png"]
    assert run(*arguments).stderr == ""
    assert "the draft replaces a.png" in run(*arguments).stderr
