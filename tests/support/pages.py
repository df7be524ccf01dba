"""Small scenes to lay out on a page, and ways to find things in their pictures."""

import numpy as np
import pypdfium2

import render

SHORT = {"simulation": {"limit": 40}}
BARE = {**SHORT, "layers": [], "canvas": {"background": "white"}}
RED, BLUE, WHITE = [255, 0, 0], [0, 0, 255], [255, 255, 255]


def frame(scene, size=200, time=None):
    """Draw a scene's plain data, as rows × columns × RGB integers."""
    return render.frame(render.load(scene), size, time)[..., :3].astype(int)


def bounds(mask):
    """The left, top, right and bottom of a mask's true pixels."""
    ys, xs = np.nonzero(mask)
    return xs.min(), ys.min(), xs.max() + 1, ys.max() + 1


def where(image, colour):
    """The left, top, right and bottom of the pixels that have exactly this colour."""
    return bounds((image == colour).all(axis=-1))


def pdf_text(path):
    """The text that PDFium finds on a PDF's first page."""
    return pypdfium2.PdfDocument(path)[0].get_textpage().get_text_bounded()
