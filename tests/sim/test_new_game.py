"""A new game needs only one class and one line in a table."""

import json
from functools import cached_property

import numpy as np
import pytest

import render
from render.base.colour import WHITE
from render.sim.games import SIMULATIONS
from render.sim.pieces import Piece
from render.sim.run import Player, Run, Simulation, Table
from tests.support.helpers import at, rows, warnings_of


class OddSquares(Simulation):
    """Takes the squares 1, 3, 5, 7 and 9. It has neither moves nor factions."""

    default_mark = "cells"
    default_field = "label"
    default_background = WHITE
    players = (Player("", Piece(("king",)), None),)
    fact_names = ("squares",)

    def resolved(self):
        return self.replace(board=self.board.counting_from(1))

    def run(self):
        return OddSquaresRun(self)


class OddSquaresRun(Run):
    stop = "full"
    steps = 5
    summary = "five squares"

    def __init__(self, simulation):
        self.simulation = simulation
        self.region = simulation.board.region
        self.facts_so_far = {"stop": "full", "squares": 5}

    @cached_property
    def table(self):
        indices = np.arange(0, 9, 2)
        return Table(indices + 1, self.region.numbering.cells(indices), np.zeros(5, np.uint8))

    @property
    def hull(self):
        return self.table.cells

    @property
    def facts(self):
        return self.facts_so_far

    def facts_at(self, step):
        return self.facts


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(SIMULATIONS.entries, "odd", OddSquares)


@pytest.mark.parametrize("mark", ["cells", "dots", "regions", "pieces"])
def test_the_marks_draw_it(mark):
    layer = {"mark": mark, "color": "red"}
    image = render.frame({"simulation": "odd", "layers": [layer], "camera": {"span": 4}}, 200)
    # The odd squares of the spiral's first ring are its corners.
    assert tuple(at(image, 1, 1, span=4)) == (255, 0, 0, 255)
    assert tuple(at(image, 1, 0, span=4)) == (255, 255, 255, 255)


def test_it_has_default_layers_labels_texts_and_data_files():
    layers = ["cells", "labels", "legend", "arrows", {"mark": "text", "text": "{squares}"}]
    assert (render.frame({"simulation": "odd", "layers": layers}, 200) != 255).any()
    table, facts, terms = render.write({"simulation": "odd"}, formats=["csv", "json", "bfile"])
    assert [row["label"] for row in rows(table)] == ["1", "3", "5", "7", "9"]
    assert json.loads(facts.read_text())["squares"] == 5
    assert terms.read_text().split()[1::2] == ["1", "3", "5", "7", "9"]


def test_what_it_does_not_offer_is_refused_or_warned_of():
    with pytest.raises(render.SceneError, match="this game makes no moves"):
        render.load({"simulation": "odd", "layers": ["path"]})
    scene = {"simulation": "odd", "layers": [{"mark": "dots", "color": {"by": "faction"}}]}
    (warning,) = warnings_of(lambda: render.frame(scene, 50))
    assert "faction has no meaning in this game" in warning
