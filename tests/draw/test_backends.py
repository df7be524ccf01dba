"""Viewports, clips and effects mean the same to every backend."""

from pathlib import Path

import numpy as np
import pytest

from render.base.colour import WHITE, Colour
from render.base.lattices import SQUARE
from render.draw.cells.colours import ByCell
from render.draw.effects.dissolve import Dissolve
from render.draw.picture import Group, Picture, draw
from render.draw.pixels import unpremultiply
from render.draw.raster.painter import Painter, paint_strips
from render.draw.shapes import Grid, Outline, Strokes
from render.draw.text.glyphs import built_in_typeface, set_line
from render.draw.vector.pdf import pdf_bytes
from render.draw.vector.svg import svg_lines
from render.draw.viewport import Page, Rect, Viewport
from render.style.text.typesetting import upright_text
from tests.support.helpers import pdf_pixels, svg_pixels

PAGE = Page(200, 100)
LEFT = Viewport(Rect(0, 0, 100, 100), (0, 0), 20)
RIGHT = Viewport(Rect(100, 0, 100, 100), (0, 0), 40)
RED, BLUE = Colour(255, 0, 0), Colour(0, 0, 255)


def square(colour):
    return Grid(SQUARE, ByCell(np.array([[0, 0]]), np.array([colour], np.uint8)))


class Redden:
    """Turns the page's top 50 rows to full red."""

    def prepare(self, group, rasteriser):
        def post_effect(pixels, tile):
            pixels[: max(0, 50 - tile.top)] = [0, 0, 255, 255]

        return post_effect


def as_strips(picture):
    return np.concatenate(list(paint_strips(picture, 7, lambda p: unpremultiply(p, True), 2, max)))


def as_pdf(picture):
    return pdf_pixels(pdf_bytes(picture, 1), 200)


def as_svg(picture):
    Path("a.svg").write_text("\n".join(svg_lines(picture, "", 1, "")))
    return svg_pixels("a.svg", 200)


every_backend = pytest.mark.parametrize("drawn", [as_strips, as_pdf, as_svg])


def extent(image, colour):
    """Left, top, right and bottom of a colour, to the nearest 5 pixels."""
    y, x = np.nonzero(np.abs(image - np.array(colour)).max(axis=-1) < 40)
    return [5 * round(edge / 5) for edge in (x.min(), y.min(), x.max() + 1, y.max() + 1)]


@every_backend
def test_each_group_has_its_own_viewport_and_clip(drawn):
    line = Strokes.plain(np.array([[-9.0, 0]]), np.array([[9.0, 0]]), BLUE, 1)
    clip = Outline.polygon([(120, 0), (180, 0), (180, 100), (120, 100)])
    groups = (Group("a", "a", LEFT, (square(RED),)), Group("b", "b", RIGHT, (line,), clip=clip))
    image = drawn(Picture(PAGE, WHITE, groups))
    assert extent(image, RED) == [40, 40, 60, 60]
    assert extent(image, BLUE) == [120, 30, 180, 70]


@every_backend
def test_an_effect_keeps_to_its_clip_and_its_place_in_the_stack(drawn):
    clip = Outline.polygon([(120, 20), (180, 20), (180, 100), (120, 100)])
    reddened = Group("a", "a", LEFT, (), effects=(Redden(),), clip=clip)
    image = drawn(Picture(PAGE, WHITE, (reddened, Group("b", "b", RIGHT, (square(BLUE),)))))
    assert extent(image, RED) == [120, 20, 180, 50]
    assert extent(image, BLUE) == [130, 30, 170, 70]
    assert image[..., 3].min() == 255


@every_backend
def test_a_dissolve_mixes_srgb_values(drawn):
    earlier = Picture(PAGE, Colour(200, 0, 40))
    image = drawn(Picture(PAGE, Colour(0, 100, 40), post_effects=(Dissolve(earlier, 0.25),)))
    assert image[50, 100].tolist() == [50, 75, 40, 255]


def test_the_same_cells_can_be_drawn_on_any_ground():
    group = Group("a", "a", LEFT, (square(RED._replace(alpha=128)),))
    for ground, expected in ((WHITE, [255, 127, 127]), (BLUE, [128, 0, 127])):
        image = unpremultiply(Painter(Picture(PAGE, ground, (group,))).paint(), alpha=False)
        assert image[50, 50].tolist() == expected
        assert image[5, 5].tolist() == list(ground[:3])


def test_text_keeps_its_words():
    lines = [set_line(words, built_in_typeface()) for words in ("a b", "c")]
    text = upright_text(lines, np.zeros((2, 2)), 1, RED, LEFT)
    assert text.strings == ("a b", "c")
    assert text.line_of_glyph.tolist() == [0, 0, 1]


def test_an_unknown_shape_is_not_taken_for_another():
    with pytest.raises(AssertionError):
        draw(("not", "a", "shape"), None)
