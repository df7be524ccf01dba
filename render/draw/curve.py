"""The line through a walker's squares. Whatever needs a place on it, or its heading, asks here."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from render.lattices import Points
from render.lazy import Array, np


class Flattened(NamedTuple):
    """Straight pieces for the whole of a curve, and the stretch of them that is `shown`."""

    starts: Points
    ends: Points
    shown: tuple[float, float]


class Curve:
    """Its parameter counts moves: 2.5 is half way along the third.

    A cut curve keeps all its points, and shares its pieces with the whole one. So the frames of a
    reveal hand the very same arrays to the painter, which sees at once that nothing moved.
    """

    def __init__(self, points: Points) -> None:
        self.points = points
        self.moves = len(points) - 1
        self.span: tuple[float, float] = (0, self.moves)
        self._pieces: dict[int, tuple[Points, Points]] = {}

    def point(self, t: Array | float) -> Points:
        t = np.asarray(t)
        move = np.minimum(t.astype(int), self.moves)
        start = self.points[move]
        end = self.points[np.minimum(move + 1, self.moves)]
        return np.asarray(start + (end - start) * (t - move)[..., None])

    def tangent(self, t: Array | float, arriving: bool = False) -> Points:
        """In cells a move. At a corner it is that of the move that leaves, unless `arriving`."""
        move = np.ceil(t) - 1 if arriving else np.floor(t)
        move = np.clip(move, 0, max(0, self.moves - 1)).astype(int)
        return np.asarray(self.points[np.minimum(move + 1, self.moves)] - self.points[move])

    def on_each_move(self, shares: Sequence[float]) -> Points:
        """The points at these shares of the first move, then of the second, and so on."""
        return on_each_move(self.points, shares)

    def cut(self, first: float, last: float) -> Curve:
        part = Curve(self.points)
        part.span = (first, last)
        part._pieces = self._pieces
        return part

    def flatten(self, pieces: int = 1) -> Flattened:
        """Each move becomes this many straight pieces."""
        if pieces not in self._pieces:
            self._pieces[pieces] = self._split(pieces)
        first, last = self.span
        return Flattened(*self._pieces[pieces], (first * pieces, last * pieces))

    def _split(self, pieces: int) -> tuple[Points, Points]:
        if pieces == 1:
            return self.points[:-1], self.points[1:]
        shares = [piece / pieces for piece in range(pieces + 1)]
        return self.on_each_move(shares[:-1]), self.on_each_move(shares[1:])


def on_each_move(
    values: Array, shares: Sequence[float], moves: Array | slice = slice(None)
) -> Array:
    """From a value at each corner, those in between: moves × shares of them, in a row."""
    starts = values[:-1][moves]
    changes = values[1:][moves] - starts
    along = np.reshape(shares, (-1, *[1] * (values.ndim - 1)))
    return np.asarray(starts[:, None] + along * changes[:, None]).reshape(-1, *values.shape[1:])
