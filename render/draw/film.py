"""A film's frames, redoing for each only what changes.

Fast paths are chosen from a few sample pictures. Each checks every picture that it is given,
and leaves any that breaks its assumptions to the plain painter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, repeat
from typing import Generic, TypeVar

from render.draw.fast_path import FastPath, PendingFrame, is_only_strokes
from render.draw.picture import Picture, same
from render.draw.pixels import Indexed, Pixels
from render.draw.raster import Painter
from render.draw.recolouring import Recolouring
from render.draw.revealing import Revealing
from render.machine import in_threads

FAST_PATHS: tuple[type[FastPath], ...] = (Recolouring, Revealing)
# No two are a simple fraction apart, so that a repeating track does not look still.
SAMPLED_SHARES = (0, 0.137, 0.382, 0.571, 0.809, 1)

Moment = TypeVar("Moment")


class Film(Generic[Moment]):
    """`samples` are a few pictures from all through it."""

    def __init__(self, picture_at: Callable[[Moment], Picture], samples: Sequence[Picture]) -> None:
        self.picture_at = picture_at
        self.fast_path = fast_path_for(samples)
        self._is_indexed = bool(self.fast_path and self.fast_path.indexed(samples[0]))

    def frames(self, moments: Iterable[Moment], threads: int) -> Iterator[Pixels]:
        """Frames that are held are one array, repeated: treat them as read-only."""
        if self.fast_path and self.fast_path.is_quick:
            threads = 1
        held = ((self._begin(self.picture_at(at)), len(list(run))) for at, run in groupby(moments))
        for pixels, count in in_threads(_finished, held, threads):
            yield from repeat(pixels, count)

    def indexed_frames(self, moments: Iterable[Moment]) -> Iterator[Indexed] | None:
        """The frames as tables, if that is how they are made: an encoder can convert just those."""
        if not self._is_indexed:
            return None
        return map(self._indexed, map(self.picture_at, moments))

    def _indexed(self, picture: Picture) -> Indexed:
        assert self.fast_path is not None
        return self.fast_path.indexed(picture) or Indexed.of(self._begin(picture)())

    def _begin(self, picture: Picture) -> PendingFrame:
        if self.fast_path and self.fast_path.fits(picture):
            return self.fast_path.begin(picture)
        return lambda: Painter(picture).paint()


def _finished(held: tuple[PendingFrame, int]) -> tuple[Pixels, int]:
    finish, count = held
    return finish(), count


def fast_path_for(samples: Sequence[Picture]) -> FastPath | None:
    """Every fast path works on the lowest layer that changes, and needs it to be only strokes."""
    first = samples[0]
    for index, group in enumerate(first.groups):
        if all(same(group, sample.groups[index]) for sample in samples):
            continue
        if not is_only_strokes(group):
            return None
        for kind in FAST_PATHS:
            candidate = kind(first, index)
            if all(map(candidate.fits, samples)) and candidate.prepare(samples):
                return candidate
        return None
    return None
