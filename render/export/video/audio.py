"""Reads sound files with ffmpeg, and keeps a finished mix from clipping when it is encoded.

ffmpeg is given the file's bytes on an open descriptor, and is allowed no other source. So a
playlist that is named like a song cannot make it open another file or a network address.

Samples are 32-bit floats from the decoder to the encoder, so nothing clips on the way. The scratch
files have no names, so the system removes them however the process ends.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.export.files.scratch import reporting_scratch_errors, scratch_file
from render.export.video import ffmpeg

# The sample rate of all sound, in hertz.
SAMPLE_RATE = 48_000
# ffmpeg's options for raw sound, in which each sample is a stereo pair of 32-bit floats.
RAW = f"-f f32le -ar {SAMPLE_RATE} -ac 2"
SAMPLE_BYTES = 8
# How many samples are held in memory at once.
BLOCK = 10 * SAMPLE_RATE

_FIRST_SOUND = "-protocol_whitelist fd -i fd: -map 0:a:0"
# To measure a sound, ffmpeg lists its blocks of one-byte samples. A second output tries mixing it
# down to stereo, which fails if ffmpeg cannot tell what its channels are.
_LIST_BLOCKS = "-t 1000000 -af asetnsamples=n=65536:p=0 -c:a pcm_u8 -f framecrc pipe:1"
_TRY_STEREO = "-map 0:a:0 -t 0.01 -ac 2 -f null -"
# ffmpeg itself would share a mono sound between the two channels, at 3 dB less in each.
_MONO_TO_STEREO = "-af pan=stereo|c0=c0|c1=c0"

# No encoder overshoots enough to make a mix clip whose peak is lower than this.
_SAFE_PEAK = 0.4
# A mix that decodes above this peak is turned down, and the aim is this fraction of that peak.
_HIGHEST_DECODED_PEAK = 0.98
_AIM = 0.93 / 0.98


class Measurements(NamedTuple):
    """The length of a sound file, and its number of channels."""

    seconds: float
    channels: int


# The files that were measured, by their size and hash. A film may have hundreds, and a cache with
# their bytes for its keys would keep them all in memory.
_measured: dict[tuple[int, int], Measurements | None] = {}


def measure(data: bytes) -> Measurements | None:
    """Measure the sound in a file's bytes. Return None if it has none, or is damaged."""
    key = len(data), hash(data)
    if key not in _measured:
        _measured[key] = _measure(data)
    return _measured[key]


def _measure(data: bytes) -> Measurements | None:
    with reporting_scratch_errors():
        try:
            with _converted(data, f"{_LIST_BLOCKS} {_TRY_STEREO}", None) as output:
                listing = output.read().decode(errors="replace")
        except ffmpeg.RefusalError:
            ffmpeg.require_recent_version("reading a sound file")
            return None
    rate = re.search(r"^#tb 0: 1/(\d+)", listing, re.MULTILINE)
    # The columns are the stream, two time stamps, the samples, the bytes and a checksum.
    blocks = [line.split(",") for line in listing.splitlines() if line.startswith("0,")]
    samples = sum(int(block[3]) for block in blocks)
    if rate is None or samples == 0:
        return None
    return Measurements(samples / int(rate[1]), int(blocks[0][4]) // int(blocks[0][3]))


@contextmanager
def decoded(data: bytes, skip: float, seconds: float, folder: Path | None) -> Iterator[IO[bytes]]:
    """Yield a scratch file in `folder` with `seconds` of a sound as `RAW`, from `skip` seconds in.

    A mono sound is as loud in each channel as it was recorded. Surround sound is mixed down, and
    its front channels keep their loudness.
    """
    measurements = measure(data)
    upmix = _MONO_TO_STEREO if measurements and measurements.channels == 1 else ""
    with _converted(data, f"-ss {skip:f} -t {seconds:f} {upmix} {RAW} pipe:1", folder) as output:
        yield output


def read_samples(file: IO[bytes], count: int) -> Array:
    """Read the next `count` samples of a `RAW` file, or all that are left, as samples × 2."""
    return np.frombuffer(file.read(count * SAMPLE_BYTES), "<f4").reshape(-1, 2)


def peak_of(file: IO[bytes]) -> float:
    """Return the highest magnitude in a `RAW` file. Full scale is 1."""
    file.seek(0)
    peak = 0.0
    while len(samples := read_samples(file, BLOCK)):
        peak = max(peak, float(np.abs(samples).max()))
    return peak


def encoding_options(
    mix: Path,
    codec: str,
    highest: float = _HIGHEST_DECODED_PEAK,
    meter: Callable[[IO[bytes]], float] = peak_of,
) -> list[str]:
    """Return ffmpeg's options for encoding a `RAW` file with `codec` so that it does not clip.

    A lossy codec changes the shape of a wave, and so its peaks. They rise by a fraction of a
    decibel for most music, and by several decibels for noise or a square wave. So a loud mix is
    encoded and decoded on trial, and is turned down until its peak comes back no higher than
    `highest`, as `meter` reads it.
    """
    options = codec
    gain = 1.0
    with mix.open("rb") as file:
        if peak_of(file) < _SAFE_PEAK:
            return options.split()
        while True:
            with through_codec(file, options, mix.parent) as heard:
                peak = meter(heard)
            if peak <= highest:
                return options.split()
            gain *= _AIM * highest / peak
            options = f"-af volume={gain:f} {codec}"


def encoded_size(mix: Path, codec: str) -> int:
    """Return about how many bytes a `RAW` file takes when it is encoded with `codec`."""
    with mix.open("rb") as source, _encoded(source, codec, mix.parent) as file:
        return file.seek(0, os.SEEK_END)


@contextmanager
def through_codec(mix: IO[bytes], options: str, folder: Path | None) -> Iterator[IO[bytes]]:
    """Yield a scratch file with what a player makes of a `RAW` file encoded with `options`."""
    with _encoded(mix, options, folder) as encoded, scratch_file(folder) as samples:
        ffmpeg.convert(f"-f nut -i pipe:0 {RAW} pipe:1".split(), encoded, samples)
        yield samples


@contextmanager
def _encoded(mix: IO[bytes], options: str, folder: Path | None) -> Iterator[IO[bytes]]:
    """Yield a scratch file that holds a `RAW` file, encoded in ffmpeg's own container, NUT."""
    with scratch_file(folder) as output:
        ffmpeg.convert(f"{RAW} -i pipe:0 {options} -f nut pipe:1".split(), mix, output)
        yield output


@contextmanager
def _converted(data: bytes, options: str, folder: Path | None) -> Iterator[IO[bytes]]:
    """Yield a scratch file in `folder` with what ffmpeg makes of the first sound in `data`."""
    with scratch_file(folder) as output:
        with scratch_file(folder) as source:
            source.write(data)
            ffmpeg.convert(f"{_FIRST_SOUND} {options}".split(), source, output)
        yield output
