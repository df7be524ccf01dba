"""A path that draws itself: keep the canvas, and add only the new moves."""

from __future__ import annotations

import math
from collections.abc import Sequence

from render.draw import cairo_drawing
from render.draw.fast_path import FastPath, PendingFrame
from render.draw.picture import Picture
from render.draw.pixels import Pixels
from render.draw.projection import project_strokes
from render.draw.shapes import Strokes
from render.lazy import np


class Revealing(FastPath):
    apart = True

    def geometry(self, strokes: Strokes) -> tuple[object, ...]:
        return strokes._replace(shown=(strokes.shown[0], 0))

    def fits(self, picture: Picture) -> bool:
        return super().fits(picture) and (self.apart or picture.groups[self.index].opacity == 1)

    def prepare(self, samples: Sequence[Picture]) -> bool:
        faded = any(sample.groups[self.index].opacity < 1 for sample in samples)
        self.apart = faded or bool((self.first.colours[..., 3] < 255).any())
        self._start_again()
        return True

    def _start_again(self) -> None:
        self.canvas = np.zeros_like(self.backdrop) if self.apart else self.backdrop.copy()
        self.drawn = self.first.shown[0]

    def _draw(self, pixels: Pixels, first: float, last: float) -> None:
        if first < last:
            segments = project_strokes(self.first._replace(shown=(first, last)), self.view)
            cairo_drawing.replace_with(cairo_drawing.context_on(pixels), [segments])

    def begin(self, picture: Picture) -> PendingFrame:
        first, last = self.strokes(picture).shown
        whole = max(first, math.floor(last))
        if whole < self.drawn:
            self._start_again()
        self._draw(self.canvas, self.drawn, whole)
        self.drawn = whole
        pixels = self.canvas.copy()
        self._draw(pixels, whole, last)
        return lambda: self.finished(picture, pixels, self.apart)
