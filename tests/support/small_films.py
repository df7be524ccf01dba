"""Tiny films, drawn in this process, for the tests of whatever changes in time."""

import numpy as np

from render.draw.pixels import unpremultiply
from render.draw.viewport import Page
from render.engine.scene import SceneRenderer
from tests.support.helpers import load

# A route from (0, 0) to (9, 0) on black, which just fills the width of the picture.
LINE = {
    "simulation": {"kind": "route", "cells": [[x, 0] for x in range(10)]},
    "canvas": {"background": "black"},
    "camera": {"center": [4.5, 0], "span": 10},
}


def film(scene, fps, size=20):
    """Draw every frame of a scene, as frames × rows × columns × RGBA integers."""
    renderer = SceneRenderer(load(scene)._scene)
    frames = renderer.frames(Page(size, size), fps, renderer.timeline.frame_times(fps), 1)
    return np.array([unpremultiply(frame, alpha=True) for frame in frames], int)
