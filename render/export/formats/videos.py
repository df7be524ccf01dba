"""The video formats, which can all carry sound: MP4, WebM and MOV.

Each one only chooses its codec's options. `Film.encode_video` does the rest.
"""

from __future__ import annotations

import math
from pathlib import Path
from typing import Any, Self

from render.base.errors import SceneError
from render.export.output import ExportContext, LoudnessTarget, quality_setting
from render.export.sizes import Size
from render.export.video.film import LossyFilm, frame_count
from render.schema.containers import Nullable
from render.schema.nodes import Node, word_of
from render.schema.scalars import Choice, Number, parse_number, split_unit, tidy_number
from render.schema.sections import optional_setting

# The limits of H.264's level 5.1, in macroblocks of 16 × 16 pixels.
_LEVEL_BLOCKS = 36_864
_LEVEL_BLOCKS_PER_SECOND = 983_040

# For each effort, libvpx's speed options, and the change of CRF that keeps the PSNR the same.
_VP9_EFFORTS = {
    "fast": ("-deadline realtime -cpu-used 7", -2),
    "normal": ("-cpu-used 4", 0),
    "small": ("-cpu-used 1", 2),
}


def _effort_setting(note: str = "") -> Any:
    about = (
        "How hard the encoder works. fast takes the least time, and small makes the smallest "
        f"file. The quality is the same. {note}"
    )
    return optional_setting(Choice("effort", ("fast", "normal", "small")), "normal", about.strip())


class _LoudnessType(Number):
    """The value type of a loudness in LUFS, whose minus sign is easy to forget."""

    def read(self, node: Node, where: str) -> float:
        typed = parse_number(split_unit(word_of(node))[0]) or 0
        if self.low <= -typed < 0:
            cause = f"{where} is in LUFS, which are negative"
            raise SceneError(cause, f"use {tidy_number(-typed)}", node.place)
        return super().read(node, where)


class Video(LossyFilm):
    """A film that can carry sound."""

    loudness: float | None = optional_setting(
        Nullable(_LoudnessType(-60, 0, usual=(-24, -9), unit="LUFS")),
        None,
        "The integrated loudness to bring the sound to, such as -14. A limiter holds its true "
        "peaks under -1 dB.",
        "LUFS",
    )

    @property
    def loudness_target(self) -> LoudnessTarget | None:
        if self.loudness is None:
            return None
        return LoudnessTarget(self.loudness, self.place("loudness"), self.sound_codec)


class Mp4(Video):
    """H.264 video (yuv420p, BT.709) that streams and plays everywhere. It has no transparency."""

    has_alpha = False
    sound_codec = "-c:a aac -b:a 160k"

    quality = quality_setting(80, "Every 10 more adds about 3 dB of PSNR.")
    effort: str = _effort_setting("When max_bytes is set, normal works as small does.")

    def resolved(self) -> Self:
        super().resolved()
        width, height = (int(side) for side in self.page.size)
        if width % 2 or height % 2:
            even = Size.in_pixels(width + width % 2, height + height % 2)
            cause = f"an mp4 needs even sides, and {self.size.text} has an odd one"
            raise self.error("size", cause, f"use {even.text}, the nearest that works")
        return self

    def warnings(self) -> dict[str, str]:
        blocks = math.prod(math.ceil(side / 16) for side in self.page.size)
        problem = "needs more than H.264's level 5.1, where most phones and players stop"
        if blocks > _LEVEL_BLOCKS:
            return {"size": f"{problem}: use 3840x2160 or 2880x2880 at most, or mov for editing"}
        if blocks * self.fps > _LEVEL_BLOCKS_PER_SECOND:
            max_fps = _LEVEL_BLOCKS_PER_SECOND // blocks
            return {"fps": f"at this size {problem}: use {max_fps} at most"}
        return {}

    def codec(self, context: ExportContext) -> str:
        """Return ffmpeg's options for the video codec and the container."""
        from render.export.video import x264

        effort = self.effort
        if self.max_bytes and effort == "normal":
            effort = "small"  # When bytes are limited, a better picture is worth the wait.
        loop_frames = frame_count(context.duration, self.fps) if context.loops else 0
        options = x264.ffmpeg_options(
            self.quality, effort, context.encoder_hints, context.threads, loop_frames
        )
        return f"{options} -movflags +faststart -f mp4"

    def write(self, context: ExportContext, path: Path) -> None:
        self.encode_video(context, path, "yuv420p", self.codec(context))


class Webm(Video):
    """VP9 video for the web, with transparency."""

    sound_codec = "-c:a libopus -b:a 128k"

    quality = quality_setting(75, "75 is a CRF of 20 in VP9.")
    effort: str = _effort_setting()

    def write(self, context: ExportContext, path: Path) -> None:
        speed, crf_offset = _VP9_EFFORTS[self.effort]
        crf = round(63 - self.quality * 0.575) + crf_offset
        crf = min(63, max(1, crf))
        # libvpx gives the same bytes on any number of threads but one.
        threads = min(max(2, context.threads), 16)
        codec = (
            f"-c:v libvpx-vp9 -b:v 0 -crf {crf} {speed} "
            f"-row-mt 1 -threads {threads} -fflags +bitexact -f webm"
        )
        pixel_format = "yuva420p" if self.is_transparent(context) else "yuv420p"
        self.encode_video(context, path, pixel_format, codec)


class Mov(Video):
    """ProRes 4444 video for editing programs, with transparency."""

    sound_codec = "-c:a pcm_s16le"
    fair_quality = 1

    quality = quality_setting(92, "It sets the ProRes quantiser.")

    def least_bytes(self, duration: float, steps: int) -> float:
        if self.max_bytes:
            return 0
        return frame_count(duration, self.fps) * self.page.width * self.page.height / 100

    def write(self, context: ExportContext, path: Path) -> None:
        quantiser = round(32 - self.quality * 0.31)
        codec = (
            f"-c:v prores_ks -profile:v 4444 -vendor apl0 -qscale:v {quantiser} "
            f"-threads {context.threads} -f mov"
        )
        pixel_format = "yuva444p10le" if self.is_transparent(context) else "yuv444p10le"
        self.encode_video(context, path, pixel_format, codec)
