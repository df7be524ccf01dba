"""A symmetry and a wrap, against pictures that are drawn, turned or shifted by other means."""

import cmath
import math
import re

import numpy as np
import pikepdf
import pytest

import render
from render.draw.frame_cache.compositor import Compositor
from render.draw.raster.painter import Painter
from render.draw.raster.rasteriser import COMPILED, PLAIN
from render.draw.viewport import Page
from render.engine.scene import SceneRenderer
from tests.support.helpers import (
    at,
    drawn_as,
    load,
    pdf_pixels,
    picture,
    pixels,
    run,
    save,
    svg_pixels,
    warnings_of,
)

BLACK = {"background": "black"}
WHITE_LINE = {"mark": "path", "color": "white", "width": 0.6}
BY_STEP = {"by": "step", "palette": ["red", "lime"]}
WEAVE = {"mark": "path", "curve": 1, "width": 0.3, "casing": 0.1, "color": BY_STEP}
KALEIDOSCOPE = {"copies": 3, "mirror": True, "wedge": True}
SHORT_WALK = {"kind": "walk", "limit": 30}


def route(*cells, layer=WHITE_LINE, span=16, canvas=(), **settings):
    return {
        "simulation": {"kind": "route", "cells": [list(cell) for cell in cells]},
        "canvas": BLACK | dict(canvas),
        "camera": {"center": [0, 0], "span": span},
        "layers": [layer],
        **settings,
    }


def walk(*layers, span=12, center=(0, 0), canvas=(), **settings):
    return {
        "simulation": SHORT_WALK,
        "canvas": BLACK | dict(canvas),
        "camera": {"center": list(center), "span": span},
        "layers": list(layers),
        **settings,
    }


def solid_board(**settings):
    board = {"mark": "cells", "of": "board", "shades": ["white", "white"]}
    return walk(board, **settings)


def differing(first, second, levels=48):
    """The fraction of the pixels that differ plainly."""
    return (np.abs(first - second).max(axis=-1) > levels).mean()


# Symmetry


@pytest.mark.parametrize("colour", ["white", "#ffffff80"])
@pytest.mark.parametrize("rotate", [0, 0.1])
def test_copies_are_rotated_and_reflected_about_the_pivot(colour, rotate):
    dot = {"mark": "dots", "at": "start", "width": 1, "color": colour}
    symmetry = {"copies": 5, "center": [1, -1], "mirror": True}
    scene = route((6, 1), (7, 1), layer=dot, symmetry=symmetry)
    scene["camera"]["rotate"] = rotate
    image = picture(scene, 128)[..., 0] / (255 if colour == "white" else 128)
    for copy in range(5):
        for offset in (5 + 2j, 5 - 2j):
            point = 1 - 1j + offset * cmath.exp(1j * math.tau * copy / 5)
            point *= cmath.exp(1j * math.tau * rotate)
            assert at(image, point.real, point.imag, 16) == pytest.approx(1, abs=0.01)
    assert image.sum() == pytest.approx(10 * math.pi * 4**2, rel=0.03)


@pytest.mark.parametrize("alpha", ["", "fe"])
def test_copies_go_counter_clockwise_and_each_is_followed_by_its_reflection(alpha):
    colour = {"by": "step", "palette": ["#ff0000" + alpha, "#00ff00" + alpha]}
    dots = {"mark": "dots", "width": 2, "color": colour}
    # The first quarter turn puts the red start on the green end.
    image = picture(route((5, 0), (0, 5), layer=dots, symmetry=4), 32)
    tops = [at(image, x, y, 16)[:2].argmax() for x, y in [(5, 0), (0, 5), (-5, 0), (0, -5)]]
    assert tops == [1, 0, 0, 0]
    # At (-3, -4) are the first reflection's end, and then the second copy's start.
    mirrored = {"copies": 2, "mirror": True}
    image = picture(route((3, 4), (-3, 4), layer=dots, symmetry=mirrored), 32)
    tops = [at(image, x, y, 16)[:2].argmax() for x, y in [(3, 4), (-3, 4), (-3, -4), (3, -4)]]
    assert tops == [1, 0, 0, 1]


@pytest.mark.parametrize(
    "change",
    [
        {"opacity": 0.5},
        {"color": "#808080", "blend": "add"},
        {"opacity": {"by": "step", "range": [0.5, 0.5]}},
        {"width": 0.1, "glow": 0.5},
    ],
)
def test_opacity_blend_and_glow_apply_once_to_all_the_copies(change):
    cross = [(0, 0), (5, 0), (-5, 0), (0, 0), (0, 5), (0, -5)]
    layer = WHITE_LINE | change
    copied = picture(route((-5, 0), (5, 0), layer=layer, symmetry=4), 80)
    assert np.abs(copied - picture(route(*cross, layer=layer), 80))[30:50, 30:50].mean() < 4
    if "glow" not in change:
        assert at(copied, 0, 0, 16)[0] == pytest.approx(128, abs=1)


def test_a_wedge_keeps_only_the_first_sector():
    scene = walk(WEAVE, {"mark": "dots", "width": 0.4})
    quarter = picture(scene, 96)[:48, 48:]
    top = np.hstack([np.rot90(quarter), quarter])
    expected = np.vstack([top, np.rot90(top, 2)])
    assert differing(picture(scene | {"symmetry": {"copies": 4, "wedge": True}}, 96), expected) == 0
    top = np.hstack([quarter[:, ::-1], quarter])
    mirrored = picture(scene | {"symmetry": KALEIDOSCOPE | {"copies": 2}}, 96)
    assert differing(mirrored, np.vstack([top, top[::-1]])) == 0


@pytest.mark.parametrize(
    ("ending", "copies"), [("png", 1), ("png", 6), ("png", 7), ("pdf", 5), ("svg", 5)]
)
def test_no_hairline_shows_between_sectors(ending, copies):
    symmetry = KALEIDOSCOPE | {"copies": copies, "center": [0.3, 0.7]}
    image = drawn_as(ending, solid_board(symmetry=symmetry), 90)
    assert image[1:-1, 1:-1].min() >= (255 if ending == "png" else 250)


@pytest.mark.parametrize("ending", ["svg", "pdf"])
def test_a_narrow_wedge_shows_nothing_of_what_lies_behind_its_pivot(ending):
    scene = route((-1, 0), (-5, 0), (-5, 5), (5, 5), (5, 0), symmetry={"copies": 90, "wedge": True})
    image = drawn_as(ending, scene, 160)[..., :3]
    assert image[55:105, 55:105].max() == 0 < image.max()


def test_a_wedge_that_misses_the_art_gets_a_warning():
    with pytest.warns(UserWarning, match="the wedge holds none of layers.path"):
        picture(route((-5, -5), (-7, -4), symmetry=KALEIDOSCOPE), 20)


def test_translucent_sectors_meet_evenly():
    board = {"mark": "cells", "of": "board", "shades": ["#ffffff80", "#ffffff80"]}
    assert np.ptp(picture(walk(board, symmetry=KALEIDOSCOPE), 60)[..., 0]) <= 2


@pytest.mark.parametrize("ending", ["pdf", "svg"])
def test_translucent_sectors_meet_evenly_in_a_vector_file(ending):
    board = {"mark": "cells", "of": "board", "shades": ["#ffffff80", "#ffffff80"]}
    image = drawn_as(ending, walk(board, symmetry={"copies": 5, "wedge": True}), 60)
    assert np.abs(image[1:-1, 1:-1, 0] - 128).max() <= 4


@pytest.mark.parametrize(
    "settings",
    [
        {"layers": [{"mark": "cells", "color": "#ffffff80"}]},
        {"layers": [{"mark": "cells", "color": "#ffffff80"}], "symmetry": 1, "wrap": True},
        {"layers": [{"mark": "fill", "color": "#ffffff80"}]},
        {
            "simulation": {"kind": "factions", "board": {"size": 9}},
            "layers": [{"mark": "cells", "color": "#ffffff80"}],
        },
    ],
)
def test_a_colours_alpha_does_not_build_up_between_copies(settings):
    settings = {"symmetry": 5} | settings
    scene = walk(span=4, canvas={"wrap": settings.pop("wrap", False)}) | settings
    assert picture(scene, 40)[..., 0].max() == pytest.approx(128, abs=1)


@pytest.mark.parametrize("ending", ["png", "pdf", "svg"])
@pytest.mark.parametrize("vector", [False, True])
def test_a_copy_of_cells_whose_alpha_varies_replaces_those_under_it(ending, vector):
    # A half turn puts the cell at -x on the one at x. Their alphas are 0, 1/4, 1/2, 3/4 and 1.
    opacity = {"by": "x", "range": [0, 1]}
    cells = {"mark": "cells", "color": "white", "opacity": opacity, "vector": vector}
    line = [(x, 0) for x in range(-2, 3)]
    image = drawn_as(ending, route(*line, layer=cells, span=6, symmetry=2), 48)
    levels = [at(image, x, 0, 6)[0] for x, _ in line]
    assert levels == pytest.approx([255, 191, 128, 64, 255], abs=2)


def test_a_clipped_wrap_of_cells_whose_alpha_varies_is_whole_in_an_svg():
    cells = {"mark": "cells", "color": {"palette": ["#ff000030", "blue"]}}
    scene = walk(cells, span=4, canvas={"clip": "margin", "wrap": "half-drop"})
    scene["simulation"] = {"board": "hex", "limit": 14}
    assert np.abs(drawn_as("svg", scene, 96) - picture(scene, 96)).mean() < 1


@pytest.mark.parametrize("ending", ["pdf", "svg"])
def test_no_line_shows_between_sectors_whose_alpha_varies(ending):
    board = {"mark": "cells", "of": "board", "shades": ["#ffffff80", "#ffffff82"]}
    image = drawn_as(ending, walk(board, symmetry={"copies": 5, "wedge": True}), 60)
    assert np.abs(image[1:-1, 1:-1, 0] - 129).max() <= 4


@pytest.mark.parametrize("ending", ["pdf", "svg"])
def test_the_sectors_of_a_translucent_shaded_fill_do_not_build_up(ending):
    fill = {"mark": "fill", "color": {"by": "x", "palette": ["#ffffff40", "#ffffff42"]}}
    square = [(-9, -9), (9, -9), (9, 9), (-9, 9)]
    scene = route(*square, layer=fill, span=8, symmetry={"copies": 4, "wedge": True})
    # PDFium rounds a level clip out to whole pixels, so only an overlap of more than one counts.
    is_doubled = drawn_as(ending, scene, 60)[..., 0] > 0x44
    assert is_doubled[10].sum() <= 1


@pytest.mark.parametrize(
    "layer", [WHITE_LINE, WHITE_LINE | {"curve": 1}, WHITE_LINE | {"mark": "dots"}]
)
def test_the_faded_part_of_a_tail_does_not_erase_other_copies(layer):
    # A half turn puts the transparent start of the line on its opaque end.
    line = [(x, 0) for x in range(-6, 7)]
    fading = layer | {"opacity": {"by": "step", "domain": [5, 7], "range": [0, 1]}}
    image = picture(route(*line, layer=fading, symmetry=2), 96)
    assert [at(image, x, 0, 16)[0] for x in (-4, 4)] == [255, 255]


def test_a_transparent_stretch_of_a_copied_curve_keeps_its_straight_ends():
    line = [(x, 3) for x in range(-7, 8)]
    gap = {"by": "abs(x) > 1", "range": [0, 1], "at": "along"}
    layer = WHITE_LINE | {"width": 4, "curve": 1, "opacity": gap}
    (file,) = render.write(route(*line, layer=layer, symmetry=2), "gap.svg", size=96)
    image = svg_pixels(file, 96)
    assert [at(image, x, y, 16)[0] for y in (3, -3) for x in (-3, 0, 3)] == [255, 0, 255] * 2


@pytest.mark.parametrize("symmetry", [3, KALEIDOSCOPE])
def test_copies_of_thin_lines_stay_vectors_in_a_pdf(symmetry):
    links = {"mark": "links", "width": 0.08, "color": "white"}
    scene = walk(links, span=12, symmetry=symmetry) | {"simulation": "factions"}
    scene["outputs"] = [{"format": name, "size": 192, "dpi": 300} for name in ("png", "pdf")]
    png, pdf = render.write(scene)
    with pikepdf.open(pdf) as document:
        streams = [each for each in document.objects if isinstance(each, pikepdf.Stream)]
        assert not any(stream.get("/Subtype") == "/Image" for stream in streams)
    assert differing(pdf_pixels(pdf, 192)[..., :3], pixels(png), 96) < 0.01


def test_a_copy_shows_what_is_out_of_view_in_the_original():
    pieces = {"mark": "pieces", "color": "white"}
    seen = picture(walk(pieces, span=2, center=(-20, 0), symmetry=2) | route_to(20), 30)
    original = picture(walk(pieces, span=2, center=(20, 0)) | route_to(20), 30)
    assert original[..., 0].max() > 200
    assert differing(seen, np.rot90(original, 2)) < 0.01


def route_to(x):
    return {"simulation": {"kind": "route", "cells": [[0, 0], [x, 0]]}}


def test_labels_and_text_are_not_repeated_and_the_user_is_told():
    scene = walk({"mark": "labels", "color": "white"}, {"mark": "text", "text": "Hi"}, span=5)
    with pytest.warns(UserWarning, match="symmetry has no effect"):
        assert (picture(scene | {"symmetry": 3}, 100) == picture(scene, 100)).all()


@pytest.mark.parametrize(
    ("symmetry", "half_width"), [(4, 9.5), ({"copies": 2, "center": [-1, 0]}, 10.5)]
)
def test_the_automatic_camera_fits_all_the_copies(symmetry, half_width):
    cells = {"mark": "cells", "color": "white"}
    scene = route((8, 0), (9, 0), layer=cells, symmetry=symmetry, canvas={"margin": "10%"})
    lit = picture(scene | {"camera": {}}, 100)[50, :, 0] > 128
    assert np.flatnonzero(lit)[[0, -1]].tolist() == [10, 89]
    assert lit.sum() == pytest.approx(4 * 40 / half_width, abs=1.5)


def test_panels_shots_and_tracks_change_the_symmetry():
    scene = route((2, 1), (6, 3))
    stills = {copies: picture(scene | {"symmetry": copies}, 40) for copies in (1, 3, 5)}
    tracked = {"symmetry": 1, "animation": {"duration": 2, "tracks": {"symmetry.copies": [1, 5]}}}
    assert (picture(scene | tracked, 40, 1) == stills[3]).all()
    shots = {"shots": [{"duration": 1}, {"duration": 1, "symmetry": 5}]}
    assert (picture(scene | shots, 40, 0.5) == stills[1]).all()
    assert (picture(scene | shots, 40, 1.5) == stills[5]).all()
    panels = {"panels": [{}, {"symmetry": 5}], "layout": {"margin": 0, "gap": 0}, "symmetry": 3}
    assert (picture(scene | panels, (80, 40)) == np.hstack([stills[3], stills[5]])).all()


# Wrapping

WRAPPED = {
    "strokes": [{"mark": "path", "arrow": True}],
    "a weave": [WEAVE],
    "dots and pieces": [{"mark": "dots", "width": 1.3}, {"mark": "pieces"}],
    "cells and labels": [{"mark": "cells"}, {"mark": "labels", "of": "visited", "size": 0.8}],
    "a fill and regions": [{"mark": "fill", "color": {"by": "x"}}, {"mark": "regions"}],
    "a glow": [WHITE_LINE | {"width": 0.1, "glow": 0.3}],
}


@pytest.mark.parametrize("wrap", [True, "half-drop"])
@pytest.mark.parametrize("name", [*WRAPPED, "a kaleidoscope"])
def test_a_wrap_has_no_seam(name, wrap):
    """Moving the camera brings the corner of four tiles to the middle, where no seam can be."""
    settings = {"span": 5, "canvas": {"wrap": wrap}}
    if name == "a kaleidoscope":
        settings["symmetry"] = KALEIDOSCOPE
    layers = WRAPPED.get(name, [WEAVE])
    tile = picture(walk(*layers, **settings), 80)
    beside = tile if wrap is True else np.roll(tile, 40, axis=0)
    repeat = np.tile(np.hstack([tile, beside]), (2, 1, 1))
    moved = picture(walk(*layers, center=(2.5, -2.5), **settings), 80)
    assert np.ptp(moved[..., :3]) > 100
    assert differing(moved, repeat[40:120, 40:120], levels=12) < 0.002


def test_a_wrapped_line_of_very_many_tiny_arcs_is_not_refused():
    colour = {"by": "prime(label)", "at": "along", "palette": ["red", "blue"]}
    layer = {"mark": "path", "width": 3, "curve": 1, "color": colour}
    scene = walk(layer, span=2, canvas={"wrap": True}) | {"simulation": {"limit": 6}}
    assert picture(scene, 20).sum(axis=-1).min() > 100


def test_what_leaves_by_one_edge_comes_in_at_the_other():
    dot = {"mark": "dots", "at": "end", "width": 1, "color": "white"}
    for wrap, y in ((True, 1), ("half-drop", -4)):
        image = picture(route((0, 0), (32, 21), layer=dot, span=10, canvas={"wrap": wrap}), 80)
        assert at(image, 2, y, 10)[0] == 255
        assert image[..., 0].sum() / 255 == pytest.approx(math.pi * 4**2, rel=0.03)


@pytest.mark.parametrize("wrap", [True, "half-drop"])
def test_grain_has_no_seam(wrap):
    canvas = {"background": "grey", "wrap": wrap, "grain": {"amount": 1, "size": "19%"}}
    tile = picture({"simulation": SHORT_WALK, "canvas": canvas, "layers": []}, (130, 100))[..., 0]
    beside = tile if wrap is True else np.roll(tile, 50, axis=0)
    assert np.abs(tile[:, -1] - beside[:, 0]).mean() < 1.5 * np.abs(np.diff(tile, axis=1)).mean()
    assert np.abs(tile[-1] - tile[0]).mean() < 1.5 * np.abs(np.diff(tile, axis=0)).mean()


def test_the_wallpaper_repeats_with_no_seam():
    text = render.load("wallpaper").to_yaml()
    plain = {"extends": str(save(text, "tile.yaml")), "canvas": {"grain": "none"}}
    repeat = np.tile(picture(plain, 96), (3, 3, 1))
    moved = picture(plain | {"camera": {"center": [8, -8]}}, 96)
    assert differing(moved, repeat[144:240, 144:240]) < 0.002


def test_the_endless_board_is_cut_with_a_warning_and_text_does_not_wrap():
    layers = [{"mark": "cells", "of": "board"}, {"mark": "text", "text": "Wide", "size": "60%"}]
    wrapped = walk(*layers, span=4.5, canvas={"wrap": True})
    assert "cuts layers.cells at the page's edge" in run(save(wrapped), "--check").stderr
    with pytest.warns(UserWarning, match="the board is endless"):
        assert (picture(wrapped, 40) == picture(walk(*layers, span=4.5), 40)).all()
    finite = wrapped | {"simulation": {"board": {"size": 5}}, "layers": layers[:1]}
    assert not warnings_of(lambda: load(finite))


@pytest.mark.filterwarnings("ignore:.*the board is endless")
@pytest.mark.parametrize("layer", [WEAVE, {"mark": "dots", "of": "board", "color": {"by": "x"}}])
def test_the_bleed_shows_the_neighbouring_tiles(layer):
    scene = walk(layer, span=4.5, canvas={"wrap": True}) | {"simulation": {"limit": 20}}
    scene["camera"]["rotate"] = 0.1
    image = drawn_as("png", scene, 60, bleed="10px")
    expected = np.pad(image[10:70, 10:70], ((10, 10), (10, 10), (0, 0)), "wrap")
    assert differing(image, expected) < 0.002


# Both


REPEATED = {
    "copies": walk(WHITE_LINE | {"width": 0.2}, symmetry={"copies": 3, "mirror": True}),
    "woven copies": walk(WEAVE, symmetry=2),
    "a kaleidoscope": walk({"mark": "cells"}, WEAVE, symmetry=KALEIDOSCOPE),
    "a wrap": walk(WHITE_LINE | {"width": 0.1}, span=5, canvas={"wrap": "half-drop"}),
    "both": walk(WEAVE, span=6, canvas={"wrap": True}, symmetry=KALEIDOSCOPE),
}


@pytest.mark.parametrize("ending", ["pdf", "svg"])
@pytest.mark.parametrize("name", REPEATED)
def test_vector_files_show_the_same_picture(name, ending):
    scene = REPEATED[name]
    assert differing(drawn_as(ending, scene, 160), picture(scene, 160), levels=128) < 0.02


def written(scene, **output):
    (path,) = render.write(render.load(scene | {"outputs": [{"size": 160, **output}]}))
    return path.read_bytes()


@pytest.mark.parametrize(("ending", "image"), [("pdf", b"/Subtype /Image"), ("svg", b"<image")])
def test_vector_files_hold_the_original_once_and_no_image(ending, image):
    scene = walk({"mark": "path"}, span=30) | {"simulation": {"limit": 150}}
    six = written(scene | {"symmetry": 6}, format=ending)
    assert len(six) < 1.5 * len(written(scene, format=ending))
    assert image not in six + written(REPEATED["both"], format=ending)


@pytest.mark.parametrize(
    ("settings", "cells"),
    [
        ({"symmetry": {"copies": 3, "mirror": True}}, 6 * 6),
        ({"symmetry": {"copies": 4, "wedge": True}}, 4 * 4),
        ({"span": 5, "canvas": {"wrap": True}}, 5),  # Its ends overlap, and are drawn once.
        ({"span": 5, "canvas": {"wrap": True}, "symmetry": {"copies": 4, "wedge": True}}, 4 * 4),
    ],
)
def test_a_plotter_draws_every_copy(settings, cells):
    scene = route((-2, 1), (4, 1), layer=WHITE_LINE | {"width": 0.02}, **settings)
    text = written(scene, format="svg", pens=True, pen="0.3mm").decode()
    ink = 0
    for points in re.findall(r'points="([^"]*)"', text):
        line = np.array([point.split(",") for point in points.split()], float)
        assert (line >= 0).all()
        assert (line <= 160).all()
        ink += np.hypot(*np.diff(line, axis=0).T).sum()
    assert ink == pytest.approx(cells * 160 / scene["camera"]["span"], rel=0.01)


@pytest.mark.parametrize("rasteriser", [PLAIN, COMPILED], ids=["plain", "compiled"])
@pytest.mark.parametrize("track", ["reveal", "layers.path.color.wave.phase"])
@pytest.mark.parametrize(
    "settings",
    [{"symmetry": 3}, {"symmetry": KALEIDOSCOPE}, {"span": 5, "canvas": {"wrap": True}}],
    ids=["copies", "wedge", "wrap"],
)
def test_a_film_keeps_its_caches_and_matches_its_stills(settings, track, rasteriser):
    path = {"mark": "path", "width": 0.3, "opacity": 0.8, "color": {"wave": {}}}
    values = [3, 30] if track == "reveal" else [0, 0.9]
    scene = walk(path, animation={"duration": 1, "tracks": {track: values}}, **settings)
    renderer = SceneRenderer(load(scene)._scene)
    pictures = [renderer.still(Page(64, 64), time) for time in (0, 0.3, 0.55, 1)]
    compositor = Compositor(pictures, rasteriser)
    for still in pictures:
        frame = compositor.begin(still)().astype(int)
        assert not compositor.misses
        assert np.abs(frame - Painter(still, rasteriser).paint()).mean() < 1.5
        assert differing(frame, Painter(still).paint()) < 0.01


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ({"symmetry": 6, "camera": {"lens": 3}}, "remove symmetry, or remove camera.lens"),
        ({"canvas": {"wrap": True}, "camera": {"lens": 3}}, "remove canvas.wrap, or remove"),
        ({"canvas": {"wrap": "halfdrop"}}, "half-drop"),
        ({"symmetry": 0}, "symmetry.copies"),
        ({"canvas": {"wrap": True}, "camera": {"span": 0.1}}, "use a larger camera.span"),
    ],
)
def test_what_cannot_work_is_refused_with_a_fix(scene, words):
    game = {"simulation": {"kind": "factions", "board": {"size": 9}}}
    with pytest.raises(render.SceneError, match=words):
        picture(game | scene, 20)
