"""A film's frames, redoing for each only what changes.

The lowest groups that are as they were in the frame before come from a backdrop. Each group above
those is left to a cache of its own, or else redrawn. The caches are chosen from a few sample
pictures, and nothing that depends on the frames before changes a pixel.

`begin` only plans a frame, in order. The drawing may then be done on any thread.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Self

from render.base.cache import Once
from render.base.lazy import np
from render.draw.frame_cache.append import AppendCache
from render.draw.frame_cache.group_cache import GroupCache, Step, composite_group
from render.draw.frame_cache.recolour import RecolourCache
from render.draw.frame_cache.ribbon import RibbonCache
from render.draw.picture import Group, Picture, same
from render.draw.pixels import Indexed, Pixels, flat
from render.draw.raster.painter import Effects, GroupPainter
from render.draw.shapes import Inset
from render.draw.viewport import Tile

# Its pixels may be shared with other frames: treat them as read-only.
PendingFrame = Once[Pixels]

_MOST_BACKDROPS = 3
# Each cache holds about a page of pixels.
_CACHED_PIXELS = 60_000_000


class _Backdrop(NamedTuple):
    """The background, with the lowest `groups` on it."""

    groups: int
    pixels: PendingFrame


class Compositor:
    """`samples` are a few pictures from all through a shot."""

    def __init__(self, samples: Sequence[Picture], is_compiled: bool) -> None:
        self.is_compiled = is_compiled
        self.tile = samples[0].page.whole
        self.caches = _caches(samples, is_compiled)
        self._last: Picture | None = None
        self._steps: list[Step] = []
        self._backdrops: list[_Backdrop] = []
        self._frame: PendingFrame | None = None
        # How many groups of the latest frame changed in a way that no cache foresaw.
        self.misses = 0

    def indexed(self, picture: Picture) -> Indexed | None:
        """The frame as a table, if one is the whole of it."""
        drawn = [n for n, group in enumerate(picture.groups) if group.shapes or group.effects]
        if len(drawn) != 1 or drawn[0] not in self.caches or picture.groups[drawn[0]].effects:
            return None
        return self.caches[drawn[0]].indexed(picture)

    def begin(self, picture: Picture) -> PendingFrame:
        kept = self._kept(picture)
        if self._frame and all(kept) and len(kept) == len(self._steps) > 0:
            return self._frame
        self.misses = 0
        self._steps = [
            self._steps[index] if is_kept else self._step(picture, index)
            for index, is_kept in enumerate(kept)
        ]
        self._last = picture
        steady = [*kept, False].index(False)
        self._backdrops = [own for own in self._backdrops if own.groups <= steady]
        frame = self._on_backdrop(picture, steady)
        if steady and not any(own.groups == steady for own in self._backdrops):
            self._backdrops = [*self._backdrops[1 - _MOST_BACKDROPS :], _Backdrop(steady, frame)]
        self._frame = self._on_backdrop(picture, len(kept))
        return self._frame

    def _kept(self, picture: Picture) -> list[bool]:
        """For each group, whether it is drawn just as it was in the frame before."""
        last = self._last
        groups = picture.groups
        if not last or last.background != picture.background or len(last.groups) != len(groups):
            return [False] * len(groups)
        return [
            same(group, last.groups[index]) and picture.is_lowest(index) == last.is_lowest(index)
            for index, group in enumerate(groups)
        ]

    def _on_backdrop(self, picture: Picture, groups: int) -> PendingFrame:
        """The background, with so many groups on it."""
        backdrop = self._backdrops[-1] if self._backdrops else None
        steps = self._steps[backdrop.groups if backdrop else 0 : groups]

        def paint() -> Pixels:
            if backdrop:
                pixels = backdrop.pixels().copy()
            else:
                pixels = flat(picture.background, self.tile.height, self.tile.width)
            for step in steps:
                step(pixels)
            return pixels

        return Once(paint)

    def _step(self, picture: Picture, index: int) -> Step:
        group = picture.groups[index]
        cached = self.caches[index].begin(picture) if index in self.caches else None
        self.misses += bool(self._last and group.shapes and not cached)
        painter = Once(partial(GroupPainter, group, picture.ground_under(index), self.is_compiled))
        effects = Once(partial(Effects, group, self.is_compiled))

        def step(pixels: Pixels) -> None:
            if cached:
                cached(pixels)
            else:
                painter().draw(pixels, self.tile)
            effects().post_effect(pixels, self.tile)

        return step


class PanelCache(GroupCache):
    """A panel, which is a film of its own."""

    compositor: Compositor

    @classmethod
    def chosen(cls, samples: Sequence[Picture], index: int, is_compiled: bool) -> Self | None:
        insets = [_inset(sample.groups[index]) for sample in samples]
        pictures = [inset.picture for inset in insets if inset]
        if len(pictures) < len(samples):
            return None
        cache = cls(pictures[0], index, is_compiled)
        cache.compositor = Compositor(pictures, is_compiled)
        return cache

    def begin(self, picture: Picture) -> Step | None:
        group = picture.groups[self.index]
        inset = _inset(group)
        if inset is None or inset.picture.page.whole != self.tile:
            return None
        placed = self.tile._replace(left=round(inset.left), top=round(inset.top))
        window = Tile(*map(round, inset.window)).within(placed)
        frame = self.compositor.begin(inset.picture)

        def step(pixels: Pixels) -> None:
            composite_group(
                pixels, np.ascontiguousarray(frame()[window.slices(placed)]), window, group
            )

        return step if window.width and window.height else None


# The first that suits a group is its cache.
CACHES: tuple[type[GroupCache], ...] = (PanelCache, AppendCache, RecolourCache, RibbonCache)


def _inset(group: Group) -> Inset | None:
    match group.shapes:
        case (Inset() as inset,) if not inset.picture.post_effects:
            return inset
    return None


def _caches(samples: Sequence[Picture], is_compiled: bool) -> dict[int, GroupCache]:
    """The lowest groups need none if they hold still, since the backdrop has them."""
    first = samples[0]
    samples = [sample for sample in samples if sample.page == first.page]
    caches: dict[int, GroupCache] = {}
    is_backdrop = all(sample.background == first.background for sample in samples)
    room = _CACHED_PIXELS
    for index in range(min(len(sample.groups) for sample in samples)):
        is_backdrop &= all(same(first.groups[index], sample.groups[index]) for sample in samples)
        if is_backdrop or room <= 0:
            continue
        candidates = (kind.chosen(samples, index, is_compiled) for kind in CACHES)
        if cache := next(filter(None, candidates), None):
            caches[index] = cache
            room -= cache.tile.width * cache.tile.height
    return caches
