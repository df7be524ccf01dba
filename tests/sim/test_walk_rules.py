"""Walks with rules and several walkers give the right tables, facts and pictures."""

import json
import re
from pathlib import Path

import numpy as np
import pypdfium2
import pytest
import yaml

import render
from tests.support.helpers import at, load, rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

PUBLISHED = yaml.safe_load(Path(__file__).with_name("published-rules.yaml").read_text("utf-8"))
TWO = {"walkers": ["red", {"name": "blue", "piece": "king", "start": 2}], "limit": 6}


def written(simulation, ending, **output):
    (path,) = render.write(
        render.load({"simulation": simulation, "outputs": {"format": ending, **output}})
    )
    return path


@pytest.mark.slow
@pytest.mark.parametrize("case", PUBLISHED, ids=lambda case: case["oeis"][:7])
def test_a_published_rule(case):
    table = rows(written(case["simulation"], "csv"))
    labels = [int(row["label"]) for row in table]
    begins = case.get("begins", [])
    for walker, first in begins.items() if isinstance(begins, dict) else [(None, begins)]:
        visited = [int(row["label"]) for row in table if row.get("walker") == walker]
        assert visited[: len(first)] == first
    assert len(labels) == case.get("squares", len(labels))
    assert labels[-1] == case.get("last", labels[-1])
    assert {step: labels[step] for step in case.get("at", {})} == case.get("at", {})


def test_the_tour_visits_every_square_once_and_closes():
    result = render.simulate("tour")
    assert sorted(result.labels.tolist()) == list(range(1, 65))
    moves = result.cells - np.roll(result.cells, 1, axis=0)
    assert (np.abs(moves).prod(axis=1) == 2).all()


def test_walkers_have_their_own_facts():
    facts = json.loads(written({"walkers": ["white", "black"]}, "json").read_text())
    # OEIS A338288 and A338289.
    assert facts["walkers"] == {
        "white": {"moves": 3999, "last": 3606},
        "black": {"moves": 1879, "last": 4242},
    }
    assert (facts["moves"], facts["last"]) == (5878, 3606)
    text = {"mark": "text", "text": "{black.moves} {last} {label}"}
    scene = {"simulation": {"walkers": ["white", "black"]}, "layers": text, "reveal": 2}
    (path,) = render.write(render.load(scene), "a.pdf")
    assert pypdfium2.PdfDocument(path)[0].get_textpage().get_text_bounded() == "1879 3606 10"


def test_walkers_have_their_own_lines_and_pieces():
    def seen(layer):
        scene = {"simulation": TWO, "reveal": 2, "layers": layer}
        scene |= {"camera": {"span": 8, "center": [0, 0]}, "canvas": {"background": "white"}}
        image = render.frame(render.load(scene), 400)
        return lambda x, y: at(image, x, y, 8)[:3].tolist()

    # Red leaps from (0, 0) to (2, -1), and Blue steps from (1, 0) to (1, 1).
    line = seen("path")
    assert [line(1, -0.5), line(1, 0.5), line(1.5, 0)] == [[255, 0, 0], [0, 0, 255], [255] * 3]
    piece = seen("pieces")
    assert [piece(2.05, -1.2), piece(1, 0.75)] == [[255, 0, 0], [0, 0, 255]]


def test_black_and_white_walkers_both_show():
    ground = render.frame(render.load({"simulation": {"walkers": ["white", "black"]}}), 50)[
        0, 0, :3
    ]
    assert ground.min() > 64 and ground.max() < 192


def test_random_in_a_rule_is_the_field_and_follows_the_seed():
    def walked(seed):
        simulation = {"piece": "king", "allow": "random < 0.6", "limit": 30}
        dots = {"mark": "cells", "where": "random < 0.6", "color": "red"}
        return render.load({"simulation": simulation, "seed": seed, "layers": dots})

    scene = walked(7).set({"camera": {"span": 21, "center": [0, 0]}})
    image = render.frame(scene, 210)
    cells = render.simulate(scene).cells
    assert len(cells) > 5
    assert all(at(image, x, y, 21)[0] == 255 for x, y in cells[1:])
    assert not np.array_equal(render.simulate(walked(8)).cells, cells)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("{rank: 1 / (label - 12)}", "rank has no value on square 12"),
        ("{walkers: [a, {name: b, allow: 1 / (x + 1)}]}", "allow has no value on square"),
        ("{allow: lable > 3}", "label"),
        ("{allow: __import__('os')}", "cannot read the formula"),
        ("{rank: data}", "none is given"),
        ("{blocked: [1]}", "start 1 is blocked"),
        ("{walkers: [a, b], backtrack: true}", "cannot backtrack"),
        ("{visits: 2, backtrack: true}", "cannot backtrack"),
        ("{walkers: [a, A]}", "two walkers"),
        ("{board: {kind: hex, size: 8}}", "odd"),
        ("{piece: rook, reach: 1001}", "1,000"),
        ("{piece: anywhere, rank: exits}", "smaller reach"),
        ("{kind: factions, factions: [{piece: anywhere}]}", "unknown piece"),
        ("{piece: [999, 1000], rank: -label}", "too far out"),
    ],
)
@pytest.mark.slow
def test_a_bad_rule_is_named_with_its_line(text, words):
    with pytest.raises(render.SceneError) as caught:
        render.simulate(load(f"version: 1\nsimulation: {text}"))
    assert re.search(rf"(?s)scene.yaml:2:.*{words}", str(caught.value))
