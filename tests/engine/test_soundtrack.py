"""Recordings and notes are heard at the right time and pitch in the films that carry them."""

import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

import render
from tests.support.helpers import (
    FFMPEG,
    FIRST_SQUARES,
    load,
    not_on_windows,
    probe,
    run,
    save,
    video,
)
from tests.support.sounds import RATE, during, float_file, heard, heard_in_stereo, sine

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def recording(name, *hertz, level=0.5):
    """A second of each pitch."""
    times = np.arange(44_100) / 44_100
    samples = np.concatenate([level * np.sin(2 * np.pi * frequency * times) for frequency in hertz])
    with wave.open(name, "wb") as file:
        file.setparams((1, 2, 44_100, 0, "NONE", ""))
        file.writeframes((samples * 32767).astype("<i2").tobytes())
    return name


def filmed(sound, ending="mov", reveal=(0, 0), **animation):
    tracks = {"reveal": reveal if isinstance(reveal, dict) else list(reveal)}
    scene = {"sound": sound, "animation": {"duration": 2, "tracks": tracks, **animation}}
    (path,) = render.write(render.load(scene), f"film.{ending}", size=32)
    return path


def briefly_filmed(sound, ending="mov"):
    scene = {"sound": sound, "animation": {"duration": 0.5}}
    scene |= {"simulation": {"limit": 1}, "outputs": [{"format": ending, "size": 16, "fps": 4}]}
    return render.write(render.load(scene))[0]


def pitch(samples):
    return np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 4 * RATE)).argmax() / 4


@pytest.mark.slow
@pytest.mark.parametrize(("ending", "codec"), [("mp4", "aac"), ("webm", "opus"), ("mov", "pcm")])
@pytest.mark.parametrize("seconds", [1, 3])
def test_sound_and_picture_are_equally_long(ending, codec, seconds):
    path = filmed(recording("a.wav", *[440] * seconds), ending)
    assert f"Audio: {codec}" in probe(path)
    samples = heard(path)
    assert len(video(path)) == 60
    assert len(samples) / RATE == pytest.approx(2, abs=1 / 30)
    assert pitch(during(samples, 0.2, 0.8)) == pytest.approx(440, abs=1)


def test_from_skip_volume_and_fade():
    file = recording("a.wav", 300, 600)
    whole = np.abs(heard(filmed(file))).max()
    samples = heard(filmed({"file": file, "from": 0.5, "skip": 1, "volume": 0.5, "fade": 0.2}))
    assert not during(samples, 0, 0.5).any() and not during(samples, 1.51, 2).any()
    assert pitch(during(samples, 0.7, 1.3)) == pytest.approx(600, abs=1)
    assert np.abs(samples).max() == pytest.approx(whole / 2, rel=0.02)
    assert np.abs(during(samples, 0.59, 0.6)).max() == pytest.approx(whole / 4, rel=0.05)


@pytest.mark.parametrize("ending", ["mp3", "m4a", "flac", "ogg"])
def test_the_formats_that_people_have(ending):
    subprocess.run(
        [FFMPEG, "-v", "error", "-i", recording("a.wav", 440), f"a.{ending}"], check=True
    )
    assert pitch(heard(filmed(f"a.{ending}"))) == pytest.approx(440, abs=1)


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile a.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{folder}/a.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(playlist):
    recording("a.wav", 440)
    Path("song.mp3").write_text(playlist.format(folder=Path.cwd()))
    with pytest.raises(render.SceneError, match="sound that ffmpeg can play"):
        load("sound: song.mp3")


def test_a_recipe_knows_the_file_by_name_and_hash():
    path = filmed(recording("a.wav", 440), "mp4")
    (again,) = render.write(render.load(path), "again.mp4")
    assert np.array_equal(heard(again), heard(path))
    recording("a.wav", 441)
    with pytest.raises(render.SceneError, match=r"a\.wav"):
        render.load(path)


def test_a_format_with_no_sound_leaves_it_out():
    assert "Audio" not in probe(filmed("notes", "gif", (0, 3)))


@pytest.mark.parametrize("ending", ["mp4", "webm", "mov"])
def test_a_note_starts_within_a_frame_of_its_move(ending):
    samples = heard(filmed("notes", ending, {0: 0, 0.51: 1, 2: 1, 2.3: 2}, duration=3))
    loud = np.flatnonzero(np.abs(samples) > 0.03) / RATE
    assert (loud[0], loud[loud > 1.8][0]) == pytest.approx((0.51, 2.3), abs=1 / 30)


@pytest.mark.parametrize(
    ("scale", "semitones"), [("pentatonic", {0, 2, 4, 7, 9}), ("minor", {0, 2, 3, 5, 7, 8, 10})]
)
def test_notes_are_on_the_scale_and_rise_with_the_field(scale, semitones):
    samples = heard(filmed({"notes": scale, "by": "x"}, reveal={0: 0, 3.5: 7}, duration=4))
    pitches = [pitch(during(samples, move / 2, move / 2 + 0.3)) for move in range(1, 8)]
    steps = 12 * np.log2(np.array(pitches) / 196)
    assert np.abs(steps - np.rint(steps)).max() < 0.1
    assert set(np.rint(steps) % 12) <= semitones
    xs = np.array(FIRST_SQUARES)[1:, 0]
    assert np.array_equal(np.sign(np.diff(np.rint(steps))), np.sign(np.diff(xs)))


def test_fast_notes_are_thinned_and_a_loud_mix_never_clips():
    samples = heard(filmed("notes", reveal=(0, 2000)))
    assert 0.1 < np.abs(samples).max() < 0.6
    loud = [{"file": recording("a.wav", 440, 440, level=1), "volume": 3}, "notes"]
    assert 0.7 < np.abs(heard(filmed(loud, "mp4", (0, 2000)))).max() < 1


def test_a_loop_closes_with_no_click():
    samples = heard(filmed("notes", reveal=(0, 7), loop=True))
    assert np.abs(during(samples, 0.01, 0.1)).max() > 0.05
    assert abs(samples[0] - samples[-1]) <= np.abs(np.diff(during(samples, 1.9, 2))).max() * 1.1


@pytest.mark.parametrize("ending", ["mp4", "webm", "mov"])
def test_a_mono_file_is_as_loud_in_each_channel_as_it_was_recorded(ending):
    samples = heard_in_stereo(briefly_filmed(float_file("a.wav", sine(0.5)), ending))
    assert during(samples, 0.1, 0.2).std(axis=0) == pytest.approx([0.5 / 2**0.5] * 2, rel=0.02)


@pytest.mark.parametrize("channels", [2, 6])
def test_the_front_channels_keep_their_sides_and_their_loudness(channels):
    samples = sine(1)[:, None] * [0.5, 0.25, 0, 0, 0, 0][:channels]
    film = briefly_filmed(float_file("a.flac", samples, "-sample_fmt", "s16"))
    assert heard_in_stereo(film).max(axis=0) == pytest.approx([0.5, 0.25], abs=1e-3)


@pytest.mark.parametrize(("peak", "volume"), [(2, 0.25), (1e-3, 10)])
def test_floats_are_neither_clipped_nor_rounded_before_the_volume(peak, volume):
    samples = heard(briefly_filmed({"file": float_file("a.wav", sine(peak)), "volume": volume}))
    assert during(samples, 0, 0.3) == pytest.approx(sine(peak * volume), abs=2**-15)


def test_a_sample_that_is_not_a_number_is_silent():
    samples = sine(0.5)
    samples[[0, 48, 96]] = np.nan, np.inf, -np.inf  # The wave crosses zero at these.
    film = briefly_filmed(float_file("a.wav", samples))
    assert during(heard(film), 0, 0.3) == pytest.approx(sine(0.5), abs=1e-4)


@pytest.mark.parametrize("length", [1, 480, RATE // 5, RATE // 2])
def test_a_short_file_plays_as_recorded_from_its_first_sample_to_its_last(length):
    tick = sine(0.5, length / RATE, phase=1)
    samples = heard(briefly_filmed(float_file("a.wav", tick)))
    assert samples[:length] == pytest.approx(tick, abs=1e-4)
    assert not samples[length:].any()


@pytest.mark.parametrize(
    ("seconds", "skip", "ends"), [(0.6, 0.1, [0, 0.5]), (0.6, 0, [0.5, 0]), (1, 0.1, [0, 0])]
)
def test_a_file_is_eased_only_where_it_is_cut(seconds, skip, ends):
    file = float_file("a.wav", np.full(round(seconds * RATE), 0.5))
    samples = heard(briefly_filmed({"file": file, "skip": skip}))
    assert samples[[0, -1]] == pytest.approx(ends, abs=1e-3)
    assert np.abs(np.diff(samples)).max() < 1e-3


@pytest.mark.parametrize("ending", ["mp4", "webm", "mov"])
@pytest.mark.parametrize("wave", ["square", "noise"])
def test_a_limited_mix_decodes_below_full_scale(ending, wave):
    noise = np.random.default_rng(1).normal(size=(RATE // 2, 2))
    samples = np.sign(noise if wave == "noise" else sine(1, 0.5, phase=0.01))
    film = briefly_filmed({"file": float_file("a.wav", samples), "volume": 2}, ending)
    assert 0.6 < np.abs(heard_in_stereo(film)).max() < 1


@not_on_windows
@pytest.mark.parametrize("version", ["4.2.7-0ubuntu0.1", "n5.1"])
def test_an_old_ffmpeg_is_named_and_the_file_is_not_blamed(version):
    # The real ones lack the protocol fd and the option -ch_layout.
    script = f"""#!/bin/sh
    case "$*" in
        -version) echo "ffmpeg version {version} Copyright";;
        *fd:*|*-ch_layout*) exit 1;;
        *) exec "{FFMPEG}" "$@";;
    esac"""
    save(script, "old").chmod(0o755)
    old = {"IMAGEIO_FFMPEG_EXE": "./old"}
    film = ["wavy", "--size", 16, "--set", "animation.duration=0.1", "-o", "a.mov", "--set"]
    done = run(*film, f"sound={recording('a.wav', 123)}", env=old, status=1)
    assert f"needs ffmpeg 6 or later, and this is {version}" in done.stderr
    run(*film, "sound=notes", env=old)
    assert "Audio" in probe("a.mov")
