"""The cache for strokes that hold still while their colours change.

While the strokes hold still, so does the way in which they cover each pixel. A pixel is then the
result of a short, fixed history: the background, perhaps an ink that covers it wholly, and then
some inks that each cover a part of it. Only the inks' colours change from frame to frame.

Very many pixels have the same history, so each distinct history gets one entry in a table. Entry 0
is the background, and the inks come next. Every later entry is a mix of an ink over an earlier
entry. The mixes are grouped in rounds, so that the first round holds each pixel's first partial
cover, the second round its second, and so on. A frame works out the table a round at a time, and
then looks up an entry for each pixel. Edges and crossings come out as the plain painter draws them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Self

from render.base.cache import cached_method
from render.base.colour import TRANSPARENT, Rgba
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.frame_cache.group_cache import (
    DrawStep,
    Geometry,
    GroupCache,
    common_geometry,
    composite_group,
)
from render.draw.picture import Group, Picture, same
from render.draw.pixels import Indexed, Pixels, Words, from_words, is_opaque, premultiply, to_words
from render.draw.projection.segments import Segments, project_instances, project_strokes
from render.draw.raster import cairo_context
from render.draw.raster.rasteriser import Rasteriser
from render.draw.shapes import Instances, Strokes
from render.draw.viewport import Tile

# The height of one atlas: an image on which segments are drawn apart to measure their coverage.
_ATLAS_ROWS = 16_384
# The most pixels in all the atlases together. Beyond this, the cache does not pay.
_LARGEST_ATLAS = 120_000_000


class Mixes(NamedTuple):
    """A batch of new table entries, each a mix of two earlier entries."""

    # The indices of the upper and the lower entry of each mix.
    over: Array
    under: Array
    # In 256ths, and repeated for each of the four channels.
    over_weights: Array
    under_weights: Array

    @classmethod
    def of(cls, over: Array, under: Array, weights: Array) -> Mixes:
        """Return the mixes in which the upper entries have these `weights`, in 256ths."""
        each = np.repeat(weights.astype(np.uint16), 4)
        return cls(over, under, each, 256 - each)

    def mix(self, table: Array, out: Array) -> None:
        """Compute the mixes from `table` into `out`.

        Both are entries × 4 in 16 bits, so that an entry can be fetched as one 64-bit word.
        """
        words = table.view(np.uint64)[:, 0]
        over = words.take(self.over, mode="wrap").view(np.uint16)
        under = words.take(self.under, mode="wrap").view(np.uint16)
        over *= self.over_weights
        under *= self.under_weights
        over += under
        over += 128
        np.right_shift(over, 8, out=out.reshape(-1))


def _geometry(group: Group) -> Geometry | None:
    """Return all that projecting the group's strokes reads, apart from their colours' values."""
    strokes = group.only_shape(Strokes)
    if strokes is None:
        return None
    # The arrowhead is left out, because it is drawn afresh in each frame.
    return group.view, strokes._replace(colours=np.array(strokes.colours.shape), head=None)


def _can_include_background(picture: Picture, index: int) -> bool:
    """Return whether the table can hold the background too, and so be the picture so far."""
    return picture.groups[index].is_plain and picture.is_lowest(index)


class RecolourCache(GroupCache):
    """Draws strokes of fixed geometry by looking each pixel up in a small table of colours."""

    geometry: Geometry
    # Whether projection leaves the colours unchanged, so that a frame need not project them.
    uses_given_colours: bool
    # Whether entry 0 is transparent, so that the strokes form a layer that is then composited.
    is_apart: bool
    # Segments that have equal colours in every sample form a class. This is one segment of each.
    examples: Array
    # For each segment, the example of its class.
    representatives: Array
    # The mixes that make inks from the stops of gradients, and the number of inks between stops.
    shading: Mixes | None = None
    shades: int
    ink_count: int
    # The number of entries in the table, and the mixes that compute those after the inks.
    size: int
    rounds: list[Mixes]
    # The entry of each pixel of the page, and the rows that the strokes touch.
    entries: Array
    rows: slice

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, rasteriser: Rasteriser) -> Self | None:
        drawn = [sample for sample in samples if sample.groups[index].shapes]
        geometry = common_geometry([sample.groups[index] for sample in drawn], _geometry)
        if geometry is None:
            return None
        cache = cls(drawn[0], index, rasteriser)
        cache.geometry = geometry
        return cache if cache._prepare(drawn) else None

    def _colours(self, picture: Picture) -> Rgba:
        """Return the colours of the projected strokes, as segments × stops × 4."""
        group = picture.groups[self.index]
        strokes = group.only_shape(Strokes)
        assert strokes is not None
        if self.uses_given_colours:
            return np.ascontiguousarray(strokes.colours)
        return np.ascontiguousarray(project_strokes(strokes, group.view).colours)

    def _fitting_colours(self, picture: Picture) -> Rgba | None:
        """Return the picture's colours, or None if the table would not match the plain painter."""
        if not same(_geometry(picture.groups[self.index]), self.geometry):
            return None
        colours = self._colours(picture)
        words = to_words(colours)
        if not self.is_apart:
            # Translucent items would replace the background, which is in the same table.
            head = _head(picture.groups[self.index])
            is_solid = is_opaque(colours) and (head is None or (head.colours[:, 3] == 255).all())
            if not (is_solid and _can_include_background(picture, self.index)):
                return None
        if self.shading is not None and _largest_colour_step(colours) > 2 * self.shades:
            return None
        classes_still_match = np.array_equal(words.take(self.representatives, axis=0), words)
        return colours if classes_still_match else None

    def _prepare(self, samples: Sequence[Picture]) -> bool:
        """Do the work that is common to all frames. Return False if the cache would not pay."""
        group = samples[0].groups[self.index]
        first = group.only_shape(Strokes)
        assert first is not None
        segments = project_strokes(first, group.view)
        fragments = visible_fragments(segments, self.tile)
        if fragments is None:
            return False
        self.uses_given_colours = segments.colours.shape == first.colours.shape
        self.uses_given_colours &= segments.colours.shape[1] == 1
        seen = [self._colours(sample) for sample in samples]
        self.is_apart = not all(_can_include_background(sample, self.index) for sample in samples)
        self.is_apart |= any((colours[..., 3] < 255).any() for colours in seen)
        # Segments that match in every sample form one class. Each frame checks that they still do.
        rows = np.concatenate(seen, axis=1).reshape(len(segments.widths), -1)
        signatures = rows.view(f"V{rows.shape[1]}")[:, 0]
        _, self.examples, classes = np.unique(signatures, return_index=True, return_inverse=True)
        self.representatives = self.examples[classes]
        inks = classes.take(fragments.segments)
        if segments.colours.shape[1] > 1:
            self.shades = min(256, 1 + max(map(_largest_colour_step, seen)) * 2 // 3)
            inks = self._shade(segments, fragments, inks)
        self.ink_count = len(self.shading.over) if self.shading else len(self.examples)
        self._tabulate(fragments._replace(segments=inks + 1))
        return True

    def _shade(self, segments: Segments, fragments: Fragments, classes: Array) -> Array:
        """Divide gradients into flat inks about a level apart, and return each fragment's ink."""
        # Project each pixel's centre onto its segment, to find how far along the gradient it is.
        moves = segments.ends - segments.starts
        moves /= np.maximum((moves**2).sum(axis=1, keepdims=True), 1e-9)
        offsets = ((0.5 - segments.starts) * moves).sum(axis=1)
        y, x = np.divmod(fragments.pixels, self.tile.width)
        owners = fragments.segments
        along = np.clip(x * moves[owners, 0] + y * moves[owners, 1] + offsets[owners], 0, 1)
        stops = segments.colours.shape[1]
        nearest_shade = (along * (stops - 1) * self.shades + 0.5).astype(int)
        shades = classes * stops * self.shades + nearest_shade
        used, inks = np.unique(shades, return_inverse=True)
        stop, part = np.divmod(used, self.shades)
        next_stop = np.where(part > 0, stop + 1, stop)
        self.shading = Mixes.of(next_stop, stop, np.rint(part * 256 / self.shades))
        return np.asarray(inks)

    def _tabulate(self, fragments: Fragments) -> None:
        """Find the distinct histories, and give each pixel its entry in the table.

        Here a fragment's `segments` holds the entry of its ink. Each round takes the earliest
        remaining fragment of every pixel.
        """
        entries = np.zeros(self.tile.width * self.tile.height, np.intp)
        solid = fragments.only(fragments.coverage == 255)
        rest = fragments.only(fragments.coverage < 255)
        entries[solid.pixels] = solid.segments
        firsts = np.empty(len(entries), np.int32)
        self.size = inks = 1 + self.ink_count
        self.rounds = []
        while len(rest.pixels):
            order = np.arange(len(rest.pixels), dtype=np.int32)
            firsts[rest.pixels[::-1]] = order[::-1]  # For a repeated index, the last value stays.
            is_next = firsts.take(rest.pixels) == order
            current = rest.only(is_next)
            rest = rest.only(~is_next)
            # Pack the entry underneath, the ink and the coverage into one number.
            pairs = entries.take(current.pixels) * inks + current.segments
            histories = pairs << 8 | current.coverage
            histories, members = np.unique(histories, return_inverse=True)
            entries[current.pixels] = self.size + members
            under, over = np.divmod(histories >> 8, inks)
            weights = ((histories & 255) * 256 + 127) // 255  # From 255ths to 256ths.
            self.rounds.append(Mixes.of(over, under, weights))
            self.size += len(histories)
        self.entries = entries.reshape(self.tile.height, self.tile.width)
        first_row = fragments.pixels.min(initial=len(entries)) // self.tile.width
        last_row = fragments.pixels.max(initial=0) // self.tile.width
        self.rows = slice(first_row, last_row + 1)

    def begin(self, picture: Picture) -> DrawStep | None:
        colours = self._fitting_colours(picture)
        if colours is None:
            return None
        # The table takes many short numpy calls, for which threads would compete over the GIL.
        # So it is made here, which leaves the step with one long call that releases the GIL.
        table = self._table(picture, colours)
        group = picture.groups[self.index]

        def step(pixels: Pixels) -> None:
            layer = np.zeros_like(pixels) if self.is_apart else pixels
            table.take(self.entries[self.rows], out=to_words(layer)[self.rows], mode="wrap")
            _draw_head(layer, self.tile, group)
            if self.is_apart:
                composite_group(pixels, layer, self.tile, group)

        return step

    def indexed(self, picture: Picture) -> Indexed | None:
        colours = None if self.is_apart else self._fitting_colours(picture)
        if colours is None:
            return None
        table = self._table(picture, colours)
        group = picture.groups[self.index]
        head = _head(group)
        if head is None:
            return Indexed(table, self.entries)
        # Each pixel around the arrowhead has an entry of its own, at the end of the table.
        low, high = project_instances(head, group.view).bounds()
        left, top = np.floor(low.min(axis=0, initial=1e6)).astype(int).tolist()
        right, bottom = np.ceil(high.max(axis=0, initial=-1e6)).astype(int).tolist()
        patch = Tile(left, top, right - left, bottom - top).within(self.tile)
        pixels = from_words(table.take(self.entries[patch.slices(self.tile)]))
        if pixels.size:
            _draw_head(pixels, patch, group)
        entries = self._with_patch(patch)
        return Indexed(np.append(table, to_words(pixels)), entries)

    @cached_method(1)
    def _with_patch(self, patch: Tile) -> Array:
        """Return the entries, with the pixels of `patch` given new ones past the table's end."""
        entries = self.entries.copy()
        patched = entries[patch.slices(self.tile)]
        patched[:] = self.size + np.arange(patched.size).reshape(patched.shape)
        return entries

    def _table(self, picture: Picture, colours: Rgba) -> Words:
        """Compute one frame's table of pixel values."""
        stops = colours.take(self.examples, axis=0).reshape(-1, 4)
        table = np.empty((self.size, 4), np.uint16)
        start = 1 + self.ink_count
        background = TRANSPARENT if self.is_apart else picture.background
        table[0] = premultiply(np.array(background, np.uint8))
        inks = table[1:start]
        stops = np.ascontiguousarray(stops[:, [2, 1, 0, 3]], np.uint16)
        if self.shading:
            self.shading.mix(stops, out=inks)
        else:
            inks[:] = stops
        # Premultiply only now, because cairo interpolates a gradient before it premultiplies.
        if stops[:, 3].min() < 255:
            inks[:, :3] = (inks[:, :3] * inks[:, 3:] + 127) // 255
        for mixes in self.rounds:
            mixes.mix(table, out=table[start : start + len(mixes.over)])
            start += len(mixes.over)
        return to_words(table.astype(np.uint8))


def _head(group: Group) -> Instances | None:
    """Return the arrowhead of the group's strokes, if they have one."""
    strokes = group.only_shape(Strokes)
    return strokes.head if strokes else None


def _draw_head(pixels: Pixels, tile: Tile, group: Group) -> None:
    if head := _head(group):
        figures = project_instances(head, group.view)
        cairo_context.draw_replacing(cairo_context.context_over(pixels, tile), [figures])


def _largest_colour_step(colours: Rgba) -> int:
    """Return the greatest difference, in levels, between one gradient stop and the next."""
    return int(np.abs(np.diff(colours.astype(np.int16), axis=1)).max())


class Fragments(NamedTuple):
    """A list of fragments in drawing order. A fragment is one segment's coverage of one pixel."""

    # Indices into the flattened page.
    pixels: Array
    segments: Array
    # From 1 to 255.
    coverage: Array

    def only(self, chosen: Array) -> Fragments:
        """Return the fragments that the mask `chosen` selects."""
        rows = np.flatnonzero(chosen)
        return Fragments(*(column.take(rows) for column in self))


def visible_fragments(segments: Segments, tile: Tile) -> Fragments | None:
    """Return the fragments that no later segment hides, exactly as cairo would draw them.

    The result is None if there are no fragments, or too many to be worth caching.
    """
    low, high = segments.bounds()
    corners = np.clip(np.floor(low), 0, tile.size).astype(np.int64)
    sizes = np.clip(np.ceil(high), 0, tile.size).astype(np.int64) - corners
    seen = np.flatnonzero(sizes.all(axis=1))
    atlas_pixels = sizes[seen, 0].max(initial=0) * sizes[seen, 1].sum()
    if not 0 < atlas_pixels < _LARGEST_ATLAS:
        return None
    atlas_numbers = np.cumsum(sizes[seen, 1]) // _ATLAS_ROWS
    batches = np.split(seen, np.flatnonzero(np.diff(atlas_numbers)) + 1)
    found = [_read_atlas(segments, batch, corners[batch], sizes[batch], tile) for batch in batches]
    fragments = Fragments(*map(np.concatenate, zip(*found, strict=True)))
    solid = fragments.only(fragments.coverage == 255)
    topmost = np.zeros(tile.width * tile.height, np.int32)
    topmost[solid.pixels] = solid.segments  # For a repeated index, numpy keeps the last value.
    return fragments.only(topmost.take(fragments.pixels) <= fragments.segments)


def _read_atlas(
    segments: Segments, batch: Array, corners: Array, sizes: Array, tile: Tile
) -> Fragments:
    """Draw a batch of segments one below another on an atlas, and read off their fragments.

    `corners` and `sizes` give each segment's bounding box, in whole pixels and cut to the page.
    """
    heights = sizes[:, 1]
    stride = int(sizes[:, 0].max() + 3) // 4 * 4
    tops = np.cumsum(heights) - heights
    atlas = np.zeros((heights.sum(), stride), np.uint8)
    shifts = np.stack([np.zeros_like(tops), tops], axis=1) - corners
    cr = cairo_context.context_on(atlas)
    cut = ((corners == 0) | (corners + sizes == tile.size)).any(axis=1)
    columns = (
        segments.starts[batch] + shifts,
        segments.ends[batch] + shifts,
        segments.widths[batch],
        cut,
        tops,
        sizes,
    )
    for start, end, width, is_cut, top, size in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        if is_cut:
            cr.rectangle(0, top, *size)
            cr.clip()
        cr.set_line_width(width)
        cr.move_to(*start)
        cr.line_to(*end)
        cr.stroke()
        if is_cut:
            cr.reset_clip()
    # Each row of the atlas is a fixed distance from its row of the page, when both are flattened.
    offsets = np.flatnonzero(atlas.ravel() != 0)
    rows = np.arange(len(atlas))
    counts = np.diff(np.searchsorted(offsets, rows * stride), append=len(offsets))
    row_shifts = np.repeat(shifts, heights, axis=0)
    atlas_to_page = (rows - row_shifts[:, 1]) * tile.width - row_shifts[:, 0] - rows * stride
    owners = np.repeat(np.repeat(batch.astype(np.int32), heights), counts)
    return Fragments(
        offsets + np.repeat(atlas_to_page, counts), owners, atlas.ravel().take(offsets)
    )
