"""Makes sound files, and listens to films."""

import re
import subprocess
import wave

import numpy as np

from tests.support.helpers import FFMPEG

RATE = 48_000


def wav_file(name, samples):
    """Save mono samples in 16 bits, which needs no ffmpeg."""
    with wave.open(name, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(np.rint(samples * 32767).astype("<i2").tobytes())
    return name


def float_file(name, samples, *options, rate=RATE):
    """Save samples, or samples × channels, in a file of floats."""
    channels = samples.size // len(samples)
    source = f"-f f32le -ar {rate} -ac {channels} -i -".split()
    command = [FFMPEG, "-v", "error", "-y", *source, *(options or ["-c:a", "pcm_f32le"]), name]
    subprocess.run(command, input=samples.astype("<f4").tobytes(), check=True)
    return name


def sine(peak, seconds=0.3, phase=0):
    return peak * np.sin(2 * np.pi * 500 * np.arange(round(seconds * RATE)) / RATE + phase)


def heard_in_stereo(path):
    command = [FFMPEG, "-v", "error", "-i", path, "-ar", str(RATE), "-f", "f32le", "-"]
    data = subprocess.run(command, capture_output=True, check=True).stdout
    return np.frombuffer(data, "<f4").reshape(-1, 2)


def heard(path):
    return heard_in_stereo(path)[:, 0]


def during(samples, start, end):
    return samples[round(start * RATE) : round(end * RATE)]


def metered(path):
    """A file's integrated loudness in LUFS and its true peak in dB, by ffmpeg's own meter."""
    command = [FFMPEG, "-i", path, "-vn", "-af", "ebur128=peak=true", "-f", "null", "-"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    summary = log.rpartition("Summary:")[2]
    return tuple(float(re.search(rf"{name}: +(\S+)", summary)[1]) for name in ("I", "Peak"))
