"""What marks hand to the backends. Lengths are in cells, unless a shape says otherwise."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, TypeAlias, TypeVar, assert_never

from render.base.colour import Colour, Rgba
from render.base.lattices import Lattice, Points
from render.base.lazy import Array, np
from render.draw.geometry.paths import Paths
from render.draw.pixels import Pixels
from render.draw.viewport import Rect, Tile, Viewport

if TYPE_CHECKING:
    from render.draw.cells.colours import Colouring
    from render.draw.picture import Picture


class Outline:
    """A filled figure with y up, as SVG path commands: M, L, C and Z. It never changes."""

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
        first, *rest = ((float(x), float(y)) for x, y in corners)
        return cls((("M", first), *(("L", corner) for corner in rest), ("Z", ())))

    def paths(self) -> Paths:
        verbs = []
        points = []
        start: tuple[float, ...] = ()
        for command, numbers in self.commands:
            start = numbers if command == "M" else start
            verbs.append("MLCZ".index(command))
            points.append(numbers if command == "C" else 3 * (numbers or start))
        return Paths(np.array(verbs), np.reshape(points, (-1, 3, 2)), np.array([0, len(verbs)]))

    def placed(self, center: tuple[float, float], size: float) -> Outline:
        commands = (
            (command, tuple(center[axis % 2] + size * n for axis, n in enumerate(numbers)))
            for command, numbers in self.commands
        )
        return Outline(tuple(commands))

    def split(self, commands: int) -> Iterator[Outline]:
        """Into outlines of about this many commands, cut between closed figures."""
        start = 0
        for end, (command, _) in enumerate(self.commands, 1):
            if (command == "Z" and end - start >= commands) or end == len(self.commands):
                yield Outline(self.commands[start:end])
                start = end

    @property
    def numbers(self) -> list[float]:
        return [number for _, numbers in self.commands for number in numbers]

    @cached_property
    def reach(self) -> float:
        return math.sqrt(2) * max(map(abs, self.numbers), default=0)


def _disc() -> Outline:
    """Eight Bézier arcs, 1 across. Multiplying a complex number by `eighth` turns it by 45°."""
    eighth = complex(1, 1) / math.sqrt(2)
    handle = 4 / 3 * math.tan(math.pi / 16)
    arc = (complex(1, handle), eighth * complex(1, -handle), eighth)
    curves = [[point * eighth**turn / 2 for point in arc] for turn in range(8)]
    arcs = (("C", tuple(n for point in c for n in (point.real, point.imag))) for c in curves)
    return Outline((("M", (0.5, 0.0)), *arcs, ("Z", ())))


DISC = _disc()


class Instances(NamedTuple):
    """Copies of outlines: `which` one goes at each point, all turned by `turns`.

    If they `may_overlap`, the later replaces the earlier. That costs a mask in a vector file.
    """

    outlines: Sequence[Outline]
    which: Array
    points: Points
    sizes: Array
    colours: Rgba
    turns: float = 0
    may_overlap: bool = False

    @classmethod
    def of(cls, outline: Outline, points: Points, sizes: Any, colours: Any) -> Instances:
        count = len(points)
        colours = np.broadcast_to(np.asarray(colours, np.uint8), (count, 4))
        return cls([outline], np.zeros(count, int), points, np.broadcast_to(sizes, count), colours)

    def only(self, rows: slice) -> Instances:
        return self._replace(
            which=self.which[rows],
            points=self.points[rows],
            sizes=self.sizes[rows],
            colours=self.colours[rows],
        )


class Strokes(NamedTuple):
    """Straight lines with round ends. Where they overlap, the later replaces the earlier.

    `colours` is lines × stops × 4, with the stops evenly spaced along each line. `shown` counts
    lines, and a fraction draws part of one. A `head` is drawn last, and replaces them too.
    With `stays_bright`, they are widened where they would be thinner than a pixel.
    """

    starts: Points
    ends: Points
    colours: Rgba
    widths: Array
    shown: tuple[float, float]
    head: Instances | None = None
    stays_bright: bool = True

    @classmethod
    def plain(cls, starts: Points, ends: Points, colour: Colour, width: float) -> Strokes:
        count = len(starts)
        colours = np.broadcast_to(np.array(colour, np.uint8), (count, 1, 4))
        return cls(starts, ends, colours, np.full(count, width), (0, count), stays_bright=False)


class Arcs(NamedTuple):
    """Quadratic Béziers, each with its start, its control point and its end.

    `colours` and `widths` are at both ends. An arc that `follows` starts where the one before it
    ends. `steps` count the moves of all the lines together, and so are the order of drawing.
    """

    points: Array
    colours: Rgba
    widths: Array
    steps: Array
    follows: Array

    def only(self, kept: Array) -> Arcs:
        if kept.all():
            return self
        arcs = self._replace(follows=self.follows & np.roll(kept, 1))
        return Arcs(*(column[kept] for column in arcs))


class Ribbon(NamedTuple):
    """Lines that bend and swell, with round ends. The later replaces the earlier.

    Each move first clears `casing` on both its sides, out of the earlier ones.
    """

    arcs: Arcs
    casing: float = 0
    heads: tuple[Instances, ...] = ()


class Lines(NamedTuple):
    """Figures that are stroked, with a colour each. The later replaces the earlier."""

    paths: Paths
    colours: Rgba
    width: float
    stays_bright: bool = True


class Fills(NamedTuple):
    """Figures that do not overlap each other, with a colour each.

    A `shading` gives the colour at any points, in place of those.
    """

    paths: Paths
    colours: Rgba
    even_odd: bool = True
    shading: Callable[[Points], Rgba] | None = None


class Text(NamedTuple):
    """Lines of type: their words, their `glyphs`, and the line that each glyph is part of.

    Each line's baseline begins at one of the `origins`, and has a length and the size of an em.
    """

    strings: tuple[str, ...]
    glyphs: Instances
    line_of_glyph: Array
    origins: Points
    lengths: Array
    ems: Array


class Grid(NamedTuple):
    """Cells that meet without seams."""

    lattice: Lattice
    colouring: Colouring


class Image(NamedTuple):
    """Pixels that cover a tile of the page, whatever the viewport."""

    pixels: Pixels
    tile: Tile


class Photo(NamedTuple):
    """Pixels that stay upright on the page, and are scaled to a width."""

    pixels: Pixels
    center: tuple[float, float]
    width: float

    def rect(self, view: Viewport) -> Rect:
        rows, columns, _ = self.pixels.shape
        x, y = view.to_page(np.array(self.center)).tolist()
        width = self.width * view.cell_size
        height = width * rows / columns
        return Rect(x - width / 2, y - height / 2, width, height)


class Inset(NamedTuple):
    """A whole picture, drawn just as it would be alone, with its page's corner at `left`, `top`.

    Only what is inside `window` shows. All three are in page coordinates.
    """

    picture: Picture
    left: float
    top: float
    window: Rect


Shape: TypeAlias = (
    Strokes | Ribbon | Lines | Fills | Instances | Text | Grid | Image | Photo | Inset
)
Drawn = TypeVar("Drawn", covariant=True)


class Backend(Protocol[Drawn]):
    """Draws the shapes of one group: as pixels, as PDF, as SVG or for pens."""

    def strokes(self, shape: Strokes) -> Drawn: ...

    def ribbon(self, shape: Ribbon) -> Drawn: ...

    def lines(self, shape: Lines) -> Drawn: ...

    def fills(self, shape: Fills) -> Drawn: ...

    def instances(self, shape: Instances) -> Drawn: ...

    def text(self, shape: Text) -> Drawn: ...

    def grid(self, shape: Grid) -> Drawn: ...

    def image(self, shape: Image) -> Drawn: ...

    def photo(self, shape: Photo) -> Drawn: ...

    def inset(self, shape: Inset) -> Drawn: ...


def draw(shape: Shape, backend: Backend[Drawn]) -> Drawn:
    match shape:
        case Strokes():
            return backend.strokes(shape)
        case Ribbon():
            return backend.ribbon(shape)
        case Lines():
            return backend.lines(shape)
        case Fills():
            return backend.fills(shape)
        case Instances():
            return backend.instances(shape)
        case Text():
            return backend.text(shape)
        case Grid():
            return backend.grid(shape)
        case Image():
            return backend.image(shape)
        case Photo():
            return backend.photo(shape)
        case Inset():
            return backend.inset(shape)
        case _:
            assert_never(shape)
