"""The command's options, its streams and its exit statuses."""

import os
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
import yaml
from helpers import COMMAND, files, not_on_windows, pixels, run, save, start, video, wait_until

import render
from render.base import resources

SCENE = {
    "simulation": {"limit": 20},
    "animation": {"duration": 0.2, "tracks": {"reveal": [0, 20]}},
    "outputs": [{"format": "png", "size": 40}, {"format": "mp4", "size": 32, "fps": 10}],
}


def test_version_and_help():
    assert run("--version").stdout == f"render {render.__version__}\n"
    assert "130 interrupted" in run("-h").stdout


@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        ([], ["output/scene.png", "output/scene.mp4"]),
        (["-o", "art/one.png"], ["art/one.png"]),
        (["-o", "One.JPEG", "--size", "20"], ["One.JPEG"]),
        (["-o", "-x.mp4"], ["-x.mp4"]),
        pytest.param(["-o", "a:b.mp4"], ["a:b.mp4"], marks=not_on_windows),
        (["-o", "v1.2/"], ["v1.2/scene.png", "v1.2/scene.mp4"]),
        (["--format", "MP4", "--format", "csv"], ["output/scene.mp4", "output/scene.csv"]),
        (["--set", "outputs.png.name=cover"], ["output/cover.png", "output/scene.mp4"]),
        (["--draft"], ["output/scene.draft.png", "output/scene.draft.mp4"]),
    ],
)
def test_which_files_are_written(arguments, written):
    done = run(save(SCENE), *arguments, "-q")
    assert (done.stdout.replace(os.sep, "/").splitlines(), done.stderr) == (written, "")
    assert files() == sorted(["scene.yaml", *written])


def test_the_scenes_own_output_supplies_the_settings():
    run(save(SCENE), "-o", "film.mp4")
    assert video("film.mp4").shape == (2, 32, 32, 4)


def test_a_physical_size_applies_only_to_stills():
    run(save(SCENE), "--size", "1x2in")
    assert pixels("output/scene.png").shape[:2] == (600, 300)
    assert video("output/scene.mp4").shape[1:3] == (32, 32)


def test_a_draft_is_the_same_picture_but_small():
    run("poster", "--draft", "--format", "png")
    draft = pixels("output/poster.draft.png", "RGBA")
    assert np.array_equal(draft, render.frame(render.load("poster"), "509x720"))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name a scene"),
        (["scen.yaml"], 'did you mean "scene.yaml"?'),
        (["wavvy"], 'did you mean "wavy"?'),
        (["scene.yaml", "--sise", "9"], 'did you mean "--size"?'),
        (["scene.yaml", "--size", "33"], "use 34"),
        (["scene.yaml", "--size", "big"], "must be a size"),
        (["scene.yaml", "--format", "bmp"], 'unknown format "bmp"'),
        (["scene.yaml", "-o", "a.pgn"], 'did you mean "png"?'),
        (["scene.yaml", "-o", "a.png", "--format", "gif"], "drop --format"),
        (["scene.yaml", "wavy", "-o", "a.png"], "names one file"),
        (["scene.yaml", "--set", "reveal"], "there is no value"),
        (["scene.yaml", "--set", "layers.path.colr=red"], 'did you mean "color"?'),
        (["scene.yaml", "--set", "outputs=[png, png]"], "give each a name"),
        (["scene.yaml", "--jobs", "0"], "whole number from 1"),
        (["scene.yaml", "--check", "--print"], "do not go together"),
        (["--list", "things"], "presets"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(arguments, words):
    save(SCENE)
    done = run(*arguments, status=2)
    assert words in done.stderr
    assert (done.stdout, files()) == ("", ["scene.yaml"])


def test_print_renders_the_same():
    save(run("wavy-euclidean", "--set", "canvas.margin=1/7", "--print").stdout, "printed.yaml")
    run("wavy-euclidean", "--set", "canvas.margin=1/7", "--size", 200, "-o", "a.png")
    run("printed.yaml", "--size", 200, "-o", "b.png")
    assert np.array_equal(pixels("a.png"), pixels("b.png"))


@pytest.mark.parametrize(
    ("what", "name"),
    [
        ("presets", "wavy"),
        ("pieces", "nightrider"),
        ("palettes", "twilight"),
        ("fields", "minkowski"),
        ("formats", "apng"),
    ],
)
def test_lists(what, name):
    described = dict(line.split(maxsplit=1) for line in run("--list", what).stdout.splitlines())
    assert described[name]


def test_new_writes_a_scene_that_works_and_never_overwrites():
    assert run("--new", "mine").stdout == "mine.yaml\n"
    assert yaml.safe_load(run("mine.yaml", "--print").stdout)["animation"]["loop"]
    Path("mine.yaml").write_text("# my work")
    assert "already exists" in run("--new", "mine.yaml", status=2).stderr
    assert (Path("mine.yaml").read_text(), files()) == ("# my work", ["mine.yaml"])


LONG = ["wavy", "--set", "animation.duration=3000", "--size", "200", "-o", "long.mp4"]


@not_on_windows
def test_progress_is_a_bar_with_no_escape_codes_on_a_terminal():
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [*COMMAND, *LONG], stderr=theirs, env={**os.environ, "TERM": "xterm"}
    )
    seen = bytearray()
    wait_until(lambda: seen.extend(os.read(ours, 999)) or seen.count(b" left") > 1)
    process.terminate()
    process.wait()
    assert b"\rlong.mp4 " in seen
    assert b"\033" not in seen
    assert seen.count(b"\n") == 1  # the facts


def test_progress_is_plain_lines_elsewhere():
    process = start(*LONG)
    lines = (line for line in process.stderr if line.startswith("long.mp4: "))
    assert any(line.endswith(" left\n") for line in lines)
    process.terminate()
    process.communicate()


def test_watch_follows_saves_of_the_scene_and_its_parent():
    def corner():
        return (
            pixels("output/scene.png")[0, 0].tolist() if Path("output/scene.png").exists() else None
        )

    save("canvas: {background: red}", "bases/base.yaml")
    save("extends: bases/base.yaml\nlayers: []")
    process = start("scene.yaml", "--size", 8, "--watch", "-q")
    try:
        wait_until(lambda: corner() == [255, 0, 0])
        save("canvas: {background: blue}", "bases/saving.tmp").replace("bases/base.yaml")
        wait_until(lambda: corner() == [0, 0, 255])
        save("extends: bases/base.yaml\nlayrs: []")
        wait_until(lambda: "layrs" in process.stderr.readline())
        save("canvas: {background: lime}\nlayers: []")
        wait_until(lambda: corner() == [0, 255, 0])
    finally:
        process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        process.communicate()
    assert process.returncode == (130 if os.name == "posix" else 1)


def test_a_small_scene_never_waits_for_a_compiler():
    for scene in ("wavy", "red-black"):
        done = run(scene, "--size", 50, "-o", "a.png", env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "numpy" in done.stderr
        assert "numba" not in done.stderr


@not_on_windows
@pytest.mark.parametrize(("quota", "expected"), [("max 100000", 6), ("250000 100000", 3)])
def test_the_default_jobs_respect_affinity_and_a_containers_quota(quota, expected, monkeypatch):
    save(quota, "cgroup/cpu.max")
    monkeypatch.setattr(resources, "_CGROUP", Path("cgroup"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    assert resources.cores() == expected
