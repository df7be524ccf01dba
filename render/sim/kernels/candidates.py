"""What a rule can ask about the square that a walker might move to."""

from __future__ import annotations

from render.sim.kernels import Buffer

# In the order in which `describe` fills them in.
RULE_NAMES = ("label", "x", "y", "step", "here", "dx", "dy")
# The columns of a walk's path, which has a row for the start and for each move.
X, Y, INDEX = range(3)


def describe(
    named: Buffer, path: Buffer, moves: int, first: int, x: int, y: int, index: int
) -> None:
    """The candidate is the cell (x, y), after `moves` moves. `first` is the first label."""
    named[0] = first + index
    named[1] = x
    named[2] = y
    named[3] = moves + 1
    named[4] = first + path[moves, INDEX]
    named[5] = x - path[moves, X]
    named[6] = y - path[moves, Y]
