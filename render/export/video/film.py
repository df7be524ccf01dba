"""`Film` and `LossyFilm`, the base classes of formats that hold a moving picture.

Frames are drawn as the encoder asks for them, so a film's memory does not grow with its length.

A new film format implements `write` with one of three methods:

- `encode_video` suits a video container. It converts the colours, and adds the sound and recipe.
- `encode` streams RGB frames to ffmpeg, with any options. The format must add the recipe itself.
- `frames` yields the pixels, for a format that does its own encoding.

If the format has a `quality`, derive it from `LossyFilm`, which adds the setting `max_bytes`.
`write` may then be called several times, on copies of the output with a lower quality or frame
rate. `render/export/output.py` has the other steps.
"""

from __future__ import annotations

import builtins
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, ClassVar, Self, TypeVar

from render.base import limits
from render.base.colour import BLACK
from render.base.errors import RenderError
from render.base.lazy import Array
from render.base.progress import listener
from render.base.resources import format_bytes
from render.draw.pixels import unpremultiply
from render.draw.viewport import Page
from render.export.output import ExportContext, LoudnessTarget, Output, scale_setting
from render.export.sizes import (
    ByteCountType,
    FrameRateType,
    Size,
    SizeType,
    as_fraction,
    even_size,
    round_half_up,
)
from render.schema.containers import Nullable, Pair
from render.schema.scalars import Flag, Number, tidy_number
from render.schema.sections import optional_setting, setting

T = TypeVar("T")

# ffmpeg's filters for converting to BT.709, and for tagging a video as such. Without them it
# converts with BT.601 and tags nothing, and players show the wrong colours.
TO_BT709 = "scale=out_color_matrix=bt709:out_range=tv:flags=area"
TAG_BT709 = "setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv"
# In 4:2:0, each chroma sample is the mean of 2 × 2 pixels. Unless a video says so, H.264 puts the
# sample at the left of those pixels, and the colours are shown half a pixel out of place.
_CENTRED_CHROMA = "-chroma_sample_location center"

# The longer side of a draft, in pixels, and its highest frame rate.
_DRAFT_SIDE = 360
_DRAFT_FPS = 12.5
# To meet a budget, the frame rate may fall to these fractions of itself, but not below the minimum.
_FPS_FRACTIONS = (4 / 5, 2 / 3, 1 / 2, 2 / 5, 1 / 3)
_LOWEST_REDUCED_FPS = 10
# About what the headers and the frames of even a tiny film take.
_LEAST_PICTURE_BYTES = 3000


def size_setting(default: int) -> Any:
    """Declare a film's setting `size`."""
    size_type = SizeType()
    size_type.example = "1080 or 1920x1080"  # A film cannot have the size of a sheet of paper.
    return setting(size_type, default, "The size of each frame, in pixels.")


def fps_setting(default: int) -> Any:
    """Declare the setting `fps`."""
    about = "The number of frames per second. It may be a fraction, such as 30000/1001."
    return setting(FrameRateType(), default, about)


def repeat_setting() -> Any:
    """Declare the setting `repeat`, for a format that tells its player whether to loop."""
    return setting(Flag(), True, "Whether the animation repeats for ever. If false, it plays once.")


def frame_count(duration: float, fps: float) -> int:
    """Return the number of frames in a film of `duration` seconds, which is at least 1."""
    return max(1, round_half_up(duration * fps))


class Film(Output):
    """An output that is a moving picture."""

    # Whether the format can hold transparency. If it cannot, frames are composited on black.
    has_alpha: ClassVar[bool] = True
    # ffmpeg's options for the sound's codec, or "" if the format cannot hold a soundtrack.
    sound_codec: ClassVar[str] = ""
    # The highest frame rate that plays correctly.
    max_fps: ClassVar[float] = 1000

    size: Size = size_setting(1080)
    fps: float = fps_setting(30)
    range: tuple[float, float] | None = optional_setting(
        Nullable(Pair(Number(0, 1e6, unit="seconds"), "[from, to]"), "all"),
        None,
        "The part of the film to write, as its start and end. --range sets it.",
        "seconds",
    )
    scale: float = scale_setting()

    def resolved(self) -> Self:
        if self.size.physical:
            cause = f"{self.format} has no physical size, such as {self.size.text}"
            raise self.error("size", cause, "give pixels, like 1080 or 1920x1080")
        limits.FILM_SIDE.enforce(max(self.page.size), "use a smaller size", self.place("size"))
        if self.fps > self.max_fps:
            cause = f"{self.format} cannot play at {self.fps:g} frames a second"
            raise self.error("fps", cause, f"use fps: {self.max_fps:g}, the nearest that works")
        return super().resolved()

    def check_duration(self, duration: float | None) -> None:
        fix = "shorten the animation, or lower fps"
        limits.FRAMES.enforce((duration or 0) * self.fps, fix, self.place("fps"))
        if not (self.range and duration):
            return
        start, end = self.range
        is_inside_film = start < end <= duration + 1e-9
        if not is_inside_film or not self.frame_numbers(duration):
            asked = f"{tidy_number(start)} to {tidy_number(end)} s"
            cause = f"{asked} is no stretch of a film of {tidy_number(duration)} s"
            raise self.error(
                "range", cause, f"use seconds that rise, up to {tidy_number(duration)}"
            )

    def frame_numbers(self, duration: float) -> builtins.range:
        """Return which frames this output holds, of a whole film that lasts `duration` seconds."""
        numbers = range(frame_count(duration, self.fps))
        if self.range is None:
            return numbers
        start, end = (math.ceil(time * self.fps - 1e-6) for time in self.range)
        return numbers[start:end]

    @property
    def has_film(self) -> bool:
        return True

    def seconds(self, duration: float) -> float:
        if self.range is None:
            return duration
        return len(self.frame_numbers(duration)) / self.fps

    @property
    def page(self) -> Page:
        """The page that each frame is drawn on, in whole pixels."""
        matte = None if self.has_alpha else BLACK
        width = int(self.size.width.amount)
        height = int(self.size.height.amount)
        return Page(width, height, matte=matte, scale=self.scale)

    @property
    def loudness_target(self) -> LoudnessTarget | None:
        """The loudness that its sound is brought to, if it has one."""
        return None

    def drafted(self) -> Self:
        zoom = min(1, _DRAFT_SIDE / max(self.page.size))
        size = even_size(self.page.size, zoom)
        return self.replace(size=size, fps=min(self.fps, _DRAFT_FPS), scale=self.scale * zoom)

    def memory_bytes(self, threads: int) -> float:
        bytes_per_pixel = 100 + 12 * threads
        return self.page.width * self.page.height * bytes_per_pixel

    def is_transparent(self, context: ExportContext) -> bool:
        """Return whether the file needs an alpha channel, and can have one."""
        return self.has_alpha and not context.background.opaque

    def with_progress(
        self, context: ExportContext, frames: Iterable[T], pass_number: int = 0, passes: int = 1
    ) -> Iterator[T]:
        """Yield the frames and report progress, as one of `passes` passes that count from 0."""
        count = frame_count(context.duration, self.fps)
        for done, frame in enumerate(frames, 1):
            yield frame
            context.progress(pass_number * count + done, passes * count)

    def frames(self, context: ExportContext) -> Iterator[Array]:
        """Draw the frames, as premultiplied BGRA pixels, and report progress."""
        return self.with_progress(context, context.frames(self.page, self.fps))

    def source(self, context: ExportContext, pixel_format: str) -> list[str]:
        """Return ffmpeg's arguments for reading raw frames from its standard input."""
        filter_threads = max(1, context.threads // 4)
        options = (
            f"-filter_threads {filter_threads} -f rawvideo -pix_fmt {pixel_format} "
            f"-s {self.page.width}x{self.page.height} -framerate {as_fraction(self.fps)} -i pipe:0"
        )
        return options.split()

    def encode(self, context: ExportContext, arguments: Sequence[str]) -> None:
        """Run ffmpeg with the RGB frames as its first input, followed by `arguments`."""
        from render.export.video import ffmpeg

        frames = self.frames(context)
        pixel_format = "bgr0"
        if self.is_transparent(context):
            frames = (unpremultiply(frame, alpha=True) for frame in frames)
            pixel_format = "rgba"
        ffmpeg.encode([*self.source(context, pixel_format), *arguments], frames)

    def encode_video(
        self, context: ExportContext, path: Path, pixel_format: str, codec: str
    ) -> None:
        """Write a video in BT.709, with the scene's sound, and with the recipe as its comment.

        Args:
            context: The scene to draw.
            path: The file to write.
            pixel_format: ffmpeg's name for the pixel format that the video is stored in.
            codec: ffmpeg's options for the video codec and the container.
        """
        from render.export.video import audio, ffmpeg

        # The recipe goes in a file, since it can be too long for a command line.
        metadata = path.with_name("tags.txt")
        escaped_recipe = re.sub(r"[=;#\\]", r"\\\g<0>", context.recipe)
        metadata.write_text(f";FFMETADATA1\ncomment={escaped_recipe}\n", newline="\n")
        if not (context.background.opaque or self.has_alpha):
            listener().warn(f"{self.format} has no transparency, so the background is on black")
        inputs = ["-f", "ffmetadata", "-i", ffmpeg.file_argument(metadata)]
        sound = path.with_name("sound")
        if context.write_sound(sound, self.fps, self.loudness_target):
            inputs += [*audio.RAW.split(), "-i", ffmpeg.file_argument(sound)]
            inputs += self._sound_options(sound)

        def arguments(filters: str) -> list[str]:
            siting = _CENTRED_CHROMA if "420" in pixel_format else ""
            options = f"-map_metadata 1 -vf {filters} {siting} {codec}".split()
            return [*inputs, *options, ffmpeg.file_argument(path)]

        # Our own conversion keeps thin red lines and dark gradients better than ffmpeg's does, but
        # it makes only one pixel format.
        has_even_sides = self.page.width % 2 == 0 and self.page.height % 2 == 0
        if pixel_format == "yuv420p" and has_even_sides:
            source = self.source(context, pixel_format)
            ffmpeg.encode([*source, *arguments(TAG_BT709)], self._yuv_frames(context))
        else:
            self.encode(context, arguments(f"{TO_BT709},format={pixel_format},{TAG_BT709}"))

    def _sound_options(self, sound: Path) -> list[str]:
        """Return ffmpeg's options for encoding the soundtrack, so that its peaks stay in bounds."""
        from render.export.video import audio, loudness

        if self.loudness_target is None:
            return audio.encoding_options(sound, self.sound_codec)
        if self.range is None:  # It has been through the codec on trial already.
            return self.sound_codec.split()
        highest = 10 ** (loudness.HIGHEST_PEAK / 20)
        return audio.encoding_options(sound, self.sound_codec, highest, loudness.true_peak_of)

    def _yuv_frames(self, context: ExportContext) -> Iterator[Array]:
        """Draw the frames, convert them to yuv420p, and report progress."""
        from render.export.video.yuv import planes_of, planes_of_tables

        if indexed := context.indexed_frames(self.page, self.fps):
            planes = planes_of_tables(indexed, context.threads)
        else:
            count = frame_count(context.duration, self.fps)
            frames = context.frames(self.page, self.fps)
            planes = planes_of(frames, count, context.encoder_hints, context.threads)
        return self.with_progress(context, planes)


class LossyFilm(Film):
    """A film that can give up quality, and then frames, to fit in a number of bytes."""

    # Below this quality, lowering the frame rate is the smaller loss.
    fair_quality: ClassVar[int] = 30

    # Each format declares this with `quality_setting`.
    quality: int
    max_bytes: int | None = setting(
        Nullable(ByteCountType()),
        None,
        "The largest that the file may be, such as 8MB. To fit, the quality is lowered first, and "
        "then the frame rate. The size in pixels is never changed.",
    )

    @property
    def quality_text(self) -> str:
        """The quality in words, for a message."""
        return f"quality {self.quality}"

    def drafted(self) -> Self:
        return super().drafted().replace(max_bytes=None)

    def produce(self, context: ExportContext, path: Path) -> None:
        self.write(context, path)
        if self.max_bytes is not None and not self.shrink_to_fit(context, path, self.max_bytes):
            smallest = self._smaller_versions()[-1]
            raise smallest._too_large(context, path.with_stem("trial"), self.max_bytes)

    def shrink_to_fit(self, context: ExportContext, path: Path, max_bytes: int) -> bool:
        """Make the film that is written at `path` fit in a budget. Return whether it can."""
        if path.stat().st_size <= max_bytes:
            return True
        chosen = self._write_best_that_fits(context, path, max_bytes)
        if chosen is None:
            return False
        losses = []
        if chosen.quality < self.quality:
            losses.append(f"{chosen.quality_text} in place of {self.quality_text}")
        if chosen.fps < self.fps:
            losses.append(f"{chosen.fps:g} fps in place of {self.fps:g}")
        budget = format_bytes(max_bytes)
        listener().note(f"to fit in {budget}, the {self.format} has {' and '.join(losses)}")
        return True

    def _smaller_versions(self) -> list[Self]:
        """Return copies of this output that make ever smaller files.

        First the quality falls to `fair_quality`, then the frame rate falls, and then the quality
        falls the rest of the way.
        """
        fair = min(self.quality, self.fair_quality)
        rates = [self.fps * fraction for fraction in _FPS_FRACTIONS]
        rates = [rate for rate in rates if rate >= _LOWEST_REDUCED_FPS]
        lowest_rate = min(rates, default=self.fps)
        steps = [(quality, self.fps) for quality in range(self.quality - 2, fair - 1, -2)]
        steps += [(fair, rate) for rate in rates]
        steps += [(quality, lowest_rate) for quality in [*range(fair - 3, 1, -3), 1]]
        return [self.replace(quality=quality, fps=fps) for quality, fps in steps]

    def _write_best_that_fits(
        self, context: ExportContext, path: Path, max_bytes: int
    ) -> Self | None:
        """Find the best smaller version that fits, by binary search, and leave it at `path`.

        If none fits, return None, and leave the smallest beside it with the stem "trial".
        """
        versions = self._smaller_versions()
        trial = path.with_stem("trial")
        # Every version before `low` is too large, and every version from `high` on fits.
        low = 0
        high = len(versions)
        while low < high:
            middle = (low + high) // 2
            versions[middle].write(context, trial)
            if trial.stat().st_size <= max_bytes:
                high = middle
                trial.replace(path)
            else:
                low = middle + 1
        return versions[high] if high < len(versions) else None

    def _too_large(self, context: ExportContext, written: Path, max_bytes: int) -> RenderError:
        """Return the error for when even this version, which is at `written`, is over budget."""
        from render.export.video import audio

        size = written.stat().st_size
        cause = (
            f"no {self.format} of this scene fits in {format_bytes(max_bytes)}: the smallest, at "
            f"{self.quality_text} and {self.fps:g} fps, is {format_bytes(size)}"
        )
        # The margin covers the rounding of the number, and the change that it makes to the recipe.
        fix = f"raise max_bytes to {format_bytes(size * 1.01 + 20)}"
        sound = written.with_name("sound")
        sound_bytes = 0
        if self.sound_codec and context.write_sound(sound, self.fps, self.loudness_target):
            sound_bytes = audio.encoded_size(sound, self.sound_codec)
        # Neither the sound nor the recipe shrinks with the picture.
        room = max_bytes - len(context.recipe) - _LEAST_PICTURE_BYTES
        if room > sound_bytes:
            fix += ", or use a smaller size or a shorter animation"
        elif room > 0:
            cause += f", and its sound alone is {format_bytes(sound_bytes)}"
            fix += ", or use a shorter animation or sound: none"
        return RenderError(cause, fix, self.place("max_bytes"))
