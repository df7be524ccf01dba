"""Paths in page coordinates, with their colours. Fills, lines and ribbons all project to these."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from render.base.colour import Rgba
from render.base.lattices import Box, Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.draw.geometry.paths import CURVE, LINE, Paths
from render.draw.pixels import premultiply
from render.draw.projection.segments import Bounds, page_widths, snapped, touching
from render.draw.shapes import Fills, Image, Lines
from render.draw.viewport import Tile, Viewport

# Nothing further than this many pixels from the origin can be seen.
_NEAR = 1_000_000
# cairo silently draws nothing from about 10^7 pixels away, so points are kept within this.
_FAR = 3_000_000

# A shading is evaluated for this many pixels at a time.
_SHADING_BATCH = 100_000


class FigurePaint(NamedTuple):
    """One colour, or a linear gradient with stops at `offsets` between `ends` (x1, y1, x2, y2)."""

    colours: list[list[int]]
    offsets: list[float]
    ends: list[float]


class PagePaths(NamedTuple):
    """Figures on the page, each stroked or filled with one colour or one linear gradient."""

    paths: Paths
    # The indices of the figures to draw. The other arrays describe all the figures of `paths`.
    figures: Array
    # Each figure's line width in pixels, or 0 if it is filled.
    widths: Array
    boxes: Bounds
    colours: Rgba
    # Figure k has the `colours` and `offsets` from `stops[k]` up to `stops[k + 1]`.
    stops: Array
    offsets: Array
    # Figures × 4: the two ends of each gradient.
    ends: Array
    # Each figure's position in the order of drawing.
    drawn: Array
    # Each figure's casing is erased just before this position in that order.
    cleared: Array
    # The width that a casing adds on each side, in pixels.
    casing: float = 0
    # Every figure is grown by this many pixels on each side.
    spread: float = 0
    even_odd: bool = False

    @classmethod
    def plain(cls, paths: Paths, colours: Rgba, widths: Array | float, view: Viewport) -> PagePaths:
        """Return figures of one colour each, from `paths` that are in page coordinates."""
        paths = _within_cairo_range(paths._replace(points=snapped(paths.points, view)))
        count = paths.figures
        figures = np.arange(count)
        low = np.minimum.reduceat(paths.points.reshape(-1, 2), 3 * paths.firsts[:-1])
        high = np.maximum.reduceat(paths.points.reshape(-1, 2), 3 * paths.firsts[:-1])
        return cls(
            paths=paths,
            figures=figures,
            widths=np.broadcast_to(widths, count),
            boxes=Bounds(low, high),
            colours=colours,
            stops=np.arange(count + 1),
            offsets=np.zeros(count),
            ends=np.broadcast_to(0.0, (count, 4)),
            drawn=figures,
            cleared=figures,
        )

    def only(self, rows: Array | slice) -> PagePaths:
        """Return the figures that `rows` selects from those that are drawn."""
        return self._replace(figures=self.figures[rows])

    def within(self, tile: Tile) -> PagePaths:
        """Return the figures that may touch a tile."""
        return self.only(touching(self.bounds(), tile))

    def bounds(self) -> Bounds:
        """Return a box around each figure that is drawn, including its width and casing."""
        reach = self.widths[self.figures, None] / 2 + self.spread + self.casing
        return Bounds(self.boxes.low[self.figures] - reach, self.boxes.high[self.figures] + reach)

    def widened(self, by: float) -> PagePaths:
        """Return the figures made wider by `by` pixels, and with no casing."""
        return self._replace(spread=self.spread + by / 2, casing=0)

    def each(self) -> Iterator[tuple[int, FigurePaint | None]]:
        """Yield each figure's index and paint in order. A paint of None erases its casing."""
        figures = self.figures
        times = self.drawn[figures]
        if self.casing:
            times = np.concatenate([times, self.cleared[figures] - 0.5])
        for done, event in enumerate(np.argsort(times, kind="stable").tolist()):
            if done % 500 == 0:
                listener().drawn(done, len(times))
            figure = figures.item(event % len(figures))
            is_casing = event >= len(figures)
            yield figure, None if is_casing else self._paint(figure)

    def _paint(self, figure: int) -> FigurePaint:
        stops = slice(self.stops.item(figure), self.stops.item(figure + 1))
        return FigurePaint(
            self.colours[stops].tolist(), self.offsets[stops].tolist(), self.ends[figure].tolist()
        )

    def segments(self, figure: int) -> slice:
        """Return the range of the segments of `paths` that make up one figure."""
        return slice(self.paths.firsts.item(figure), self.paths.firsts.item(figure + 1))


def project_fills(fills: Fills, view: Viewport) -> PagePaths:
    """Project filled figures."""
    paths = fills.paths._replace(points=view.to_page(fills.paths.points))
    return PagePaths.plain(paths, fills.colours, 0, view)._replace(even_odd=fills.even_odd)


def project_lines(lines: Lines, view: Viewport) -> PagePaths:
    """Project stroked figures. With a width of 0, none of them is drawn."""
    paths = lines.paths._replace(points=view.to_page(lines.paths.points))
    width = page_widths(np.array(lines.width), view, lines.stays_bright)
    page_paths = PagePaths.plain(paths, lines.colours, width, view)
    return page_paths if width > 0 else page_paths.only(slice(0))


def _within_cairo_range(paths: Paths) -> Paths:
    """Pull in the points that are too far away for cairo, with no change to what can be seen.

    A segment that is partly near and partly far is halved, by de Casteljau's algorithm, until none
    is. The far ones can then be clamped to a box around the page, since that moves no edge across
    the page.
    """
    while np.abs(paths.points).max(initial=0) > _FAR:
        cubics = paths.cubics()
        is_near = ((cubics.min(axis=1) < _NEAR) & (cubics.max(axis=1) > -_NEAR)).all(axis=1)
        long = np.flatnonzero(is_near & (np.abs(cubics).max(axis=(1, 2)) > _FAR))
        if not len(long):
            return paths._replace(points=paths.points.clip(-_FAR, _FAR))
        a, b, c, d = cubics[long].swapaxes(0, 1)
        middle = (a + 3 * b + 3 * c + d) / 8
        earlier = np.stack([(a + b) / 2, (a + 2 * b + c) / 4, middle], axis=1)
        later = np.stack([(b + 2 * c + d) / 4, (c + d) / 2, d], axis=1)
        is_curve = paths.verbs[long] == CURVE
        points = paths.points.copy()
        points[long[is_curve]] = later[is_curve]
        earlier[~is_curve] = middle[~is_curve, None]
        paths = Paths(
            np.insert(paths.verbs, long, np.where(is_curve, CURVE, LINE)),
            np.insert(points, long, earlier, axis=0),
            paths.firsts + np.searchsorted(long, paths.firsts),
        )
    return paths


def shading_image(
    page_paths: PagePaths, shading: Callable[[Points], Rgba], view: Viewport, tile: Tile
) -> Image | None:
    """Return an image of `shading` that covers the figures in a tile, or None if it has none."""
    if not len(page_paths.figures):
        return None
    box = Box.around(np.concatenate(page_paths.bounds())).grown(2)
    part = Tile(box.left, box.bottom, *box.shape[::-1]).within(tile)
    if not (part.width and part.height):
        return None
    pixels = np.empty((part.height, part.width, 4), np.uint8)
    for band in part.split(part.width, max(1, _SHADING_BATCH // part.width)):
        centres = Box(band.left, band.top, band.right, band.bottom).cells().reshape(-1, 2) + 0.5
        colours = shading(view.to_plane(centres))
        pixels[band.slices(part)] = premultiply(colours).reshape(band.height, band.width, 4)
    return Image(pixels, part)
