"""The plugin that random scenes use: a field, a function, and a mark that makes every call."""

import numpy as np

import render


@render.field
def saddle(x, y):
    """Rises along one diagonal and falls along the other."""
    return x * y


@render.function
def halved(n: int) -> int:
    """Half of an even number, and an odd number as it is."""
    return n if n % 2 else n // 2


@render.mark
def bunting(
    draw: render.Drawing, run: render.Run, *, size: float = 0.6, color: render.Color = "gold"
) -> None:
    """A swaying line through the squares that are shown, with a flag, a disc and a letter."""
    points = run.points[draw.first : draw.shown][:9] + np.array([0.5 * draw.time, 0])
    flag = size * np.array([[0, 0], [1.5, 0], [0, -1.5]])
    draw.line(points, color, np.linspace(0.4, 1, len(points)) * size)
    draw.polygon(points[::2, None] + flag, "#27c4c4a0")
    draw.circles(points[1::3], size, color)
    draw.text("H", points[:2], 3 * size, "red")
