"""Strokes that hold still while their colours change: a frame is a small table and a gather.

While the strokes hold still, so does the way in which they cover each pixel. A pixel is then the
result of a short, fixed history: the ground, perhaps an ink that covers it wholly, and then some
inks that each cover a part of it. Only the inks' colours change from frame to frame.

Very many pixels share a history, so each distinct history gets one entry in a table. Entry 0 is the
ground, and the inks come next. Every later entry is a mix of an ink over an earlier entry. They are
grouped in rounds, so that the first round holds each pixel's first partial cover, the second its
second, and so on. A frame works out the table a round at a time, and then gathers an entry for each
pixel. Edges and crossings come out as the plain painter draws them.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, Self

from render.base.cache import cached_method
from render.base.colour import TRANSPARENT, Rgba
from render.base.lazy import Array, np
from render.draw.frame_cache.coverage import Fragments, visible_fragments
from render.draw.frame_cache.group_cache import GroupCache, Step, composite_group
from render.draw.picture import Group, Picture, same
from render.draw.pixels import Indexed, Pixels, Words, from_words, premultiply, to_words
from render.draw.projection.segments import Segments, project_instances, project_strokes
from render.draw.raster import cairo_context
from render.draw.shapes import Instances, Strokes
from render.draw.viewport import Tile


class Mixes(NamedTuple):
    """New entries, each a mix of two earlier ones. Weights are 256ths, one for each channel."""

    over: Array
    under: Array
    over_weights: Array
    under_weights: Array

    @classmethod
    def of(cls, over: Array, under: Array, weights: Array) -> Mixes:
        each = np.repeat(weights.astype(np.uint16), 4)
        return cls(over, under, each, 256 - each)

    def mix(self, table: Array, out: Array) -> None:
        """Tables are entries × 4, in 16 bits, so that an entry moves as one 64-bit word."""
        words = table.view(np.uint64)[:, 0]
        over = words.take(self.over, mode="wrap").view(np.uint16)
        under = words.take(self.under, mode="wrap").view(np.uint16)
        over *= self.over_weights
        under *= self.under_weights
        over += under
        over += 128
        np.right_shift(over, 8, out=out.reshape(-1))


def _strokes(group: Group) -> Strokes | None:
    match group.shapes:
        case (Strokes() as strokes,):
            return strokes
    return None


def _geometry(group: Group) -> tuple[object, ...] | None:
    own = _strokes(group)
    return own and (group.view, own.starts, own.ends, own.widths, own.shown, own.colours.shape)


def _covers_the_ground(picture: Picture, index: int) -> bool:
    """Whether the table can hold the background too, and so be the picture so far."""
    group = picture.groups[index]
    is_plain = group.opacity == 1 and group.blend == "normal" and not group.clip
    return is_plain and picture.is_lowest(index)


class RecolourCache(GroupCache):
    """If it is `apart`, the table's ground is clear, and the strokes are laid on the picture."""

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, is_compiled: bool) -> Self | None:
        drawn = [sample for sample in samples if sample.groups[index].shapes]
        geometries = [_geometry(sample.groups[index]) for sample in drawn]
        if len(drawn) < 2 or not all(own and same(own, geometries[0]) for own in geometries):
            return None
        cache = cls(drawn[0], index, is_compiled)
        return cache if cache._prepare(drawn) else None

    def _colours(self, picture: Picture) -> Rgba:
        """Segments × stops × 4."""
        group = picture.groups[self.index]
        strokes = _strokes(group)
        assert strokes is not None
        if self.as_given:
            return np.ascontiguousarray(strokes.colours)
        return np.ascontiguousarray(project_strokes(strokes, group.view).colours)

    def _fitting_colours(self, picture: Picture) -> Rgba | None:
        """None if the table would not give the plain painter's pixels."""
        if not same(_geometry(picture.groups[self.index]), self.geometry):
            return None
        colours = self._colours(picture)
        words = to_words(colours)
        is_solid = words.min() >> 24 == 255 and _covers_the_ground(picture, self.index)
        fits = (
            (self.apart or is_solid)
            and (self.shading is None or _steepest(colours) <= 2 * self.shades)
            and np.array_equal(words.take(self.twins, axis=0), words)
        )
        return colours if fits else None

    def _prepare(self, samples: Sequence[Picture]) -> bool:
        """Do the work that all frames share, or say that it would not pay."""
        group = samples[0].groups[self.index]
        first = _strokes(group)
        assert first is not None
        self.geometry = _geometry(group)
        segments = project_strokes(first, group.view)
        fragments = visible_fragments(segments, self.tile)
        if fragments is None:
            return False
        # Whether projecting leaves the colours alone, so that a frame need not do it.
        self.as_given = segments.colours.shape == first.colours.shape
        self.as_given &= segments.colours.shape[1] == 1
        seen = [self._colours(sample) for sample in samples]
        self.apart = not all(_covers_the_ground(sample, self.index) for sample in samples)
        self.apart |= any((colours[..., 3] < 255).any() for colours in seen)
        # Segments that match in every sample are one kind; each frame checks that they stay so.
        rows = np.concatenate(seen, axis=1).reshape(len(segments.widths), -1)
        looks = rows.view(f"V{rows.shape[1]}")[:, 0]
        _, self.examples, kinds = np.unique(looks, return_index=True, return_inverse=True)
        self.twins = self.examples[kinds]
        inks = kinds.take(fragments.segments)
        self.shading: Mixes | None = None
        if segments.colours.shape[1] > 1:
            self.shades = min(256, 1 + max(map(_steepest, seen)) * 2 // 3)
            inks = self._shade(segments, fragments, inks)
        self.ink_count = len(self.shading.over) if self.shading else len(self.examples)
        self._tabulate(fragments._replace(segments=inks + 1))
        return True

    def _shade(self, segments: Segments, fragments: Fragments, kinds: Array) -> Array:
        """A gradient becomes inks close enough to be within a level. Gives each one's ink."""
        moves = segments.ends - segments.starts
        moves /= np.maximum((moves**2).sum(axis=1, keepdims=True), 1e-9)
        offsets = ((0.5 - segments.starts) * moves).sum(axis=1)
        y, x = np.divmod(fragments.pixels, self.tile.width)
        own = fragments.segments
        along = np.clip(x * moves[own, 0] + y * moves[own, 1] + offsets[own], 0, 1)
        stops = segments.colours.shape[1]
        shades = kinds * stops * self.shades + (along * (stops - 1) * self.shades + 0.5).astype(int)
        used, inks = np.unique(shades, return_inverse=True)
        stop, part = np.divmod(used, self.shades)
        self.shading = Mixes.of(stop + (part > 0), stop, np.rint(part * 256 / self.shades))
        return np.asarray(inks)

    def _tabulate(self, fragments: Fragments) -> None:
        """Find the histories. Here a fragment's `segments` holds its ink's entry."""
        entries = np.zeros(self.tile.width * self.tile.height, np.intp)
        solid = fragments.only(fragments.coverage == 255)
        rest = fragments.only(fragments.coverage < 255)
        entries[solid.pixels] = solid.segments
        firsts = np.empty(len(entries), np.int32)
        self.size = inks = 1 + self.ink_count
        self.rounds = []
        while len(rest.pixels):
            order = np.arange(len(rest.pixels), dtype=np.int32)
            firsts[rest.pixels[::-1]] = order[::-1]  # where an index repeats, the later value stays
            is_next = firsts.take(rest.pixels) == order
            now = rest.only(is_next)
            rest = rest.only(~is_next)
            histories = (entries.take(now.pixels) * inks + now.segments) << 8 | now.coverage
            histories, members = np.unique(histories, return_inverse=True)
            entries[now.pixels] = self.size + members
            under, over = np.divmod(histories >> 8, inks)
            self.rounds.append(Mixes.of(over, under, ((histories & 255) * 256 + 127) // 255))
            self.size += len(histories)
        self.entries = entries.reshape(self.tile.height, self.tile.width)
        first_row = fragments.pixels.min(initial=len(entries)) // self.tile.width
        last_row = fragments.pixels.max(initial=0) // self.tile.width
        self.rows = slice(first_row, last_row + 1)

    def begin(self, picture: Picture) -> Step | None:
        colours = self._fitting_colours(picture)
        if colours is None:
            return None
        # What is left is one long call outside the GIL; many short ones would fight over it.
        table = self._table(picture, colours)
        group = picture.groups[self.index]

        def step(pixels: Pixels) -> None:
            layer = np.zeros_like(pixels) if self.apart else pixels
            table.take(self.entries[self.rows], out=to_words(layer)[self.rows], mode="wrap")
            _draw_head(layer, self.tile, group)
            if self.apart:
                composite_group(pixels, layer, self.tile, group)

        return step

    def indexed(self, picture: Picture) -> Indexed | None:
        colours = None if self.apart else self._fitting_colours(picture)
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
        entries = self.entries.copy()
        own = entries[patch.slices(self.tile)]
        own[:] = self.size + np.arange(own.size).reshape(own.shape)
        return entries

    def _table(self, picture: Picture, colours: Rgba) -> Words:
        stops = colours.take(self.examples, axis=0).reshape(-1, 4)
        table = np.empty((self.size, 4), np.uint16)
        start = 1 + self.ink_count
        ground = TRANSPARENT if self.apart else picture.background
        table[0] = premultiply(np.array(ground, np.uint8))
        inks = table[1:start]
        stops = np.ascontiguousarray(stops[:, [2, 1, 0, 3]], np.uint16)
        if self.shading:
            self.shading.mix(stops, out=inks)
        else:
            inks[:] = stops
        if stops[:, 3].min() < 255:  # only now, since cairo mixes a gradient before it multiplies
            inks[:, :3] = (inks[:, :3] * inks[:, 3:] + 127) // 255
        for mixes in self.rounds:
            mixes.mix(table, out=table[start : start + len(mixes.over)])
            start += len(mixes.over)
        return to_words(table.astype(np.uint8))


def _head(group: Group) -> Instances | None:
    strokes = _strokes(group)
    return strokes.head if strokes else None


def _draw_head(pixels: Pixels, tile: Tile, group: Group) -> None:
    if head := _head(group):
        figures = project_instances(head, group.view)
        cairo_context.replace_with(cairo_context.context_over(pixels, tile), [figures])


def _steepest(colours: Rgba) -> int:
    """The most levels between one stop and the next."""
    return int(np.abs(np.diff(colours.astype(np.int16), axis=1)).max())
