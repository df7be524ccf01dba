"""Sweeps, many scenes at once, and resuming."""

import os
import re
import signal
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from helpers import files, load, pixels, rows, run, save, start, wait_until

import render
from render.base.progress import Recorder, listening
from render.batch.executors.local import LocalExecutor
from render.batch.plan.outputs import Request
from render.batch.plan.planner import plan
from render.batch.run_plan import run_plan
from render.export.formats import FORMATS
from render.sim.walk.simulation import Walk

BASE = {"simulation": {"limit": 30}, "outputs": [{"format": "png", "size": 24}]}


def sweep(axes, *arguments, **keys):
    run(save({**BASE, "sweep": axes, **keys}), *arguments)
    return rows("output/scene/manifest.csv")


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in files(folder)}


def test_every_combination_is_named_listed_and_right():
    axes = {
        "simulation.piece": ["camel", [1, 4]],
        "layers.path.width": {"from": 0.1, "to": 0.3, "steps": 3},
    }
    manifest = sweep(axes)
    names = [f"piece={p}_width={w}.png" for p in ("camel", "1,4") for w in (0.1, 0.2, 0.3)]
    assert [row["file"] for row in manifest] == names
    assert files("output/scene") == sorted([*names, "index.html", "manifest.csv"])
    assert (
        manifest[4].items()
        >= {"simulation.piece": "[1, 4]", "layers.path.width": "0.2", "moves": "30"}.items()
    )
    alone = load(BASE).set({"simulation.piece": "giraffe", "layers.path.width": 0.2})
    assert np.array_equal(pixels(f"output/scene/{names[4]}", "RGBA"), render.frame(alone, 24))
    run(f"output/scene/{names[4]}", "--size", "1x1in")
    assert np.array_equal(pixels(f"output/{names[4]}", "RGBA"), render.frame(alone, 300))


def test_paired_values_change_together():
    manifest = sweep({"simulation.piece, layers.path.width": [["camel", 0.1], ["zebra", 0.2]]})
    assert [row["file"] for row in manifest] == [
        "piece=camel_width=0.1.png",
        "piece=zebra_width=0.2.png",
    ]


def test_a_seeded_sample_of_a_huge_space():
    axes = {
        path: {"from": 0, "to": 0.4, "steps": 10**8}
        for path in ("canvas.margin", "camera.rotate", "reveal")
    }
    first, again, other = (sweep(axes, sample={"count": 4, "seed": seed}) for seed in (1, 1, 2))
    assert len({row["file"] for row in first}) == 4
    assert first == again != other


def test_all_variants_are_checked_before_any_is_drawn():
    done = run(save({**BASE, "sweep": {"simulation.board.size": [5, 7, 0]}}), status=2)
    assert "board.size" in done.stderr
    assert "in the variant with size 0" in done.stderr
    assert files() == ["scene.yaml"]


def test_variants_that_share_a_simulation_compute_it_once(monkeypatch):
    calls, plain = [], Walk.run
    monkeypatch.setattr(Walk, "run", lambda walk: calls.append(walk.limit) or plain(walk))
    render.write(
        load({**BASE, "sweep": {"layers.path.width": [0.1, 0.2, 0.3], "simulation.limit": [5, 6]}})
    )
    assert sorted(calls) == [5, 6]


AWKWARD = [
    "a",
    "A",
    "../up",
    "..\\up",
    "CON",
    "a b",
    "a-b",
    "é",
    "e",
    "x" * 300,
    "x" * 301,
    "=1+1",
    "<script>x</script>",
    "",
    "a.",
]


def test_names_are_legal_distinct_and_stable_and_text_stays_text():
    layers = [{"mark": "text"}]
    few = sweep({"layers.text.text": AWKWARD[:3]}, layers=layers)
    manifest = sweep({"layers.text.text": AWKWARD[::-1]}, layers=layers, sheet=True)[::-1]
    names = [row["file"] for row in manifest]
    assert names[:3] == [row["file"] for row in few]
    assert len({name.lower() for name in names}) == len(AWKWARD)
    assert all(re.fullmatch(r'[^<>:"/\\|?*\s]{1,150}\.png', name) for name in names)
    assert [name for name in files() if not name.startswith("output/scene/")] == ["scene.yaml"]
    assert manifest[AWKWARD.index("=1+1")]["layers.text.text"] == "'=1+1"
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(Path("output/scene/index.html").read_text(encoding="utf-8"))
    assert "script" not in dict(tags)
    links = {unquote(a.get("href") or a["src"]) for tag, a in tags if tag in ("a", "img")}
    assert links >= set(names)
    assert all(Path("output/scene", link).is_file() for link in links)


def test_a_factions_name_is_no_formula_in_csv():
    run(save({"simulation": {"limit": 2, "factions": ["=cmd()", "a,b"]}}), "-o", "out.csv")
    assert [row["faction"] for row in rows("out.csv")] == ["'=cmd()", "a,b"]


def test_the_sheet_has_rows_and_columns_and_shows_a_films_frame():
    layers = [{"mark": "cells", "opacity": 0}]
    scene = {
        "simulation": {"limit": 0},
        "layers": layers,
        "outputs": [{"format": "gif", "size": 8}],
    }
    scene["animation"] = {"duration": 0.1, "tracks": {"layers.cells.opacity": [0, 1, 1]}}
    sweep(
        {"canvas.background": ["black", "white"], "layers.cells.color": ["red", "lime", "blue"]},
        sheet=True,
        **scene,
    )
    sheet = pixels("output/scene/sheet.png")
    height, width = sheet.shape[:2]
    for row, ground in enumerate((0, 255)):
        for column, colour in enumerate(np.eye(3) * 255):
            x, y = width * (2 * column + 1) // 6, height * (2 * row + 1) // 4
            assert np.abs(sheet[y, x] - colour).max() < 6
            assert np.abs(sheet[height * row // 2 + 45, x] - ground).max() < 6
    captions = sheet[height // 2 - 60 : height // 2 - 15].reshape(45, 3, -1)
    assert (captions.max(axis=(0, 2)) > 200).all()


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
    assert written(changed) == ([] if ending in ("csv", "json", "srt", "bfile") else [path])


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
