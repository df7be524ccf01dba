"""A plugin as a package. Its pyproject.toml names this module as an entry point."""

import numpy as np

import render


@render.field
def pinwheel(angle: np.ndarray, euclidean: np.ndarray) -> np.ndarray:
    """Five spiral arms, from -1 to 1."""
    return np.sin(2 * np.pi * (5 * angle + euclidean / 12))


@render.mark
def ripples(
    draw: render.Drawing,
    run: render.Run,
    *,
    size: float = 0.4,
    period: float = 3,
    color: render.Color = "white",
) -> None:
    """Discs that swell and shrink, in waves that spread from the centre."""
    points = run.points[draw.first : draw.shown]
    phases = np.hypot(*points.T) / 9 - draw.time / period
    draw.circles(points, size * np.sin(np.pi * phases) ** 2, color)
