"""A cache that was chosen from sample pictures must check each real picture before it is used."""

import numpy as np
import pytest

from render.base.colour import Colour
from render.base.lattices import SQUARE
from render.draw.cells.colours import ByCell
from render.draw.frame_cache.compositor import Compositor
from render.draw.picture import Group, Picture
from render.draw.raster.painter import Painter
from render.draw.raster.rasteriser import COMPILED, PLAIN
from render.draw.shapes import DISC, Grid, Instances, Outline, Strokes
from render.draw.viewport import Page, Viewport

PAGE = Page(60, 60)
VIEW = Viewport(PAGE.trimmed, (0, 0), 2.3)
CELL = (Grid(SQUARE, ByCell(np.array([[0, 0]]), np.array([[255, 255, 255, 255]], np.uint8))),)
FAINT_HEAD = Instances.of(DISC, np.zeros((1, 2)), 6, (255, 0, 0, 90))


def picture(*shapes_of_each_group):
    groups = (Group(str(n), "layer", VIEW, shapes) for n, shapes in enumerate(shapes_of_each_group))
    return Picture(PAGE, Colour(0, 0, 60), tuple(groups))


def line(red, **changes):
    strokes = Strokes.plain(np.array([[-9.0, -3]]), np.array([[9.0, 4]]), Colour(red, 200, 0), 0.2)
    return (strokes._replace(**changes),)


RECOLOURED = [picture(line(0)), picture(line(99))]
SURPRISES = {
    "a line that must stay bright": (RECOLOURED, picture(line(5, stays_bright=True))),
    "a translucent arrowhead": (RECOLOURED, picture(line(5, head=FAINT_HEAD))),
    "cells that lose the layer below": (
        [picture(line(0), CELL), picture(line(99), CELL)],
        picture((), CELL),
    ),
}


@pytest.mark.parametrize("case", SURPRISES)
def test_a_frame_unlike_the_samples_equals_the_still(case):
    samples, surprise = SURPRISES[case]
    frame = Compositor(samples).begin(surprise)()
    assert np.abs(frame.astype(int) - Painter(surprise).paint()).max() <= 1


@pytest.mark.parametrize("rasteriser", [PLAIN, COMPILED])
@pytest.mark.parametrize("blend", ["normal", "screen"])
def test_lines_do_not_build_up_on_the_rim_of_a_clip(rasteriser, blend):
    # Five white lines lie on each other, and the clip takes in half of column 30.
    ends = np.tile([[9.0, 0]], (5, 1))
    lines = Strokes.plain(-ends, ends, Colour(255, 255, 255), 4)
    clip = Outline.polygon([(0, 0), (30.5, 0), (30.5, 60), (0, 60)])
    group = Group("0", "layer", VIEW, (lines,), blend=blend, clip=clip)
    pixels = Painter(Picture(PAGE, Colour(0, 0, 0), (group,)), rasteriser).paint()
    assert pixels[30, 29:32, 0].tolist() == pytest.approx([255, 128, 0], abs=1)
