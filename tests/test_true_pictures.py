"""What is drawn is what the scene says, in every format and at every size."""

import re
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import numpy as np
import pypdf
import pytest
from helpers import (
    FIRST_SQUARES,
    animated_image,
    at,
    drawn_as,
    folder_of_frames,
    pdf_pixels,
    picture,
    pixels,
    resolved,
    svg_pixels,
    video,
    warnings_of,
)

import render

every_format = pytest.mark.parametrize("ending", ["png", "svg", "pdf"])
ON_BLACK = {"canvas": {"background": "black"}}
# Opacity on black is linear in the pixels, so it shows t itself.
WHITE = {"color": "white", "width": 0.3}


def first_move(piece, layer):
    """One move, which for these pieces ends at (length, 0)."""
    length = piece[1]
    camera = {"center": [length / 2, 0], "span": length + 1, "rotate": 0}
    simulation = {"piece": piece, "limit": 1}
    return {**ON_BLACK, "simulation": simulation, "camera": camera, "layers": [layer]}


def along(image, length, xs):
    return np.array([at(image, x, 0, length + 1, (length / 2, 0))[0] for x in xs]) / 255


@every_format
@pytest.mark.parametrize(
    ("leap", "length", "phase"), [(3, 3, 0), (4, 1, 0.1), (8, 1, 0), (2, 2, 0)]
)
def test_every_wave_along_a_move_is_drawn(ending, leap, length, phase):
    wave = {"by": "manhattan", "wave": {"length": length, "phase": phase}, "at": "along"}
    scene = first_move([0, leap], {"mark": "path", **WHITE, "opacity": {**wave, "range": [0, 1]}})
    xs = np.linspace(0.05, leap - 0.05, 57)
    expected = (1 + np.sin(2 * np.pi * (phase + xs / length))) / 2
    assert along(drawn_as(ending, scene, 1200), leap, xs) == pytest.approx(expected, abs=0.06)


@every_format
def test_a_colour_that_is_the_same_at_both_ends_and_the_middle_still_flows(ending):
    colour = {
        "by": "manhattan",
        "wave": {"length": 3},
        "at": "along",
        "palette": ["black", "white"],
    }
    image = drawn_as(ending, first_move([0, 3], {"mark": "path", "color": colour}), 400)
    assert along(image, 3, [0.75, 2.25]) == pytest.approx([1, 0], abs=0.03)


def test_a_width_has_every_wave_too():
    width = {"by": "x", "wave": {"length": 1}, "at": "along", "range": [0.02, 0.1]}
    image = picture(first_move([0, 4], {"mark": "path", "color": "white", "width": width}), 1000)
    thickness = image[..., 0].sum(axis=0) / 255 / 200
    crests_and_troughs = [int(200 * (0.5 + x)) for x in np.arange(0.25, 4, 0.5)]
    assert thickness[crests_and_troughs] == pytest.approx([0.1, 0.02] * 4, abs=0.012)


@pytest.mark.parametrize("field", ["manhattan", "chebyshev", "minkowski", "floor(euclidean)"])
def test_whole_distances_on_hexagons_are_whole(field):
    colour = {"by": f"{field} % 2", "palette": ["black", "white"]}
    if field == "minkowski":
        colour["p"] = 1
    layers = [{"mark": "cells", "of": "board", "color": colour}]
    camera = {"span": 30, "center": [0, 0]}
    image = picture(
        {"simulation": {"board": {"kind": "hex", "size": 201}}, "camera": camera, "layers": layers},
        600,
    )
    for a, b in np.ndindex(17, 17):
        a, b = a - 8, b - 8
        steps = max(abs(a), abs(b), abs(a + b))
        distance = int((a * a + a * b + b * b) ** 0.5) if "floor" in field else steps
        if steps <= 12:
            assert at(image, a + b / 2, b * 0.75**0.5, 30)[0] == 255 * (distance % 2), (a, b)


def test_a_wider_line_always_looks_wider():
    def ink(width):
        return picture({**ON_BLACK, "layers": [{"color": "white", "width": width}]}, 100)[
            ..., 0
        ].sum()

    inks = [ink(width) for width in (0.1, 0.25, 0.3, 0.45, 0.6, 1)]
    assert (np.diff(inks) > 0).all()


@pytest.mark.parametrize("width", [0.05, 0.25, 0.6])
def test_vectors_keep_true_widths(width):
    scene = {"camera": {"span": 80}, "layers": [{"color": "white", "width": width}]}
    (path,) = render.write(render.load(scene), "a.svg", size=100)
    assert float(re.search('stroke-width="(.*?)"', path.read_text())[1]) == width * 100 / 80


@pytest.mark.parametrize(("ending", "read"), [("svg", svg_pixels), ("pdf", pdf_pixels)])
@pytest.mark.parametrize(
    "scene",
    [
        {"simulation": {"kind": "factions", "board": {"size": 49}}, "layers": ["labels"]},
        {"simulation": {"limit": 99}, "layers": [{"color": {"wave": 5, "at": "along"}}, "axes"]},
    ],
)
def test_vectors_are_the_same_at_any_dpi(scene, ending, read):
    images = []
    for dpi in (9, 1200):
        outputs = [{"format": ending, "size": "4x4in", "dpi": dpi}]
        images.append(read(*render.write(render.load({**scene, "outputs": outputs})), 900))
    assert images[1][..., 0].std() > 10
    assert np.abs(images[0] - images[1]).mean() < 0.5


def test_a_pdf_of_many_moves_has_their_colours_with_no_gradient_for_each():
    scene = {"simulation": {"choose": "manhattan", "limit": 4000}, "layers": [{"width": 0.4}]}
    scene["layers"][0]["color"] = {"by": "x", "wave": 20, "at": "along"}
    vector, raster = (drawn_as(ending, scene, 1500)[..., :3] for ending in ("pdf", "png"))
    assert np.abs(vector - raster).mean() < 3
    assert Path("output/scene.pdf").read_bytes().count(b"/ShadingType") == 0


def test_labels_that_all_drop_out_are_warned_of_but_may_fade_in_a_zoom():
    scene = {"simulation": {"kind": "factions", "board": {"size": 49}}, "layers": ["labels"]}
    (warning,) = warnings_of(lambda: render.write(render.load(scene), size=300))
    assert "layers.labels is left out" in warning
    scene["animation"] = {"duration": 0.2, "tracks": {"camera.span": [3, 300]}}
    assert warnings_of(lambda: render.write(render.load(scene), "a.gif", size=99)) == []


@pytest.mark.parametrize(
    "layers",
    [
        [{"mark": "path", "reveal": "100%"}, "pieces"],
        [{"mark": "path", "reveal": "100%"}, "path"],
        [{"mark": "dots", "reveal": "100%"}, "path"],
        [{"mark": "text", "reveal": 99, "text": "{step}"}, "cells"],
    ],
)
def test_the_camera_follows_the_walker_that_is_shown(layers):
    scene = {"simulation": {"limit": 400}, "reveal": 3, "layers": layers}
    following = picture({**scene, "camera": {"center": "follow", "span": 7}})
    assert np.array_equal(
        following, picture({**scene, "camera": {"center": list(FIRST_SQUARES[3]), "span": 7}})
    )


@pytest.mark.parametrize("board", ["spiral", "hex"])
@pytest.mark.parametrize(
    "keys", [{"width": 0.99, "color": "white"}, {"color": {"palette": "viridis"}}]
)
def test_an_endless_board_fills_the_view(board, keys):
    layers = [{"mark": "cells", "of": "board", **keys}]
    scene = {**ON_BLACK, "simulation": {"limit": 10, "board": board}, "camera": {"span": 21}}
    assert picture({**scene, "layers": layers})[..., :3].any(axis=-1).mean() > 0.99


def test_the_cost_of_a_board_follows_the_squares_in_view():
    layers = [{"mark": "labels", "color": {"by": "x", "palette": ["red", "lime"]}}]
    # The start is on the board's bottom right corner, where x is at its greatest.
    scene = {**ON_BLACK, "simulation": {"start": 1_000_001**2, "limit": 10}, "layers": layers}
    red, green, _, _ = picture({**scene, "camera": {"span": 3}}, 600).max(axis=(0, 1))
    assert (red < 9, green > 200) == (True, True)


HALF = {"by": "x", "range": [0.5, 0.5]}


@every_format
@pytest.mark.parametrize(
    ("simulation", "layer"),
    [
        ({"limit": 1}, {"mark": "dots", "width": 3, "opacity": HALF}),
        ({"limit": 1}, {"mark": "dots", "width": 3, "opacity": {"by": "x", "range": [0.3, 0.5]}}),
        ({"limit": 1}, {"mark": "dots", "width": 3, "color": "#ffffff80"}),
        ({"limit": 1}, {"mark": "cells", "width": 3, "opacity": HALF}),
        ({"board": {"size": 5}, "backtrack": True}, {"mark": "dots", "opacity": HALF}),
        ({"kind": "factions", "limit": 2}, {"mark": "pieces", "width": 3, "opacity": HALF}),
        ({"limit": 1}, {"mark": "path", "arrow": True, "opacity": HALF}),
        ({}, {"mark": "text", "text": "HH", "size": 0.5, "spacing": -0.4, "color": "#ffffff80"}),
    ],
)
def test_overlaps_within_a_layer_do_not_darken(ending, simulation, layer):
    scene = {**ON_BLACK, "simulation": simulation, "layers": [{"color": "white", **layer}]}
    assert drawn_as(ending, scene)[..., 0].max() == pytest.approx(128, abs=3)


@pytest.mark.parametrize(
    "factions",
    [
        ["north", "south", {"name": "east", "color": "#c8402b"}],
        ["north", "black"],
        [{"name": "a", "color": "#1f6f8c"}, *"bcdefghijklmnop"],
    ],
)
def test_automatic_colours_avoid_those_in_use(factions):
    listed = resolved({"simulation": {"factions": factions}})["simulation"]["factions"]
    colours = np.array([list(bytes.fromhex(faction["color"][1:])) for faction in listed])
    differences = np.abs(colours[:, None] - colours).max(axis=-1) + 255 * np.eye(len(colours))
    assert differences.min() > 20


def test_a_film_has_one_automatic_palette():
    scene = {"simulation": {"limit": 0}, "camera": {"span": 3}, "layers": ["cells"]}
    scene["animation"] = {"duration": 1, "tracks": {"canvas.background": ["black", "white"]}}
    frames = folder_of_frames(*render.write(render.load(scene), "a.frames", size=9))
    assert len(np.unique(frames[:, 4, 4], axis=0)) == 1
    assert picture(scene, 9, time=1)[4, 4].tolist() == frames[0, 4, 4].tolist()


def test_automatic_colours_suit_the_black_behind_a_transparent_mp4():
    layers = ["path", {"mark": "text", "text": "{step}", "size": 0.2}, "labels"]
    scene = {"simulation": {"limit": 9}, "layers": layers}
    scene["animation"] = {"duration": 0.1, "tracks": {"reveal": [5, 9]}}
    with pytest.warns(UserWarning, match="on black"):
        render.write(
            render.load({**scene, "canvas": {"background": "transparent"}}), "a.mp4", size=200
        )
    render.write(render.load({**scene, **ON_BLACK}), "b.mp4", size=200)
    assert np.abs(video("a.mp4") - video("b.mp4")).mean() < 0.5


@pytest.mark.parametrize("opacity", [0.2, 0.45, 0.7])
def test_partial_transparency_in_a_gif_is_dithered(opacity):
    changes = {"canvas.background": "transparent", "layers.path.opacity": opacity}
    scene = render.load("wavy", {**changes, "animation.duration": 0.2})
    with pytest.warns(UserWarning, match="dithered: webp"):
        frames, _, _ = animated_image(*render.write(scene, "a.gif"))
    true = render.frame(scene, 600, 0)
    assert frames[0, ..., 3].mean() == pytest.approx(true[..., 3].mean(), rel=0.1)
    solid = (frames[0, ..., 3] == 255) & (true[..., 3] > 40)
    assert np.abs(frames[0][solid, :3] - true[solid, :3]).mean() < 8


def test_the_soft_edges_of_solid_lines_are_not_dithered():
    scene = render.load("wavy", {"canvas.background": "transparent", "animation.duration": 0.2})
    assert warnings_of(lambda: render.write(scene, "a.gif")) == []


@pytest.mark.parametrize("size", ["16385x1", "16390x184", "33000x2", "1x16385"])
@pytest.mark.parametrize("ending", ["png", "tiff"])
def test_a_last_strip_of_one_row(size, ending):
    scene = {"canvas": {"background": "red"}, "simulation": {"window": 9}}
    image = pixels(*render.write(render.load(scene), f"a.{ending}", size=size))
    assert "x".join(map(str, image.shape[1::-1])) == size
    assert image[-1, -1].tolist() == [255, 0, 0]


@pytest.mark.parametrize(
    "scene",
    [
        {"simulation": {"backtrack": True, "limit": 600_000}, "layers": [{"color": "red"}]},
        {"simulation": {"kind": "factions", "board": {"kind": "hex", "size": 481}}},
        {
            "simulation": {"board": {"size": 1901}, "limit": 1},
            "layers": [
                {
                    "mark": "cells",
                    "of": "board",
                    "color": {"by": "(label * e)^2 % 1", "hue": [0, 1]},
                }
            ],
        },
    ],
    ids=["path", "hexagons", "image"],
)
def test_no_attribute_of_an_svg_is_too_long_for_libxml2(scene):
    (path,) = render.write(render.load(scene), "a.svg")
    values = [
        value for element in ElementTree.parse(path).iter() for value in element.attrib.values()
    ]
    assert sum(map(len, values)) > 4_000_000
    assert max(map(len, values)) < 3_000_000


def test_a_pdf_wider_than_acrobat_allows_is_measured_in_a_larger_unit():
    scene = {
        "simulation": {"limit": 9},
        "outputs": [{"format": "pdf", "size": "600x200cm", "bleed": "1cm"}],
    }
    reader = pypdf.PdfReader(*render.write(render.load(scene)))
    page = reader.pages[0]
    assert page.mediabox.width <= 14_400
    assert page.trimbox.width * page.user_unit == pytest.approx(600 / 2.54 * 72)
    assert reader.pdf_header >= "%PDF-1.6"
