"""What marks hand to the painters: arrays in cell units, with colours as RGBA bytes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from render.colour import Colour
from render.draw.viewport import Viewport
from render.lattices import Lattice
from render.lazy import Array, np

if TYPE_CHECKING:
    from render.draw.pyramid import Pyramid


class Outline(NamedTuple):
    """A filled figure with y up, as SVG path commands: M, L, C and Z."""

    commands: tuple[tuple[str, tuple[float, ...]], ...]

    @classmethod
    def polygon(cls, corners: Sequence[Sequence[float]]) -> Outline:
        lines = (("L" if i else "M", (float(x), float(y))) for i, (x, y) in enumerate(corners))
        return cls((*lines, ("Z", ())))

    @property
    def numbers(self) -> list[float]:
        return [number for _, numbers in self.commands for number in numbers]

    @property
    def reach(self) -> float:
        return math.sqrt(2) * max(map(abs, self.numbers), default=0)


def _disc() -> Outline:
    eighth = complex(1, 1) / math.sqrt(2)
    handle = 4 / 3 * math.tan(math.pi / 16)
    arc = (complex(1, handle), eighth * complex(1, -handle), eighth)
    curves = [[point * eighth**turn / 2 for point in arc] for turn in range(8)]
    arcs = (("C", tuple(n for point in c for n in (point.real, point.imag))) for c in curves)
    return Outline((("M", (0.5, 0.0)), *arcs, ("Z", ())))


DISC = _disc()


class Strokes(NamedTuple):
    """Straight lines with round ends. Where they overlap, the later replaces the earlier.

    `colours` is lines × stops × 4, with the stops evenly spaced along each line. `shown` counts
    lines, and a fraction draws part of one.
    """

    starts: Array
    ends: Array
    colours: Array
    widths: Array
    shown: tuple[float, float]

    @classmethod
    def plain(cls, starts: Array, ends: Array, colour: Colour, width: float) -> Strokes:
        count = len(starts)
        colours = np.broadcast_to(np.array(colour, np.uint8), (count, 1, 4))
        return cls(starts, ends, colours, np.full(count, width), (0, count))


class Instances(NamedTuple):
    """Copies of outlines: `which` one goes at each point, all turned by `turns`."""

    outlines: Sequence[Outline]
    which: Array
    points: Array
    sizes: Array
    colours: Array
    turns: float = 0

    @classmethod
    def of(cls, outline: Outline, points: Array, sizes: Any, colours: Any) -> Instances:
        count = len(points)
        colours = np.broadcast_to(np.asarray(colours, np.uint8), (count, 4))
        return cls([outline], np.zeros(count, int), points, np.broadcast_to(sizes, count), colours)


class Grid(NamedTuple):
    """Cells that meet without seams. Each channel of the pyramid is a share of one of the `inks`.

    Inks are premultiplied linear RGBA. A `ground` fills the empty cells, so that they too are
    averaged in linear light.
    """

    lattice: Lattice
    pyramid: Pyramid
    inks: Array
    ground: Colour | None


Shape: TypeAlias = Strokes | Instances | Grid


class Group(NamedTuple):
    """One layer. Its opacity applies to the whole, so overlaps inside it do not darken."""

    name: str
    shapes: tuple[Shape, ...]
    opacity: float = 1


class Picture(NamedTuple):
    background: Colour
    view: Viewport
    groups: tuple[Group, ...]


def same(a: Any, b: Any) -> bool:
    """Whether two pictures, or parts of them, are equal."""
    if a is b:
        return True
    if isinstance(a, np.ndarray):
        return bool(np.array_equal(a, b))
    if isinstance(a, tuple) and type(a) is type(b):
        return len(a) == len(b) and all(map(same, a, b))
    return type(a) is type(b) and bool(a == b)
