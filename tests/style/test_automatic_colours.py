"""Automatic colours stand out from the background and from the colours in use."""

import numpy as np
import pytest

import render
from tests.support.helpers import (
    folder_of_frames,
    picture,
    resolved,
    video,
)

ON_BLACK = {"canvas": {"background": "black"}}


@pytest.mark.parametrize(
    "factions",
    [
        ["north", "south", {"name": "east", "color": "#c8402b"}],
        ["north", "black"],
        [{"name": "a", "color": "#1f6f8c"}, *"bcdefghijklmnop"],
    ],
)
def test_automatic_colours_avoid_those_in_use(factions):
    listed = resolved({"simulation": {"factions": factions}})["simulation"]["factions"]
    colours = np.array([list(bytes.fromhex(faction["color"][1:])) for faction in listed])
    differences = np.abs(colours[:, None] - colours).max(axis=-1) + 255 * np.eye(len(colours))
    assert differences.min() > 20


def test_a_film_has_one_automatic_palette():
    scene = {"simulation": {"limit": 0}, "camera": {"span": 3}, "layers": ["cells"]}
    scene["animation"] = {"duration": 1, "tracks": {"canvas.background": ["black", "white"]}}
    frames = folder_of_frames(*render.write(render.load(scene), "a.frames", size=9))
    assert len(np.unique(frames[:, 4, 4], axis=0)) == 1
    assert picture(scene, 9, time=1)[4, 4].tolist() == frames[0, 4, 4].tolist()


def test_automatic_colours_suit_the_black_behind_a_transparent_mp4():
    layers = ["path", {"mark": "text", "text": "{step}", "size": 0.2}, "labels"]
    scene = {"simulation": {"limit": 9}, "layers": layers}
    scene["animation"] = {"duration": 0.1, "tracks": {"reveal": [5, 9]}}
    with pytest.warns(UserWarning, match="on black"):
        render.write(
            render.load({**scene, "canvas": {"background": "transparent"}}), "a.mp4", size=200
        )
    render.write(render.load({**scene, **ON_BLACK}), "b.mp4", size=200)
    assert np.abs(video("a.mp4") - video("b.mp4")).mean() < 0.5
