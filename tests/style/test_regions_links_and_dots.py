"""Regions, links, dots and vector cells match the squares in the game's table."""

import math
import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import shapely

import render
from tests.support import literal
from tests.support.helpers import at, drawn_as, picture, run, save

SIDE = 600
COLOURS = [[0, 0, 255], [255, 0, 0]]
BOARDS = ["spiral", "diamond", "diagonal", "hex"]
every_format = pytest.mark.parametrize("ending", ["png", "svg", "pdf"])


def game(*layers, board="spiral", size=13, **keys):
    simulation = {"kind": "factions", "board": {"kind": board, "size": size}}
    middle = [size // 2, -(size // 2)] if board == "diagonal" else [0, 0]
    return {
        "simulation": {**simulation, "factions": ["blue", "red"]},
        "canvas": {"background": "black"},
        "camera": {"center": middle, "span": size + 2},
        "layers": list(layers),
        **keys,
    }


def owners_of(scene, count=None):
    played = render.simulate(scene)
    return dict(
        zip(map(tuple, played.cells[:count].tolist()), played.factions.tolist(), strict=False)
    )


def in_plane(cell, board):
    x, y = cell
    return (x + y / 2, y * math.sqrt(3) / 2) if board == "hex" else (x, y)


def area_of(cells, board):
    sides, turn, radius = (6, 1 / 12, 3**-0.5) if board == "hex" else (4, 1 / 8, 2**-0.5)
    corners = (radius + 1e-9) * np.exp(1j * math.tau * (turn + np.arange(sides) / sides))
    corners = np.stack([corners.real, corners.imag], axis=1)
    return shapely.union_all([shapely.Polygon(corners + in_plane(c, board)) for c in cells])


def patch_areas(owners, board):
    patches = {id(patch): patch for patch in literal.patches(owners, board).values()}
    return [(owners[min(patch)], area_of(patch, board)) for patch in patches.values()]


def assert_shows(image, scene, areas):
    """`areas` are pairs of a colour and a shape, in the order of drawing."""
    span = scene["camera"]["span"]
    offsets = (np.arange(0, SIDE, 2) + 0.5 - SIDE / 2) * span / SIDE
    x, y = np.meshgrid(
        scene["camera"]["center"][0] + offsets, scene["camera"]["center"][1] - offsets
    )
    expected = np.zeros((*x.shape, 3))
    for colour, area in areas:
        expected[shapely.contains_xy(area, x, y)] = colour
    edges = shapely.union_all(
        [area.boundary.buffer(1.6 * span / SIDE) for _, area in areas if area.area]
    )
    clear = ~shapely.contains_xy(edges, x, y)
    assert expected[clear].any(axis=1).sum() > 100
    assert np.abs(image[::2, ::2, :3] - expected)[clear].max() < 20


@pytest.mark.slow
@every_format
@pytest.mark.parametrize("board", BOARDS)
def test_regions_are_the_revealed_patches_with_their_holes(ending, board):
    layer = {"mark": "regions", "inset": 0.15, "outline": {"color": "white", "width": 0.14}}
    scene = game(layer, board=board, reveal=60)
    patches = patch_areas(owners_of(scene, 60), board)
    inset = [(COLOURS[owner], area.buffer(-0.15, join_style="mitre")) for owner, area in patches]
    outlines = [([255] * 3, area.boundary.buffer(0.07)) for _, area in inset]
    assert_shows(drawn_as(ending, scene, SIDE), scene, inset + outlines)


@every_format
def test_a_walks_patches_have_holes_and_round_corners(ending):
    scene = game({"mark": "regions", "color": "red", "round": 0.4}, size=9)
    scene["simulation"] = {"limit": 36}
    patches = patch_areas(owners_of(scene), "spiral")
    assert any(area.interiors for _, area in patches)
    image = drawn_as(ending, scene, SIDE)
    visited = owners_of(scene)
    for cell in np.ndindex(9, 9):
        is_visited = (cell[0] - 4, cell[1] - 4) in visited
        assert at(image, cell[0] - 4, cell[1] - 4, 11)[0] == 255 * is_visited
    lone = game({"mark": "regions", "color": "red", "round": 0.4}, size=5)
    lone["simulation"] = {"piece": "wazir", "limit": 9}
    ((_, area),) = patch_areas(owners_of(lone), "spiral")
    # Opening rounds the outer corners, and closing the inner ones.
    rounded = [([255, 0, 0], area.buffer(-0.4).buffer(0.8).buffer(-0.4))]
    assert_shows(drawn_as(ending, lone, SIDE), lone, rounded)


def test_patches_that_meet_leave_no_seam_and_each_is_one_shape():
    scene = game({"mark": "regions", "color": "white"}, size=21)
    scene["camera"]["rotate"] = 0.03
    whole = picture({**scene, "layers": [{"mark": "cells", "color": "white"}]}, SIDE)
    inside = np.lib.stride_tricks.sliding_window_view(whole[..., 0], (3, 3)).min(axis=(2, 3)) == 255
    assert picture(scene, SIDE)[1:-1, 1:-1][inside].min() >= 235  # a seam would be 191
    scene["camera"]["span"] = 40
    (svg,) = render.write(render.load(scene), "a.svg")
    assert svg.read_text().count("<path") == len(patch_areas(owners_of(scene), "spiral"))


@every_format
@pytest.mark.parametrize("angle", [0, 1 / 6, "contour"])
def test_hatching_keeps_inside_each_patch(ending, angle):
    hatch = {"spacing": 0.5, "width": 0.2, "angle": angle}
    scene = game({"mark": "regions", "hatch": hatch, "where": "island > 3"}, size=9)
    areas = []
    for owner, area in patch_areas(owners_of(scene), "spiral"):
        if angle == "contour":
            depths = 0.1 + 0.5 * np.arange(9)
            lines = [area.buffer(-depth, join_style="mitre").boundary for depth in depths]
        else:
            level = shapely.MultiLineString([[(-9, y), (9, y)] for y in np.arange(-8.75, 9, 0.5)])
            turned = shapely.affinity.rotate(level, 360 * angle, (0, 0))
            lines = [area.buffer(-0.1, join_style="mitre").intersection(turned)]
        if area.area > 3.5:
            areas.append((COLOURS[owner], shapely.union_all(lines).buffer(0.1)))
    assert_shows(drawn_as(ending, scene, SIDE), scene, areas)


def test_the_islands_of_red_and_black():
    layer = {"mark": "regions", "where": "30 < island < 450"}
    scene = game(layer, size=199)
    (svg,) = render.write(render.load(scene), "a.svg")
    patches = {
        id(patch): len(patch) for patch in literal.patches(owners_of(scene), "spiral").values()
    }
    assert svg.read_text().count("<path") == sum(30 < size < 450 for size in patches.values()) > 0


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("piece", ["auto", "ferz"])
def test_links_join_the_revealed_squares_of_one_owner(board, piece):
    layer = {"mark": "links", "piece": piece, "width": 0.2, "color": "white", "where": "x != 2"}
    scene = game(layer, board=board, size=11, reveal=50, trail=40)
    shown = list(owners_of(scene, 50).items())[-40:]
    leaps = literal.moves(["knight" if piece == "auto" else piece], board, literal.LEAPERS)
    lines = [
        [in_plane(a, board), in_plane(b, board)]
        for (a, owner), (b, other) in combinations(shown, 2)
        if owner == other and (a[0] - b[0], a[1] - b[1]) in leaps
    ]
    lines = [line for line in lines if 2 not in (line[0][0], line[1][0])]
    assert_shows(
        picture(scene, SIDE), scene, [([255] * 3, shapely.MultiLineString(lines).buffer(0.1))]
    )


def test_a_riders_links_reach_along_its_lines_in_the_owners_colour():
    scene = game({"mark": "links", "piece": "rook", "width": 0.2, "where": "faction == 1"}, size=9)
    reds = [cell for cell, owner in owners_of(scene).items() if owner]
    lines = [(a, b) for a, b in combinations(reds, 2) if a[0] == b[0] or a[1] == b[1]]
    assert_shows(
        picture(scene, SIDE), scene, [(COLOURS[1], shapely.MultiLineString(lines).buffer(0.1))]
    )


def test_a_links_direction_is_the_same_from_either_end():
    colour = {"by": "direction", "domain": [0, 0.25], "palette": ["lime", "white"]}
    scene = game({"mark": "links", "piece": "wazir", "color": colour}, size=9)
    image = picture(scene, SIDE)
    owners = owners_of(scene)
    for (x, y), owner in owners.items():
        for dx, dy, expected in ((1, 0, [0, 255, 0]), (0, 1, [255] * 3)):
            is_linked = owners.get((x + dx, y + dy)) == owner
            assert at(image, x + dx / 2, y + dy / 2, 11)[:3].tolist() == (
                expected if is_linked else [0] * 3
            )


@pytest.mark.parametrize(
    ("shape", "area", "middle", "side", "corner"),
    [
        ("disc", math.pi / 4, 1, 1, 0),
        ("ring", None, 0, 1, 0),
        ("square", 1, 1, 1, 1),
        ("diamond", 0.5, 1, 1, 0),
        ("hexagon", math.sqrt(3) / 2, 1, 1, 0),
        ("plus", None, 1, 1, 0),
        ("cross", None, 1, 0, 1),
    ],
)
@every_format
def test_the_shapes_of_dots(ending, shape, area, middle, side, corner):
    scene = game({"mark": "dots", "shape": shape, "width": 2, "color": "white"}, size=1)
    image = drawn_as(ending, scene, 300)
    found = [at(image, *point, 3)[0] / 255 for point in ((0, 0), (0.9, 0), (0.8, 0.8))]
    assert found == [middle, side, corner]
    assert np.ptp(np.flatnonzero((image[..., 0] > 20).any(axis=0))) == pytest.approx(200, abs=3)
    if area:
        assert image[..., 0].sum() / 255 / 200**2 == pytest.approx(area, rel=0.01)


@pytest.mark.parametrize("board", ["spiral", "hex"])
@pytest.mark.parametrize("ending", ["svg", "pdf"])
def test_cells_can_be_shapes(ending, board):
    scene = game({"mark": "cells", "vector": True}, board=board)
    owners = owners_of(scene)
    areas = [
        (COLOURS[owner], area_of([c for c in owners if owners[c] == owner], board))
        for owner in (0, 1)
    ]
    assert_shows(drawn_as(ending, scene, SIDE), scene, areas)
    data = Path(f"output/scene.{ending}").read_bytes()
    assert not re.search(rb"<image|/Subtype /Image", data)


@pytest.mark.parametrize(
    ("layer", "size", "cause"),
    [
        ("regions", 20_001, "squares, for regions"),
        ("links", 20_001, "possible links"),
        ({"mark": "regions", "hatch": 0.01}, 999, "cells of hatching"),
        ({"mark": "cells", "vector": True}, 701, "cells drawn as shapes"),
    ],
)
def test_a_look_too_heavy_for_its_board_is_refused(layer, size, cause):
    done = run(save(game(layer, size=size)), "-o", "a.svg", status=2)
    assert cause in done.stderr and "smaller board" in done.stderr
    assert "scene.yaml:" in done.stderr
    assert not Path("a.svg").exists()
