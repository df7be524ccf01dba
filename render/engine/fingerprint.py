"""Tells whether two variants of a sweep look the same.

A fingerprint is a picture's mean colour in each of 20 × 20 blocks, as base64. A film's has those of
two moments. It is small enough to travel in a recipe, so `--resume` can compare variants without
drawing them.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Hashable

from render.base.lazy import Array, np
from render.base.progress import Listener, listening
from render.engine.scene import SceneRenderer
from render.export.formats import first_picture
from render.export.sizes import scale_sides
from render.export.still import Still
from render.scene.scene import Scene

_BLOCKS = 20
_DRAWN_SIDE = 160
# The moments of a film that stand for it, as fractions of its duration.
_FILM_FRACTIONS = (0.37, 0.8)
# How far two of the same may differ, in levels out of 255: on average, and in any one block.
_MEAN_DIFFERENCE = 0.12
_MOST_DIFFERENCE = 16


def fingerprint_of(renderer: SceneRenderer) -> str:
    """Return a scene's fingerprint, or "" if it has no picture among its outputs.

    Its edition number is left out, since every variant has another.
    """
    import base64

    from PIL import Image

    from render.draw.raster.painter import Painter

    scene = renderer.scene
    model = first_picture(scene.outputs)
    if model is None:
        return ""
    page = model.page
    zoom = _DRAWN_SIDE / max(page.size)
    width, height = scale_sides(page.size, zoom)
    page = page._replace(width=width, height=height, bleed=0, is_vector=False, pen=0)
    page = page._replace(scale=page.scale * zoom)
    times = [fraction * renderer.timeline.duration for fraction in _FILM_FRACTIONS]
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
    """Return the settings that make two variants different files, however alike they look."""
    sounds = tuple(
        (placed.sound, placed.start, *(track.typed for track in placed.tracks))
        for placed in scene.sound_plan.sounds
    )
    captions = tuple(page.own_captions for page in (scene, *scene.shots))
    return scene.outputs, scene.duration, sounds, captions


class SeenFingerprints:
    """The fingerprints so far that were unlike all those before them."""

    def __init__(self) -> None:
        self._seen: dict[Hashable, _SortedFingerprints] = {}

    def duplicate_of(self, number: int, fingerprint: str, delivered: Hashable) -> int | None:
        """Return the number of an earlier variant that looks the same, or else note this one.

        `delivered` is the variant's `delivery`. Only variants that agree on it are compared.
        """
        import base64

        if not fingerprint:
            return None
        blocks = np.frombuffer(base64.b64decode(fingerprint), np.uint8)
        seen = self._seen.setdefault(delivered, _SortedFingerprints())
        # Two means cannot be further apart than the blocks are on average.
        mean = float(blocks.mean())
        first = bisect_left(seen.means, mean - _MEAN_DIFFERENCE)
        end = bisect_right(seen.means, mean + _MEAN_DIFFERENCE)
        if first < end:
            differences = np.abs(np.array(seen.blocks[first:end], np.int16) - blocks)
            is_same = differences.mean(axis=1) <= _MEAN_DIFFERENCE
            is_same &= differences.max(axis=1) <= _MOST_DIFFERENCE
            if is_same.any():
                return seen.numbers[first + int(is_same.argmax())]
        index = bisect_left(seen.means, mean)
        seen.means.insert(index, mean)
        seen.blocks.insert(index, blocks)
        seen.numbers.insert(index, number)
        return None


class _SortedFingerprints:
    """The variants of one `delivery`, in order of rising mean level, to allow bisection."""

    def __init__(self) -> None:
        self.means: list[float] = []
        self.blocks: list[Array] = []
        self.numbers: list[int] = []
