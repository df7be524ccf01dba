"""Makes a film's frames, redoing for each one only the work that changed.

The lowest groups, as far as they are unchanged since the previous frame, come from a stored
backdrop. Each group above those is drawn by its own cache if it has one, or else in full. The
caches are chosen from a few sample pictures, and a frame's pixels never depend on the frames before
it.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Self

from render.base.cache import Once
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.draw.frame_cache.append import AppendCache
from render.draw.frame_cache.group_cache import (
    DrawStep,
    Geometry,
    GroupCache,
    common_geometry,
    composite_group,
)
from render.draw.frame_cache.growing_ribbon import GrowingRibbonCache
from render.draw.frame_cache.recolour import RecolourCache
from render.draw.frame_cache.ribbon import RibbonCache
from render.draw.picture import Copies, Group, Inset, Picture, same
from render.draw.pixels import Indexed, Pixels, solid_pixels
from render.draw.raster import cairo_context
from render.draw.raster.copies import composite_copies
from render.draw.raster.painter import EffectsPainter, GroupPainter
from render.draw.raster.rasteriser import PLAIN, Rasteriser
from render.draw.repeats.translucency import solid_copies
from render.draw.repeats.views import RasterCopy, raster_copies
from render.draw.viewport import Tile

# A frame that is painted when it is first called for. Other frames may use the same pixels, so
# treat them as read-only.
PendingFrame = Once[Pixels]

_MOST_BACKDROPS = 3
# The limit for all the caches of one compositor. Each cache holds about a page of pixels.
_CACHED_PIXELS = 60_000_000


class _Backdrop(NamedTuple):
    """The background with the lowest groups drawn on it. `groups` is how many."""

    groups: int
    pixels: PendingFrame


class Compositor:
    """Renders a shot's frames, and reuses the layers that did not change.

    Every picture must have the same page as the first sample. A picture's `post_effects` are not
    applied.
    """

    def __init__(self, samples: Sequence[Picture], rasteriser: Rasteriser = PLAIN) -> None:
        """`samples` are a few pictures from all through the shot, used to choose the caches."""
        self.rasteriser = rasteriser
        self.tile = samples[0].page.whole
        self.caches = _choose_caches(samples, self.rasteriser)
        self._last: Picture | None = None
        self._steps: list[DrawStep] = []
        self._backdrops: list[_Backdrop] = []
        self._frame: PendingFrame | None = None
        # How many groups of the latest frame changed in a way that no cache foresaw.
        self.misses = 0

    def indexed(self, picture: Picture) -> Indexed | None:
        """Return the frame in indexed colour, if its only visible group has a cache that can."""
        drawn = [
            index for index, group in enumerate(picture.groups) if group.shapes or group.effects
        ]
        if len(drawn) != 1 or drawn[0] not in self.caches or picture.groups[drawn[0]].effects:
            return None
        return self.caches[drawn[0]].indexed(picture)

    def begin(self, picture: Picture) -> PendingFrame:
        """Plan a frame, and return the work of painting it.

        Call this in the order of the frames. The painting may then be done on any thread.
        """
        kept = self._unchanged_groups(picture)
        has_same_groups = bool(kept) and len(kept) == len(self._steps)
        if self._frame and has_same_groups and all(kept):
            return self._frame
        self.misses = 0
        self._steps = [
            self._steps[index] if is_kept else self._step(picture, index)
            for index, is_kept in enumerate(kept)
        ]
        self._last = picture
        # The number of groups, from the lowest up, before the first one that changed.
        steady = [*kept, False].index(False)
        self._backdrops = [backdrop for backdrop in self._backdrops if backdrop.groups <= steady]
        if steady and not any(backdrop.groups == steady for backdrop in self._backdrops):
            self._backdrops.append(_Backdrop(steady, self._on_backdrop(picture, steady)))
            self._backdrops = self._backdrops[-_MOST_BACKDROPS:]
        self._frame = self._on_backdrop(picture, len(kept))
        return self._frame

    def _unchanged_groups(self, picture: Picture) -> list[bool]:
        """Return, for each group, whether it is drawn exactly as in the previous frame."""
        last = self._last
        groups = picture.groups
        if not last or last.background != picture.background or len(last.groups) != len(groups):
            return [False] * len(groups)
        return [
            self._look_the_same(index, last.groups[index], group)
            and picture.is_lowest(index) == last.is_lowest(index)
            for index, group in enumerate(groups)
        ]

    def _look_the_same(self, index: int, before: Group, after: Group) -> bool:
        """Return whether a group is unchanged, or its cache knows that the change cannot show."""
        cache = self.caches.get(index)
        return same(before, after) or bool(cache and cache.looks_the_same(before, after))

    def _on_backdrop(self, picture: Picture, groups: int) -> PendingFrame:
        """Plan the background with its lowest `groups` groups, from the highest backdrop."""
        backdrop = self._backdrops[-1] if self._backdrops else None
        already_drawn = backdrop.groups if backdrop else 0
        steps = self._steps[already_drawn:groups]

        def paint() -> Pixels:
            if backdrop:
                pixels = backdrop.pixels().copy()
            else:
                pixels = solid_pixels(picture.background, self.tile.height, self.tile.width)
            for step in steps:
                step(pixels)
            return pixels

        return Once(paint)

    def _step(self, picture: Picture, index: int) -> DrawStep:
        """Return the step that draws one group and applies its effects."""
        group = picture.groups[index]
        cached = self.caches[index].begin(picture) if index in self.caches else None
        if self._last and group.shapes and not cached:
            self.misses += 1
        painter = Once(
            partial(GroupPainter, group, picture.background_under(index), self.rasteriser)
        )
        effects = Once(partial(EffectsPainter, group, self.rasteriser))

        def step(pixels: Pixels) -> None:
            if cached:
                cached(pixels)
            else:
                painter().draw(pixels, self.tile)
            effects().apply(pixels, self.tile)

        return step


class PanelCache(GroupCache):
    """Draws a panel with a compositor of its own, as if it were a separate film."""

    compositor: Compositor

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, rasteriser: Rasteriser) -> Self | None:
        insets = [_cacheable_inset(sample.groups[index]) for sample in samples]
        pictures = [inset.picture for inset in insets if inset]
        if len(pictures) < len(samples):
            return None
        cache = cls(pictures[0], index, rasteriser)
        cache.compositor = Compositor(pictures, rasteriser)
        return cache

    def begin(self, picture: Picture) -> DrawStep | None:
        group = picture.groups[self.index]
        inset = _cacheable_inset(group)
        if inset is None or inset.picture.page.whole != self.tile:
            return None
        placed = self.tile._replace(left=round(inset.left), top=round(inset.top))
        window = Tile(*map(round, inset.window)).within(placed)
        frame = self.compositor.begin(inset.picture)

        def step(pixels: Pixels) -> None:
            shown = np.ascontiguousarray(frame()[window.slices(placed)])
            composite_group(pixels, shown, window, group)

        return step if window.width and window.height else None


class CopiesCache(GroupCache):
    """Draws each copy of a symmetry with a compositor of its own, and so with caches of its own."""

    layout: Geometry
    compositors: list[Compositor]

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, rasteriser: Rasteriser) -> Self | None:
        groups = [sample.groups[index] for sample in samples if sample.groups[index].shapes]
        layout = common_geometry(groups, _layout_of_copies)
        if layout is None:
            return None
        by_copy = list(zip(*map(_raster_copies_in, groups), strict=True))
        tiles = [versions[0].tile for versions in by_copy]
        if sum(tile.width * tile.height for tile in tiles) > _CACHED_PIXELS:
            return None
        cache = cls(samples[0], index, rasteriser)
        cache.layout = layout
        cache.compositors = [
            Compositor([copy.picture for copy in versions], rasteriser) for versions in by_copy
        ]
        return cache if any(compositor.caches for compositor in cache.compositors) else None

    @property
    def pixels(self) -> int:
        return sum(each.tile.width * each.tile.height for each in self.compositors)

    def begin(self, picture: Picture) -> DrawStep | None:
        group = picture.groups[self.index]
        if not same(_layout_of_copies(group), self.layout):
            return None
        copies = _raster_copies_in(group)
        painters = [
            partial(_part_of, compositor.begin(copy.picture), compositor.tile)
            for copy, compositor in zip(copies, self.compositors, strict=True)
        ]

        def step(pixels: Pixels) -> None:
            cr = cairo_context.context_on(pixels)
            with cairo_context.composited_as(cr, group):
                composite_copies(copies, painters, cr, self.tile)

        return step


# A group gets the first of these that suits it.
CACHES: tuple[type[GroupCache], ...] = (
    PanelCache,
    AppendCache,
    RecolourCache,
    RibbonCache,
    GrowingRibbonCache,
    CopiesCache,
)


def _layout_of_copies(group: Group) -> Geometry | None:
    """Return all that decides where a group's copies are, or None if this cache cannot draw it."""
    copies = group.only_shape(Copies)
    if copies is None or solid_copies(copies):
        return None
    return group.view, copies.placements, copies.clip


def _raster_copies_in(group: Group) -> list[RasterCopy]:
    copies = group.only_shape(Copies)
    return raster_copies(copies, group.view) if copies else []


def _part_of(frame: PendingFrame, whole: Tile, part: Tile) -> Pixels:
    return frame()[part.slices(whole)]


def _cacheable_inset(group: Group) -> Inset | None:
    """Return the group's only shape, if that is an inset which a compositor can draw."""
    inset = group.only_shape(Inset)
    if inset is None or inset.picture.post_effects:
        return None
    return inset


def _choose_caches(samples: Sequence[Picture], rasteriser: Rasteriser) -> dict[int, GroupCache]:
    """Return the caches for a shot, by the index of their group.

    The lowest groups need no cache if they hold still, since the backdrop has them.
    """
    first = samples[0]
    samples = [sample for sample in samples if sample.page == first.page]
    caches: dict[int, GroupCache] = {}
    is_backdrop = all(sample.background == first.background for sample in samples)
    pixels_left = _CACHED_PIXELS
    for index in range(min(len(sample.groups) for sample in samples)):
        is_backdrop &= all(same(first.groups[index], sample.groups[index]) for sample in samples)
        if is_backdrop or pixels_left <= 0:
            continue
        candidates = (cache_type.chosen(samples, index, rasteriser) for cache_type in CACHES)
        if cache := next(filter(None, candidates), None):
            caches[index] = cache
            pixels_left -= cache.pixels
    return caches
