"""Draws the built-in picture `carved-knight`, which the preset `portrait` uses.

The piece is a height field. Its head is a silhouette that is inflated like a cushion and then
carved, and its base is turned on a lathe. It is lit from the upper left, as in a studio.
Coordinates are in hundredths of the picture's width, with y down.
"""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

FILE = Path(__file__).parent.parent / "render/pictures/carved-knight.jpg"
COLUMNS, ROWS = 700, 990
PIXEL = 100 / COLUMNS
Y, X = np.mgrid[:ROWS, :COLUMNS] * PIXEL

# fmt: off
# The head in profile, from the foot of the chest, over the nose and down the back.
# A repeated point makes a sharp corner.
HEAD = [
    (30, 108), (30, 108), (24, 96), (28, 82), (42, 69), (47, 60), (47, 60), (40, 62), (32, 62),
    (26, 66), (22, 71), (16, 70), (10, 66), (8, 58), (14, 50), (22, 38), (27, 28), (35, 22),
    (35, 22), (35, 15), (38, 7), (38, 7), (44, 13), (47, 19), (47, 19), (60, 22), (73, 36),
    (79, 58), (77, 82), (73, 98), (75, 108), (75, 108),
]
MANE = [
    (44, 30), (47, 13), (47, 13), (63, 14), (81, 30), (89, 57), (86, 84), (79, 108), (79, 108),
    (60, 108), (60, 108),
]
FAR_EAR = [(29, 30), (27, 19), (28, 10), (28, 10), (35, 15), (40, 25)]
# Pairs of a height on the page and the base's radius there.
BASE = [
    (104, 0), (104.1, 26), (106, 29), (108, 29.5), (110, 28), (111, 25), (114, 25), (118, 28),
    (121, 33), (123, 35), (125, 35), (126, 33.5), (127, 36), (129, 37), (133, 37), (133.1, 0),
]
# fmt: on
BASE_X = 52


def silhouette(points):
    """Return which pixels are inside a closed curve, whose corners are cut by Chaikin's rule."""
    curve = np.array(points, float)
    for _ in range(4):
        following = np.roll(curve, -1, axis=0)
        curve = np.stack([3 * curve + following, curve + 3 * following], axis=1).reshape(-1, 2) / 4
    image = Image.new("1", (COLUMNS, ROWS))
    ImageDraw.Draw(image).polygon((curve / PIXEL).ravel().tolist(), fill=1)
    return np.asarray(image)


def blurred(values, radius):
    """Return an image under a Gaussian blur."""
    down, across = np.fft.fftfreq(ROWS)[:, None], np.fft.rfftfreq(COLUMNS)
    gain = np.exp(-2 * (np.pi * radius / PIXEL) ** 2 * (down**2 + across**2))
    return np.fft.irfft2(np.fft.rfft2(values) * gain, values.shape)


def inflated(inside):
    """Return the height of a cushion with this outline, by relaxing Poisson's equation."""
    pressure = np.zeros(inside.shape)
    for radius in (4, 2, 1, 0.5, 0.25):
        for _ in range(30):
            pressure = inside * (blurred(pressure, radius) + radius**2)
    return np.sqrt(np.maximum(pressure, 0))


def oval(x, y, long, short, degrees=0):
    """Return each pixel's distance from the centre of an ellipse, which is 1 on the ellipse."""
    turned = (X - x + 1j * (Y - y)) * np.exp(-1j * np.radians(degrees))
    return np.hypot(turned.real / long, turned.imag / short)


def bump(*ellipse):
    """Return a smooth hill of height 1 over an ellipse."""
    return np.exp(-(oval(*ellipse) ** 2))


def carved_head(inside):
    """Return the head's height, and how much light its surface reflects."""
    height = inflated(inside)
    cheek = oval(41, 48, 13, 11, -40)
    height += 2.4 / (1 + np.exp(np.minimum(16 * (cheek - 1), 50))) * np.clip((X - 27) / 20, 0, 1)
    height += 1.3 * bump(26, 47, 11, 2.2, -52) + 1.6 * bump(32, 32, 5.5, 1.8, -25)
    height += 2.2 * bump(56, 72, 22, 6, -62) - 1.6 * bump(44, 80, 18, 3, -55)
    height += 1.5 * bump(14.5, 58, 4.2, 3.2, -50)
    eye = np.clip(6 * (1 - oval(32.5, 36.5, 3.4, 2.1, -22)), 0, 1)
    height += 1.4 * bump(32.5, 36.5, 3, 2, -22) - 1.6 * bump(32.5, 36.5, 5.5, 3.6, -22)
    hollows = bump(14.5, 58, 2.4, 1.3, -55) + bump(18, 65, 7, 0.7, -38) + bump(40, 17, 5, 1.5, 80)
    glint = bump(31.6, 35.9, 0.7, 0.6)
    return height - 2 * hollows, np.clip(1 - 0.9 * hollows - 0.97 * eye, 0.02, 1) + 1.5 * glint


def lit(height):
    """Return the light from a polished surface: a key light, its highlight, and a rim light."""
    down, across = np.gradient(blurred(height, 0.2), PIXEL)
    normals = np.stack([-across, -down, np.ones_like(down)], axis=-1)
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)

    def facing(*direction):
        return np.maximum(normals @ direction / np.linalg.norm(direction), 0)

    key = 0.8 * facing(-0.7, -0.6, 0.55) ** 2 + 0.25 * facing(-0.35, -0.3, 0.85) ** 40
    return 0.015 + key + 0.3 * facing(1, 0, 0.05) ** 4


def picture():
    """Return the picture in linear light."""
    light = 0.012 + 0.2 * bump(88, 48, 70, 48, 90)
    light += np.clip((Y - 122) / 14, 0, 1) * 0.3 * bump(25, 138, 60, 20)
    light *= 1 - 0.95 * bump(64, 133, 46, 4.5) ** 0.6

    def paint(inside, shade):
        coverage = blurred(inside, 0.12)
        light[:] += coverage * (shade - light)

    head, mane, ear = map(silhouette, (HEAD, MANE, FAR_EAR))
    shadow = 1 - 0.85 * blurred(np.roll(head, 8, axis=1), 1.2)
    around = np.arctan2(Y - 66, X - 30) + 0.012 * np.hypot(Y - 66, X - 30)
    locks = np.abs(np.sin(22 * around))
    paint(mane, 0.75 * shadow * (0.15 + 0.85 * locks) * lit(0.5 * inflated(mane) + locks))
    paint(ear, shadow * lit(inflated(ear)))
    height, reflectance = carved_head(head)
    paint(head, reflectance * lit(height))
    radius = blurred(np.interp(Y, *zip(*BASE, strict=True)), 0.3)
    depth = np.sqrt(np.maximum(radius**2 - (X - BASE_X) ** 2, 0))
    paint(depth > 0.5, lit(depth))
    return np.clip(light, 0, 1)


if __name__ == "__main__":
    levels = np.rint(255 * picture() ** (1 / 2.2)).astype(np.uint8)
    Image.fromarray(levels).save(FILE, quality=85, optimize=True)
