"""A small scene on black to try marks in, and ways to measure its picture."""

import numpy as np

from tests.support.helpers import FIRST_SQUARES

BLACK, WHITE, RED, BLUE = [0, 0, 0, 255], [255] * 4, [255, 0, 0, 255], [0, 0, 255, 255]


def scene(*layers, span=7, simulation=None, **keys):
    return {
        "simulation": simulation or {"limit": 7},
        "canvas": {"background": "black"},
        "camera": {"center": [0, 0], "span": span},
        "layers": list(layers),
        **keys,
    }


def along(move, share):
    (x, y), (to_x, to_y) = FIRST_SQUARES[move : move + 2]
    return x + (to_x - x) * share, y + (to_y - y) * share


def ink(image):
    """The box around everything that is not background: left, top, right, bottom."""
    rows, columns = np.nonzero((image != image[0, 0]).any(axis=-1))
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def to_linear(levels):
    share = np.asarray(levels) / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)
