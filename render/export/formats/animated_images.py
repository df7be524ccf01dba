"""Animated images in full colour: APNG and WebP.

ffmpeg encodes both, and the recipe is added to the file afterwards.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import BinaryIO

from render.export.output import ExportContext, quality_setting
from render.export.png_stream import chunk, recipe_chunk, update_recipe_crc
from render.export.sizes import round_half_up
from render.export.video import ffmpeg
from render.export.video.film import Film, LossyFilm, frame_count, repeat_setting, size_setting

# Browsers slow down any frame that lasts 10 ms or less.
_BROWSER_MAX_FPS = 90

# A WebP file is a RIFF container: a header, and then chunks that each begin with a name and a size.
_RIFF_HEADER_BYTES = 12
_CHUNK_HEADER_BYTES = 8
# A frame's duration, in milliseconds, is a 24-bit number at this offset in its ANMF chunk.
_DURATION_OFFSET = 20
_DURATION_BYTES = 3
# A lossless image says that it has transparency in this bit of this byte of its VP8L chunk.
_LOSSLESS_ALPHA_OFFSET = 12
_LOSSLESS_ALPHA_BIT = 0x10
# The flag of the VP8X chunk that says the same.
_ALPHA_FLAG = 0x10


class Apng(Film):
    """A lossless animated PNG, with transparency."""

    update_checksum = update_recipe_crc
    max_fps = _BROWSER_MAX_FPS

    size = size_setting(600)
    repeat: bool = repeat_setting()

    def write(self, context: ExportContext, path: Path) -> None:
        pixel_format = "rgba" if self.is_transparent(context) else "rgb24"
        plays = 0 if self.repeat else 1
        options = f"-c:v apng -pred none -pix_fmt {pixel_format} -plays {plays} -f apng"
        self.encode(context, [*options.split(), ffmpeg.file_argument(path)])
        # Insert the recipe before the chunk that ends the file.
        end = chunk(b"IEND", b"")
        with path.open("r+b") as file:
            file.seek(-len(end), os.SEEK_END)
            file.write(recipe_chunk(context.recipe) + end)


class Webp(LossyFilm):
    """An animated WebP image in full colour, with transparency."""

    max_fps = _BROWSER_MAX_FPS

    size = size_setting(600)
    quality = quality_setting(90, "100 is lossless.")
    repeat: bool = repeat_setting()

    def write(self, context: ExportContext, path: Path) -> None:
        if self.quality == 100:
            # In lossless mode, libwebp's quality is the effort that it spends on compression.
            compression = "-lossless 1 -quality 50"
        else:
            compression = f"-lossless 0 -quality {self.quality}"
        plays = 0 if self.repeat else 1
        options = (
            f"-c:v libwebp_anim -pix_fmt bgra {compression} "
            f"-loop {plays} -enc_time_base 1/1000 -f webp"
        )
        self.encode(context, [*options.split(), ffmpeg.file_argument(path)])
        milliseconds = round_half_up(frame_count(context.duration, self.fps) * 1000 / self.fps)
        with path.open("r+b") as file:
            _correct_last_duration(file, milliseconds)
            _make_extended(file, self.page.whole.size)
            _append_riff_chunk(file, b"RCPE", context.recipe.encode())


def _correct_last_duration(webp: BinaryIO, total_milliseconds: int) -> None:
    """Give a WebP's last frame the time that is left, since the encoder only guesses at it."""
    end = webp.seek(0, os.SEEK_END)
    # Each frame's duration, by its offset in the file.
    durations = {}
    offset = _RIFF_HEADER_BYTES
    while offset < end:
        webp.seek(offset)
        header = webp.read(_DURATION_OFFSET + _DURATION_BYTES)
        if header.startswith(b"ANMF"):
            duration = int.from_bytes(header[_DURATION_OFFSET:], "little")
            durations[offset + _DURATION_OFFSET] = duration
        size = int.from_bytes(header[4:8], "little")
        offset += _CHUNK_HEADER_BYTES + size + size % 2  # Chunks are padded to an even size.
    if not durations:
        return
    last_offset, _ = durations.popitem()
    remaining = total_milliseconds - sum(durations.values())
    webp.seek(last_offset)
    webp.write(min(2**24 - 1, max(1, remaining)).to_bytes(_DURATION_BYTES, "little"))


def _make_extended(webp: BinaryIO, size: tuple[int, int]) -> None:
    """Begin a WebP with a VP8X chunk, without which it may hold nothing but one image.

    The encoder leaves that chunk out when all the frames are the same.
    """
    webp.seek(_RIFF_HEADER_BYTES)
    name = webp.read(4)
    if name == b"VP8X":
        return
    image = name + webp.read()
    has_alpha = name == b"VP8L" and image[_LOSSLESS_ALPHA_OFFSET] & _LOSSLESS_ALPHA_BIT
    flags = _ALPHA_FLAG if has_alpha else 0
    sides = b"".join((side - 1).to_bytes(3, "little") for side in size)
    webp.truncate(_RIFF_HEADER_BYTES)
    _append_riff_chunk(webp, b"VP8X", flags.to_bytes(4, "little") + sides)
    webp.seek(0, os.SEEK_END)
    webp.write(image)


def _append_riff_chunk(file: BinaryIO, name: bytes, data: bytes) -> None:
    """Add a chunk to the end of a RIFF file, and update the total size in the file's header."""
    padding = bytes(len(data) % 2)
    file.seek(0, os.SEEK_END)
    file.write(name + len(data).to_bytes(4, "little") + data + padding)
    total_size = file.tell() - _CHUNK_HEADER_BYTES
    file.seek(4)
    file.write(total_size.to_bytes(4, "little"))
