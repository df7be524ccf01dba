"""The command shows its progress, stops at Ctrl-C, and follows saves with --watch."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from render.cli.progress import ProgressMeter
from tests.support.helpers import (
    COMMAND,
    files,
    not_on_windows,
    pixels,
    save,
    start,
    wait_until,
)

pytestmark = pytest.mark.slow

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


MILLION = {"simulation": {"choose": "manhattan", "limit": 1_000_000}}


# A call that neither returns nor lets Python answer a signal, as a long sort or compilation does.
STUCK = """
import hashlib, sys
from render.cli import main
from render.export.formats.data import Json

def write(self, art, path):
    path.write_text("half")
    hashlib.pbkdf2_hmac("sha512", b"", b"", 2**31 - 1)

Json.write = write
sys.exit(main(["wavy", "-o", "a.json"]))
"""


def test_progress_and_ctrl_c_work_even_deep_in_a_library():
    process = subprocess.Popen([sys.executable, "-c", STUCK], stderr=subprocess.PIPE, text=True)
    try:
        assert any(re.fullmatch(r"a.json: 0%, 0:\d\d so far\n", line) for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=20) == 130
    finally:
        process.kill()
    assert files() == []


@pytest.mark.parametrize("ending", ["png", "pdf", "svg"])
@pytest.mark.long
def test_a_picture_of_one_piece_shows_its_progress(ending):
    arguments = [
        "--size",
        500,
        "--set",
        "simulation.limit=3e6",
        "--set",
        "simulation.backtrack=true",
        "--set",
        "layers.path.width=10",  # too wide for the compiled painter, which would be done too soon
    ]
    process = start(
        save(MILLION), *arguments, "--set", "layers.path.color.at=start", "-o", f"a.{ending}"
    )
    assert any(re.match(rf"a.{ending}: \d+%, .* left", line) for line in process.stderr)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=20)
    assert (process.returncode, files()) == (130, ["scene.yaml"])


def test_watching_survives_a_name_that_is_not_utf_8():
    process = start(save("canvas: {background: red}\nlayers: []"), "--size", 8, "--watch")
    try:
        assert any("watching" in line for line in process.stderr)
        for number in range(20):  # for a while, since it may take a moment to start looking
            Path(f"caf\udce9{number}.yaml").touch()
            time.sleep(0.05)
        save("canvas: {background: blue}\nlayers: []")
        wait_until(lambda: pixels("output/scene.png")[0, 0].tolist() == [0, 0, 255], 20)
    finally:
        process.kill()
        process.communicate()


def test_the_time_left_forgets_a_slow_start(monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 0)
    monkeypatch.setattr("render.cli.progress.time", clock)
    meter = ProgressMeter()
    # Twenty seconds with next to no progress, as while compiling, and then 2% a second.
    for second in range(41):
        clock.monotonic = lambda second=second: second
        meter.update("walking", second / 10**6 + max(0, second - 20) * 0.02)
    assert meter.text_if_due().endswith("40%, 0:30 left")
