"""A cell's distances from (0, 0), for the walks' kernels."""

from render.sim.walk.walkers import CHOICES

# The values of `choose`.
LOWEST = CHOICES.index("lowest")
EUCLIDEAN = CHOICES.index("euclidean")
MANHATTAN = CHOICES.index("manhattan")
CHEBYSHEV = CHOICES.index("chebyshev")


def distances(choose: int, skew: int, x: int, y: int) -> tuple[int, int]:
    """Return two distances of a cell from (0, 0), to sort the open cells by.

    The first is the one that `choose` names, and the second is the squared Euclidean distance,
    which breaks ties. On hexagons, the Manhattan and Chebyshev distances are the same.
    """
    if choose == LOWEST:
        return 0, 0
    squared = x * x + y * y + skew * x * y
    if choose == EUCLIDEAN:
        return squared, squared
    if skew:
        return max(abs(x), abs(y), abs(x + y)), squared
    if choose == MANHATTAN:
        return abs(x) + abs(y), squared
    return max(abs(x), abs(y)), squared
