"""Brings a mix to a stated loudness, with a limiter that holds its true peaks under -1 dB.

Loudness is measured as in ITU-R BS.1770. The sound goes through a filter that follows the ear (the
K-weighting), its power is averaged over blocks of 0.4 s, and quiet blocks are left out (gating). A
true peak is a peak of the wave that a player rebuilds, which may lie between two samples.

The mix is read once, to find the weighted power and the true peak of each millisecond. The gain
and the limiter are then settled on those short arrays alone. A lossy codec changes both measures,
so the result is encoded and decoded on trial, and is corrected if that has moved it.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import IO

from render.base.errors import located
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.base.progress import listener
from render.export.files.scratch import scratch_file
from render.export.output import LoudnessTarget
from render.export.video import audio, envelopes
from render.export.video.audio import BLOCK, SAMPLE_BYTES
from render.export.video.envelopes import HOP, HOPS_PER_SECOND, amplitude

# BS.1770's two filters at 48 kHz, a high shelf and a high pass, as numerators and denominators.
_K_WEIGHTING = (
    (
        (1.53512485958697, -2.69169618940638, 1.19839281085285),
        (1, -1.69065929318241, 0.73248077421585),
    ),
    ((1, -2, 1), (1, -1.99004745483398, 0.99007225036621)),
)
_LOUDNESS_OFFSET = -0.691
# Blocks are left out if they are under this loudness, or this far under that of the rest.
_ABSOLUTE_GATE = -70
_RELATIVE_GATE = -10
# A block is four strides long, and one starts at each stride.
_STRIDE = HOPS_PER_SECOND // 10

# Sound is filtered in pieces of `_FFT_SIZE` samples, of which a margin at each end is only context.
# The weighting has died away within the margin.
_FFT_SIZE = 2**16
_MARGIN = 64 * HOP
_PIECE = (_FFT_SIZE - 2 * _MARGIN) // HOP * HOP
_OVERSAMPLING = 4

# The highest true peak of a file, in decibels. It is a little under -1, since meters differ.
HIGHEST_PEAK = -1.15
# The limiter starts from a lower ceiling, which leaves room for a codec's usual overshoot.
_FIRST_CEILING = -1.5
# The limiter looks this many hops ahead and behind, and lets go by this many decibels a hop.
_LOOK_AHEAD = 6
_RELEASE = 0.06
# The gain may rise by this many decibels to win back what the limiter takes. More would crush it.
_MOST_MAKE_UP = 6
# A loudness is corrected if it is out by more than the first, and warned of if short by the second.
_TOLERANCE = 0.2
_SHORTFALL = 0.5
_MOST_TRIALS = 6


class Levels(NamedTuple):
    """For each hop of a sound, its K-weighted power in both channels, and its true peak in dB."""

    powers: Array
    peaks: Array


def levels_of(file: IO[bytes]) -> Levels:
    """Measure a `RAW` file."""
    weighting, delays = _spectra()
    length = file.seek(0, os.SEEK_END) // SAMPLE_BYTES
    powers = []
    peaks = []
    for start in range(0, length, _PIECE):
        listener().progress("measuring the sound", start, length)
        hops = envelopes.hop_count(min(_PIECE, length - start))
        wanted = slice(_MARGIN, _MARGIN + hops * HOP)
        piece = _piece_around(file, start)
        spectrum = np.fft.rfft(piece)
        weighted = np.fft.irfft(spectrum * weighting)[:, wanted].astype(float)
        powers.append((weighted**2).sum(axis=0).reshape(hops, HOP).mean(axis=1))
        highest = np.abs(piece[:, wanted])
        for delay in delays:
            highest = np.maximum(highest, np.abs(np.fft.irfft(spectrum * delay)[:, wanted]))
        peaks.append(highest.max(axis=0).reshape(hops, HOP).max(axis=1))
    in_decibels = 20 * np.log10(np.maximum(np.concatenate(peaks), 1e-20, dtype=float))
    return Levels(np.concatenate(powers), in_decibels)


def true_peak_of(file: IO[bytes]) -> float:
    """Return the highest true peak in a `RAW` file. Full scale is 1."""
    return float(amplitude(levels_of(file).peaks.max()))


def _piece_around(file: IO[bytes], start: int) -> Array:
    """Return 2 × `_FFT_SIZE` samples, from a margin before `start`. Outside the file they are 0."""
    missing = max(0, _MARGIN - start)
    file.seek((start - _MARGIN + missing) * SAMPLE_BYTES)
    samples = audio.read_samples(file, _FFT_SIZE - missing)
    piece = np.zeros((2, _FFT_SIZE), np.float32)
    piece[:, missing : missing + len(samples)] = samples.T
    return piece


@cache
def _spectra() -> tuple[Array, list[Array]]:
    """Return the spectrum of the weighting, and of each filter that reads between two samples."""
    one_sample = np.exp(-1j * np.linspace(0, math.pi, _FFT_SIZE // 2 + 1))
    weighting = np.ones_like(one_sample)
    for numerator, denominator in _K_WEIGHTING:
        weighting *= np.polyval(numerator[::-1], one_sample)
        weighting /= np.polyval(denominator[::-1], one_sample)
    # Each is a sinc in a Hann window.
    reach = 24
    taps = np.arange(-reach, reach + 1)
    delays = []
    for phase in range(1, _OVERSAMPLING):
        offsets = taps + phase / _OVERSAMPLING
        response = np.zeros(_FFT_SIZE)
        response[taps] = np.sinc(offsets) * np.cos(math.pi / 2 * offsets / (reach + 1)) ** 2
        delays.append(np.fft.rfft(response).astype(np.complex64))
    return weighting.astype(np.complex64), delays


def integrated_loudness(powers: Array) -> float:
    """Return the loudness of these hops in LUFS, or minus infinity if all are too quiet to count.

    A sound that is shorter than a block is measured as one block.
    """
    count = len(powers) // _STRIDE
    if count < 4:
        blocks = powers.mean(keepdims=True)
    else:
        strides = powers[: count * _STRIDE].reshape(count, _STRIDE).mean(axis=1)
        blocks = np.convolve(strides, np.full(4, 1 / 4), "valid")
    blocks = blocks[blocks > 10 ** ((_ABSOLUTE_GATE - _LOUDNESS_OFFSET) / 10)]
    if not len(blocks):
        return -math.inf
    blocks = blocks[blocks > blocks.mean() * 10 ** (_RELATIVE_GATE / 10)]
    return _LOUDNESS_OFFSET + 10 * math.log10(blocks.mean())


def _limiting(excess: Array) -> Array:
    """Return the decibels to take from each hop, given how far each is over the ceiling.

    Each excess is held for a few hops either side, and then released slowly. A moving mean turns
    the steps into ramps. It is narrower than the hold, so the excess is still wholly taken off.
    """
    held = envelopes.moving_maximum(np.pad(excess, _LOOK_AHEAD), _LOOK_AHEAD)
    ramped = envelopes.moving_mean(envelopes.with_decay(held, _RELEASE), 2 * _LOOK_AHEAD - 1)
    return ramped[_LOOK_AHEAD:-_LOOK_AHEAD]


def _gains_for(levels: Levels, lufs: float, ceiling: float, loops: bool) -> Array:
    """Return each hop's gain in decibels, to come as near to a loudness as the ceiling allows."""

    def limited(gain: float) -> Array:
        excess = np.maximum(0, levels.peaks + gain - ceiling)
        return gain - envelopes.round_loop(_limiting, excess, loops)

    def shortfall(gains: Array | float) -> float:
        return lufs - integrated_loudness(levels.powers * amplitude(gains) ** 2)

    # It is first measured with its loudest hop at full scale, so that the gate cannot hide it all.
    gain = -10 * math.log10(levels.powers.max())
    gain += shortfall(gain)
    most = gain + _MOST_MAKE_UP
    for _ in range(30):
        missing = shortfall(limited(gain))
        if abs(missing) < 0.02 or (gain == most and missing > 0):
            break
        gain = min(most, gain + missing)
    return limited(gain)


def _amplified(mix: IO[bytes], gains: Array) -> Iterator[Array]:
    """Yield a `RAW` file in blocks, with a gain in decibels applied to each hop."""
    factors = amplitude(gains)
    mix.seek(0)
    start = 0
    while len(samples := audio.read_samples(mix, BLOCK)):
        yield (samples * envelopes.at_samples(factors, start, len(samples))[:, None]).astype("<f4")
        start += len(samples)


def gains_to_reach(
    target: LoudnessTarget, mix: IO[bytes], loops: bool, folder: Path | None
) -> Array:
    """Return the factor for each hop of a `RAW` file that brings it to a target.

    There is a warning if it cannot get there. Scratch files go in `folder`.
    """
    levels = levels_of(mix)
    if not levels.powers.any():
        warning = "loudness has no effect, since the sound is silent: raise its volume"
        listener().warn(located(target.place, warning))
        return np.ones(len(levels.powers))
    aim = target.lufs
    ceiling = _FIRST_CEILING
    for _ in range(_MOST_TRIALS):
        gains = _gains_for(levels, aim, ceiling, loops)
        heard = _levels_once_encoded(mix, gains, target.codec, folder)
        reached = integrated_loudness(heard.powers[: len(gains)])
        overshoot = heard.peaks.max() - HIGHEST_PEAK
        # What the codec took is given back, but what the limiter took is lost.
        lost = integrated_loudness(levels.powers * amplitude(gains) ** 2) - reached
        better_aim = target.lufs + min(lost, _MOST_MAKE_UP)
        if overshoot <= 0 and abs(better_aim - aim) <= _TOLERANCE:
            break
        aim = better_aim
        if overshoot > 0:
            ceiling = (levels.peaks + gains).max() - overshoot - 0.2
    # If the codec has kept on overshooting, all of the sound is turned down.
    while overshoot > 0:
        gains = gains - overshoot - 0.1
        heard = _levels_once_encoded(mix, gains, target.codec, folder)
        reached = integrated_loudness(heard.powers[: len(gains)])
        overshoot = heard.peaks.max() - HIGHEST_PEAK
    if reached < target.lufs - _SHORTFALL:
        _warn_of_shortfall(target, max(reached, _ABSOLUTE_GATE))
    return amplitude(gains)


def _levels_once_encoded(mix: IO[bytes], gains: Array, codec: str, folder: Path | None) -> Levels:
    """Return the levels that a player would find in a mix, after these gains and this codec."""
    with scratch_file(folder) as trial:
        for block in _amplified(mix, gains):
            trial.write(block.tobytes())
        if not codec:
            return levels_of(trial)
        with audio.through_codec(trial, codec, folder) as decoded:
            return levels_of(decoded)


def _warn_of_shortfall(target: LoudnessTarget, reached: float) -> None:
    warning = (
        f"the sound reaches {reached:.1f} LUFS and not {target.lufs:g}, since its peaks are held "
        f"under -1 dB: use loudness: {math.floor(reached)}, or turn down its loudest parts"
    )
    listener().warn(located(target.place, warning))
