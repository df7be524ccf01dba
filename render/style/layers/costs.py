"""What drawing takes in memory, in bytes. `scripts/bench estimates` checks it against peaks."""

from __future__ import annotations

from render.sim.run import BYTES_A_ROW
from render.style.layers.context import MarkContext

# Of each sample at which a field is read: its point, its value, and sorting those.
SAMPLE = 75
# Of one on a long route, which is read a part at a time.
SAMPLE_IN_PARTS = 12
SEGMENT = 150
# Of each arc of a ribbon that is stroked, and of one that is outlined.
ARC = 450
OUTLINED_ARC = 1100
# Of each square of a patch that is traced.
TRACED_SQUARE = 150
LINK = 300
INSTANCE = 70
GLYPH = 370
# cairo records all of a PDF's page before it writes any.
PDF_SEGMENT = 1800
PDF_INSTANCE = 900
PDF_GLYPH = 1500
# Of each pixel of a page, for an image in a vector file.
EMBEDDED_PIXEL = 14
# Of each pixel of the grid that a glow is worked out on, and the most of those that it holds.
HALO_PIXEL = 45
HALO_PIXELS = 6_000_000


def table(context: MarkContext) -> float:
    """Of a game's table of rows, unless that is made already."""
    run = context.run
    return 0 if "table" in vars(run) or run.routes else BYTES_A_ROW * run.steps
