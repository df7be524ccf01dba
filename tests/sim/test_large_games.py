"""The run-length kernel, the storage of large games, and the table of rings."""

import random
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import render
from render.base import limits
from render.base.lattices import Box
from render.base.progress import Listener, listening
from render.draw.cells import pyramid
from render.sim.factions import forecasts, turns
from render.sim.factions import play as playing
from render.sim.factions.run_length_driver import RunLengthDriver
from render.sim.storage import blocks, territory
from tests.support import literal
from tests.support.effort import seeds
from tests.support.games import (
    assert_same_game,
    game_scene,
    literal_game,
    play,
    play_in_small_blocks,
    random_sides,
)
from tests.support.helpers import picture, pixels, rows, run, save

pytestmark = pytest.mark.slow

BOARDS = ["spiral", "diamond", "diagonal", "hex"]
KNIGHTS = [(["knight"], [1]), (["knight"], [0])]


def word_lengths(result):
    return {block.word_length for block in result._run.territory.blocks}


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setattr(playing, "_SQUARES_BEFORE_COMPILING", 0)


@pytest.mark.parametrize("seed", range(24))
def test_runs_follow_the_literal_rule(seed, monkeypatch):
    chance = random.Random(seed)
    play_in_small_blocks(monkeypatch, lambda: chance.choice([60, 60, 33, 56, 63]))
    sides = random_sides(chance, chance.choice([1, 2, 2, 3, 4]), riders=False)
    kind = BOARDS[seed % 4] if seed < 12 else "spiral"
    endings = [{"window": 101}, {"limit": 7001}, {"window": 91, "limit": 6000}]
    if kind in ("spiral", "hex"):
        endings.append({"size": 111 + (kind == "spiral" and seed % 8 == 7)})
    result = assert_same_game(kind, sides, **endings[seed % len(endings)])
    assert word_lengths(result) - {32}


@pytest.mark.parametrize("seed", seeds(14, 100))
def test_both_kernels_give_the_same_game_however_often_they_change_places(seed, monkeypatch):
    chance = random.Random(seed)
    sides = random_sides(chance, chance.choice([1, 2, 2, 3, 5]), riders=False)
    if seed % 2:  # Equal pieces tend to advance side by side.
        sides = [(sides[0][0], avoided) for _, avoided in sides]
    ending = chance.choice([{"window": 601}, {"size": 600}, {"limit": 150_001}])
    bitmaps = play("spiral", sides, **ending)
    assert word_lengths(bitmaps) == {32}
    play_in_small_blocks(monkeypatch, lambda: chance.choice([60, 60, 60, 48, 63, 32]))
    monkeypatch.setattr(blocks, "BITMAP_CELLS", 4096)
    runs = play("spiral", sides, **ending)
    assert runs.facts == bitmaps.facts
    assert np.array_equal(runs.labels, bitmaps.labels)
    assert np.array_equal(runs.factions, bitmaps.factions)


@pytest.mark.parametrize("pieces", [("wazir", "wazir"), ("camel", "camel"), ("dabbaba", "ferz")])
def test_factions_in_lockstep_are_played_in_bulk(pieces, monkeypatch):
    sides = [([pieces[0]], [1]), ([pieces[1]], [0])]
    bitmaps = play("spiral", sides, window=2001)
    play_in_small_blocks(monkeypatch, lambda: 60)
    counts = []
    snapshot = RunLengthDriver.snapshot
    monkeypatch.setattr(
        RunLengthDriver, "snapshot", lambda it: counts.append(it.state.counts) or snapshot(it)
    )
    runs = play("spiral", sides, window=2001)
    assert counts[-1][turns.LOCKSTEPS] > 3 * counts[-1][turns.SINGLES]
    for faction in range(2):
        ours, theirs = (game._run.territory.indices(faction) for game in (runs, bitmaps))
        assert np.array_equal(ours, theirs)


def test_a_regular_game_is_played_in_runs_and_an_irregular_one_is_not():
    assert word_lengths(play("spiral", KNIGHTS, window=30_001)) == {32, 60}
    pieces = ["alfil", "antelope", "knight", "antelope"]
    noise = [([piece], [j for j in range(4) if j != i]) for i, piece in enumerate(pieces)]
    assert word_lengths(play("spiral", noise, window=5001)) == {32}


def test_factions_that_drift_too_far_apart_for_bitmaps_go_on_in_runs(monkeypatch):
    play_in_small_blocks(monkeypatch)
    monkeypatch.setattr(limits, "SQUARES_IN_PLAY", limits.Limit(2000, "squares"))
    sides = [(["knight"], []), (["king"], [1])]
    assert word_lengths(assert_same_game("spiral", sides, limit=6000)) == {32, 60}


@pytest.mark.long
def test_a_trillion_squares():
    # These two counts come from a separate implementation, in C.
    scene = save({"simulation": {"kind": "factions", "window": 1_000_001}})
    done = run(scene, "--games", "games", "-o", "a.json")
    assert "black 499973504615, red 499973004937" in done.stderr
    # A close view of the saved game, far out, must obey the rule: no knight attacks one of the
    # other colour, and every empty square is attacked by both.
    view = ["--set", "camera={center: [499970, 0], span: 60}", "--set", "canvas.margin=0"]
    colours = "simulation.factions=[{name: a, color: lime}, {name: b, color: blue}]"
    run(scene, *view, "--set", colours, "--games", "games", "--size", 120, "-o", "a.png")
    image = pixels("a.png")[1::2, 1::2]
    owned = [(image == colour).all(axis=-1) for colour in ((0, 255, 0), (0, 0, 255))]
    leaps = [(x, y) for x in range(-2, 3) for y in range(-2, 3) if abs(x * y) == 2]
    inner = np.s_[3:-3, 3:-3]
    attacks = [np.any([np.roll(its, leap, (0, 1)) for leap in leaps], 0)[inner] for its in owned]
    first, second = (its[inner] for its in owned)
    assert first.sum() > 100 < second.sum()
    assert not (first & attacks[1]).any()
    assert not (second & attacks[0]).any()
    assert (first | second | attacks[0] & attacks[1]).all()


@pytest.mark.parametrize("stored_as", ["bitmaps", "large bitmaps", "runs"])
@pytest.mark.parametrize("kind", BOARDS)
def test_pieces_are_tallied_into_bins_of_any_size(kind, stored_as, monkeypatch):
    if stored_as == "large bitmaps":
        monkeypatch.setattr(territory, "_LARGE", 0)
    if stored_as == "runs":
        play_in_small_blocks(monkeypatch, lambda: 60 if kind != "hex" else 35)
        monkeypatch.setattr(blocks, "MOST_RUNS", 400)
        monkeypatch.setattr(blocks, "_OVERVIEWS_FROM_RING", 200)
        monkeypatch.setattr(blocks, "_COARSEST_OVERVIEW", 6)
        monkeypatch.setattr(blocks, "_BINS_FOR_A_RUN", 1)
    result = play(kind, KNIGHTS, window=901)._run
    has_overviews = any(len(block.overview_levels) > 1 for block in result.territory.blocks)
    assert has_overviews == (stored_as == "runs" and kind == "spiral")
    cells, players = result.table.cells, result.table.players
    for level in (0, 1, 2, 3, 4, 5, 7):
        for box in (
            Box(-297, -450, 431, 44).coarser(level),
            Box(300, -400, 420, -90).coarser(level),
        ):
            x, y = ((cells >> level) - box[:2]).T
            inside = (x >= 0) & (x < box.shape[1]) & (y >= 0) & (y < box.shape[0])
            flat = np.ravel_multi_index((players[inside], y[inside], x[inside]), (2, *box.shape))
            expected = np.bincount(flat, minlength=2 * box.area).reshape(2, *box.shape)
            assert np.array_equal(result.territory.tally(result.region, box, level), expected)


def test_a_close_view_reads_only_the_rings_that_cross_it(monkeypatch):
    result = play("spiral", KNIGHTS, window=40_001)._run
    read = []
    runs = blocks.Block.runs
    monkeypatch.setattr(blocks.Block, "runs", lambda it, f: read.append(it) or runs(it, f))
    result.territory.tally(result.region, Box(19_000, 0, 19_040, 40), 0)
    assert len(set(read)) == 1 < len(result.territory.blocks)


@pytest.mark.parametrize("camera", [{}, {"span": 300, "center": [90, 40], "rotate": 0.1}])
def test_a_board_too_large_to_keep_looks_the_same(camera, monkeypatch):
    scene = {**game_scene("spiral", KNIGHTS, window=701), "camera": camera}
    kept = picture(scene, 700)
    monkeypatch.setattr(pyramid, "_KEPT_BYTES", 200_000)
    assert np.array_equal(picture(scene, 700), kept)


def test_a_camera_that_looks_beyond_the_game_gets_a_warning():
    scene = {**game_scene("spiral", KNIGHTS, window=9), "camera": {"center": [99, 0], "span": 9}}
    assert "looks beyond the game" in run(save(scene), "--size", 20).stderr


def test_a_scale_bar_shows_over_dark_cells():
    game = {"kind": "factions", "window": 99, "factions": ["black"]}
    scene = {"simulation": game, "camera": {"span": 40}, "layers": ["cells", "scale"]}
    assert (picture(scene)[170:, :70, :3].min(axis=-1) > 200).any()
    assert picture(scene)[:150, :, :3].max() == 0


# The table of rings.


def expected_rings(kind, sides, ring_count, **ending):
    owners = dict(literal_game(kind, sides, **ending))
    perimeter = {"spiral": 8, "diamond": 4, "diagonal": 1, "hex": 6}[kind]
    start = 0
    for ring in range(ring_count):
        size = max(1, perimeter * ring + (kind == "diagonal"))
        along = [owners.get(index) for index in range(start, start + size)]
        counts = {f"f{faction}": along.count(faction) for faction in range(len(sides))}
        changes = sum(first != second for first, second in pairwise(along))
        row = {"ring": ring, **counts, "empty": along.count(None), "changes": changes}
        yield {name: str(value) for name, value in row.items()}
        start += size


@pytest.mark.parametrize("in_runs", [False, True])
@pytest.mark.parametrize(
    ("kind", "ending", "ring_count"),
    [
        ("spiral", {"window": 81}, 41),
        ("spiral", {"size": 80}, 40),
        ("spiral", {"size": 1}, 1),
        ("hex", {"size": 61}, 31),
        ("diamond", {"window": 61}, 31),
        ("diagonal", {"size": 60}, 60),
    ],
)
def test_the_rings_table(kind, ending, ring_count, in_runs, monkeypatch):
    play_in_small_blocks(monkeypatch, (lambda: 60) if in_runs else None)
    sides = random_sides(random.Random(ring_count), 3, riders=False)
    scene = save({**game_scene(kind, sides, **ending), "outputs": ["rings"]})
    assert run(scene).stdout.split() == ["output/scene.rings.csv"]
    table = rows("output/scene.rings.csv")
    assert list(table[0]) == ["ring", "f0", "f1", "f2", "empty", "changes"]
    assert table == list(expected_rings(kind, sides, ring_count, **ending))


def test_the_rings_table_stops_where_a_limit_leaves_squares_open():
    run(save(game_scene("spiral", KNIGHTS, limit=2000)), "-o", "a.rings.csv")
    later = literal.factions("spiral", KNIGHTS, limit=2002)[2000:]
    first_open = min(index for index, _ in later)
    ring_count = sum((2 * ring + 1) ** 2 <= first_open for ring in range(99))
    assert rows("a.rings.csv") == list(expected_rings("spiral", KNIGHTS, ring_count, window=61))


def test_the_rings_table_keeps_names_as_text_and_needs_factions():
    game = {"kind": "factions", "window": 3, "factions": ["=a", "ring"]}
    run(save({"simulation": game}), "--format", "rings", "-o", "a.csv")
    assert Path("a.csv").read_text().startswith("ring,'=a,ring,empty,changes\n")
    assert "use format: csv" in run("wavy", "--format", "rings", status=2).stderr


# Forecasts.


def test_a_game_too_irregular_for_the_memory_says_so_early_with_a_size_that_fits(monkeypatch):
    pieces = ["alfil", "antelope", "knight", "antelope"]
    noise = [([piece], [j for j in range(4) if j != i]) for i, piece in enumerate(pieces)]
    monkeypatch.setattr(blocks, "BITMAP_CELLS", 2**15)
    monkeypatch.setattr(forecasts, "_SIZE_FROM", 300_000)
    monkeypatch.setattr(forecasts, "free_memory", lambda: forecasts._SPARE_MEMORY + 1_000_000)
    with pytest.raises(render.RenderError, match="too irregular") as caught:
        play("spiral", noise, window=9_000_001)
    window = int(caught.value.fix.removeprefix("use window: "))
    assert 1000 < window < 20_000
    assert play("spiral", noise, window=window).facts["stop"] == "full"


@pytest.mark.parametrize("power", [1, 1.5, 2])
def test_progress_is_the_fraction_of_the_time_whatever_power_the_time_grows_by(power, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(forecasts.time, "monotonic", lambda: clock[0])
    fractions = []

    class Fractions(Listener):
        def progress(self, task, done, total):
            fractions.append(done / total)

    rules = playing.Rules([], "spiral", None, None)
    extents = np.linspace(0.001, 1, 1000)
    with listening(Fractions()):
        forecast = forecasts.TimeForecast(rules)
        for extent in extents:
            clock[0] = 100 * extent**power
            forecast.report(extent)
    assert np.abs(np.array(fractions[1:]) - extents**power)[50:].max() < 0.02


def test_the_first_pieces_of_a_game_need_no_room_for_the_rest(monkeypatch):
    def scene(**pieces):
        layers = ["cells", {"mark": "pieces", "color": "white", **pieces}]
        camera = {"span": 5, "center": [0, 0]}
        return {**game_scene("spiral", KNIGHTS, window=701), "camera": camera, "layers": layers}

    expected = picture(scene(reveal=9), 60)
    monkeypatch.setattr("render.sim.run.BYTES_PER_ROW", 10**7)
    assert "a row for each" in run(save(scene()), "--size", 60, status=1).stderr
    run(save(scene(reveal=9)), "--size", 60)
    assert np.array_equal(pixels("output/scene.png", "RGBA"), expected)
