"""Measures a wide range of whole commands against the last release, to catch any slowing down."""

import os
from unittest import mock

from processes import CHECKOUT, LAST_RELEASE, release_folder, render_from
from table import faster, scene, within

# Two runs of one command can differ by this much on a shared machine.
NOISE = 1.1


def _jobs():
    """Yield each job's name, its arguments, and how many times to run it."""
    long_walk = {"choose": "manhattan", "limit": 10**6}
    large_game = {"kind": "factions", "board": {"size": 20_001}}
    ruled = scene("ruled.json", simulation={"rank": "max(seen, 4)"}, outputs="json")
    phases = {"layers.path.color.wave.phase": {"from": 0, "to": 0.95, "steps": 24}}
    sweep = scene("sweep.json", extends="wavy", sweep=phases, sheet=True, outputs=[{"size": 1080}])

    yield "`--help`", ["--help"], 15
    yield "the knight, as JSON", ["wavy", "-o", "knight.json"], 11
    yield "a walk with a rule, as JSON", [ruled], 3
    yield "a still of a million moves", [scene("million.json", simulation=long_walk)], 3
    yield "red and black, 20,001²", [scene("game.json", simulation=large_game)], 3
    yield "10,000² PNG", ["wavy", "--size", 10_000, "-o", "large.png"], 3
    yield "24 variants and a sheet", [sweep], 3
    for name in ("ink", "neon", "islands", "atlas"):
        yield f"`{name}` as PNG", [name, "-o", "still.png"], 3
    for ending in ("pdf", "svg"):
        yield f"`ribbons` as {ending.upper()}", ["ribbons", "-o", f"vector.{ending}"], 3
    yield "`plotter`", ["plotter"], 3
    for name in ("wavy-draw", "silk", "melt", "red-black-9", "red-black-zoom", "story"):
        yield f"`{name}` as MP4", [name, "-o", "film.mp4"], 3
    # The preset has changed since the release, so both draw the released one.
    yield "`reel` as MP4", [CHECKOUT / "tests/frozen/0.2.0/presets/reel.yaml", "-o", "film.mp4"], 3


def last_release():
    """Whole commands, against the last release. The two take turns, and each keeps its best run."""
    folders = (CHECKOUT, release_folder(LAST_RELEASE))
    for job, arguments, runs in _jobs():
        turns = [[render_from(folder, *arguments) for folder in folders] for _ in range(runs)]
        ours, theirs = map(min, zip(*turns, strict=True))
        within(job, ours, "0.2", theirs, NOISE)


def everyday_jobs():
    """The commonest commands, which must be no slower than in the last release.

    The differences are smaller than the noise in one run. So the two take many turns, in
    alternating order, and the turn with the median ratio counts.
    """
    folders = (CHECKOUT, release_folder(LAST_RELEASE))
    for job, arguments, runs in (
        ("`--check`", ["wavy", "--check"], 41),
        ("the main job, `wavy`", ["wavy"], 15),
        ("`poster`", ["poster"], 5),
        ("`poster`, only as PNG", ["poster", "-o", "still.png"], 21),
    ):
        turns = []
        for turn in range(runs):
            order = folders if turn % 2 else folders[::-1]
            costs = {folder: render_from(folder, *arguments) for folder in order}
            turns.append([costs[folder] for folder in folders])
        turns.sort(key=lambda pair: pair[0].seconds / pair[1].seconds)
        ours, theirs = turns[runs // 2]
        within(job, ours, "0.2", theirs, 1)


def _sped_up_jobs():
    """Yield each job's name, its arguments, and how many times as fast it should be."""
    drawing = {"duration": 4, "tracks": {"reveal": [0, "100%"]}}
    ribbons = scene("ribbons.json", extends="ribbons", animation=drawing, outputs="mp4")
    yield "`ribbons` drawing itself, as MP4", [ribbons], 2

    zoom = {"animation": {"duration": 3, "tracks": {"camera.span": [20, 401]}}, "outputs": "mp4"}
    for name, kind, turn in (("hexagonal", "hex", 0), ("turned", "spiral", "30deg")):
        game = {"kind": "factions", "board": {"kind": kind, "size": 401}}
        film = scene(f"{name}.json", simulation=game, camera={"rotate": turn}, **zoom)
        yield f"a zoom on a {name} board", [film], 2
    yield "the search in `armies`", ["armies"], 1.7


def speed_ups():
    """The jobs that should be faster than in the last release."""
    folders = (CHECKOUT, release_folder(LAST_RELEASE))
    for job, arguments, least in _sped_up_jobs():
        turns = [[render_from(folder, *arguments) for folder in folders] for _ in range(2)]
        ours, theirs = map(min, zip(*turns, strict=True))
        faster(job, ours, "0.2", theirs, least)

    rules = {"rank": ["exits", "euclidean"], "backtrack": True, "limit": 200_000}
    ruled = scene("first.json", simulation=rules, outputs="json")
    turns = []
    for turn in range(2):
        with mock.patch.dict(os.environ, NUMBA_CACHE_DIR=f"empty-cache-{turn}"):
            turns.append([render_from(folder, ruled) for folder in folders])
    ours, theirs = map(min, zip(*turns, strict=True))
    faster("the first walk with a rule, compiling included", ours, "0.2", theirs, 2)
