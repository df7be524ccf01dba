"""Wraps a layer's shapes round the page, so that the page is one tile of a seamless repeat.

Each line, arc or dot is shifted by whole tiles to every place where it shows, and keeps its turn in
the order of drawing. So the work follows the number of items, however many tiles they spread over,
and later moves pass over earlier ones as they would on a torus. Other shapes are copied whole, in
an order that is the same from every tile, so that their overlaps agree across the page's edges.
"""

from __future__ import annotations

from render.base import limits
from render.base.errors import SourceLocation
from render.base.lattices import Points
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry.paths import repeat_indices
from render.draw.picture import Copies, Drawable
from render.draw.placement import HalfPlane, Placement, cut_polygon
from render.draw.shapes import Arcs, Fills, Grid, Instances, Lines, Ribbon, Strokes, Text
from render.draw.viewport import Rect, Viewport

# An item counts as this many pixels larger on each side, for its soft edge and a widened hairline.
_RIM = 2
_SHOW_MORE = "use a larger camera.span, or remove canvas.wrap"


class _Shifts(NamedTuple):
    """The places where some items show, in the order of the items."""

    # For each place, the index of its item.
    items: Array
    # Places × 2: the column and the row of the tile that the item is shifted by.
    tiles: Array
    # The same shifts, in the plane.
    vectors: Points


class Tiling(NamedTuple):
    """The repeat of a view's box."""

    view: Viewport
    # The tiles to the left and right are shifted by this fraction of the height: 0 or a half.
    drop: float
    # How far beyond the view's bleed the repeat is needed, in pixels.
    margin: float = 0
    # Where the layer was typed, for errors.
    place: SourceLocation | None = None

    def wrapped(self, shape: Drawable) -> Drawable:
        """Return a shape with all that leaves the page by one edge coming in at the other."""
        if isinstance(shape, Strokes):
            return self._strokes(shape)
        if isinstance(shape, Ribbon):
            return self._ribbon(shape)
        if isinstance(shape, Instances):
            return self._instances(shape)
        outline = _outline(shape)
        if not len(outline):
            return shape
        return Copies((shape,), self._placements(outline, _RIM))

    def cut_and_repeated(self, shapes: tuple[Drawable, ...]) -> tuple[Drawable, ...]:
        """Return shapes cut at the page's edges, with that tile repeated around the page."""
        view = self.view
        if not (shapes and (view.bleed or self.margin)):
            return shapes
        corners = view.to_plane(np.array(view.box.corners[::-1]))
        edges = tuple(
            HalfPlane((x, y), side / 4 - view.turns) for side, (x, y) in enumerate(corners.tolist())
        )
        return (Copies(shapes, self._placements(corners, 0), edges),)

    def _placements(self, outline: Points, rim: float) -> tuple[Placement, ...]:
        shifts = self._shifts(outline[None], np.array([rim]), limits.WRAPPED_COPIES)
        return tuple(Placement(shift=(x, y)) for x, y in shifts.vectors.tolist())

    def _item_shifts(self, points: Points, radii: Array) -> _Shifts:
        """Return where items show. `points` is items × points × 2, and `radii` are in cells."""
        return self._shifts(points, radii * self.view.cell_size + _RIM, limits.WRAPPED_ITEMS)

    def _shifts(self, points: Points, rims: Array, limit: limits.Limit) -> _Shifts:
        """Return each shift that brings the box around an item's points, and its rim, into view."""
        view = self.view
        width, height = view.box.size
        area = view.box.grown(view.bleed + self.margin)
        pixels = view.to_page(points)
        # The least and the greatest shift, in tiles, at which each item touches the area.
        least = ((area.left, area.top) - pixels.max(axis=1) - rims[:, None]) / (width, height)
        most = ((area.right, area.bottom) - pixels.min(axis=1) + rims[:, None]) / (width, height)
        extra = np.ceil((most - least).prod(axis=1).sum() - len(points))
        limit.enforce(extra, _SHOW_MORE, self.place)
        items, columns = _whole_numbers_between(least[:, 0], most[:, 0])
        drops = columns % 2 * self.drop
        owners, rows = _whole_numbers_between(least[items, 1] - drops, most[items, 1] - drops)
        tiles = np.stack([columns[owners], rows + drops[owners]], axis=1)
        at_origin = view._replace(box=Rect(0, 0, 0, 0), center=(0, 0))
        return _Shifts(items[owners], tiles, at_origin.to_plane(tiles * (width, height)))

    def _strokes(self, strokes: Strokes) -> Strokes:
        ends = np.stack([strokes.starts, strokes.ends], axis=1)
        items, _, vectors = self._item_shifts(ends, strokes.widths / 2)
        return strokes._replace(
            starts=strokes.starts[items] + vectors,
            ends=strokes.ends[items] + vectors,
            colours=strokes.colours[items],
            widths=strokes.widths[items],
            head=self._instances(strokes.head) if strokes.head else None,
            numbers=items,
        )

    def _ribbon(self, ribbon: Ribbon) -> Ribbon:
        radii = ribbon.arcs.widths.max(axis=1) / 2 + ribbon.casing
        shifts = self._item_shifts(ribbon.arcs.points, radii)
        # Each tile's arcs are put together, so that they still make unbroken lines.
        order = np.lexsort(shifts.tiles.T[::-1])
        items, tiles, vectors = (column[order] for column in shifts)
        arcs = Arcs(*(column[items] for column in ribbon.arcs))
        continues = (items == np.roll(items, 1) + 1) & (tiles == np.roll(tiles, 1, 0)).all(axis=1)
        arcs = arcs._replace(
            points=arcs.points + vectors[:, None], follows=arcs.follows & continues
        )
        return Ribbon(arcs, ribbon.casing, tuple(map(self._instances, ribbon.heads)))

    def _instances(self, instances: Instances) -> Instances:
        items, _, vectors = self._item_shifts(instances.points[:, None], _radii(instances))
        return instances._replace(
            which=instances.which[items],
            points=instances.points[items] + vectors,
            sizes=instances.sizes[items],
            colours=instances.colours[items],
            may_overlap=not instances.builds_up,
        )


def _whole_numbers_between(lows: Array, highs: Array) -> tuple[Array, Array]:
    """Return the index of a range and a whole number in it, for each such number of each range."""
    firsts = np.ceil(lows).astype(np.int64)
    owners, offsets = repeat_indices(np.maximum(np.floor(highs).astype(np.int64) + 1 - firsts, 0))
    return owners, firsts[owners] + offsets


def _radii(instances: Instances) -> Array:
    reaches = np.array([outline.reach for outline in instances.outlines])
    return np.asarray(reaches[instances.which] * instances.sizes)


def _outline(shape: Drawable) -> Points:
    """Return points whose convex hull holds a shape on the board. An empty shape has none."""
    match shape:
        case Strokes():
            ends = np.concatenate([shape.starts, shape.ends])
            line = _box_around(ends, shape.widths.max(initial=0) / 2)
            return np.concatenate([line, _outline(shape.head)]) if shape.head else line
        case Ribbon():
            line = _box_around(shape.arcs.points, shape.arcs.widths.max(initial=0) / 2)
            return np.concatenate([line, *map(_outline, shape.heads)])
        case Instances():
            return _box_around(shape.points, _radii(shape).max(initial=0))
        case Text():
            return _outline(shape.glyphs)
        case Lines():
            return _box_around(shape.paths.points, shape.width / 2)
        case Fills():
            return _box_around(shape.paths.points, 0)
        case Grid():
            left, bottom, right, top = shape.colouring.on(None).pyramid.box
            cells = _box_around(np.array([(left, bottom), (right, top)]), 1)
            return shape.lattice.to_plane(cells)
        case Copies():
            parts = [cut_polygon(_box_around(_outline(one), 0), shape.clip) for one in shape.shapes]
            return np.concatenate([each.apply(part) for each in shape.placements for part in parts])
    raise AssertionError(f"a {type(shape).__name__} is fixed to the page")


def _box_around(points: Points, rim: float) -> Points:
    """Return the corners of the box around some points and a rim, or none if there are none."""
    points = points.reshape(-1, 2)
    if not len(points):
        return points
    left, bottom = points.min(axis=0) - rim
    right, top = points.max(axis=0) + rim
    return np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
