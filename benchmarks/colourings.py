"""Measures the colouring by queens: as a whole command, and against plain Python."""

from processes import render, task
from table import faster, row, scene

QUEENS = {"kind": "colouring", "piece": "queen", "window": 1001}
_MOST_SECONDS = 10


def colouring():
    """Colouring 1,001² squares by queens, against plain Python with a set for each line."""
    ours = task("our_simulation", QUEENS, {**QUEENS, "window": 401}, runs=3)
    # A value grows with the board's width, and so does the search for it.
    python = task("python_colouring", 301).scaled((1001 / 301) ** 3)
    faster("queens, 1,001²", ours, "plain Python, scaled from 301²", python, 20)
    whole = render(scene("queens.json", simulation=QUEENS), runs=3)
    target = f"under {_MOST_SECONDS} s"
    row("the same, as a PNG", whole, "", "", "", target, whole.seconds < _MOST_SECONDS)
