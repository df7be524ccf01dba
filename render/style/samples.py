"""The places where a channel is read."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cached_property

from render.cache import Cache
from render.lattices import Lattice
from render.lazy import Array, np


class Samples:
    """Points in order, with what is known about each. Default domains span `whole`."""

    def __init__(
        self,
        lattice: Lattice,
        points: Array,
        labels: Array,
        factions: Array,
        steps: Array | None = None,
        whole: Callable[[], Samples] | None = None,
    ) -> None:
        self.lattice = lattice
        self.points = points
        self.labels = labels
        self.factions = factions
        self.steps = np.arange(len(points)) if steps is None else steps
        self._whole = whole
        self.cache = Cache(12)

    def __len__(self) -> int:
        return len(self.points)

    @property
    def whole(self) -> Samples:
        return self._whole() if self._whole else self

    @cached_property
    def directions(self) -> Array:
        """In turns, of the move that leaves each sample; the last has the one that reaches it."""
        moves = np.diff(self.points, axis=0) if len(self) > 1 else np.zeros((1, 2))
        turns = np.arctan2(moves[:, 1], moves[:, 0]) / math.tau % 1
        return np.append(turns, turns[-1])[: len(self)]

    def on_moves(self, shares: tuple[float, ...]) -> Samples:
        """The samples at each of these shares of each move, move by move."""

        def between(values: Array) -> Array:
            moves = np.diff(values, axis=0)
            stops = np.stack([values[:-1] + share * moves for share in shares], axis=1)
            return stops.reshape(-1, *values.shape[1:])

        def make() -> Samples:
            points, labels, steps = map(between, (self.points, self.labels, self.steps))
            factions = np.repeat(self.factions[:-1], len(shares))
            samples = Samples(self.lattice, points, labels, factions, steps, lambda: self.whole)
            samples.directions = np.repeat(self.directions[:-1], len(shares))
            return samples

        return self.cache.get(shares, make)
