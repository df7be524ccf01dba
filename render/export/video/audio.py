"""Reads sound files with ffmpeg.

ffmpeg is given the file's bytes on an open descriptor, and is allowed no other source. So a
playlist that is named like a song cannot make it open another file or a network address.
"""

from __future__ import annotations

from pathlib import Path

from render.export.video import ffmpeg

# The sample rate of all sound, in hertz.
SAMPLE_RATE = 48_000
# ffmpeg's options for reading a finished mix, which is raw stereo pairs of 32-bit floats.
RAW = f"-f f32le -ar {SAMPLE_RATE} -ch_layout stereo"
# To measure a sound, it is decoded to this many one-byte samples a second, which are counted.
_MEASURING_RATE = 100


def measure_seconds(data: bytes) -> float:
    """Return the length of the sound in a file's bytes, or 0 if it has none or is damaged."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples")
        if not _try_decoding(data, f"-t 1000000 -ac 1 -ar {_MEASURING_RATE} -f u8", path):
            return 0
        return path.stat().st_size / _MEASURING_RATE


def decode(data: bytes, skip: float, seconds: float, path: Path) -> None:
    """Write `seconds` of a sound, from `skip` seconds in, as raw stereo pairs of 16-bit samples.

    `path` must be in a temporary folder, because a scratch file is left beside it.
    """
    if not _try_decoding(
        data, f"-ss {skip:f} -t {seconds:f} -ac 2 -ar {SAMPLE_RATE} -f s16le", path
    ):
        raise ffmpeg.EncoderError("ffmpeg could not decode the sound")


def _try_decoding(data: bytes, options: str, path: Path) -> bool:
    """Convert the first sound stream in `data` to `path`, and return whether that succeeded."""
    source = path.with_name("source")
    source.write_bytes(data)
    arguments = f"-protocol_whitelist fd -i fd: -map 0:a:0 {options}".split()
    return ffmpeg.convert([*arguments, ffmpeg.file_argument(path)], source)
