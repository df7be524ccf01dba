"""A sweep can search leaps, rank its variants by a fact, and draw only the best."""

import re
from pathlib import Path

import numpy as np
import pypdfium2
import pytest

import render
from render.sim.analysis import complexity
from tests.support.helpers import files, load, resolved, rows, run, save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def armies(first, second, size=385):
    factions = [{"piece": first}, {"piece": second}]
    return {"simulation": {"kind": "factions", "board": {"size": size}, "factions": factions}}


@pytest.mark.parametrize(
    ("piece", "path", "expected"),
    [("zebra", "1", [2, 7]), ([1, 4], "0", [7, 4]), (["wazir", [1, 3]], "0.1", [[0, 7], [1, 3]])],
)
def test_a_path_reaches_one_number_of_a_leap(piece, path, expected):
    scene = render.load({"simulation": {"piece": piece}}, {f"simulation.piece.{path}": 7})
    assert resolved(scene)["simulation"]["piece"] == expected


def test_a_piece_with_no_single_leap_has_no_numbers():
    with pytest.raises(render.SceneError, match="no single leap"):
        render.load({"simulation": {"piece": "rook"}}, {"simulation.piece.0": 2})


def test_a_sweep_leaves_out_what_means_nothing_and_says_so():
    sweep = {"simulation.piece.0": [0, 1], "simulation.piece.1": {"from": 0, "to": 2, "steps": 3}}
    said = run(save({"simulation": {"limit": 5}, "sweep": sweep, "outputs": "json"})).stderr
    assert "left out 1 combination" in said
    assert [row["n"] for row in rows("output/scene/manifest.csv")] == list("12345")
    save({"simulation": {"limit": 5}, "sweep": sweep, "sample": 5, "outputs": "json"}, "five.yaml")
    run("five.yaml")
    assert len(rows("output/five/manifest.csv")) == 5


# OEIS A323749: the squares that each visits.
SQUARES = {"knight": 2016, "camel": 3723, "zebra": 4634, "antelope": 1888}


@pytest.mark.parametrize(
    ("sort", "order"), [("moves", ["zebra", "camel"]), ("-moves", ["antelope", "knight"])]
)
def test_sort_and_top(sort, order):
    scene = {"sweep": {"simulation.piece": list(SQUARES)}, "sort": sort, "top": 2, "outputs": "pdf"}
    run(save({**scene, "layers": {"mark": "text", "text": "{n}/{count}"}}))
    manifest = rows("output/scene/manifest.csv")
    assert [(row["simulation.piece"], int(row["squares"])) for row in manifest] == [
        (piece, SQUARES[piece]) for piece in order
    ]
    assert len([name for name in files("output") if name.endswith("pdf")]) == 2
    numbers = [list(SQUARES).index(piece) + 1 for piece in order]
    assert re.findall(r"<figcaption>no. (\d)", Path("output/scene/index.html").read_text()) == list(
        map(str, numbers)
    )
    words = pypdfium2.PdfDocument(f"output/scene/{manifest[0]['file']}")[0].get_textpage()
    assert words.get_text_bounded() == f"{numbers[0]}/4"


@pytest.mark.slow
def test_complexity_is_a_column_only_when_it_is_asked_for():
    sweep = {"simulation.factions.0.piece": ["wazir", "knight"]}
    scene = {
        **armies("knight", "knight", 99),
        "sweep": sweep,
        "outputs": {"size": 20},
        "sheet": True,
    }
    run(save(scene))
    assert "complexity" not in rows("output/scene/manifest.csv")[0]
    run(save({**scene, "sort": "complexity"}))
    first, second = (float(row["complexity"]) for row in rows("output/scene/manifest.csv"))
    assert 1 > first > second >= 0


@pytest.mark.slow
def test_structure_comes_before_both_the_plain_and_the_noisy(monkeypatch):
    def score(*pieces):
        return render.simulate(armies(*pieces)).complexity

    structured = [score("knight", "knight"), score("knight", "zebra"), score("alfil", "dromedary")]
    plain = [score("wazir", "wazir"), score("ferz", "ferz"), score("king", "king")]

    def noise_of(kinds):
        def scattered(run, xs, ys):
            return np.random.default_rng(1).integers(0, kinds, (len(ys), len(xs)))

        monkeypatch.setattr(complexity, "_classify_cells", scattered)
        return score("knight", "knight")

    noisy = [noise_of(kinds) for kinds in (2, 3, 9)]
    assert min(structured) > max(plain + noisy)
    assert max(noisy) < 0.03


@pytest.mark.parametrize(
    ("text", "words"),
    [("sort: complexty", "complexity"), ("sort: stop", "numeric"), ("top: 3", "sort")],
)
def test_refusals(text, words):
    with pytest.raises(render.SceneError, match=rf"(?s)scene.yaml:2:.*{words}"):
        load(f"sweep: {{simulation.start: [1, 2]}}\n{text}")
