"""Memory, time and Ctrl-C: honest estimates, progress, and a prompt end."""

import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from helpers import files, pixels, run, save, start, video, wait_until

import render
from render.base import limits, resources

MILLION = {"simulation": {"choose": "manhattan", "limit": 1_000_000}}


@pytest.fixture
def cgroups(monkeypatch):
    monkeypatch.setattr(resources, "_CGROUP", Path("cgroup"))
    monkeypatch.setattr(resources, "_OWN_CGROUPS", Path("own"), raising=False)

    def write(own, numbers):
        save(own, "own")
        for name, text in numbers.items():
            save(str(text), f"cgroup/{name}")

    return write


@pytest.mark.parametrize(
    ("own", "numbers"),
    [
        ("0::/", {"memory.max": 10**9, "memory.current": 9 * 10**8}),
        (
            "0::/a/b",
            {"a/b/memory.max": "max", "a/memory.max": 10**9, "a/memory.current": 9 * 10**8},
        ),
        (
            "0::/a",
            {
                "a/memory.max": 10**9,
                "a/memory.current": 10**9,
                "a/memory.stat": "anon 1\ninactive_file 100000000",
            },
        ),
        (
            "4:memory:/a",
            {"memory/a/memory.limit_in_bytes": 10**9, "memory/a/memory.usage_in_bytes": 9 * 10**8},
        ),
    ],
)
def test_free_memory_is_a_groups_limit_less_its_use(cgroups, own, numbers):
    cgroups(own, numbers)
    with pytest.raises(render.RenderError, match="and 100 MB is free"):
        render.frame(render.load("wavy"), 9000)


@pytest.mark.parametrize(
    ("scene", "name"),
    [
        (MILLION, "a.pdf"),
        (
            {
                "simulation": {"choose": "manhattan", "limit": 200_000},
                "layers": [{"width": {"at": "along"}}],
            },
            "a.png",
        ),
        ({"simulation": {"kind": "factions"}, "layers": ["labels"]}, "a.svg"),
        (
            {"simulation": {"kind": "factions", "board": {"size": 1501}}, "layers": ["dots"]},
            "a.png",
        ),
    ],
)
def test_what_would_not_fit_is_refused_before_it_is_drawn(cgroups, scene, name):
    # Each of these peaks at over 600 MB.
    cgroups("0::/", {"memory.max": 350_000_000})
    with pytest.raises(render.RenderError, match="needs about"):
        render.write(render.load({**scene, "canvas": {"margin": 0}}), name, size=500)
    assert not Path(name).exists()


def test_a_game_that_cannot_finish_says_so_early_with_a_limit_that_works(monkeypatch):
    monkeypatch.setattr(limits, "SQUARES", limits.Limit(300_000_000, "squares"))
    queens = [{"name": name, "piece": "queen"} for name in "ab"]
    scene = render.load({"simulation": {"factions": queens, "limit": 1e6}})
    with pytest.warns(UserWarning) as caught, pytest.raises(render.RenderError) as failure:
        render.write(scene, "a.json")
    about, limit = re.search(r"about ([\d,]+): .* limit: (\d+)", str(caught[0].message)).groups()
    lasted = re.search(r"after ([\d,]+) pieces", str(failure.value))[1]
    assert int(about.replace(",", "")) == pytest.approx(int(lasted.replace(",", "")), rel=0.15)
    assert render.simulate(scene.set({"simulation.limit": limit})).facts["stop"] == "limit"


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


@pytest.mark.parametrize("damage", ["emptied", "a folder"])
def test_a_damaged_cache_of_compiled_code_is_no_obstacle(damage):
    arguments = [save("simulation: {choose: manhattan, limit: 50000}"), "-o", "a.json"]
    environment = {"NUMBA_CACHE_DIR": "cache"}
    run(*arguments, env=environment)
    cached = list(Path("cache").rglob("*.nb?"))
    assert cached
    for path in cached:
        path.unlink()
        path.mkdir() if damage == "a folder" else path.touch()
    assert "limit of 50000 moves" in run(*arguments, env=environment).stderr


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


@pytest.mark.parametrize("budget", ["none", "5MB"])
def test_the_seam_of_an_mp4_loop_is_like_any_other_step(budget):
    outputs = [{"format": "mp4", "size": 480, "max_bytes": budget}]
    scene = render.load("wavy-euclidean", {"animation.duration": 3, "outputs": outputs})
    frames = video(*render.write(scene))[..., :3]
    steps = np.abs(frames - np.roll(frames, -1, axis=0)).mean(axis=(1, 2, 3))
    assert steps[-1] < 1.12 * np.median(steps)
    assert steps.max() < 1.25 * np.median(steps)
