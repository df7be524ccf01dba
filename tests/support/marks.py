"""A small scene on black to try marks in, and ways to measure its picture."""

import numpy as np

from tests.support.helpers import FIRST_SQUARES

BLACK, WHITE, RED, BLUE = [0, 0, 0, 255], [255] * 4, [255, 0, 0, 255], [0, 0, 255, 255]


def scene(*layers, span=7, simulation=None, **keys):
    """A scene of these layers on black, with a fixed camera and by default a walk of 7 moves."""
    return {
        "simulation": simulation or {"limit": 7},
        "canvas": {"background": "black"},
        "camera": {"center": [0, 0], "span": span},
        "layers": list(layers),
        **keys,
    }


def along(move, fraction):
    """The point at a fraction of the way along one of the trapped knight's first moves."""
    (x, y), (to_x, to_y) = FIRST_SQUARES[move : move + 2]
    return x + (to_x - x) * fraction, y + (to_y - y) * fraction


def ink(image):
    """The box around everything that is not background: left, top, right, bottom."""
    rows, columns = np.nonzero((image != image[0, 0]).any(axis=-1))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def to_linear(levels):
    """Convert sRGB levels from 0 to 255 into linear light from 0 to 1."""
    fraction = np.asarray(levels) / 255
    return np.where(fraction <= 0.04045, fraction / 12.92, ((fraction + 0.055) / 1.055) ** 2.4)
