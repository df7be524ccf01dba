"""Measures walks with one-way moves, cycles and `crosses`, and walks that have none of them."""

from processes import LAST_RELEASE, release_folder, render, render_from, task
from releases import NOISE
from table import scene, within

# With backtracking, none of these walks is trapped before its limit.
_WALK = {"backtrack": True, "limit": 2_000_000}
_KERNELS = {"no rules": {}, "a rule": {"allow": "label > 0"}}
_PIECES = {
    "a pawn": {"moves": [[1, 1], [-1, 1]]},
    "six of the knight's moves": {"moves": [[1, 2], [2, 1], [-1, 2], [-2, 1], [1, -2], [-2, -1]]},
    "knight then zebra": {"cycle": ["knight", "zebra"]},
}


def _played(**settings):
    walk = _WALK | settings
    return task("our_simulation", walk, {**walk, "limit": 150_000}, runs=5)


def walk_pieces():
    """One-way pieces and cycles against the knight, and what `crosses` costs as a walk grows."""
    for kernel, rules in _KERNELS.items():
        knight = _played(**rules)
        for name, piece in _PIECES.items():
            job = f"2,000,000 moves of {name}, with {kernel}"
            within(job, _played(piece=piece, **rules), "the knight", knight, 2)
    short, long = (_played(rank="label + crosses", limit=limit) for limit in (200_000, 2_000_000))
    within("2,000,000 moves with `crosses`", long, "200,000 moves", short, 12)

    release = release_folder(LAST_RELEASE)
    for kernel, rules in _KERNELS.items():
        walk = scene("walk.json", simulation=_WALK | rules | {"limit": 10**7}, outputs="json")
        ours, theirs = render(walk, runs=5), render_from(release, walk, runs=5)
        within(f"10⁷ moves of the knight, with {kernel}", ours, "the last release", theirs, NOISE)
