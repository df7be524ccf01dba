"""Comparisons with the work of earlier releases, which is kept in tests/frozen."""

import numpy as np

import render
from tests.support.helpers import pixels


def holds(now, then):
    """Whether `now` has all of `then`. Keys may have been added, but not removed or changed."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def looks_like(scene, picture, time=None):
    """Whether a scene still looks like a square picture file, allowing for edges."""
    expected = pixels(picture)
    difference = np.abs(render.frame(scene, len(expected), time)[..., :3] - expected)
    return difference.max() <= 32 and difference.mean() < 1
