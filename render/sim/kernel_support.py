"""What the games' kernels have in common: their statuses, and the way from a cell to its index.

A kernel is an inner loop in the subset of Python that numba compiles. It allocates nothing: it
returns a status, and its *driver* makes room and calls it again. A word of bits never fills all
64, so that Python's integers and numba's signed ones behave alike.
"""

from __future__ import annotations

import math
from typing import Any

from render.sim.numberings import (
    ALONG_X,
    ALONG_Y,
    BEFORE,
    CORNER_X,
    CORNER_Y,
    NORMAL_X,
    NORMAL_Y,
    OPEN,
    PERIMETER,
)

# An array when compiled, and a memory view when not.
Buffer = Any

# The statuses that a kernel returns.
FINISHED = 0  # The game is over.
PAUSED = 1  # It stopped so that the driver can report progress.
AT_LIMIT = 2  # It made as many moves as the scene allows.
NEEDS_ROOM = 3  # One of its arrays is full.
NO_VALUE = 4  # A formula had no value.
TOO_FAR = 5  # A label is too large for a float to hold exactly.


def index_of(sides: Buffer, x: int, y: int) -> int:
    """Return the index of one cell, or -1. This is `Numbering.indices` for kernels."""
    side = 0
    ring = sides[0, NORMAL_X] * x + sides[0, NORMAL_Y] * y
    for other in range(1, len(sides)):
        other_ring = sides[other, NORMAL_X] * x + sides[other, NORMAL_Y] * y
        if other_ring > ring:
            side = other
            ring = other_ring
    position: int = (
        ring * sides[side, BEFORE]
        + (x - ring * sides[side, CORNER_X]) * sides[side, ALONG_X]
        + (y - ring * sides[side, CORNER_Y]) * sides[side, ALONG_Y]
    )
    around: int = ring * sides[0, PERIMETER]
    before: int = around * (ring - 1) >> 1
    if sides[0, OPEN]:
        return ring + before + position if 0 <= position <= around else -1
    return before + (position if position else around)


def value_of_label(labels: Buffer, values: Buffer, label: int) -> float:
    """Return a label's entry of `values`, or NaN. This is `Data.at` for kernels."""
    low = 0
    high = len(labels)
    while low < high:
        middle = (low + high) >> 1
        if labels[middle] < label:
            low = middle + 1
        else:
            high = middle
    if low < len(labels) and labels[low] == label:
        return float(values[low])
    return math.nan
