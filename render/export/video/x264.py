"""x264's settings, by what a film does and how long the user will wait.

Flat art gains little from the slower presets' searches, so most rows are the quickest preset with a
few tools turned back on. Each row's CRF is offset to give the same PSNR as the others: that which
`ultrafast` with `deblock=1:aq-mode=1` has at the plain CRF. `scripts/bench efforts` measures this.
"""

from __future__ import annotations

from typing import NamedTuple

from render.export.output import EncoderHints

_WORST_CRF = 51
_SEAM_FRAMES = 8
_SEAM_BITS = 4


class Tuning(NamedTuple):
    preset: str
    crf_offset: float
    settings: str


_QUICK = "deblock=1:cabac=1:8x8dct=1:psy=0:subme=1:weightb=1"
# The macroblock tree saves little here, and makes the PSNR depend on the length of the film.
_THOROUGH = "psy=0:aq-mode=0:mbtree=0"
_FAST = Tuning("ultrafast", 3.5, "deblock=1")
# Recolouring is a long cross-fade, which a run of weighted B-frames predicts well.
_RECOLOURING = {
    "fast": _FAST,
    "normal": Tuning("ultrafast", 0.3, f"{_QUICK}:bframes=5"),
    "small": Tuning("medium", -0.9, f"{_THOROUGH}:bframes=7:b-adapt=0"),
}
# Where most of the picture holds still, B-frames gain nothing.
_ADDING = {
    "fast": _FAST,
    "normal": Tuning("ultrafast", 5, f"{_QUICK}:partitions=i4x4,i8x8"),
    "small": Tuning("medium", 3.8, f"{_THOROUGH}:bframes=0"),
}
# A zoom or a turn moves each part of a block differently.
_MOVING = {
    "fast": _FAST,
    "normal": Tuning("ultrafast", 2.1, f"{_QUICK}:bframes=3:partitions=p8x8,b8x8"),
    "small": Tuning("medium", 2.5, _THOROUGH),
}
# Bits for dark, smooth parts and for their dither, which x264 would otherwise drop.
_GRADIENTS = "aq-mode=3:aq-strength=1.3:chroma-qp-offset=-3:no-dct-decimate=1:no-fast-pskip=1"
_GRADIENTS_CRF_OFFSET = -2
# The number of threads reaches the bytes through these limits, and through x264's note of its
# settings, which is a NAL unit of type 6.
_ANY_THREADS = "mvrange=120:mvrange-thread=120:lookahead-threads=1"
_NO_NOTE = "-bsf:v filter_units=remove_types=6"


def options(
    quality: int, effort: str, encoder_hints: EncoderHints, threads: int, loop_frames: int
) -> str:
    """For ffmpeg. `loop_frames` is the length of a film that loops, or else 0."""
    tunings = _ADDING
    if encoder_hints.only_recolours:
        tunings = _RECOLOURING
    elif encoder_hints.moves_throughout:
        tunings = _MOVING
    preset, crf_offset, own = tunings[effort]
    settings = [own, _ANY_THREADS]
    if encoder_hints.has_gradients:
        settings.append(_GRADIENTS)
        crf_offset += _GRADIENTS_CRF_OFFSET
    if loop_frames > 1:
        settings.append(f"zones={_seam_zones(loop_frames)}")
    crf = min(_WORST_CRF - quality * 0.4 + crf_offset, _WORST_CRF)
    threads = threads * 3 // 2  # as x264 itself would choose for that many cores
    return (
        f"-c:v libx264 -preset {preset} -crf {crf:.1f} -threads {threads} "
        f"-x264-params {':'.join(settings)} {_NO_NOTE}"
    )


def _seam_zones(frames: int) -> str:
    """More bits on both sides of a loop's seam, rising gently up to it.

    Each frame inherits the errors of the one before, so they hold still and go unseen. Only at the
    seam do they all change at once, and there they must be small.
    """
    ramp = range(max(1, frames - _SEAM_FRAMES), frames)
    zones = [f"0,0,b={_SEAM_BITS}"]
    for number, frame in enumerate(ramp, 1):
        zones.append(f"{frame},{frame},b={_SEAM_BITS ** (number / len(ramp)):.2f}")
    return "/".join(zones)
