"""`render.Drawing` and `render.Color`, with which a plugin's mark draws. Both are public."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, TypeAlias

from render.base import limits
from render.base.colour import Rgba
from render.base.errors import SceneError
from render.base.lazy import Array, np
from render.style.plugin_marks import arguments
from render.style.plugin_marks.items import Batch, Figures, Segments, Washes, Words

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# As the annotation of a mark's parameter, this makes a colour setting.
Color: TypeAlias = Annotated[str | Sequence[float], "a colour"]
Colors: TypeAlias = "Color | Sequence[Color] | Array"


class Drawing:
    """What a mark draws on. Lengths are in cells, y is up, and later items cover earlier ones."""

    def __init__(self, time: float, first: int, shown: int) -> None:
        self._time = time
        self._first = first
        self._shown = shown
        self._was_time_read = False
        self._batches: list[Batch] = []

    @property
    def time(self) -> float:
        """The seconds since the start of the shot. It is 0 in a still with no time."""
        self._was_time_read = True
        return self._time

    @property
    def shown(self) -> int:
        """How many whole rows of the run are revealed, a walk's start included."""
        return self._shown

    @property
    def first(self) -> int:
        """The first row of the run that `trail` keeps."""
        return self._first

    def line(self, points: ArrayLike, color: Colors, width: ArrayLike) -> None:
        """Draw a line through N × 2 points, with round ends and corners. `color` and `width` may
        have an entry for each point, or for each of the N - 1 segments. M × N × 2 points draw M
        lines, and each line may then have a colour and a width.
        """
        lines = arguments.points(points, "points", (2, 3))
        colours = arguments.colours(color)
        widths = arguments.lengths(width, "width")
        if np.ndim(points) == 2 and (colours.ndim == 2 or widths.ndim == 1):
            self._varying_line(lines[0], colours, widths)
            return
        count, length, _ = lines.shape
        colours = arguments.for_each(colours, colours.ndim == 1, count, "color", "lines")
        widths = arguments.for_each(widths, widths.ndim == 0, count, "width", "lines")
        if not count or length < 2:
            return
        if colours[:, 3].min() == 255:
            stops = colours[:, None].repeat(2, axis=1).repeat(length - 1, axis=0)
            starts = lines[:, :-1].reshape(-1, 2)
            ends = lines[:, 1:].reshape(-1, 2)
            self._batches.append(Segments(starts, ends, stops, widths.repeat(length - 1)))
            return
        for rows in np.split(np.arange(count), np.flatnonzero(np.diff(widths)) + 1):
            counts = np.full(len(rows), length)
            wash = Washes(lines[rows].reshape(-1, 2), counts, colours[rows], widths[rows])
            self._batches.append(wash)

    def _varying_line(self, points: Array, colours: Rgba, widths: Array) -> None:
        """Draw one line whose colour or width changes along it."""
        count = max(len(points) - 1, 0)
        items = f"segments, between {len(points):,} points"
        if colours.ndim == 2 and len(colours) == len(points):
            stops = np.stack([colours[:-1], colours[1:]], axis=1)
        else:
            colours = arguments.for_each(colours, colours.ndim == 1, count, "color", items)
            stops = np.stack([colours, colours], axis=1)
        if widths.shape == (len(points),):
            widths = (widths[:-1] + widths[1:]) / 2
        widths = arguments.for_each(widths, widths.ndim == 0, count, "width", items)
        if count:
            self._batches.append(Segments(points[:-1], points[1:], stops, widths))

    def polygon(self, points: ArrayLike, color: Colors) -> None:
        """Fill the polygon whose corners are N × 2 points. M × N × 2 points fill M polygons, and
        each may then have a colour.
        """
        corners = arguments.points(points, "points", (2, 3))
        colours = arguments.colours(color)
        count, length, _ = corners.shape
        colours = arguments.for_each(colours, colours.ndim == 1, count, "color", "polygons")
        if count and length > 2:
            self._batches.append(Figures(corners, np.zeros(count), colours))

    def circles(self, centers: ArrayLike, radius: ArrayLike, color: Colors) -> None:
        """Fill a circle around one point, or around each of N × 2. Each may have its own radius
        and colour.
        """
        points = arguments.points(centers, "centers", (1, 2))
        radii = arguments.lengths(radius, "radius")
        colours = arguments.colours(color)
        radii = arguments.for_each(radii, radii.ndim == 0, len(points), "radius", "circles")
        colours = arguments.for_each(colours, colours.ndim == 1, len(points), "color", "circles")
        if len(points):
            self._batches.append(Figures(points[:, None], 2 * radii, colours))

    def text(
        self, words: str | Sequence[str] | Array, at: ArrayLike, size: ArrayLike, color: Colors
    ) -> None:
        """Write upright words, centred on one point or on each of N × 2. `size` is the font size.
        Each point may have its own words, size and colour.
        """
        points = arguments.points(at, "at", (1, 2))
        sizes = arguments.lengths(size, "size")
        colours = arguments.colours(color)
        given = np.array(words, object)
        if given.ndim > 1 or any(item is None for item in given.flat):
            raise SceneError("words must be a text, or a row of texts", "use str() on each")
        count = len(points)
        given = arguments.for_each(given, given.ndim == 0, count, "words", "points")
        sizes = arguments.for_each(sizes, sizes.ndim == 0, count, "size", "points")
        colours = arguments.for_each(colours, colours.ndim == 1, count, "color", "points")
        texts = [str(item) for item in given]
        limits.TEXT_LENGTH.enforce(max(map(len, texts), default=0), "shorten it")
        if count:
            self._batches.append(Words(np.array(texts, object), points, sizes, colours))
