"""A small ICC profile for an ideal press, built from the ICC's specification of version 2."""

import struct

import numpy as np

_TO_XYZ = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]])
_WHITE = _TO_XYZ.sum(axis=1)


def _grid(points, channels):
    """Every point of a lookup table's grid, as rows of fractions."""
    return np.indices([points] * channels).reshape(channels, -1).T / (points - 1)


def _lab(cmyk):
    """Convert CMYK fractions to Lab, scaled as the profile stores it."""
    rgb = (1 - cmyk[:, :3]) * (1 - cmyk[:, 3:])
    x, y, z = (np.cbrt(rgb**2.2 @ _TO_XYZ.T / _WHITE).clip(4 / 29)).T
    return np.c_[(116 * y - 16) / 100, (500 * (x - y) + 128) / 255, (200 * (y - z) + 128) / 255]


def _cmyk(lab):
    """Convert Lab, scaled as the profile stores it, to CMYK fractions."""
    y = (100 * lab[:, 0] + 16) / 116
    roots = np.c_[y + (255 * lab[:, 1] - 128) / 500, y, y - (255 * lab[:, 2] - 128) / 200]
    linear = np.where(roots > 4 / 29 + 1e-6, roots**3, 0) * _WHITE @ np.linalg.inv(_TO_XYZ).T
    rgb = linear.clip(0, 1) ** (1 / 2.2)
    light = rgb.max(axis=1, keepdims=True)
    return np.c_[(light - rgb) / light.clip(1e-6), 1 - light]


def _table(convert, points, inputs):
    """An 8-bit lookup table that samples a conversion."""
    values = np.rint(255 * convert(_grid(points, inputs)).clip(0, 1)).astype(np.uint8)
    outputs = values.shape[1]
    identity = struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).flat)
    ramp = bytes(range(256))
    head = b"mft1" + bytes([0, 0, 0, 0, inputs, outputs, points, 0]) + identity
    return head + ramp * inputs + values.tobytes() + ramp * outputs


def profile():
    """The bytes of the profile, with tables to and from CMYK."""
    white = struct.pack(">3i", 63190, 65536, 54061)
    tags = {
        b"wtpt": b"XYZ \0\0\0\0" + white,
        b"A2B0": _table(_lab, 5, 4),
        b"B2A0": _table(_cmyk, 33, 3),
    }
    start = 132 + 12 * len(tags)
    directory = body = b""
    for name, data in tags.items():
        directory += name + struct.pack(">2I", start + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    header = struct.pack(">I4xI", start + len(body), 0x02100000) + b"prtrCMYKLab " + bytes(12)
    header = (header + b"acsp").ljust(68, b"\0") + white
    return header.ljust(128, b"\0") + struct.pack(">I", len(tags)) + directory + body
