"""Moving captions and keyframes, keyframes of the camera, and waveforms, with no browser."""

import wave
from functools import partial
from pathlib import Path

import numpy as np
import pytest
import yaml

import render
from render.base.errors import SceneError
from render.studio.controls.timeline import timeline
from render.studio.edit.operations import apply_edits
from render.studio.edit.revision import load_scene_text
from render.studio.preview.sound import waveforms

GAME = "simulation: {limit: 40}\n"


def scene_of(text):
    return load_scene_text(text, Path("scene.yaml").absolute())[1]


def after(text, *edits):
    load = partial(load_scene_text, file=Path("scene.yaml").absolute())
    return yaml.safe_load(apply_edits(text, edits, load).text)


@pytest.mark.parametrize(
    ("before", "change", "expected"),
    [
        ("{1: A, 2: ''}", {"move caption": [0, 2.5]}, {2.5: "A", 3.5: ""}),
        ("{1: A, 2: ''}", {"move caption": [0, 3]}, {3: "A"}),
        ("{0: A, 2: B}", {"move caption": [1, 99]}, {0: "A", 3.9: "B"}),
        ("{0: A, 2: B}", {"move caption": [1, 0]}, {0: "A", 0.1: "B"}),
        ("{0: A, 1: '', 2: B, 3: ''}", {"move caption": [2, 0.5]}, {0: "A", 0.5: "B", 1.5: ""}),
        ("{0: A, 1: '', 2: B}", {"move caption": [0, 1.5]}, {1.5: "A", 2: "B"}),
        ("{0: A, 1: '', 2: B, 3: ''}", {"caption": [2, None]}, {0: "A", 1: ""}),
        ("{0: A, 2: B, 3: ''}", {"caption": [2, None]}, {0: "A", 3: ""}),
        ("{1: A, 2: ''}", {"caption": [1, None]}, None),
        (
            "{1: {text: '*A*', markup: true}}",
            {"caption": [1, "$a_{n}$"]},
            {1: {"text": "$a_{n}$", "markup": True}},
        ),
        ("{}", {"caption": [4, "{moves} of {1, 2}"]}, {3.9: "{moves} of {{1, 2}}"}),
    ],
)
def test_a_caption_keeps_its_end_and_time_to_show(before, change, expected):
    text = f"animation: {{duration: 4, captions: {before}}}"
    edited = after(text, {"path": "animation.captions", **change})
    assert edited["animation"].get("captions") == expected


def test_a_shot_that_ends_where_a_caption_starts_still_shows_it():
    text = "shots: [{duration: 4, animation: {captions: {0: A, 2: B}}}]"
    edited = after(text, {"path": "shots.0.duration", "value": 2})
    assert edited["shots"][0]["animation"]["captions"] == {0: "A", 1: "B"}


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("{0: A, 1: B, 3: ''}", [{0: "A", 1: "B"}, {1.5: "Z"}, None]),
        ("{0: A, 2: B}", [{0: "A"}, {0: "B", 1.5: "Z"}, None]),
        ("{1: A, 2.5: B, 3: ''}", [{1: "A"}, {0.5: "B", 1: "", 1.5: "Z"}, None]),
        ("{2.5: A, 3: B, 4.5: C}", [None, {0.5: "A", 1: "B", 1.5: "Z"}, {0.5: "C"}]),
        ("{2: A, 7: B}", [{0.5: "A", 1.75: "B"}, {1.5: "Z"}, None]),  # The film now ends at 6 s.
    ],
)
def test_captions_keep_their_moments_of_the_film_when_their_shot_is_cut_short(before, expected):
    text = f"""shots:
      - {{duration: 8, animation: {{captions: {before}}}}}
      - {{duration: 2, animation: {{captions: {{1.5: Z}}}}}}
      - {{duration: 2}}"""
    shots = after(text, {"path": "shots.0.duration", "value": 2})["shots"]
    assert [shot.get("animation", {}).get("captions") for shot in shots] == expected


SHOTS = """\
shots:
  - duration: 2
    animation: {tracks: {layers.path.width: {0: 0.1, 1: 0.5, ease: in}}}
  - {duration: 2, animation: {tracks: {layers.0.width: {2: 0.3}}}}
  - {duration: 2, layers: [cells]}
"""


def test_a_keyframe_joins_another_shots_track_with_its_ease_or_is_refused():
    move = {"path": "shots.0.layers.path.width", "move key": [1, 2.5]}
    first, second, _ = after(SHOTS, move)["shots"]
    assert first["animation"]["tracks"] == {"layers.path.width": {0: 0.1, "ease": "in"}}
    joined = {0.5: {"value": 0.5, "ease": "in"}, 2: 0.3}
    assert second["animation"]["tracks"] == {"layers.0.width": joined}
    assert (
        after(SHOTS, {**move, "move key": [1, 2]})["shots"][1] == yaml.safe_load(SHOTS)["shots"][1]
    )
    with pytest.raises(SceneError, match="Shot 3 does not have the setting"):
        after(SHOTS, {**move, "move key": [1, 5]})


def test_a_films_caption_that_a_shot_hides_is_marked():
    text = "animation: {captions: {0: A, 3: B}}\nshots: [{duration: 2}, {duration: 2, caption: C}]"
    assert [caption["isHidden"] for caption in timeline(scene_of(text))["captions"]] == [
        False,
        True,
    ]


def difference(first, second, time):
    a, b = (render.frame(render.load(scene), (60, 60), time) for scene in (first, second))
    return np.abs(a.astype(int) - b).mean()


@pytest.mark.parametrize(
    ("tracks", "path"),
    [
        ("camera.span: {0: auto, 4: 3}", "camera.span"),
        ("camera.center: {0: auto, 4: [3, 1]}", "camera.center"),
        ("camera.center: {0: [0, 0], 4: [3, 1]}, camera.span: {0: 20, 4: 3}", "camera.center"),
    ],
)
def test_a_new_keyframe_leaves_the_camera_where_it_was(tracks, path):
    text = GAME + f"animation: {{duration: 4, tracks: {{{tracks}}}}}"
    edited = after(text, {"path": path, "key": 1.5})
    assert 1.5 in edited["animation"]["tracks"][path]
    for time in (0, 0.7, 1.5, 3, 4):
        assert difference(yaml.safe_load(text), edited, time) < 0.1


@pytest.mark.parametrize(
    ("parts", "camera"),
    [
        ("", "camera"),
        ("shots: [{duration: 1}, {duration: 3}]", "camera"),
        ("panels: [{}, {}]", "panels.1.camera"),
    ],
)
def test_a_kept_view_leaves_the_other_keyframes_views_alone(parts, camera):
    text = GAME + f"animation: {{tracks: {{{camera}.span: {{0: auto, 4: 5}}}}}}\n{parts}"
    edited = after(text, {"path": camera, "view": [2, [3, 1], 8]})
    differences = [difference(yaml.safe_load(text), edited, time) for time in (0, 2, 4)]
    assert differences[0] == differences[2] == 0 < differences[1]


def test_notes_are_measured_again_only_if_the_moves_land_otherwise():
    def version(end, width):
        film = f"sound: notes\nanimation: {{tracks: {{reveal: [0, {end}]}}}}\n"
        return timeline(scene_of(film + f"layers: {{mark: path, width: {width}}}"))["soundVersion"]

    assert version(9, 0.1) == version(9, 0.5) != version(20, 0.5)


def test_a_waveform_is_the_sound_as_it_is_heard():
    with wave.open("tone.wav", "wb") as file:
        file.setparams((1, 2, 48_000, 0, "NONE", ""))
        file.writeframes(np.repeat(np.int16([16384, 0]), 24_000).tobytes())
    text = "shots: [{duration: 1}, {duration: 3, sound: {file: tone.wav, from: 1, volume: 0.5}}]"
    scene = scene_of(text)
    assert waveforms(scene) == [[0.25] * 50 + [0] * 50]
    (sound,) = timeline(scene)["sounds"]
    assert (sound["name"], sound["start"], sound["time"], sound["end"]) == ("tone.wav", 1, 1, 2)
