"""What drawing takes in memory, in bytes. `scripts/bench estimates` checks it against peaks."""

from __future__ import annotations

from render.sim.run import BYTES_A_ROW
from render.style.context import MarkContext

# Of each sample at which a field is read: its point, its value, and sorting those.
SAMPLE = 75
SEGMENT = 150
# Of each piece of a tapered line, over and above its segment.
TAPER = 70
INSTANCE = 70
GLYPH = 370
# cairo records all of a PDF's page before it writes any.
PDF_SEGMENT = 1800
PDF_INSTANCE = 900
PDF_GLYPH = 1500


def table(context: MarkContext) -> float:
    """Of a game's table of rows, unless that is made already."""
    run = context.run
    return 0 if "table" in vars(run) or run.routes else BYTES_A_ROW * run.steps
