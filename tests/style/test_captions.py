"""Captions are drawn clear of the edges, and exported as subtitles."""

import numpy as np
import pytest

import render
from tests.support.helpers import folder_of_frames, run, save

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

BARE = {"simulation": {"limit": 5}, "layers": [], "canvas": {"background": "black"}}


def film(scene, fps=4, size=8):
    outputs = [{"format": "frames", "fps": fps, "size": size}]
    (path,) = render.write(render.load({**BARE, **scene, "outputs": outputs}))
    return folder_of_frames(path)


def test_captions_are_on_a_plate_clear_of_a_phones_buttons():
    captions = {0.5: "A knight always jumps to the lowest square that it has not visited.", 1: ""}
    scene = {
        "canvas": {"background": "white"},
        "animation": {"duration": 1.5, "captions": captions},
    }
    frames = film(scene, 2, "270x480")[..., 0]
    assert [(frame < 60).any() for frame in frames] == [False, True, False]
    rows, columns = np.nonzero(frames[1] < 60)
    assert rows.max() < 0.8 * 480 and columns.min() > 0.12 * 270 and columns.max() < 0.88 * 270
    assert frames[1, rows.min() : rows.max(), columns.min() : columns.max()].max() > 200


def test_a_subtitle_file_as_a_shots_caption_gets_a_warning():
    said = run(save({"shots": [{"caption": "talk.srt"}]}), "--check").stderr
    assert "animation: {captions: talk.srt}" in said


def test_subtitles():
    shots = [{"duration": 2}, {"duration": 60}, {"duration": 1.5, "caption": "{moves} moves\n\n2"}]
    scene = {**BARE, "animation": {"captions": {1: "One", 3: ""}}, "shots": shots}
    (path,) = render.write(render.load(scene), "a.srt")
    assert path.read_text(encoding="utf-8").strip().split("\n\n") == [
        "1\n00:00:01,000 --> 00:00:03,000\nOne",
        "2\n00:01:02,000 --> 00:01:03,500\n5 moves\n2",
    ]
