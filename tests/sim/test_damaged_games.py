"""A saved game is damaged at random, both before and behind its checksums. FUZZ=long tries more."""

import io
import json
import random
import warnings
import zipfile
from pathlib import Path

import numpy as np
import pytest
import zstandard

import render
from render.base.errors import InternalError
from render.sim.factions import play as playing
from tests.support.effort import seeds
from tests.support.games import play_in_small_blocks
from tests.support.mutations import mutated, mutated_plain

CYCLE = {"piece": {"cycle": ["knight", "zebra"]}}
# Each has the length of word that it is played in, which picks its kernel.
GAMES = {
    "bitmaps": ({"factions": ["a", CYCLE]}, None),
    "runs": ({"factions": ["a", CYCLE]}, 60),
    "riders": ({"factions": ["a", {"piece": "bishop"}], "limit": 150}, None),
    "grid": ({"factions": ["a", {"rotate": 0.25}]}, None),
}
SAVED_WINDOW = 51
# A smaller window is cut from the saved game, and a larger one goes on from it.
WINDOWS = (11, 51, 55)


def outcome(game, window):
    """Return a game's pieces, its facts and its picture, or None if there is a clear error."""
    scene = render.load({"simulation": {**game, "window": window}})
    try:
        with warnings.catch_warnings(action="ignore"):
            run = render.simulate(scene)
            return run.facts, render.frame(scene, 9).tolist(), run.labels.tolist()
    except render.RenderError as error:
        assert not isinstance(error, InternalError)
        assert "saved game" in error.cause
        return None


def forged(sound, chance):
    """Return a saved game with one change behind its checksums, and whether it can be noticed.

    Some changes give a game that is sound in itself, though the rules do not lead to it.
    """
    with zipfile.ZipFile(io.BytesIO(sound)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    header = json.loads(members["game.json"])
    part = chance.choice(["position", "blocks", "header", "stream", "pieces"])
    is_noticeable = part != "position"
    if part == "header":
        header = {**mutated_plain_mapping(header, chance), "position": header["position"]}
    elif part in header:
        header[part] = mutated_plain(header[part], chance)
    else:
        number = chance.randrange(len(header["blocks"]))
        sizes = header["blocks"][number]["sizes"]
        data = members[f"blocks/{number}"]
        stream = data[: sizes[0]]
        if part == "stream":
            stream = mutated(stream, [], chance)
            is_noticeable = False
        else:
            pieces = np.frombuffer(zstandard.decompress(stream), np.uint8).copy()
            pieces[chance.randrange(len(pieces))] ^= 1 << chance.randrange(8)
            stream = zstandard.compress(pieces.tobytes())
        members[f"blocks/{number}"] = stream + data[sizes[0] :]
        sizes[0] = len(stream)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in {**members, "game.json": json.dumps(header)}.items():
            archive.writestr(name, data)
    return file.getvalue(), is_noticeable


def mutated_plain_mapping(mapping, chance):
    changed = mutated_plain(mapping, chance)
    return changed if isinstance(changed, dict) else {}


@pytest.mark.parametrize("name", GAMES)
def test_a_damaged_game_never_gives_a_wrong_result(name, monkeypatch):
    game, word_length = GAMES[name]
    play_in_small_blocks(monkeypatch, word_length and (lambda: word_length))
    monkeypatch.setattr(playing, "_SQUARES_BEFORE_COMPILING", 0)
    expected = {window: outcome(game, window) for window in WINDOWS}
    monkeypatch.setenv("RENDER_GAMES", "games")
    outcome(game, SAVED_WINDOW)
    (path,) = Path("games").iterdir()
    sound = path.read_bytes()
    for seed in seeds(6, 1500):
        chance = random.Random(seed)
        window = chance.choice(WINDOWS)
        if seed % 3 == 0:
            path.write_bytes(mutated(sound, [], chance))
            assert outcome(game, window) == expected[window], seed
            continue
        data, is_noticeable = forged(sound, chance)
        path.write_bytes(data)
        assert outcome(game, window) in (expected[window], None) or not is_noticeable, seed
