"""A pen fills or outlines a wide line, and draws a faint one with a pale pen."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely

import render
from tests.support.helpers import FIRST_SQUARES, run, save

SVG = "{http://www.w3.org/2000/svg}"
# The page is 10 cells across, and the nib is a tenth of a cell.
CELL = 40
WALK = shapely.LineString(FIRST_SQUARES)
PATH = {"mark": "path", "color": "black", "width": 0.4}


def plotted(layers, wide, **scene):
    """Return each pen's lines in cells, by its colour, and what the command said."""
    output = {"format": "svg", "size": 10 * CELL, "pens": True, "pen": "4px", "wide": wide}
    page = {"canvas": {"background": "white"}, "camera": {"span": 10, "center": [0, 0]}}
    scene = {"simulation": {"limit": 7}, **page, **scene, "layers": layers, "outputs": [output]}
    said = run(save(scene)).stderr
    pens = {}
    for layer in ElementTree.parse("output/scene.svg").iter(f"{SVG}g"):
        lines = ([pair.split(",") for pair in line.get("points").split()] for line in layer)
        in_cells = ((np.array(line, float) / CELL - 5) * (1, -1) for line in lines)
        pens[layer.get("stroke")] = list(map(shapely.LineString, in_cells))
    return pens, said


def enclosed(lines):
    """The area inside closed lines that do not cross."""
    assert all(line.is_closed for line in lines)
    assert shapely.MultiLineString(lines).is_simple
    return shapely.build_area(shapely.MultiLineString(lines))


def assert_same_area(found, expected, tolerance=0.01):
    assert found.symmetric_difference(expected).area < tolerance * expected.area


def test_center_is_one_stroke_and_a_warning_that_names_the_other_ways():
    pens, said = plotted([PATH], "center")
    assert sum(line.length for line in pens["#000000"]) == pytest.approx(7 * math.sqrt(5), abs=0.01)
    assert "wide: fill" in said


@pytest.mark.parametrize("width", [0.15, 0.27, 0.95])
def test_fill_inks_the_whole_width_and_no_more(width):
    pens, said = plotted([{**PATH, "width": width}], "fill")
    strokes = shapely.MultiLineString(pens["#000000"])
    line = WALK.buffer(width / 2)
    assert_same_area(strokes.buffer(0.05), line, 0.02)
    assert strokes.length * 0.1 < 2 * line.area
    assert "warning" not in said


@pytest.mark.parametrize("wide", ["fill", "outline"])
@pytest.mark.parametrize("curve", [0, 1])
def test_a_line_whose_width_varies_covers_what_it_does_in_a_picture(wide, curve):
    width = {"by": "x", "range": [0.12, 0.7], "at": "along"}
    (lines,) = plotted([{**PATH, "width": width, "curve": curve}], wide)[0].values()
    area = enclosed(lines) if wide == "outline" else shapely.MultiLineString(lines).buffer(0.05)
    is_dark = render.frame(render.load("scene.yaml"), 10 * CELL)[..., 0] < 128
    y, x = (np.indices(is_dark.shape) + 0.5) / CELL - 5
    assert (shapely.contains_xy(area, x, -y) != is_dark).sum() < 0.03 * is_dark.sum()


def test_a_fill_that_is_made_in_tiles_has_the_same_strokes(monkeypatch):
    thin = [{**PATH, "width": 0.2}]
    (whole,) = plotted(thin, "fill", simulation={"limit": 14})[0].values()
    monkeypatch.setattr("render.draw.plotter.wide_lines._MOST_CORNERS", 20)
    (tiled,) = plotted(thin, "fill", simulation={"limit": 14})[0].values()
    assert len(tiled) == len(whole)
    assert shapely.hausdorff_distance(*map(shapely.MultiLineString, (whole, tiled))) < 0.01


@pytest.mark.parametrize("wide", ["center", "outline"])
def test_mathematics_is_written_in_single_strokes(wide):
    def lines_of(tex):
        text = {"mark": "text", "text": f"${tex}$", "markup": True, "size": 0.3, "color": "black"}
        return plotted([{**text, "position": "center"}], wide)[0]["#000000"]

    # An equals sign is two level bars, a zero is one loop, and a solid square keeps its edge.
    bars = lines_of("=")
    assert [np.ptp(bar.xy[1]) < 0.05 < 1.3 < bar.length < 2 for bar in bars] == [True, True]
    assert [loop.is_closed for loop in lines_of("0")] == [True]
    assert enclosed(lines_of(r"\blacksquare")).area > 1
    # GEOS cannot make the Voronoi diagram of this glyph.
    assert shapely.MultiLineString(lines_of(r"\boxdiag")).convex_hull.area > 1


def test_a_filled_line_leaves_room_for_a_later_one():
    pens, _ = plotted([{**PATH, "width": 0.9}, {**PATH, "color": "red"}], "fill")
    black = shapely.MultiLineString(pens["#000000"]).buffer(0.05)
    assert_same_area(black, WALK.buffer(0.45).difference(WALK.buffer(0.2)), 0.04)


@pytest.mark.parametrize("colour", ["black", {"by": "x", "at": "along"}])
def test_outline_is_one_closed_piece_with_its_holes_cut_first(colour):
    pens, said = plotted([{**PATH, "color": colour, "width": 0.2}], "outline")
    (lines,) = pens.values()
    assert_same_area(enclosed(lines), WALK.buffer(0.1), 0.02)
    assert len(lines) > 1 and all(shapely.Polygon(lines[-1]).contains(hole) for hole in lines[:-1])
    assert "warning" not in said


def test_outline_merges_copies_and_layers_and_stays_closed_at_the_edge_of_the_page():
    dot = {"mark": "dots", "at": "start", "color": "black", "width": 2}
    hole = {**dot, "color": "white", "width": 0.5}
    engraving = {**dot, "color": "red", "at": "end", "width": 0.3}
    camera = {"span": 10, "center": [3.5, 0]}
    pens, _ = plotted([PATH, dot, hole, engraving], "outline", symmetry=2, camera=camera)
    walks = shapely.union(WALK, shapely.transform(WALK, np.negative)).buffer(0.2)
    middle = shapely.Point(0, 0)
    whole = walks.union(middle.buffer(1)).difference(middle.buffer(0.25))
    on_page = shapely.transform(whole, lambda points: points - (3.5, 0)) & shapely.box(-5, -5, 5, 5)
    assert_same_area(enclosed(pens["#000000"]), on_page)
    assert enclosed(pens["#ff0000"]).area == pytest.approx(2 * math.pi * 0.15**2, rel=0.03)


def test_a_casing_cuts_an_outline_and_a_thin_line_stays_a_stroke():
    pens, _ = plotted([{**PATH, "width": 0.2, "casing": 0.1}], "outline")
    assert len(shapely.get_parts(enclosed(pens["#000000"]))) > 1
    pens, _ = plotted([{**PATH, "width": 0.1}], "outline")
    assert sum(line.length for line in pens["#000000"]) == pytest.approx(7 * math.sqrt(5), abs=0.01)


@pytest.mark.parametrize("faint", [{"opacity": 0.2}, {"color": "#00000033"}])
def test_a_faint_line_has_a_pale_pen_and_a_warning(faint):
    pens, said = plotted([{**PATH, "width": 0.1, **faint}], "center")
    assert list(pens) == ["#cccccc"]
    assert "path has faint lines" in said


def test_the_grid_of_the_axes_has_a_paler_pen_than_their_frame():
    pens, said = plotted([{"mark": "axes", "grid": True, "color": "black"}], "center")
    frame, grid = sorted(pens)
    assert frame == "#000000" and grid > "#c0c0c0"
    assert "axes has faint lines" in said


def directions(lines):
    """The angles of some straight lines, in turns from 0 up to a half."""
    steps = (np.subtract(*line.coords[:2]) for line in lines)
    return {round(math.atan2(y, x) / math.tau % 0.5, 2) for x, y in steps}


def hatched(angle):
    """The pens of a board whose two sides are red and blue."""
    factions = [{"color": "red"}, {"color": "blue"}]
    game = {"kind": "factions", "board": {"size": 7}, "factions": factions}
    layer = {"mark": "regions", "hatch": {"spacing": 0.4, "width": 0.1, "angle": angle}}
    return plotted([layer], "center", simulation=game)[0]


def test_a_list_of_angles_is_each_of_their_hatchings_together():
    both, *singles = (hatched(angle) for angle in ([0, "90deg"], 0, 0.25))
    for pen, lines in both.items():
        apart = [line for single in singles for line in single[pen]]
        assert shapely.hausdorff_distance(*map(shapely.MultiLineString, (lines, apart))) < 1e-3


def test_an_angle_can_follow_a_field():
    pens = hatched({"by": "faction", "range": [0.1, 0.3]})
    assert sorted(directions(pens["#ff0000"])) == pytest.approx([0.1])
    assert sorted(directions(pens["#0000ff"])) == pytest.approx([0.3])
