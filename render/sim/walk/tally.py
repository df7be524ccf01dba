"""`RouteTally`: the facts of a route, which can be gathered without keeping the route."""

from __future__ import annotations

from render.base.lazy import Array, np

# The columns of a path, which has a row for each start and each move. With one walker, there need
# be no column for the walker. INDEX is the square's label less `Region.first`, so unlike an index
# of a labelling, it has gaps wherever a custom board's labels do.
X, Y, INDEX, WALKER = range(4)


class RouteTally:
    """Running totals over a path that is given one stretch at a time."""

    def __init__(self, walkers: int) -> None:
        # For each walker: its number of moves, and the row of the path that it stands on.
        self.moves = [0] * walkers
        self.ends: list[Array] = []
        # The index of the first walker's start, and the highest index of all.
        self.start = 0
        self.highest = 0

    def add(self, path: Array) -> None:
        """Count a stretch of path. It starts with a row for each walker, where that one stood."""
        if not self.ends:
            self.start = int(path[0, INDEX])
        self.highest = max(self.highest, int(path[:, INDEX].max()))
        self.ends = []
        for walker in range(len(self.moves)):
            rows = (
                np.flatnonzero(path[:, WALKER] == walker)
                if len(self.moves) > 1
                else range(len(path))
            )
            self.moves[walker] += len(rows) - 1
            self.ends.append(path[rows[-1]].copy())

    def drain(self, path: Array) -> int:
        """Count a full path, and start its next stretch in place. Return the moves that it held."""
        self.add(path)
        path[: len(self.ends)] = self.ends
        return len(path) - len(self.ends)
