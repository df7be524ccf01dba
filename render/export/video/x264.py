"""Chooses x264's settings, from the kind of change in a film and how long the user will wait.

Flat art gains little from the searches of the slower presets, so most tunings are the quickest
preset with a few tools turned back on.

The CRF (constant rate factor) is x264's scale of quality, on which lower is better. Each tuning
offsets it so that all give the same PSNR: the PSNR that `ultrafast` with `deblock=1:aq-mode=1` has
with no offset. `scripts/bench efforts` measures this.
"""

from __future__ import annotations

from render.base.named_tuple import NamedTuple
from render.export.output import EncoderHints

_WORST_CRF = 51
# A loop's last few frames get more and more bits, up to this many times the usual number.
_SEAM_FRAMES = 8
_SEAM_BITRATE_FACTOR = 4


class _Tuning(NamedTuple):
    """x264's settings for one kind of film at one effort."""

    preset: str
    crf_offset: float
    # Changes to the preset, in the syntax of -x264-params.
    parameters: str


_QUICK = "deblock=1:cabac=1:8x8dct=1:psy=0:subme=1:weightb=1"
# The macroblock tree saves little here, and makes the PSNR depend on the length of the film.
_THOROUGH = "psy=0:aq-mode=0:mbtree=0"
_FAST = _Tuning("ultrafast", 3.5, "deblock=1")
# A film that only changes colour is a long cross-fade, which weighted B-frames predict well.
_RECOLOURING = {
    "fast": _FAST,
    "normal": _Tuning("ultrafast", 0.3, f"{_QUICK}:bframes=5"),
    "small": _Tuning("medium", -0.9, f"{_THOROUGH}:bframes=7:b-adapt=0"),
}
# Where most of the picture holds still, as when a path is drawn on, B-frames gain nothing.
_MOSTLY_STILL = {
    "fast": _FAST,
    "normal": _Tuning("ultrafast", 5, f"{_QUICK}:partitions=i4x4,i8x8"),
    "small": _Tuning("medium", 3.8, f"{_THOROUGH}:bframes=0"),
}
# A zoom or a turn moves each part of a block differently, so blocks are split into partitions.
_MOVING = {
    "fast": _FAST,
    "normal": _Tuning("ultrafast", 2.1, f"{_QUICK}:bframes=3:partitions=p8x8,b8x8"),
    "small": _Tuning("medium", 2.5, _THOROUGH),
}
# These spend bits on dark, smooth areas and on their dither, which x264 would otherwise drop.
_GRADIENTS = "aq-mode=3:aq-strength=1.3:chroma-qp-offset=-3:no-dct-decimate=1:no-fast-pskip=1"
_GRADIENTS_CRF_OFFSET = -2
# The file's bytes must not depend on the number of threads. That number affects the defaults of
# these limits, and appears in x264's record of its settings, which is a NAL unit of type 6.
_FIXED_THREAD_LIMITS = "mvrange=120:mvrange-thread=120:lookahead-threads=1"
_DROP_SETTINGS_RECORD = "-bsf:v filter_units=remove_types=6"


def ffmpeg_options(
    quality: int, effort: str, encoder_hints: EncoderHints, threads: int, loop_frames: int
) -> str:
    """Return ffmpeg's options for x264. `loop_frames` is a looping film's length, or else 0."""
    if encoder_hints.only_recolours:
        tuning = _RECOLOURING[effort]
    elif encoder_hints.moves_throughout:
        tuning = _MOVING[effort]
    else:
        tuning = _MOSTLY_STILL[effort]
    parameters = [tuning.parameters, _FIXED_THREAD_LIMITS]
    crf_offset = tuning.crf_offset
    if encoder_hints.has_gradients:
        parameters.append(_GRADIENTS)
        crf_offset += _GRADIENTS_CRF_OFFSET
    if loop_frames > 1:
        parameters.append(f"zones={_seam_zones(loop_frames)}")
    crf = min(_WORST_CRF - quality * 0.4 + crf_offset, _WORST_CRF)
    encoder_threads = threads * 3 // 2  # x264 itself would choose this for that many cores.
    return (
        f"-c:v libx264 -preset {tuning.preset} -crf {crf:.1f} -threads {encoder_threads} "
        f"-x264-params {':'.join(parameters)} {_DROP_SETTINGS_RECORD}"
    )


def _seam_zones(frames: int) -> str:
    """Return x264 zones that give more bits to a loop's first frame and, gradually, to its last.

    Each frame inherits the errors of the one before, so the errors hold still and go unseen. Only
    where the loop restarts do they all change at once, so there they must be small.
    """
    ramp = range(max(1, frames - _SEAM_FRAMES), frames)
    zones = [f"0,0,b={_SEAM_BITRATE_FACTOR}"]
    for number, frame in enumerate(ramp, 1):
        factor = _SEAM_BITRATE_FACTOR ** (number / len(ramp))
        zones.append(f"{frame},{frame},b={factor:.2f}")
    return "/".join(zones)
