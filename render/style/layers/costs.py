"""The cost model: how much memory drawing takes, so that a job too large is refused at once.

A mark only counts the things that it will draw. This module knows what each thing costs, and that
a PDF costs more. `scripts/bench estimates` checks the totals against measured peaks.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

from render.base.named_tuple import NamedTuple
from render.sim.run import BYTES_PER_ROW


class Cost(NamedTuple):
    """The bytes that one thing takes while it is drawn.

    `recorded` are the further bytes that it takes in a PDF, since cairo records the whole page
    before it writes any of it.
    """

    drawing: float
    recorded: float = 0


# Things to be drawn, each with how many of it there are.
Workload: TypeAlias = Iterator[tuple[Cost, float]]

# A row of the run's table that has not been built yet.
TABLE_ROW = Cost(BYTES_PER_ROW)
# A sample at which a field is read: its point, its value, and room to sort those.
SAMPLE = Cost(75)
# A sample on a long route, which is read a part at a time.
SAMPLE_IN_PARTS = Cost(12)
# A straight stroke, and what it adds to a PDF if its style differs from its neighbours'.
SEGMENT = Cost(150)
STYLED_SEGMENT = Cost(0, recorded=1800)
# An arc of a ribbon that is stroked, and one whose outline is filled.
ARC = Cost(450)
OUTLINED_ARC = Cost(1100)
# A square of a patch whose edge is traced.
TRACED_SQUARE = Cost(150)
LINK = Cost(300)
# A copy of an outline, such as a dot.
INSTANCE = Cost(70, recorded=900)
# A whole cell. In a PDF they all become one image.
CELL = Cost(70)
GLYPH = Cost(370, recorded=1500)
# A pixel of an image that is embedded in a vector file.
EMBEDDED_PIXEL = Cost(14)
# A pixel of the grid that a glow is blurred on, and the most of those that are held at once.
HALO_PIXEL = Cost(45)
MOST_HALO_PIXELS = 6_000_000

# The costs that each copy of a symmetry has again. The copies share all the others.
PER_COPY = (SEGMENT, ARC, OUTLINED_ARC, INSTANCE)


def memory_bytes(workload: Workload, is_recorded: bool = False) -> float:
    """Estimate a workload's memory. `is_recorded` is for a format that holds every shape."""
    total = 0.0
    for cost, count in workload:
        total += count * cost.drawing
        if is_recorded:
            total += count * cost.recorded
    return total
