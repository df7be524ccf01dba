"""Names, ends, tracks, ducking, shots' sounds and loudness, as they are heard in a film."""

import io
import re
import wave
from pathlib import Path

import numpy as np
import pytest

import render
from render.studio.controls.form import controls
from render.studio.controls.timeline import timeline
from render.studio.edit.operations import apply_edits
from render.studio.preview.sound import soundtrack_wav
from tests.support.helpers import load, resolved, run, save, warnings_of
from tests.support.sounds import RATE, during, heard, metered, sine, wav_file
from tests.support.studio_edits import flattened, loader

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BARE = {"simulation": {"limit": 8}, "layers": []}
# The music is a constant level, so that its gain can be read from any sample of a film.
LEVEL = 0.25
MUSIC = {"name": "music", "file": "music.wav"}
VOICE = {"name": "voice", "file": "voice.wav"}


@pytest.fixture(autouse=True)
def recordings():
    wav_file("music.wav", np.full(3 * RATE, LEVEL))
    wav_file("voice.wav", sine(0.1, 0.5))


def filmed(scene, ending="mov", **output):
    outputs = [{"format": ending, "size": 16, "fps": 10, **output}]
    return render.write(load({**BARE, **scene, "outputs": outputs}))[0]


def gains(samples, *times):
    """The music's gain at each time. The voice's wave is averaged away, over one period."""
    return [during(samples, time - 0.001, time + 0.001).mean() / LEVEL for time in times]


def decibels(samples, *times):
    return 20 * np.log10(gains(samples, *times))


def test_a_sound_stops_at_until_and_the_film_lasts_as_long_as_its_sound():
    sound = [{**MUSIC, "until": 1, "fade": 0.2}, {**VOICE, "from": 1.2, "skip": 0.1}]
    samples = heard(filmed({"sound": sound, "animation": {"duration": "sound"}}))
    assert len(samples) == 1.6 * RATE
    assert gains(samples, 0.1, 0.5, 0.9, 1.1) == pytest.approx([0.5, 1, 0.5, 0], abs=0.002)
    assert during(samples, 1.59, 1.6).max() == pytest.approx(0.1, abs=0.001)


def test_a_recipe_keeps_the_word_sound_and_follows_another_file():
    film = filmed({"sound": VOICE, "animation": {"duration": "sound"}})
    assert resolved(render.load(film))["animation"]["duration"] == "sound"
    run(film, "--set", "sound.voice.file=music.wav", "-o", "longer.mov")
    assert len(heard("longer.mov")) == 3 * RATE


def test_a_track_of_volume_blends_and_jumps_with_no_click():
    track = {0: 0, 1: 1, 1.5: {"value": "50%", "ease": "step"}}
    animation = {"duration": 2, "tracks": {"sound.music.volume": track}}
    samples = heard(filmed({"sound": {**MUSIC, "volume": 3}, "animation": animation}))
    assert gains(samples, 0.25, 0.6, 1.4, 1.6) == pytest.approx([0.25, 0.6, 1, 0.5], abs=0.002)
    assert np.abs(np.diff(samples)).max() < 0.001


def test_music_ducks_before_a_voice_and_rises_after_it():
    sound = [{**MUSIC, "duck": {"under": "voice", "by": "12dB"}}, {**VOICE, "from": 1}]
    scene = {"sound": sound, "animation": {"duration": 2.5}}
    samples = heard(filmed(scene))
    # A window of 50 ms hears the voice from 0.975 s to 1.525 s.
    times = [0.77, 0.875, 0.98, 1.25, 1.52, 1.775, 2.03]
    assert decibels(samples, *times) == pytest.approx([0, -6, -12, -12, -12, -6, 0], abs=0.15)
    part = heard(filmed(scene, range=[1.6, 2]))
    assert np.array_equal(part, during(samples, 1.6, 2))


@pytest.mark.parametrize(("dbfs", "ducked"), [(-44, -12), (-46, 0)])
def test_only_a_voice_above_the_threshold_ducks(dbfs, ducked):
    volume = 10 ** (dbfs / 20) / (0.1 / 2**0.5)
    sound = [{**MUSIC, "duck": "voice"}, {**VOICE, "volume": volume}]
    samples = heard(filmed({"sound": sound, "animation": {"duration": 0.5}}))
    assert decibels(samples, 0.25) == pytest.approx([ducked], abs=0.05)


def test_ducking_goes_through_the_seam_of_a_loop():
    sound = [{**MUSIC, "duck": {"by": 12}}, "voice.wav"]
    samples = heard(filmed({"sound": sound, "animation": {"duration": 2, "loop": True}}))
    assert decibels(samples, 1.5, 1.875, 1.98) == pytest.approx([0, -6, -12], abs=0.15)


def test_shots_have_sounds_and_tracks_of_their_own():
    shots = [
        {"duration": 1, "animation": {"tracks": {"sound.music.volume": [1, 0]}}},
        {"duration": "sound", "dissolve": 0.2, "sound": {**VOICE, "from": 0.5}},
        {"animation": {"duration": "sound"}, "sound": {**MUSIC, "name": "more", "until": 1}},
        {"duration": 0.3, "sound": "music.wav"},
        {"duration": 0.2},
    ]
    scene = {"sound": {**MUSIC, "until": 2, "duck": {"under": "voice", "by": -20}}, "shots": shots}
    scene["animation"] = {"tracks": {"sound.more.volume": {2: 0, 3: 2}}}
    samples = heard(filmed(scene))
    assert len(samples) == 3.5 * RATE
    assert gains(samples, 0.75, 1.1, 1.7, 2.25, 3.2) == pytest.approx(
        [0.25, 1, 0.1, 0.5, 1], abs=0.002
    )
    assert np.ptp(during(samples, 1.5, 1.6)) == pytest.approx(0.2, abs=0.002)
    assert not during(samples, 3.3, 3.5).any()


def test_notes_keep_to_their_shot_and_their_times():
    moving = {"duration": 1, "animation": {"tracks": {"reveal": {0: 0, 0.8: 4}}}}
    notes = {"notes": "major", "from": 0.3, "until": 0.7}
    shots = [moving, {**moving, "sound": "notes"}, moving, {**moving, "sound": notes}]
    samples = heard(filmed({"shots": shots}))
    sounding = np.flatnonzero(samples) / RATE
    early, late = sounding[sounding < 3], sounding[sounding >= 3]
    assert [*early[[0, -1]], *late[[0, -1]]] == pytest.approx([1.2, 2, 3.4, 3.7], abs=0.005)


def speech_like():
    """Bursts of noise with a silence among them, and peaks far above their loudness."""
    noise = np.random.default_rng(1).laplace(size=3 * RATE // 2)
    times = np.arange(len(noise)) / RATE
    smoothed = np.convolve(noise, np.hanning(7), "same")
    return 0.01 * smoothed * np.sin(2 * np.pi * 2 * times) ** 4 * (np.abs(times - 0.75) > 0.25)


@pytest.mark.parametrize(("ending", "lufs"), [("mp4", -14), ("webm", -14), ("mov", -30)])
def test_a_film_has_its_loudness_and_no_true_peak_over_minus_one(ending, lufs):
    scene = {"sound": wav_file("a.wav", speech_like()), "animation": {"duration": "sound"}}
    said = warnings_of(lambda: filmed(scene, ending, loudness=lufs))
    loudness, peak = metered(f"output/scene.{ending}")
    assert loudness == pytest.approx(lufs, abs=0.3)
    assert (-3 < peak <= -1) if lufs == -14 else peak < -10
    assert not any("LUFS" in warning for warning in said)


def test_a_tone_is_as_loud_as_the_standard_says_and_the_studio_plays_it_so():
    # EBU Tech 3341's first test: a 1 kHz sine at -23 dBFS in both channels is -23 LUFS.
    tone = 1e-3 * np.sin(2 * np.pi * 1000 * np.arange(RATE) / RATE)
    scene = {**BARE, "sound": wav_file("a.wav", 500 * tone), "animation": {"duration": 1}}
    scene["outputs"] = ["png", {"format": "mp4", "loudness": "-23 LUFS"}]
    with wave.open(io.BytesIO(soundtrack_wav(load(scene)._scene))) as file:
        samples = np.frombuffer(file.readframes(RATE), "<i2") / 32767
    assert 20 * np.log10(samples.max()) == pytest.approx(-23, abs=0.1)


def test_peaks_between_samples_are_limited_and_a_shortfall_is_reported():
    # Every sample of this wave is 3 dB under its peaks.
    wave = np.sin(np.pi * (np.arange(RATE) / 2 + 1 / 4))
    bursts = 0.5 * wave * (np.arange(RATE) % (RATE // 4) < 200)
    scene = {"sound": wav_file("a.wav", bursts), "animation": {"duration": 1}}
    said = " ".join(warnings_of(lambda: filmed(scene, loudness=-9)))
    loudness, peak = metered("output/scene.mov")
    assert -2 < peak <= -1
    assert float(re.search(r"reaches (\S+) LUFS and not -9", said)[1]) == pytest.approx(
        loudness, abs=0.2
    )
    advised = int(re.search(r"use loudness: (-\d+)", said)[1])
    assert "LUFS" not in " ".join(warnings_of(lambda: filmed(scene, loudness=advised)))


def test_a_part_has_the_gain_of_the_whole_film():
    scene = {"sound": wav_file("a.wav", speech_like()), "animation": {"duration": 1.5}}
    whole = heard(filmed(scene, loudness=-14))
    assert np.array_equal(
        heard(filmed(scene, loudness=-14, range=[0.2, 0.6])), during(whole, 0.2, 0.6)
    )


@pytest.mark.parametrize(
    ("sound", "words"), [("none", "has no sound"), ({**VOICE, "volume": 0}, "is silent")]
)
def test_a_loudness_with_nothing_to_measure_is_warned_of(sound, words):
    scene = {"sound": sound, "animation": {"duration": 0.2}}
    assert words in " ".join(warnings_of(lambda: filmed(scene, loudness=-14)))


def test_a_duck_with_nothing_to_make_room_for_is_warned_of():
    scene = save({"shots": [{"sound": {**MUSIC, "duck": {}}}]})
    assert "sound.music.duck has no effect" in run(scene, "--check").stderr


def test_changes_from_outside_meet_a_track():
    animation = {"duration": 9, "tracks": {"sound.music.volume": [0, 1]}}
    save({"sound": [MUSIC, {**VOICE, "from": 8}], "animation": animation})
    assert "has a track" in run("scene.yaml", "--check", "--set", "sound.music.volume=2").stderr
    assert "is dropped" in run("scene.yaml", "--check", "--set", "sound=none").stderr


def test_the_studio_adds_notes_and_renames_a_sound_in_every_shot():
    text = """
sound: {name: music, file: music.wav, duck: voice}
shots:
  - sound: {name: voice, file: voice.wav}
    animation: {tracks: {sound.music.volume: [0, 1]}}
"""
    loaded = loader(Path("scene.yaml").absolute())
    edits = [
        {"path": "sound.music.name", "value": "song"},
        {"path": "shots.0.sound.voice.name", "value": "me"},
        {"path": "shots.0.sound", "add": "notes"},
    ]
    text = apply_edits(text, edits, loaded).text
    assert "duck: me" in text and "sound.song.volume" in text and "notes: pentatonic" in text


def test_the_studio_keys_a_volume_and_follows_a_new_name():
    save("1\n00:00:00,100 --> 00:00:00,300\nHello", "talk.srt")
    text = """
sound: [{name: voice, file: voice.wav}, {name: music, file: music.wav, duck: {under: voice}}]
animation: {duration: 9, captions: talk.srt}
"""
    loaded = loader(Path("scene.yaml").absolute())
    edits = [
        {"path": "sound.music.volume", "key": 9},
        {"path": "sound.music.name", "value": "song"},
        {"path": "sound.voice.name", "value": "me"},
        {"path": "animation.duration", "yaml": "sound"},
    ]
    text = apply_edits(text, edits, loaded).text
    _, scene = loaded(text)
    assert "under: me" in text and "duration: sound" in text
    lanes = timeline(scene)
    assert [(track["title"], track["keys"][0]["time"]) for track in lanes["tracks"]] == [
        ("song · Volume", 3)
    ]
    assert [(each["time"], each["end"]) for each in lanes["captions"]] == [(0.1, 0.3)]
    shown = {control["path"]: control for control in flattened(controls(scene))}
    assert shown["sound.song.volume"]["canKey"] and not shown["sound.song.fade"]["canKey"]
    assert shown["animation.duration"]["text"] == "sound"
    assert shown["animation.captions"]["text"] == "talk.srt"
    with pytest.raises(render.SceneError, match=r"come from talk\.srt"):
        apply_edits(text, [{"path": "animation.captions", "caption": [1, "More"]}], loaded)
