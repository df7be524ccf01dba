"""The shapes that marks produce and backends draw.

Most shapes hold many items in parallel arrays. Coordinates are in the plane and lengths are in
cells, unless a shape says otherwise. Where an item is said to replace earlier ones, it overwrites
their colour and alpha, so that translucent items are no darker where they overlap.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from render.base.colour import Colour, Rgba
from render.base.lattices import Lattice, Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry.paths import Paths
from render.draw.pixels import Pixels
from render.draw.viewport import Rect, Tile, Viewport

if TYPE_CHECKING:
    from render.draw.cells.colours import Colouring


class Outline:
    """An immutable filled figure, such as a glyph or a marker, with y up.

    Its `commands` are SVG's absolute path commands M, L, C and Z, each with its coordinates.
    """

    def __init__(self, commands: tuple[tuple[str, tuple[float, ...]], ...]) -> None:
        self.commands = commands

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outline) and self.commands == other.commands

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self.numbers))

    @classmethod
    def polygon(cls, corners: Sequence[Sequence[float]]) -> Outline:
        """Return the closed polygon through these corners."""
        first, *rest = ((float(x), float(y)) for x, y in corners)
        return cls((("M", first), *(("L", corner) for corner in rest), ("Z", ())))

    def paths(self) -> Paths:
        """Return the outline as `Paths` with a single figure."""
        verbs = []
        points = []
        start: tuple[float, ...] = ()
        for command, numbers in self.commands:
            if command == "M":
                start = numbers
            verbs.append("MLCZ".index(command))
            if command == "C":
                points.append(numbers)
            else:
                end = numbers or start  # Z has no coordinates, and goes back to the start.
                points.append(3 * end)
        return Paths(np.array(verbs), np.reshape(points, (-1, 3, 2)), np.array([0, len(verbs)]))

    def placed(self, center: tuple[float, float], size: float) -> Outline:
        """Return the outline scaled by `size`, with its origin moved to `center`."""
        commands = (
            (command, tuple(center[axis % 2] + size * n for axis, n in enumerate(numbers)))
            for command, numbers in self.commands
        )
        return Outline(tuple(commands))

    def split(self, commands: int) -> Iterator[Outline]:
        """Yield outlines of about this many commands each, cutting only between closed figures."""
        start = 0
        for end, (command, _) in enumerate(self.commands, 1):
            if (command == "Z" and end - start >= commands) or end == len(self.commands):
                yield Outline(self.commands[start:end])
                start = end

    @property
    def numbers(self) -> list[float]:
        """All the coordinates, with x and y alternating."""
        return [number for _, numbers in self.commands for number in numbers]

    @cached_property
    def reach(self) -> float:
        """An upper bound on the distance from the origin to any point of the outline."""
        return math.sqrt(2) * max(map(abs, self.numbers), default=0)


def _disc() -> Outline:
    """Build a disc of diameter 1 from eight Bézier arcs."""
    # Multiplying a complex number by this turns it by 45°.
    eighth = complex(1, 1) / math.sqrt(2)
    handle = 4 / 3 * math.tan(math.pi / 16)
    arc = (complex(1, handle), eighth * complex(1, -handle), eighth)
    curves = [[point * eighth**turn / 2 for point in arc] for turn in range(8)]
    commands: list[tuple[str, tuple[float, ...]]] = [("M", (0.5, 0.0))]
    for curve in curves:
        commands.append(("C", tuple(n for point in curve for n in (point.real, point.imag))))
    commands.append(("Z", ()))
    return Outline(tuple(commands))


DISC = _disc()


class Instances(NamedTuple):
    """Copies of a few outlines, each with its own position, size and colour."""

    outlines: Sequence[Outline]
    # For each copy, an index into `outlines`.
    which: Array
    points: Points
    sizes: Array
    colours: Rgba
    # The rotation of every copy. One turn is 360°.
    turns: float = 0
    # If true, later copies replace earlier ones. In a vector file, that can cost a mask.
    may_overlap: bool = False
    # If true, later copies are painted over earlier ones, even once the shape has been repeated.
    builds_up: bool = False

    @classmethod
    def of(cls, outline: Outline, points: Points, sizes: Any, colours: Any) -> Instances:
        """Return copies of one outline. A single size or colour applies to all of them."""
        count = len(points)
        colours = np.broadcast_to(np.asarray(colours, np.uint8), (count, 4))
        return cls([outline], np.zeros(count, int), points, np.broadcast_to(sizes, count), colours)

    def only(self, rows: slice | Array) -> Instances:
        """Return a range of the copies, or those that a mask selects."""
        return self._replace(
            which=self.which[rows],
            points=self.points[rows],
            sizes=self.sizes[rows],
            colours=self.colours[rows],
        )


class Strokes(NamedTuple):
    """Straight lines with round ends. Where they overlap, later lines replace earlier ones."""

    starts: Points
    ends: Points
    # Lines × stops × 4, with the gradient's stops evenly spaced along each line.
    colours: Rgba
    widths: Array
    # The range of lines to draw. A fractional end draws part of a line.
    shown: tuple[float, float]
    # An arrowhead, which is drawn last and also replaces what it covers.
    head: Instances | None = None
    # Whether lines that would be thinner than a pixel are widened, so that they do not fade away.
    stays_bright: bool = True
    # If given, this is each line's number, which `shown` counts in. The numbers never fall, and the
    # copies of one line have the same number.
    numbers: Array | None = None

    @property
    def shown_rows(self) -> slice:
        """The range of the lines that are shown, in whole or in part."""
        first, last = self.shown
        ends = [math.floor(first), math.ceil(last)]
        return slice(*(ends if self.numbers is None else self.numbers.searchsorted(ends).tolist()))

    @classmethod
    def plain(cls, starts: Points, ends: Points, colour: Colour, width: float) -> Strokes:
        """Return lines of one colour and one exact width, all of which are shown."""
        count = len(starts)
        colours = np.broadcast_to(np.array(colour, np.uint8), (count, 1, 4))
        return cls(starts, ends, colours, np.full(count, width), (0, count), stays_bright=False)


class Arcs(NamedTuple):
    """Quadratic Bézier arcs, whose colour and width vary from end to end."""

    # Arcs × 3 × 2: the start, the control point and the end.
    points: Array
    # Arcs × 2 × 4, at the start and the end.
    colours: Rgba
    # Arcs × 2, at the start and the end.
    widths: Array
    # The move that each arc belongs to. The moves of all the lines are counted together, so this is
    # also the order of drawing.
    steps: Array
    # Whether each arc starts where the previous one ends.
    follows: Array
    # Whether each arc's move had gradients before its arcs were merged, which may leave it none.
    had_gradient: Array

    @property
    def starts_move(self) -> Array:
        """Whether each arc belongs to another move than the arc that is listed before it."""
        return np.asarray(self.steps != np.roll(self.steps, 1))

    def only(self, kept: Array) -> Arcs:
        """Return the arcs that the mask `kept` selects, breaking lines where some are missing."""
        if kept.all():
            return self
        arcs = self._replace(follows=self.follows & np.roll(kept, 1))
        return Arcs(*(column[kept] for column in arcs))


class Ribbon(NamedTuple):
    """Curved lines of varying width, with round ends. Later arcs replace earlier ones."""

    arcs: Arcs
    # The width of the gap that each move erases from earlier moves, on both of its sides.
    casing: float = 0
    # Arrowheads, which are drawn last.
    heads: tuple[Instances, ...] = ()


class Lines(NamedTuple):
    """Stroked figures of one width, with a colour each. Later figures replace earlier ones."""

    paths: Paths
    colours: Rgba
    width: float
    # See `Strokes.stays_bright`.
    stays_bright: bool = True
    # If true, later figures are painted over earlier ones, so that translucent ones add up.
    builds_up: bool = False


class Fills(NamedTuple):
    """Filled figures that do not overlap each other, with a colour each."""

    paths: Paths
    colours: Rgba
    # The fill rule: even-odd if true, and otherwise non-zero.
    even_odd: bool = True
    # If given, this returns the colours at any points of the plane. `colours` is then not drawn,
    # but it must be translucent if any of those are.
    shading: Callable[[Points], Rgba] | None = None


class Text(NamedTuple):
    """Lines of text, as glyph outlines, with the strings that searchable files and pens need."""

    strings: tuple[str, ...]
    glyphs: Instances
    # For each glyph, an index into `strings`.
    line_of_glyph: Array
    # The start of each line's baseline.
    origins: Points
    # The length of each line's baseline.
    lengths: Array
    # The font size of each line.
    ems: Array
    # The lines that are formulas. A pen has no letters for those, and draws their outlines.
    formulas: tuple[int, ...] = ()
    # All its words, if some of its lines are only parts of a line that changes style.
    title: str = ""


class Grid(NamedTuple):
    """The coloured cells of a lattice, which meet without seams."""

    lattice: Lattice
    colouring: Colouring


class Image(NamedTuple):
    """Pixels that cover a tile of the page exactly, whatever the viewport."""

    pixels: Pixels
    tile: Tile


class Photo(NamedTuple):
    """An image that is centred on a point of the plane and scaled to a width, but stays upright."""

    pixels: Pixels
    center: tuple[float, float]
    width: float

    def rect(self, view: Viewport) -> Rect:
        """Return the rectangle of the page that the image covers."""
        rows, columns, _ = self.pixels.shape
        x, y = view.to_page(np.array(self.center)).tolist()
        width = self.width * view.cell_size
        height = width * rows / columns
        return Rect(x - width / 2, y - height / 2, width, height)


Shape: TypeAlias = Strokes | Ribbon | Lines | Fills | Instances | Text | Grid | Image | Photo
