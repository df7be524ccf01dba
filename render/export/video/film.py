"""What the moving formats share: frames that stream to an encoder, and a budget of bytes."""

from __future__ import annotations

import builtins
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from render.base import limits
from render.base.colour import BLACK
from render.base.errors import RenderError
from render.base.lazy import Array
from render.base.progress import listener
from render.base.resources import in_bytes
from render.draw.pixels import unpremultiply
from render.draw.viewport import Page
from render.export.output import ExportContext, Output, scale_setting
from render.export.sizes import ByteCount, Rate, Size, SizeType, as_fraction, nearest, scaled
from render.export.video import audio, ffmpeg
from render.schema.containers import Nullable, Pair
from render.schema.scalars import Choice, Flag, Integer, Number, tidy
from render.schema.sections import optional_setting, setting

T = TypeVar("T")

# Left alone, ffmpeg converts with BT.601 and tags nothing, and players show other colours.
TO_BT709 = "scale=out_color_matrix=bt709:out_range=tv:flags=area"
TAG_BT709 = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"

_DRAFT_SIDE = 360
_DRAFT_FPS = 12.5
_SLOWEST_TRADE = 10


def size_key(default: int) -> Any:
    return setting(SizeType(), default, "In pixels.")


def fps_key(default: int) -> Any:
    return setting(Rate(), default, "Frames a second; may be a fraction such as 30000/1001.")


def quality_key(default: int, meaning: str) -> Any:
    return setting(Integer(1, 100, usual=(1, 100)), default, f"From 1 to 100. {meaning}")


def effort_key(more: str = "") -> Any:
    about = f"Trades time for bytes, at the same quality. {more}".strip()
    return optional_setting(Choice("effort", ("fast", "normal", "small")), "normal", about)


def repeat_key() -> Any:
    return setting(Flag(), True, "Play for ever; false plays once.")


def frame_count(duration: float, fps: float) -> int:
    return max(1, nearest(duration * fps))


class Film(Output):
    has_alpha: ClassVar[bool] = True
    has_sound: ClassVar[bool] = False
    fastest: ClassVar[float] = 1000

    size: Size = size_key(1080)
    fps: float = fps_key(30)
    range: tuple[float, float] | None = optional_setting(
        Nullable(Pair(Number(0, 1e6, unit="seconds"), "[from, to]"), "all"),
        None,
        "Only these seconds of the film. --range sets it.",
        "seconds",
    )
    scale: float = scale_setting()

    def resolved(self) -> Self:
        if self.size.physical:
            cause = f"{self.format} has no physical size, such as {self.size.text}"
            raise self.error("size", cause, "give pixels, like 1080 or 1920x1080")
        limits.FILM_SIDE.enforce(max(self.page.size), "use a smaller size", self.place("size"))
        if self.fps > self.fastest:
            cause = f"{self.format} cannot play at {self.fps:g} frames a second"
            raise self.error("fps", cause, f"use fps: {self.fastest:g}, the nearest that works")
        return super().resolved()

    def check_against(self, duration: float | None) -> None:
        fix = "shorten the animation, or lower fps"
        limits.FRAMES.enforce((duration or 0) * self.fps, fix, self.place("fps"))
        if self.range and duration:
            start, end = self.range
            if not start < end <= duration + 1e-9 or not self.frame_numbers(duration):
                cause = (
                    f"{tidy(start)} to {tidy(end)} s is no stretch of a film of {tidy(duration)} s"
                )
                raise self.error("range", cause, f"use seconds that rise, up to {tidy(duration)}")

    def frame_numbers(self, duration: float) -> builtins.range:
        """Those of the whole film's frames that it has."""
        numbers = range(frame_count(duration, self.fps))
        if self.range is None:
            return numbers
        start, end = (math.ceil(time * self.fps - 1e-6) for time in self.range)
        return numbers[start:end]

    def seconds(self, duration: float) -> float:
        return len(self.frame_numbers(duration)) / self.fps if self.range else duration

    @property
    def page(self) -> Page:
        matte = None if self.has_alpha else BLACK
        width, height = (int(side.amount) for side in (self.size.width, self.size.height))
        return Page(width, height, matte=matte, scale=self.scale)

    def drafted(self) -> Self:
        zoom = min(1, _DRAFT_SIDE / max(self.page.size))
        size = Size.in_pixels(*(2 * half for half in scaled(self.page.size, zoom / 2)))
        return self.replace(size=size, fps=min(self.fps, _DRAFT_FPS), scale=self.scale * zoom)

    def memory_bytes(self, threads: int) -> float:
        return self.page.width * self.page.height * (100 + 12 * threads)

    def transparent(self, context: ExportContext) -> bool:
        return self.has_alpha and not context.background.opaque

    def counted(
        self, context: ExportContext, frames: Iterable[T], lap: int = 0, laps: int = 1
    ) -> Iterator[T]:
        count = frame_count(context.duration, self.fps)
        for done, frame in enumerate(frames, 1):
            yield frame
            context.progress(lap * count + done, laps * count)

    def frames(self, context: ExportContext) -> Iterator[Array]:
        return self.counted(context, context.frames(self.page, self.fps))

    def source(self, context: ExportContext, pixels: str) -> list[str]:
        """ffmpeg's arguments for reading the frames."""
        options = (
            f"-filter_threads {max(1, context.threads // 4)} -f rawvideo -pix_fmt {pixels} "
            f"-s {self.page.width}x{self.page.height} -framerate {as_fraction(self.fps)} -i pipe:0"
        )
        return options.split()

    def encode(self, context: ExportContext, arguments: Sequence[str]) -> None:
        """Run ffmpeg with the frames as its first input. `arguments` come after that."""
        frames = self.frames(context)
        pixels = "bgr0"
        if self.transparent(context):
            frames = (unpremultiply(frame, alpha=True) for frame in frames)
            pixels = "rgba"
        ffmpeg.encode([*self.source(context, pixels), *arguments], frames)

    def _planes(self, context: ExportContext) -> Iterator[Array]:
        from render.export.video.yuv import planes_of, planes_of_tables

        if indexed := context.indexed_frames(self.page, self.fps):
            return self.counted(context, planes_of_tables(indexed, context.threads))
        count = frame_count(context.duration, self.fps)
        frames = context.frames(self.page, self.fps)
        return self.counted(
            context, planes_of(frames, count, context.encoder_hints, context.threads)
        )

    def encode_video(
        self, context: ExportContext, path: Path, pixels: str, codec: str, sound_codec: str
    ) -> None:
        """A video in BT.709, with the recipe as its comment."""
        tags = path.with_name("tags.txt")  # a recipe can be too long for a command line
        escaped = "".join("\\" + c if c in "=;#\\" else c for c in context.recipe)
        tags.write_text(f";FFMETADATA1\ncomment={escaped}\n")
        if not (context.background.opaque or self.has_alpha):
            listener().warn(f"{self.format} has no transparency, so the background is on black")
        as_planes = pixels == "yuv420p" and self.page.width % 2 == self.page.height % 2 == 0
        filters = TAG_BT709 if as_planes else f"{TO_BT709},format={pixels},{TAG_BT709}"
        options = f"-map_metadata 1 -vf {filters} {codec}".split()
        arguments = ["-f", "ffmetadata", "-i", ffmpeg.file(tags)]
        sound = path.with_name("sound")
        if context.write_sound(sound, self.fps):
            arguments += [*audio.RAW.split(), "-i", ffmpeg.file(sound), *sound_codec.split()]
        arguments += [*options, ffmpeg.file(path)]
        if as_planes:
            ffmpeg.encode([*self.source(context, pixels), *arguments], self._planes(context))
        else:
            self.encode(context, arguments)


class Lossy(Film):
    """A format that can trade quality, and then frames, for bytes. Never its size."""

    # Below this quality, fewer frames are the smaller loss.
    fair_quality: ClassVar[int] = 30

    quality: int
    max_bytes: int | None = setting(
        Nullable(ByteCount()), None, "A budget, such as 8MB. Quality gives way, and then fps."
    )

    @property
    def fidelity(self) -> str:
        return f"quality {self.quality}"

    def drafted(self) -> Self:
        return super().drafted().replace(max_bytes=None)

    def cheaper(self) -> list[Self]:
        """Ever smaller versions of this output."""
        fair = min(self.quality, self.fair_quality)
        rates = [self.fps * fraction for fraction in (4 / 5, 2 / 3, 1 / 2, 2 / 5, 1 / 3)]
        rates = [rate for rate in rates if rate >= _SLOWEST_TRADE]
        steps = [
            *((quality, self.fps) for quality in range(self.quality - 2, fair - 1, -2)),
            *((fair, rate) for rate in rates),
            *((quality, min([self.fps, *rates])) for quality in [*range(fair - 3, 1, -3), 1]),
        ]
        return [self.replace(quality=quality, fps=fps) for quality, fps in steps]

    def produce(self, context: ExportContext, path: Path) -> None:
        self.write(context, path)
        if self.max_bytes is None or path.stat().st_size <= self.max_bytes:
            return
        options = self.cheaper()
        trial = path.with_stem("trial")
        best = None
        low = 0
        high = len(options)
        budget = in_bytes(self.max_bytes)
        while low < high:
            middle = (low + high) // 2
            options[middle].write(context, trial)
            if trial.stat().st_size <= self.max_bytes:
                best = options[middle]
                high = middle
                trial.replace(path)
            else:
                low = middle + 1
        if best is None:
            cause = f"no {self.format} of this scene fits in {budget}"
            smallest = f"the smallest, at {options[-1].fidelity} and {options[-1].fps:g} fps"
            fix = "raise max_bytes, or use a smaller size or a shorter animation"
            raise RenderError(
                f"{cause}: {smallest}, is {in_bytes(trial.stat().st_size)}",
                fix,
                self.place("max_bytes"),
            )
        losses = []
        if best.quality < self.quality:
            losses.append(f"{best.fidelity} in place of {self.fidelity}")
        if best.fps < self.fps:
            losses.append(f"{best.fps:g} fps in place of {self.fps:g}")
        listener().note(f"to fit in {budget}, the {self.format} has {' and '.join(losses)}")
