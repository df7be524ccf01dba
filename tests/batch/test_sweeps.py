"""A sweep checks, names, draws and lists each of its variants."""

import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest

import render
from render.sim.walk.simulation import Walk
from tests.support.helpers import files, load, pixels, rows, run, save

BASE = {"simulation": {"limit": 30}, "outputs": [{"format": "png", "size": 24}]}


def sweep(axes, *arguments, **keys):
    run(save({**BASE, "sweep": axes, **keys}), *arguments)
    return rows("output/scene/manifest.csv")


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


@pytest.mark.slow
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


@pytest.mark.slow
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
