"""Prints the rows of the benchmarks' Markdown table."""

import json
from pathlib import Path


def scene(name, **settings):
    """Write a scene file with these settings, and return its name."""
    Path(name).write_text(json.dumps(settings))
    return name


def row(job, ours, against, theirs, figure, target, met):
    """Print one row. `met` is None where there is no target."""
    verdict = "" if met is None else "met" if met else "**not met**"
    print(
        f"| {job} | {ours} | {against} | {theirs} | {figure} | {target} | {verdict} |", flush=True
    )


def faster(job, ours, against, theirs, least, also="", also_met=True, shown=None):
    """Print a row whose target is to be at least `least` times as fast as the baseline.

    `also` and `also_met` add a second figure and target. `shown` is what to say of each side, in
    place of its time and memory.
    """
    ratio = theirs.seconds / ours.seconds
    met = None if least is None else ratio >= least and also_met
    figure = f"{ratio:,.{0 if ratio >= 100 else 1}f}× faster{also}"
    ours, theirs = shown or (ours, theirs)
    row(job, ours, against, theirs, figure, f"{least:,}×" if least else "", met)


def within(job, ours, against, theirs, most, of="seconds", shown=None):
    """Print a row whose target is to take at most `most` times the baseline's time or memory."""
    ratio = getattr(ours, of) / getattr(theirs, of)
    figure = f"{ratio:.2f}× the {'time' if of == 'seconds' else 'memory'}"
    ours, theirs = shown or (ours, theirs)
    row(
        job,
        ours,
        against,
        theirs,
        figure,
        f"at most {most}×" if most else "",
        most and ratio <= most,
    )


def under(job, ours, megabytes):
    """Print a row whose target is a peak memory."""
    row(
        job,
        ours,
        "",
        "",
        f"{ours.megabytes:.0f} MB",
        f"under {megabytes:,} MB",
        ours.megabytes < megabytes,
    )
