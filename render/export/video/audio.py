"""Sound files, read by ffmpeg.

It is handed the file's bytes on an open descriptor, and allowed no other source. So a playlist
that is named like a song cannot make it open another file or an address.
"""

from __future__ import annotations

from pathlib import Path

from render.export.video import ffmpeg

RATE = 48_000
# How a mix is handed to an encoder.
RAW = f"-f f32le -ar {RATE} -ch_layout stereo"
_COUNTING_RATE = 100


def _decode(data: bytes, options: str, path: Path) -> bool:
    source = path.with_name("source")
    source.write_bytes(data)
    arguments = f"-protocol_whitelist fd -i fd: -map 0:a:0 {options}".split()
    return ffmpeg.convert([*arguments, ffmpeg.file(path)], source)


def seconds_in(data: bytes) -> float:
    """0 if it is no sound, or is damaged."""
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "samples")
        is_sound = _decode(data, f"-t 1000000 -ac 1 -ar {_COUNTING_RATE} -f u8", path)
        return path.stat().st_size / _COUNTING_RATE if is_sound else 0


def decode(data: bytes, skip: float, seconds: float, path: Path) -> None:
    """To stereo pairs of 16 bits."""
    if not _decode(data, f"-ss {skip:f} -t {seconds:f} -ac 2 -ar {RATE} -f s16le", path):
        raise ffmpeg.EncoderError("ffmpeg could not decode the sound")
