"""Paths in page coordinates, each with its ink. Fills, lines and ribbons all come to this."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.base.progress import listener
from render.draw.geometry.paths import CURVE, LINE, Paths
from render.draw.projection.segments import Bounds, page_widths, snapped, touching
from render.draw.shapes import Fills, Lines
from render.draw.viewport import Tile, Viewport

# cairo silently draws nothing from about 10^7 pixels away. Nothing past the first can be seen.
_NEAR = 1_000_000
_FAR = 3_000_000


class Paint(NamedTuple):
    """One colour; or several, at `offsets` along the line between two `ends`."""

    colours: list[list[int]]
    offsets: list[float]
    ends: list[float]


class Traces(NamedTuple):
    """Only the `figures` of the paths are drawn. One with no width is filled.

    Figure k has the colours and offsets from `stops[k]` up to the next figure's, and their
    gradient runs between its `ends`. All are grown by `spread` on each side. With a `casing`,
    figure k is cleared that much wider at the time `cleared[k]`, and drawn at `drawn[k]`.
    """

    paths: Paths
    figures: Array
    widths: Array
    boxes: Bounds
    colours: Rgba
    stops: Array
    offsets: Array
    ends: Array
    drawn: Array
    cleared: Array
    casing: float = 0
    spread: float = 0
    even_odd: bool = False

    @classmethod
    def plain(cls, paths: Paths, colours: Rgba, widths: Array | float, view: Viewport) -> Traces:
        paths = _guarded(paths._replace(points=snapped(paths.points, view)))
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

    def only(self, rows: Array | slice) -> Traces:
        return self._replace(figures=self.figures[rows])

    def within(self, tile: Tile) -> Traces:
        return self.only(touching(self.bounds(), tile))

    def bounds(self) -> Bounds:
        reach = self.widths[self.figures, None] / 2 + self.spread + self.casing
        return Bounds(self.boxes.low[self.figures] - reach, self.boxes.high[self.figures] + reach)

    def widened(self, by: float) -> Traces:
        return self._replace(spread=self.spread + by / 2, casing=0)

    def each(self) -> Iterator[tuple[int, Paint | None]]:
        """Each figure in its turn, with its ink; or with None, when its casing is cleared."""
        figures = self.figures
        times = self.drawn[figures]
        if self.casing:
            times = np.concatenate([times, self.cleared[figures] - 0.5])
        for done, event in enumerate(np.argsort(times, kind="stable").tolist()):
            if done % 500 == 0:
                listener().drawn(done, len(times))
            figure = figures.item(event % len(figures))
            yield figure, self._ink(figure) if event < len(figures) else None

    def _ink(self, figure: int) -> Paint:
        own = slice(self.stops.item(figure), self.stops.item(figure + 1))
        return Paint(
            self.colours[own].tolist(), self.offsets[own].tolist(), self.ends[figure].tolist()
        )

    def segments(self, figure: int) -> slice:
        return slice(self.paths.firsts.item(figure), self.paths.firsts.item(figure + 1))


def project_fills(fills: Fills, view: Viewport) -> Traces:
    paths = fills.paths._replace(points=view.to_page(fills.paths.points))
    return Traces.plain(paths, fills.colours, 0, view)._replace(even_odd=fills.even_odd)


def project_lines(lines: Lines, view: Viewport) -> Traces:
    paths = lines.paths._replace(points=view.to_page(lines.paths.points))
    width = page_widths(np.array(lines.width), view, lines.stays_bright)
    traces = Traces.plain(paths, lines.colours, width, view)
    return traces if width > 0 else traces.only(slice(0))


def _guarded(paths: Paths) -> Paths:
    """Pull in the points that are too far off, with no change to what can be seen.

    A segment that is partly near and partly far is halved until none is. The far ones can then be
    pressed onto a box around the page, since that moves no edge across it.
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
