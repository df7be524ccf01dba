"""The command's options write the right files, and bad usage is refused."""

import os
import sys
from pathlib import Path

import numpy as np
import pypdf
import pytest
import yaml

import render
from tests.support.helpers import (
    files,
    not_on_windows,
    pixels,
    run,
    save,
    video,
)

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


@pytest.mark.slow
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


def test_set_reaches_an_output_that_only_the_options_add():
    scene = save({"simulation": {"limit": 3}, "shots": [{}, {}], "outputs": {"size": 40}})
    assert "add --set outputs.pdf.pages=shots" in run(scene, "-o", "one.pdf", "--check").stderr
    done = run(scene, "-o", "two.pdf", "--set", "outputs.pdf.pages=shots")
    assert "warning" not in done.stderr
    assert len(pypdf.PdfReader("two.pdf").pages) == 2
    assert "no item" in run(scene, "-o", "a.svg", "--set", "outputs.pdf.time=1", status=2).stderr


@pytest.mark.parametrize(
    ("change", "hint"),
    [("simulation.piece=Pawn", "{moves: "), ("sweep={seed: {to: 9, step: 1}}", "number of values")],
)
def test_a_natural_guess_gets_a_hint_of_its_own(change, hint):
    assert hint in run("wavy", "--check", "--set", change, status=2).stderr


def test_a_missing_library_is_named(monkeypatch):
    monkeypatch.delenv("RENDER_DEBUG", raising=False)
    monkeypatch.setitem(sys.modules, "tifffile", None)
    done = run("wavy", "--size", 20, "-o", "a.tiff", status=1)
    assert "tifffile, which is not installed" in done.stderr
