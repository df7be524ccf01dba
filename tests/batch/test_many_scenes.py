"""A batch of many scenes goes on past failures, and resumes where it stopped."""

import os
import signal
from pathlib import Path

import pytest

from render.base.progress import Recorder, listening
from render.batch.executors.local import LocalExecutor
from render.batch.plan.outputs import Request
from render.batch.plan.planner import plan
from render.batch.run_plan import run_plan
from render.export.formats import FORMATS
from tests.support.helpers import files, load, run, save, start, wait_until

BASE = {"simulation": {"limit": 30}, "outputs": [{"format": "png", "size": 24}]}


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in files(folder)}


def test_a_folder_of_scenes_goes_on_past_failures():
    save(BASE, "scenes/good.yaml")
    save(BASE, "scenes/also.yml")
    save("colour: red", "scenes/typo.yaml")
    save({**BASE, "layers": [{"color": {"by": "1/x"}}]}, "scenes/zero.yaml")
    done = run("scenes/", status=2)
    assert files("output") == ["also.png", "good.png"]
    assert done.stderr.splitlines()[-1] == "2 failed: scenes/typo.yaml, zero"


def test_scenes_that_would_write_the_same_file_are_refused_first():
    done = run(
        save(BASE, "first.yaml"), save(BASE, "a/art.yaml"), save(BASE, "b/Art.yaml"), status=2
    )
    assert "would both write" in done.stderr
    assert not Path("output").exists()


@pytest.mark.slow
@pytest.mark.parametrize("ending", FORMATS)
def test_resume_skips_exactly_what_is_whole_and_current(ending, monkeypatch):
    def written(scene):
        with listening(heard := Recorder()):
            assert not run_plan(
                plan([scene._source], Request(None, "32", (ending,), resume=True)), LocalExecutor(1)
            )
        return heard.said("wrote")

    animation = {"duration": 0.1, "tracks": {"reveal": [0, 9]}, "captions": {0: "A knight."}}
    scene = load({**BASE, "animation": animation})
    if ending == "rings":
        scene = load({"simulation": {"kind": "factions", "limit": 200}})
    (path,) = written(scene)
    assert written(scene) == []
    file = path / "00001.png" if path.is_dir() else path
    whole = file.read_bytes()
    for damaged in (whole[:-9], whole[:20] + bytes([whole[20] ^ 1]) + whole[21:], b""):
        file.write_bytes(damaged)
        assert written(scene) == [path]
        assert file.read_bytes() == whole
    changed = scene.set({"simulation.limit": 31})
    assert written(changed) == ([] if ending == "srt" else [path])
    monkeypatch.setattr("render.engine.export.VERSION", "9.9")
    has_no_recipe = ending in ("csv", "json", "srt", "bfile", "rings")
    assert written(changed) == ([] if has_no_recipe else [path])


@pytest.mark.slow
@pytest.mark.long
def test_a_killed_batch_resumes_to_the_same_result():
    outputs = [{"format": "png", "size": 500}, {"format": "gif", "size": 40}, "json"]
    axes = {"layers.path.width": {"from": 0.1, "to": 0.4, "steps": 10}}
    save(
        {
            "extends": "wavy",
            "animation": {"duration": 0.2},
            "outputs": outputs,
            "sweep": axes,
            "sheet": True,
        }
    )
    run("scene.yaml", "-o", "calm/")
    process = start("scene.yaml", "-o", "rough/", "--jobs", 2)
    folder = Path("rough/scene")
    wait_until(lambda: len(list(folder.glob("*.gif"))) >= 3 and list(folder.glob(".render-*")))
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    finished = {path: path.stat().st_mtime_ns for path in folder.glob("width*")}
    assert len(finished) < 30
    done = run("scene.yaml", "-o", "rough/", "--resume")
    assert f"skipped {len(finished)} files" in done.stderr
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert contents("rough") == contents("calm")
    assert not list(folder.rglob(".render-*"))
