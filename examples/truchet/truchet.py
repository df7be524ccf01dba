"""Truchet tiles: two quarter circles on each square, which join up into loops and meanders.

render truchet.yaml --plugin truchet.py
"""

from typing import Literal

import numpy as np

import render

# A quarter of a circle of radius 1, as complex numbers.
QUARTER = np.exp(1j * np.linspace(0, np.pi / 2, 17))


@render.mark
def truchet(
    draw: render.Drawing,
    run: render.Run,
    *,
    turn: Literal["step", "random"] = "step",
    seed: int = 1,
    strands: int = 3,
    band: float = 0.28,
    width: float = 0.085,
    small: render.Color = "#fff1d0",
    medium: render.Color = "#f7a23b",
    large: render.Color = "#d8433f",
    longest: render.Color = "#2a9d9a",
) -> None:
    """A Truchet tile on each square, with each curve in a colour for its length.

    Args:
        turn: What turns a tile: every second pair of steps, or chance.
        seed: Picks one of the random patterns.
        strands: How many parallel lines make up a curve.
        band: The distance between a curve's outermost strands, in cells.
        width: The width of a strand, in cells.
        small: The colour of the curves of up to 4 arcs.
        medium: The colour of the curves of up to 16 arcs.
        large: The colour of the curves of up to 60 arcs.
        longest: The colour of all longer curves.
    """
    centres = run.points @ [1, 1j]
    is_turned = np.arange(len(centres)) // 2 % 2
    if turn == "random":
        is_turned = np.random.default_rng(abs(seed)).integers(2, size=len(centres))

    # Squares × 2: each arc goes round one of two opposite corners. Multiplying by 1j turns it.
    headings = 1j ** (is_turned[:, None] + [0, 2])
    corners = centres[:, None] - headings * (0.5 + 0.5j)
    lengths = curve_lengths(corners + headings / 2, corners + headings * 0.5j)
    colours = np.array([small, medium, large, longest])[np.searchsorted([4, 16, 60], lengths)]

    rows = slice(draw.first, draw.shown)
    for strand in range(strands):
        radius = 0.5 + band * (strand / (strands - 1) - 0.5 if strands > 1 else 0)
        arcs = corners[rows].reshape(-1, 1) + radius * headings[rows].reshape(-1, 1) * QUARTER
        draw.line(np.stack([arcs.real, arcs.imag], axis=-1), colours[rows].ravel(), width)


def curve_lengths(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return, for each arc, the number of arcs in the curve that it is part of.

    This is union-find: each end leads to another on its curve, and at last to one that stands for
    the whole curve.
    """
    _, numbers = np.unique(np.round(2 * np.stack([starts, ends])), return_inverse=True)
    arcs = numbers.reshape(2, -1).T.tolist()
    leads_to = list(range(numbers.max(initial=0) + 1))

    def root(end: int) -> int:
        while leads_to[end] != end:
            leads_to[end] = leads_to[leads_to[end]]
            end = leads_to[end]
        return end

    for start, end in arcs:
        leads_to[root(start)] = root(end)
    curves = np.array([root(start) for start, _ in arcs], int)
    return np.bincount(curves)[curves].reshape(starts.shape)
