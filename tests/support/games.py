"""Random games of factions, and the means to play small ones as the largest are played."""

import render
from render.sim.factions import play as playing
from render.sim.storage import blocks
from tests.support import literal


def random_piece(chance, riders=False):
    def part():
        if riders and chance.random() < 0.3:
            return chance.choice(list(literal.RIDERS))
        if chance.random() < 0.6:
            return chance.choice(list(literal.LEAPERS))
        return chance.randint(-2, 5), chance.randint(1, 6)

    return [part() for _ in range(chance.choice([1, 1, 1, 2]))]


def random_sides(chance, count, riders):
    """A piece for each faction, and the indices of those that it avoids."""

    def avoided(faction):
        others = [i for i in range(count) if i != faction]
        return (
            others
            if chance.random() < 0.6
            else chance.sample(range(count), chance.randint(0, count))
        )

    return [(random_piece(chance, riders), avoided(faction)) for faction in range(count)]


def game_scene(kind, sides, size=None, window=None, limit=None):
    factions = [
        {"name": f"f{i}", "piece": piece, "avoids": [f"f{other}" for other in avoided]}
        for i, (piece, avoided) in enumerate(sides)
    ]
    game = {"kind": "factions", "board": {"kind": kind, "size": size}, "factions": factions}
    return {"simulation": {**game, "window": window, "limit": limit}}


def play(kind, sides, **ending):
    return render.simulate(render.load(game_scene(kind, sides, **ending)))


_literal_games = {}


def literal_game(kind, sides, **ending):
    """The literal rule's result. It is slow, so the tests of both engines share it."""
    key = repr((kind, sides, ending))
    if key not in _literal_games:
        _literal_games[key] = literal.factions(kind, sides, **ending)
    return _literal_games[key]


def assert_same_game(kind, sides, **ending):
    """Check a game against the literal rule, square by square, and return it."""
    result, expected = play(kind, sides, **ending), literal_game(kind, sides, **ending)
    assert list(zip(result.labels.tolist(), result.factions.tolist(), strict=True)) == expected
    assert result.cells.tolist() == [list(literal.numbering(kind).cell(i)) for i, _ in expected]
    counts = [sum(f == faction for _, f in expected) for faction in range(len(sides))]
    assert list(result.facts["counts"].values()) == counts
    return result


def play_in_small_blocks(monkeypatch, word_length=None):
    """Make games archive their cells often, and change kernel to what `word_length()` says."""
    monkeypatch.setattr(blocks, "BITMAP_CELLS", 512)
    if word_length:
        monkeypatch.setattr(blocks, "MOST_RUNS", 40)
        monkeypatch.setattr(playing, "_FIRST_REVIEW", 1)
        monkeypatch.setattr(playing, "_FEWEST_CELLS_LEFT", 0)
        monkeypatch.setattr(playing, "best_word_length", lambda *_: word_length())
