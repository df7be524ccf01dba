"""Whether two variants of a sweep look the same.

A look is a picture's mean colour in each of a few hundred blocks, or a film's at two moments. It
is small enough to travel in a recipe, so that --resume need not draw anything to compare it.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Hashable

from render.base.lazy import Array, np
from render.base.progress import Listener, listening
from render.draw.raster.painter import Painter
from render.engine.scene import SceneRenderer
from render.export.formats import first_picture
from render.export.sizes import scaled
from render.export.still import Still
from render.scene.scene import Scene

_BLOCKS = 20
_DRAWN_SIDE = 160
_FILM_SHARES = (0.37, 0.8)
# In levels: on average over the blocks, and in the one that differs most.
_MEAN_DIFFERENCE = 0.12
_MOST_DIFFERENCE = 16


def fingerprint_of(renderer: SceneRenderer) -> str:
    """Empty if the scene makes no picture. Every variant is drawn as the same number."""
    import base64

    from PIL import Image

    scene = renderer.scene
    model = first_picture(scene.outputs)
    if model is None:
        return ""
    page = model.page
    zoom = _DRAWN_SIDE / max(page.size)
    width, height = scaled(page.size, zoom)
    page = page._replace(width=width, height=height, bleed=0, is_vector=False, pen=0)
    page = page._replace(scale=page.scale * zoom)
    times = [fraction * renderer.timeline.duration for fraction in _FILM_SHARES]
    unnumbered = renderer.for_edited(scene.replace(edition=None))
    blocks = b""
    for time in [model.time] if isinstance(model, Still) else times:
        with listening(Listener()):
            pixels = Painter(unnumbered.still(page, time)).paint()
        # Clear counts as grey, so that black ink on nothing is seen.
        seen = pixels[..., :3] + (255 - pixels[..., 3:]) // 2
        blocks += Image.fromarray(seen).resize((_BLOCKS, _BLOCKS), Image.Resampling.BOX).tobytes()
    return base64.b64encode(blocks).decode()


def delivery(scene: Scene) -> Hashable:
    """Variants that differ in this are different files, however alike they look."""
    return scene.outputs, scene.duration, scene.sound


class SeenFingerprints:
    """Those seen so far that were like none before them."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, _Kind] = {}

    def duplicate_of(self, number: int, look: str, delivered: Hashable) -> int | None:
        """The number of an earlier one that looks the same; or nothing, and this one is noted."""
        import base64

        if not look:
            return None
        blocks = np.frombuffer(base64.b64decode(look), np.uint8)
        kind = self._seen.setdefault(delivered, _Kind())
        # Two means cannot be further apart than the blocks are on average.
        mean = float(blocks.mean())
        first = bisect_left(kind.means, mean - _MEAN_DIFFERENCE)
        end = bisect_right(kind.means, mean + _MEAN_DIFFERENCE)
        if first < end:
            differences = np.abs(np.array(kind.blocks[first:end], np.int16) - blocks)
            is_same = differences.mean(axis=1) <= _MEAN_DIFFERENCE
            is_same &= differences.max(axis=1) <= _MOST_DIFFERENCE
            if is_same.any():
                return kind.numbers[first + int(is_same.argmax())]
        place = bisect_left(kind.means, mean)
        kind.means.insert(place, mean)
        kind.blocks.insert(place, blocks)
        kind.numbers.insert(place, number)
        return None


class _Kind:
    """By rising mean."""

    def __init__(self) -> None:
        self.means: list[float] = []
        self.blocks: list[Array] = []
        self.numbers: list[int] = []
