"""The --scheduler option works against a real Dask cluster, which the tests start on loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from distributed import Client

from tests.support.effort import only_if_long
from tests.support.helpers import (
    ROOT,
    files,
    folder_of_frames,
    pixels,
    run,
    run_process,
    save,
    start,
    video,
    wait_until,
)
from tests.support.plugins import RINGS, install_rings
from tests.support.sounds import heard, sine, wav_file

pytestmark = pytest.mark.slow


class Cluster:
    """A scheduler and its workers, which run in a folder that is not the test's."""

    def __init__(self, folder, scheduler_env=None):
        self.processes = []
        self.folder = folder
        self.dask(
            "scheduler",
            "--port",
            "0",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            "s.json",
            env=scheduler_env,
        )
        described = folder / "s.json"
        wait_until(lambda: described.exists() and described.read_text().strip().endswith("}"))
        self.address = json.loads(described.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)

    def dask(self, *arguments, env=None):
        command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1"]
        options = {
            "cwd": self.folder,
            "env": {**os.environ, **(env or {})},
            "stderr": subprocess.DEVNULL,
        }
        self.processes.append(subprocess.Popen(command, **options))
        return self.processes[-1]

    def add_worker(self, name, env=None):
        options = (
            f"--name {name} --nthreads 1 --no-nanny --no-dashboard --dashboard-address 127.0.0.1:0"
        )
        process = self.dask("worker", self.address, *options.split(), env=env)
        wait_until(lambda: self.address_of(name))
        return process

    def address_of(self, name):
        workers = self.client.scheduler_info()["workers"]
        return next((address for address, info in workers.items() if info["name"] == name), None)

    def is_busy(self, name):
        return bool(self.client.processing().get(self.address_of(name)))

    def remove_workers(self):
        for process in self.processes[1:]:
            process.kill()
            process.wait()
        wait_until(lambda: not self.client.scheduler_info()["workers"])

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with closing(Cluster(tmp_path_factory.mktemp("elsewhere"))) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    """The shared scheduler, with no workers yet."""
    yield shared_cluster
    shared_cluster.remove_workers()


@pytest.fixture
def doomed_cluster(tmp_path_factory):
    """A scheduler that the test may kill."""
    with closing(Cluster(tmp_path_factory.mktemp("elsewhere"))) as cluster:
        yield cluster


def run_losing_a_worker(cluster, name, under_way, *arguments):
    doomed = cluster.add_worker(name)
    process = start(*arguments, "--scheduler", cluster.address)
    wait_until(lambda: under_way() and cluster.is_busy(name))
    doomed.kill()
    _, errors = process.communicate(timeout=120)
    assert process.returncode == 0, errors


def test_a_sweep_and_a_film_survive_the_loss_of_a_worker(cluster):
    cluster.add_worker("steady")
    shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", "mine.ttf")
    layers = ["path", {"mark": "text", "text": "{last}", "font": "mine.ttf"}]
    axes = {
        "simulation.piece": ["knight", "camel"],
        "layers.path.width": {"from": 0.1, "to": 0.3, "steps": 6},
    }
    sweep = {"sweep": axes, "sort": "complexity", "sheet": True}
    save({"layers": layers, **sweep, "outputs": [{"size": 500}, "json"]})
    run("scene.yaml", "-o", "here/")
    run_losing_a_worker(
        cluster,
        "first",
        lambda: list(Path().glob("there/scene/*.png")),
        "scene.yaml",
        "-o",
        "there/",
    )
    assert files("here") == files("there")
    assert all(Path("here", n).read_bytes() == Path("there", n).read_bytes() for n in files("here"))

    outputs = [{"format": ending, "size": 200} for ending in ("frames", "mp4")]
    film = {"extends": "wavy-draw", "simulation": {"limit": 200}, "animation": {"duration": 6}}
    save({**film, "outputs": outputs}, "film.yaml")
    run("film.yaml", "-o", "here/")
    run_losing_a_worker(
        cluster,
        "second",
        lambda: list(Path().glob("there/.render-*/*/*.png")),
        "film.yaml",
        "-o",
        "there/",
    )
    frames = folder_of_frames("here/film.frames")
    assert np.array_equal(frames, folder_of_frames("there/film.frames"))
    assert np.array_equal(video("here/film.mp4"), video("there/film.mp4"))
    assert [name for name in files(cluster.folder) if name.endswith((".png", ".mp4"))] == []


@pytest.mark.long
def test_workers_draw_shots_and_panels_from_tables_that_they_do_not_have(cluster):
    for name in "ab":
        cluster.add_worker(name)
    save("1 1\n2 10\n3 3\n", "route.txt")
    save("1 5\n10 6\n", "data.txt")
    scene = {"simulation": {"kind": "route", "file": "route.txt"}, "data": "data.txt"}
    scene["layers"] = ["path", {"mark": "dots", "where": "data"}]
    first = {"duration": 0.5, "animation": {"tracks": {"reveal": [0, 2]}}, "caption": "{last}"}
    second = {"duration": 0.5, "dissolve": 0.2, "panels": {"camera.span": [5, 9]}}
    save("00:00:00,000 --> 00:00:00,400\nHello", "talk.srt")
    second |= {"sound": wav_file("voice.wav", sine(0.5)), "animation": {"captions": "talk.srt"}}
    save(
        {
            **scene,
            "shots": [first, second],
            "sound": "notes",
            "outputs": {"format": "mp4", "size": 96, "loudness": -16},
        }
    )
    run("scene.yaml", "-o", "here/")
    run_process("scene.yaml", "-o", "there/", "--scheduler", cluster.address)
    assert np.array_equal(video("here/scene.mp4"), video("there/scene.mp4"))
    assert np.array_equal(heard("here/scene.mp4"), heard("there/scene.mp4"))

    document = {"format": "pdf", "size": 96, "pages": "variants"}
    save({**scene, "sweep": {"camera.span": [5, 9]}, "outputs": document})
    run("scene.yaml", "-o", "here.pdf", "--jobs", 1)
    run_process("scene.yaml", "-o", "there.pdf", "--scheduler", cluster.address)
    assert Path("here.pdf").read_bytes() == Path("there.pdf").read_bytes()


def test_a_worker_with_another_version_is_named(cluster):
    save('__version__ = "0.0.1"', "old/render/__init__.py")
    cluster.add_worker("old", env={"PYTHONPATH": str(Path("old").absolute())})
    done = run_process("wavy", "--scheduler", cluster.address, status=1)
    assert "has render version 0.0.1" in done.stderr


@pytest.mark.long
def test_a_scheduler_with_another_version_is_named():
    save('__version__ = "0.0.1"', "old/render/__init__.py")
    Path("elsewhere").mkdir()
    old = {"PYTHONPATH": str(Path("old").absolute())}
    with closing(Cluster(Path("elsewhere").absolute(), old)) as cluster:
        cluster.add_worker("new")
        done = run_process("wavy", "--scheduler", cluster.address, status=1)
    assert f"the scheduler at {cluster.address} has render version 0.0.1" in done.stderr


@pytest.mark.long
def test_an_unreachable_scheduler():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held but not listening, so that it is nobody else's
        done = run_process(
            "wavy", "--scheduler", f"tcp://127.0.0.1:{ours.getsockname()[1]}", status=1
        )
    assert "cannot reach a Dask scheduler" in done.stderr
    assert files() == []


def test_without_dask_the_message_says_what_to_install():
    save("raise ImportError", "absent/distributed.py")
    done = run_process(
        "wavy", "--scheduler", "tcp://127.0.0.1:0", status=2, env={"PYTHONPATH": "absent"}
    )
    assert '".[cluster]"' in done.stderr


@pytest.mark.long
def test_a_worker_or_a_scheduler_with_another_dask_is_named(cluster):
    pretence = """
import distributed.versions as versions
true = versions.get_package_info
versions.get_package_info = lambda names: {**true(names), "distributed": "2020.1.1"}
"""
    save(pretence, "old/sitecustomize.py")
    old = {"PYTHONPATH": str(Path("old").absolute())}
    cluster.add_worker("old", env=old)
    for env, who in (({}, "the worker"), (old, "the scheduler")):
        done = run_process("wavy", "-q", "--scheduler", cluster.address, status=1, env=env)
        cause, _ = done.stderr.splitlines()
        assert cause.startswith(f"render: {who} ")
        assert "2020.1.1" in cause


@pytest.mark.parametrize(
    "work", ["animation.duration=600", only_if_long("sweep={reveal: {to: 999, steps: 500}}")]
)
def test_a_scheduler_that_dies_is_named_alone(doomed_cluster, work):
    cluster = doomed_cluster
    cluster.add_worker("steady")
    arguments = ["--set", work, "--format", "mp4", "--size", 200, "-q"]
    process = start("wavy", *arguments, "--scheduler", cluster.address)
    wait_until(lambda: cluster.is_busy("steady"))
    cluster.processes[0].kill()
    _, error = process.communicate(timeout=30)
    assert process.returncode == 1
    assert error.splitlines() == [
        f"render: lost the scheduler at {cluster.address}",
        "  restart it, and use --resume",
    ]
    assert not list(Path("output").rglob(".render-*"))


def test_a_plugin_works_where_it_is_installed_and_is_otherwise_named_once(cluster):
    sweep = {"layers.ripples.size": [0.2, 0.4]}
    save({"extends": str(RINGS / "rings.yaml"), "sweep": sweep, "outputs": [{"size": 40}]})
    arguments = ("scene.yaml", "--plugin", RINGS / "render_rings.py")
    cluster.add_worker("bare")
    message = run_process(*arguments, "--scheduler", cluster.address, status=1).stderr
    assert message.count("needs the plugin render_rings.py, which a worker does not have") == 1
    cluster.remove_workers()
    cluster.add_worker("equipped", {"PYTHONPATH": install_rings("site")})
    run_process(*arguments, "--scheduler", cluster.address, "-o", "there/")
    run(*arguments, "-o", "here/", "--jobs", 1)
    here, there = (Path(folder, "scene/size=0.4.png") for folder in ("here", "there"))
    assert np.array_equal(pixels(here), pixels(there))
