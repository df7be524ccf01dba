"""The command replaces a file only if it wrote that file, or the user names it."""

import os
import shutil
from pathlib import Path

import pytest
from PIL import Image

import render
from tests.support.helpers import (
    files,
    folder_of_frames,
    not_on_windows,
    pixels,
    rows,
    run,
    save,
    start,
    wait_until,
)

FILM = {
    "simulation": {"limit": 9},
    "animation": {"duration": 0.1, "tracks": {"reveal": [0, "100%"]}},
}
SWEEP = {"sweep": {"reveal": [1, 2]}, "sheet": True, "outputs": [{"size": 20}]}


def contents():
    return {name: Path(name).read_bytes() for name in files()}


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["2024/holiday.jpg", ".notes", "7", "00000.png", "00009.png", "best.png"]
)
def test_a_folder_of_frames_that_holds_anything_else_is_refused(name):
    save(FILM)
    run("scene.yaml", "--size", 16, "-o", "shots.frames")
    path = Path("shots.frames", name)
    path.parent.mkdir(exist_ok=True)
    if name == "best.png":
        shutil.copy("shots.frames/00001.png", path)
    else:
        Image.new("RGB", (16, 16)).save(path, "png")
    before = contents()
    error = run("scene.yaml", "--size", 16, "-o", "shots.frames", status=2).stderr
    assert f"such as {name.split('/')[0]}" in error
    assert contents() == before


def test_a_scene_inside_its_own_folder_of_frames_is_kept():
    path = save(FILM, "shots.frames/.scene.yaml")
    run(path, "--size", 16, "-o", "shots.frames", status=2)
    assert files() == ["shots.frames/.scene.yaml"]


def test_old_frames_go_and_a_file_browsers_clutter_stays():
    run(save(FILM), "--size", 16, "-o", "s.frames", "--set", "animation.duration=0.2")
    for name in ("Thumbs.db", "desktop.ini", ".DS_Store"):
        save("clutter", f"s.frames/{name}")
    run("scene.yaml", "--size", 16, "-o", "s.frames")
    assert files("s.frames") == [
        ".DS_Store",
        "00000.png",
        "00001.png",
        "00002.png",
        "Thumbs.db",
        "desktop.ini",
    ]


def test_a_folder_of_frames_is_a_scene():
    run(save(FILM), "--size", 16, "--format", "frames")
    save("", "output/scene.frames/Thumbs.db")
    run("output/scene.frames", "-o", "again/")
    Path("output/scene.frames/Thumbs.db").unlink()
    assert (folder_of_frames("again/scene.frames") == folder_of_frames("output/scene.frames")).all()


def test_files_that_arrive_while_a_film_renders_are_kept():
    run(save(FILM), "--size", 16, "-o", "s.frames")
    process = start("scene.yaml", "--size", 16, "-o", "s.frames", "--set", "animation.duration=20")
    wait_until(lambda: list(Path().glob(".render-*")))
    save("mine", "s.frames/notes/a.txt")
    save("mine too", "s.frames/00500.png")
    assert process.poll() is None
    process.communicate(timeout=200)
    assert process.returncode == 0
    assert Path("s.frames/notes/a.txt").read_text() == "mine"
    assert Path("s.frames/00500.kept.png").read_text() == "mine too"
    assert len(files("s.frames")) == 602


@pytest.mark.parametrize("name", ["index.html", "manifest.csv", "sheet.png"])
def test_a_sweep_does_not_replace_the_users_own_catalogue(name):
    save("file,mine\n" * 20, f"site/{name}")
    save(SWEEP, "site.yaml")
    before = contents()
    assert "render did not write" in run("site.yaml", "-o", ".", status=2).stderr
    assert contents() == before


def test_a_sweep_replaces_its_own_and_names_what_is_stale():
    scene = render.load(save(SWEEP))
    render.write(scene)
    render.write(scene)
    with pytest.warns(UserWarning, match="stale .*: reveal=1.png, reveal=2.png$"):
        render.write(scene, formats="json")
    assert [row["file"] for row in rows("output/scene/manifest.csv")] == [
        "reveal=1.json",
        "reveal=2.json",
    ]


@pytest.mark.parametrize("folder", [".render-notes.part", ".render-0123456789ab.part"])
def test_a_folder_that_only_looks_temporary_is_kept(folder):
    save("mine", f"{folder}/notes.txt")
    run("wavy", "-o", "a.json")
    assert Path(folder, "notes.txt").read_text() == "mine"


def test_facts_do_not_replace_a_scene_unless_it_is_named():
    save("simulation: walk", "a.yaml")
    save('{"simulation": "factions"}', "a.json")
    assert "a.json" in run("a.yaml", "--format", "json", "-o", ".", status=2).stderr
    assert "factions" in Path("a.json").read_text()
    run("a.yaml", "-o", "a.json")
    run("a.yaml", "--format", "json", "-o", ".")
    assert "2084" in Path("a.json").read_text()


@not_on_windows
@pytest.mark.parametrize("ending", ["png", "frames"])
def test_a_link_is_written_through_and_a_mode_is_kept(ending):
    real, link = Path(f"elsewhere/real.{ending}"), Path(f"link.{ending}")
    scene = render.load(FILM)
    render.write(scene, real, size=8)
    real.chmod(0o700)
    link.symlink_to(real)
    assert render.write(scene, link, size=16) == [link]
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o700
    assert pixels(real / "00000.png" if ending == "frames" else real).shape == (16, 16, 3)
    assert os.listdir("elsewhere") == [real.name]  # noqa: PTH208
