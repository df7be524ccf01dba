"""Measures the size of a poster with grain, as a PDF."""

from pathlib import Path

from processes import LAST_RELEASE, release_folder, render, render_from
from table import row

_MOST_MEGABYTES = 10


def grainy_pdf():
    """`ink` as an A2 PDF, against the last release."""
    ours = render("ink", "-o", "ours.pdf")
    folder = release_folder(LAST_RELEASE)
    theirs = render_from(folder, folder / "configs/ink.yaml", "-o", "theirs.pdf")
    size, old_size = (Path(name).stat().st_size / 1e6 for name in ("ours.pdf", "theirs.pdf"))
    figure = f"a file of {size:.1f} MB, against {old_size:.1f}"
    target = f"under {_MOST_MEGABYTES} MB"
    met = size < _MOST_MEGABYTES
    row("`ink` as an A2 PDF", ours, "the last release", theirs, figure, target, met)
