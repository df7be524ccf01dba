"""Faults that show on Windows. `scripts/test-windows` runs these, and most run anywhere."""

import contextlib
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.request import urlopen

import psutil
import pytest
import yaml

import render
from tests.support.helpers import (
    COMMAND,
    ROOT,
    encoders_of,
    files,
    pixels,
    run,
    save,
    start,
    video,
    wait_until,
)

only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="it needs Windows")
LONG_FILM = ["wavy", "--size", 200, "--set", "animation.duration=3000", "--format", "mp4"]


@pytest.mark.slow
def test_a_film_with_stderr_sent_to_nul():
    command = [*COMMAND, "wavy", "--size", "300", "-o", "a.mp4"]
    subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=True)
    assert len(video("a.mp4")) == 180


def test_a_pipe_gets_utf_8_whatever_the_code_page():
    save({"layers": [{"mark": "text", "text": "♞"}], "outputs": [{"name": "♞", "size": 9}]})
    environment = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([*COMMAND, "scene.yaml", "--print"], env=environment)
    assert yaml.safe_load(printed.decode())["layers"][0]["text"] == "♞"
    written = subprocess.check_output([*COMMAND, "scene.yaml", "-q"], env=environment)
    assert Path(written.decode().strip()) == Path("output/♞.png")


def test_a_pattern_is_expanded():
    for name in ("s1.yaml", "s2.yaml", "other.yaml", "s[1].yaml"):
        save("outputs: [json]", name)
    run("s?.yaml")
    assert files("output") == ["s1.json", "s2.json"]
    run("s[1].yaml", "-o", "own/")
    assert files("own") == ["s[1].json"]


@only_on_windows
def test_a_target_that_is_open_in_a_viewer():
    run("wavy", "--size", 8, "-o", "a.png")
    with Path("a.png").open("rb"):
        done = run("wavy", "--size", 16, "-o", "a.png")
    assert "a.png is open in another program" in done.stderr
    assert done.stdout == "a.new.png\n"
    assert [len(pixels(name)) for name in ("a.png", "a.new.png")] == [8, 16]


def test_a_target_that_is_held_for_a_moment(monkeypatch):
    refusals, replace = [PermissionError()] * 2, Path.replace

    def reluctant(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", reluctant)
    assert render.write(render.load("wavy"), "a.json") == [Path("a.json")]
    assert (files(), refusals) == (["a.json"], [])


# Ctrl-C needs a console, which Wine does not give, so the signal is raised from inside.
INTERRUPTIBLE = """
import os, signal, sys, threading, time
from render.cli import main

def interrupt():
    while not os.path.exists("now"):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGINT)

threading.Thread(target=interrupt, daemon=True).start()
sys.exit(main(sys.argv[1:]))
"""


@pytest.mark.slow
@pytest.mark.parametrize("films", [1, 2])
def test_ctrl_c_in_a_film_or_a_sweep_of_them_leaves_nothing(films):
    sweep = ["--set", "sweep={layers.path.width: [0.1, 0.2]}", "--jobs", 2] if films > 1 else []
    command = [sys.executable, "-c", INTERRUPTIBLE, *map(str, LONG_FILM + sweep)]
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    wait_until(lambda: len(list(Path().rglob("new.mp4"))) == films, 120)
    Path("now").touch()
    process.communicate(timeout=60)
    assert (process.returncode, files()) == (130, ["now"])


def test_what_a_killed_render_left_is_removed_by_the_next():
    process = start(*LONG_FILM)
    wait_until(lambda: list(Path().rglob("new.mp4")), 120)
    for doomed in (*encoders_of(process), psutil.Process(process.pid)):
        with contextlib.suppress(psutil.NoSuchProcess):
            doomed.kill()
            doomed.wait(30)
    process.communicate()
    run("wavy", "--format", "json")
    assert os.listdir("output") == ["wavy.json"]  # noqa: PTH208


@only_on_windows
def test_the_studio_serves_its_scripts_as_scripts():
    process = start("wavy", "--studio", "--port", 0, "-q", env={"BROWSER": "true"})
    try:
        address = process.stdout.readline().strip()
        for script in ("main.js", "web/pan_zoom.js"):
            with urlopen(address + script, timeout=60) as response:
                assert response.headers.get_content_type() == "text/javascript"
    finally:
        process.kill()
        process.communicate()


def test_an_encoder_that_dies_is_quoted(monkeypatch):
    from render.export.formats.videos import Mp4

    monkeypatch.setattr(Mp4, "codec", lambda *_: "-c:v no-such-codec")
    with pytest.raises(render.RenderError, match=r"ffmpeg stopped early.*no-such-codec"):
        render.write(render.load("wavy"), "a.mp4")


@only_on_windows
def test_more_jobs_than_windows_can_wait_for():
    from render.batch.executors.pool import Pool

    assert Pool(64, 64).slots == 61


@only_on_windows
def test_a_drive_that_is_not_there():
    assert "there is no drive Q:" in run("wavy", "-o", "Q:\\art\\a.png", status=1).stderr


@only_on_windows
def test_a_path_that_is_too_long():
    error = run("wavy", "-o", "\\".join(["a" * 90] * 3) + "\\a.png", status=2).stderr
    assert "Windows allows 259" in error
    assert files() == []


def test_intel_macs_get_a_numba_that_has_wheels_for_them():
    from packaging.requirements import Requirement

    declared = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    numbas = [Requirement(text) for text in declared["project"]["dependencies"] if "numba" in text]

    def allows(version, machine):
        mac = {"sys_platform": "darwin", "platform_machine": machine}
        return all(version in r.specifier for r in numbas if not r.marker or r.marker.evaluate(mac))

    assert [allows("0.62.1", "x86_64"), allows("0.63.0", "x86_64"), allows("0.63.0", "arm64")] == [
        True,
        False,
        True,
    ]
