"""Measures a plugin's mark against a built-in one, and a plugin's function against a formula."""

from pathlib import Path

from processes import render
from table import faster, scene, within

_PLUGIN = """
import render

@render.mark
def discs(draw, run):
    draw.circles(run.points[draw.first : draw.shown], 0.35, "teal")

@render.function
def digits(n: int) -> int:
    total = 0
    while n:
        total += n % 10
        n //= 10
    return total

@render.function
def slow_digits(n: int) -> int:
    try:  # which keeps it from being compiled
        return digits(n)
    except ValueError:
        return 0
"""


def plugins():
    """100,000 circles from one call against `dots`, and a compiled rule against its rivals."""
    Path("mine.py").write_text(_PLUGIN)
    walk = {"choose": "manhattan", "limit": 99_999}
    dots = scene("dots.json", simulation=walk, layers=[{"mark": "dots", "color": "teal"}])
    discs = scene("discs.json", simulation=walk, layers=["discs"])
    for ending in ("png", "pdf"):
        options = ("--size", 2000, "-o", f"a.{ending}")
        ours = render(discs, "--plugin", "mine.py", *options, runs=3)
        within(
            f"100,000 circles, {ending.upper()}", ours, "dots", render(dots, *options, runs=3), 2
        )

    def ruled(function):
        rule = {"choose": "manhattan", "limit": 2_000_000, "allow": f"{function}(label) > 0"}
        walk = scene("rule.json", simulation=rule, outputs="json")
        return render(walk, "--plugin", "mine.py", runs=2)

    ours = ruled("digits")
    job = "2,000,000 moves with a function in allow"
    within(job, ours, "the built-in digitsum", ruled("digitsum"), None)
    faster("the same", ours, "the function in plain Python", ruled("slow_digits"), None)
