"""No fault damages an earlier output, leaves a half file or ffmpeg running, or reports success."""

import ctypes
import os
import shutil
import signal
import subprocess
import wave
from pathlib import Path

import psutil
import pytest

import render
from render.export.formats import FORMATS
from render.export.video.film import Film
from tests.support.effort import only_if_long
from tests.support.helpers import (
    COMMAND,
    encoders_of,
    files,
    is_gone,
    pixels,
    run,
    run_process,
    save,
    start,
    video,
    wait_until,
)

FILMS = [name for name, kind in FORMATS.items() if issubclass(kind, Film)]
ENCODED = [name for name in FILMS if name != "frames"]
# Only a game of factions has a table of rings.
OF_A_WALK = [name for name in FORMATS if name != "rings"]
# Every format is staged in the same way, so the usual run takes one of each sort.
USUAL_FORMATS = ("png", "pdf", "mp4", "frames", "dzi")
SAMPLED_FORMATS = [name if name in USUAL_FORMATS else only_if_long(name) for name in FORMATS]
QUICK = ["wavy", "--size", 200, "--set", "animation.duration=0.2"]
QUICK += ["--set", "animation.captions={0: A knight that is trapped at last.}"]


resource = pytest.importorskip("resource", reason="test_windows.py has these for Windows")
pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:nothing moves")]


def quick(ending):
    """Arguments for a render that is soon done."""
    return QUICK if ending in OF_A_WALK else ["red-black"]


def slow(ending):
    """Arguments for a render that spends a long time writing."""
    if ending in FILMS:
        return ["wavy", "--size", 300, "--set", "animation.duration=3000"]
    if ending in ("png", "jpg", "tiff"):
        return ["wavy", "--size", 60_000]
    return ["wavy", "--set", "simulation={piece: wazir, limit: 3e6}"]


class Earlier:
    """An output from before, to be found untouched and alone."""

    def __init__(self, ending):
        self.path = Path(f"out/art.{ending}")
        self.file = self.path / "00000.png" if ending == "frames" else self.path
        self.file.parent.mkdir(parents=True)
        self.data = b"earlier"
        if ending == "frames":  # which are replaced only if render wrote them
            render.write(render.load({"animation": {"duration": 0.01}}), self.path, size=8)
            self.data = self.file.read_bytes()
        self.file.write_bytes(self.data)

    def assert_whole(self, alone=True):
        assert self.file.read_bytes() == self.data
        assert [name for name in os.listdir("out") if alone or name[0] != "."] == [self.path.name]  # noqa: PTH208


def under_way(ending, target):
    """The process once it is writing, and any ffmpeg that it runs."""
    process = start(*slow(ending), "-q", "-o", target)
    wait_until(lambda: list(Path("out").glob(".render-*")))
    return process, wait_until(lambda: encoders_of(process)) if ending in ENCODED else []


@pytest.mark.parametrize("ending", SAMPLED_FORMATS)
def test_a_disk_that_fills(ending):
    earlier = Earlier(ending)
    # A limit on file size fails a write part way, just as a full disk does, and needs no mount.
    limit = 50 if ending in ("json", "srt") else 4000
    done = run_process(
        *quick(ending),
        "-q",
        "-o",
        earlier.path,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert done.stderr.startswith(f"render: cannot write {earlier.path}: ")
    assert (done.stdout, len(done.stderr.splitlines())) == ("", 2)
    earlier.assert_whole()


def run_with_a_small_disk(*arguments):
    """Run the command with a real disk of 200 kB at `small`. Its output is what is left there."""
    Path("small").mkdir()
    script = 'mount -t tmpfs -o size=200k none small || exit 99; "$@"; s=$?; ls -A small; exit $s'
    command = ["unshare", "-rm", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("it needs a mount namespace")
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


def test_a_disk_that_fills_with_sound():
    notes = ["sound=notes", "--set", "animation={duration: 9, tracks: {reveal: [0, 20]}}"]
    done = run_with_a_small_disk(*COMMAND, "walk-5", "--set", *notes, "-o", "small/a.mp4")
    assert (done.returncode, done.stdout) == (1, "")
    assert "cannot write small/a.mp4: no space left on device" in done.stderr


def test_a_temporary_folder_that_fills_with_sound():
    with wave.open("a.wav", "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        file.writeframes(bytes(300_000))
    done = run_with_a_small_disk("env", "TMPDIR=small", *COMMAND, save("sound: a.wav"), "--check")
    assert (done.returncode, done.stdout) == (1, "")
    assert "temporary folder: no space left on device" in done.stderr
    assert "TMPDIR" in done.stderr


def obey_permissions():
    """Root gives up its power to write anywhere, for the program that it is about to run."""
    if os.geteuid() == 0:
        drop_capability, override_permissions = 24, 1
        assert ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0) == 0


@pytest.mark.parametrize("ending", SAMPLED_FORMATS)
def test_a_read_only_folder(ending):
    earlier = Earlier(ending)
    Path("out").chmod(0o555)
    done = run_process(*quick(ending), "-o", earlier.path, status=1, preexec_fn=obey_permissions)
    assert "permission denied" in done.stderr
    earlier.assert_whole()


@pytest.mark.parametrize("ending", ENCODED)
def test_a_killed_encoder(ending):
    earlier = Earlier(ending)
    process, (encoder,) = under_way(ending, earlier.path)
    encoder.kill()
    out, error = process.communicate(timeout=60)
    assert (process.returncode, out) == (1, "")
    assert "ffmpeg was stopped" in error
    earlier.assert_whole()


@pytest.mark.parametrize(
    "script", ["cat >/dev/null; echo broken >&2; exit 3", "cat >/dev/null", "exit 0"]
)
def test_an_encoder_that_fails_at_the_end_or_writes_nothing(script):
    earlier = Earlier("mp4")
    save(f"#!/bin/sh\n{script}\n", "encoder").chmod(0o755)
    done = run_process(
        *QUICK, "-o", earlier.path, status=1, env={"IMAGEIO_FFMPEG_EXE": "./encoder"}
    )
    assert "cannot write" in done.stderr
    earlier.assert_whole()


def signalled_formats():
    """Yield each slow format with each signal. The usual run takes a few, in rotation."""
    slow_formats = [name for name in OF_A_WALK if name not in ("json", "srt")]
    for row, ending in enumerate(slow_formats):
        for column, sent in enumerate([signal.SIGINT, signal.SIGTERM, signal.SIGKILL]):
            is_usual = ending == "mp4" or (ending in USUAL_FORMATS and row % 3 == column)
            yield (ending, sent) if is_usual else only_if_long(ending, sent)


@pytest.mark.parametrize(("ending", "sent"), list(signalled_formats()))
def test_a_signal(ending, sent):
    earlier = Earlier(ending)
    process, encoders = under_way(ending, earlier.path)
    os.killpg(process.pid, sent)
    out, error = process.communicate(timeout=60)
    if sent == signal.SIGKILL:
        wait_until(lambda: all(map(is_gone, encoders)))
        earlier.assert_whole(alone=False)
        run("wavy", "-o", "out/next.json")
        Path("out/next.json").unlink()
    else:
        assert (process.returncode, out, error) == (
            130,
            "",
            "interrupted; earlier files are untouched\n",
        )
        assert all(map(is_gone, encoders))
    earlier.assert_whole()


def test_a_long_simulation_shows_progress_and_can_be_interrupted():
    process = start(save("simulation: {kind: factions, window: 150001}"), "-o", "out.json")
    assert process.stderr.readline().startswith("playing: ")
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=20)
    assert (process.returncode, files()) == (130, ["scene.yaml"])


@pytest.mark.parametrize(
    "sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda s: s.name
)
def test_a_signal_to_a_batch_stops_its_workers_and_their_encoders(sent):
    sweep = ["--set", "sweep={layers.path.width: [0.1, 0.2, 0.3]}", "--format", "mp4", "--jobs", 2]
    process = start(*slow("mp4"), *sweep)
    wait_until(lambda: len(encoders_of(process)) == 2)
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(sent)
    process.communicate(timeout=60)
    wait_until(lambda: all(map(is_gone, children)))
    assert process.returncode == (-9 if sent == signal.SIGKILL else 130)
    assert [name for name in files() if sent != signal.SIGKILL or "/.render-" not in name] == []


def test_ctrl_c_while_spawned_workers_are_starting_prints_no_traceback():
    # A spawned worker imports this file under another name, before it runs any code of ours.
    script = """
import os, signal, sys, threading
from render.cli import main

if __name__ == "__main__":
    threading.active_count = lambda: 2
    sys.exit(main(["wavy", "-q", "--set", "sweep={seed: [1, 2]}", "--jobs", "2"]))
os.kill(os.getpid(), signal.SIGINT)
os.kill(os.getppid(), signal.SIGINT)
"""
    done = subprocess.run([COMMAND[0], save(script, "main.py")], capture_output=True, text=True)
    assert done.returncode == 130
    assert "Traceback" not in done.stderr


def test_a_batch_on_a_disk_that_fills():
    sweep = ["--set", "sweep={outputs.png.size: [8, 900]}", "--format", "png", "--jobs", 2]
    limit = (20_000, 20_000)
    done = run_process(
        "wavy",
        *sweep,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert "1 failed: wavy/size=900" in done.stderr
    assert files("output/wavy") == ["index.html", "manifest.csv", "size=8.png"]


@pytest.mark.parametrize("how", ["a closed pipe", "no descriptor"])
def test_a_closed_stdout(how):
    reading, writing = os.pipe()
    os.close(reading)
    options = {"stdout": writing} if how == "a closed pipe" else {"preexec_fn": lambda: os.close(1)}
    done = run_process(*QUICK, status=1, **options)
    os.close(writing)
    assert "cannot write to standard output" in done.stderr
    assert len(video("output/wavy.mp4")) == 6
    assert len(files()) == 3


def test_two_renders_into_one_folder():
    formats = ["--format", ",".join(OF_A_WALK)]
    commands = [
        [*COMMAND, *map(str, QUICK), *formats, "--set", f"canvas.background={c}"]
        for c in ("red", "blue")
    ]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert [process.wait() for process in processes] == [0, 0]
    names = {"wavy.txt" if e == "bfile" else f"wavy.{e}" for e in OF_A_WALK}
    assert {path.name for path in Path("output").iterdir()} == {*names, "wavy_files"}
    assert pixels("output/wavy.png")[0, 0].tolist() in ([255, 0, 0], [0, 0, 255])
    assert len(video("output/wavy.mp4")) == len(files("output/wavy.frames")) == 6


def test_one_render_leaves_anothers_work_alone():
    Path("out").mkdir()
    process, _ = under_way("mp4", "out/long.mp4")
    run("wavy", "-o", "out/quick.json")
    assert len(list(Path("out").glob(".render-*"))) == 1
    process.terminate()
    process.communicate()


SWEEP = ["--set", "sweep={layers.path.width: [0.1, 0.2]}", "--set", "sheet=true", "--jobs", 2]


def test_a_batch_into_a_read_only_folder():
    run(*QUICK, *SWEEP)
    before = {name: Path(name).read_bytes() for name in files()}
    Path("output/wavy").chmod(0o555)
    done = run_process(*QUICK, *SWEEP, "--set", "reveal=9", status=1, preexec_fn=obey_permissions)
    assert "2 failed" in done.stderr
    assert done.stderr.count("permission denied") == 1
    assert {name: Path(name).read_bytes() for name in files()} == before


@pytest.mark.parametrize(
    ("obstacle", "size", "cause"),
    [("out/scene/x", 2000, "of memory"), ("out", 8, "cannot write")],
)
def test_an_error_that_every_variant_meets_is_shown_once(obstacle, size, cause, monkeypatch):
    monkeypatch.setattr("render.base.resources.free_memory", lambda: 0)
    save("", obstacle)
    moving = "simulation: {limit: 5}, animation: {tracks: {trail: [1, 2]}}"
    scene = save(f"{{{moving}, sweep: {{reveal: {{to: 11, steps: 12}}}}}}")
    done = run(scene, "--format", "mp4", "--size", size, "-o", "out/", "--jobs", 1, "-q", status=1)
    error, _, summary = done.stderr.splitlines()
    assert cause in error
    assert summary.startswith("12 failed: scene/reveal=0, ")
    assert summary.endswith(", and 3 more in the same way")


def test_a_batch_goes_on_when_one_encoder_dies():
    durations = "sweep={animation.duration: [3000, 0.2]}"
    process = start("wavy", "--size", 200, "--set", durations, "--format", "mp4", "--jobs", 2)
    wait_until(Path("output/wavy/duration=0.2.mp4").exists)
    (encoder,) = wait_until(lambda: encoders_of(process))
    encoder.kill()
    _, error = process.communicate(timeout=60)
    assert (process.returncode, error.splitlines()[-1]) == (1, "1 failed: wavy/duration=3000")
    assert files("output/wavy") == ["duration=0.2.mp4", "index.html", "manifest.csv"]


@pytest.mark.long
def test_a_batch_of_every_format_with_stdout_closed():
    every = ["--format", ",".join(OF_A_WALK)]
    run_process(*QUICK, *SWEEP, *every, status=1, preexec_fn=lambda: os.close(1))
    assert f"skipped {2 * len(OF_A_WALK)} files" in run(*QUICK, *SWEEP, *every, "--resume").stderr


def test_two_batches_into_one_folder():
    processes = [start(*QUICK, *SWEEP) for _ in range(2)]
    assert [(process.communicate(), process.returncode)[1] for process in processes] == [0, 0]
    assert not list(Path().rglob(".render-*"))
    assert "skipped 6 files" in run(*QUICK, *SWEEP, "--resume").stderr


def test_an_interruption_that_lands_in_a_finaliser_is_not_lost():
    script = """
import signal, sys
from render.cli import main
from render.export.formats.data import Json

class Doomed:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)

Json.write = lambda self, art, path: (path.write_text("new"), Doomed()) and None
sys.exit(main(["wavy", "-q", "-o", "out/art.json"]))
"""
    earlier = Earlier("json")
    done = subprocess.run([COMMAND[0], "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "interrupted; earlier files are untouched\n")
    earlier.assert_whole()


def test_an_interruption_waits_for_an_import_to_finish():
    save("import signal\nsignal.raise_signal(signal.SIGINT)\nprint('imported')", "library.py")
    script = """
import sys, time
from render.cli import main
from render.export.formats.data import Json

Json.write = lambda self, art, path: (__import__("library"), time.sleep(0.1), time.sleep(30))
sys.exit(main(["wavy", "-q", "-o", "out/art.json"]))
"""
    earlier = Earlier("json")
    done = subprocess.run([COMMAND[0], "-uc", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (130, "imported\n")
    earlier.assert_whole()
