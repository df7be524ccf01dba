"""The presets whose fields change in time keep their promises."""

import numpy as np

import render
from render.draw.raster.painter import Painter
from render.draw.viewport import Page
from render.engine.scene import SceneRenderer


def frames_of(preset, numbers, size):
    """Some frames of a preset's film at 30 fps, each painted afresh."""
    renderer = SceneRenderer(render.load(preset)._scene)
    cues = (renderer.timeline.at(number / 30, 30)[0] for number in numbers)
    pictures = (renderer.shot(0, 30).picture(Page(size, size), cue.now) for cue in cues)
    return np.array([Painter(picture).paint()[..., :3] for picture in pictures], int)


def test_tide_fills_the_page_and_its_seam_differs_no_more_than_its_other_frames():
    frames = frames_of("tide", [238, 239, 0, 1, 120], 120)
    before, seam, after, far = np.abs(np.diff(frames, axis=0)).mean(axis=(1, 2, 3))
    assert 0 < seam <= max(before, after) < far / 5
    edges = (frames[:, 0], frames[:, -1], frames[:, :, 0], frames[:, :, -1])
    assert all(edge.max() > 150 for edge in edges)


def test_the_head_of_comet_is_always_in_the_picture():
    frames = frames_of("comet", [0, 200, 479], 120)
    assert (frames[:, 2:-2, 2:-2].min(axis=-1).max(axis=(1, 2)) > 230).all()
