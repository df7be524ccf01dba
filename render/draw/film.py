"""A film's frames, redoing for each only what changes.

Fast paths are chosen from a few sample pictures. Each checks every picture that it is given,
and leaves any that breaks its assumptions to the plain painter.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from render.draw.fast_path import FastPath, PendingFrame, is_only_strokes
from render.draw.picture import Picture, same
from render.draw.pixels import Indexed
from render.draw.raster import Painter
from render.draw.recolouring import Recolouring
from render.draw.revealing import Revealing
from render.lazy import Array
from render.machine import in_threads

FAST_PATHS: tuple[type[FastPath], ...] = (Recolouring, Revealing)
# No two are a simple fraction apart, so that a repeating track does not look still.
_SAMPLES = (0, 0.137, 0.382, 0.571, 0.809, 1)


class Film:
    """`picture_at` takes a playhead from 0 to 1."""

    def __init__(self, picture_at: Callable[[float], Picture]) -> None:
        self.picture_at = picture_at
        self.fast_path = fast_path_for([picture_at(playhead) for playhead in _SAMPLES])

    def frames(self, playheads: Iterable[float], threads: int) -> Iterator[Array]:
        """Frames that are held are one array, repeated: treat them as read-only."""
        held = ((playhead, sum(1 for _ in run)) for playhead, run in groupby(playheads))
        jobs = ((self._job(self.picture_at(playhead)), count) for playhead, count in held)
        threads = 1 if self.fast_path and self.fast_path.is_quick else threads
        for pixels, count in in_threads(lambda job: (job[0](), job[1]), jobs, threads):
            for _ in range(count):
                yield pixels

    def indexed_frames(self, playheads: Iterable[float]) -> Iterator[Indexed] | None:
        """The frames as tables, if that is how they are made: an encoder can convert just those."""
        fast_path = self.fast_path
        if fast_path is None or fast_path.indexed(self.picture_at(0)) is None:
            return None
        pictures = map(self.picture_at, playheads)
        return (fast_path.indexed(p) or Indexed.of(self._job(p)()) for p in pictures)

    def _job(self, picture: Picture) -> PendingFrame:
        if self.fast_path and self.fast_path.fits(picture):
            return self.fast_path.begin(picture)
        return lambda: Painter(picture).paint()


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
