"""An SVG for a pen plotter holds only lines, each drawn once and in a good order."""

import re
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
import yaml
from PIL import Image

import render
from tests.support.effort import only_if_long
from tests.support.helpers import files, run, save, svg_pixels, warnings_of

if sys.version_info >= (3, 14):
    pytest.importorskip("vpype", reason="it does not support this version of Python")
import vpype
import vpype_cli

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning", "ignore::DeprecationWarning")

PENS = {"format": "svg", "size": "200x200mm", "pens": True}
MM = 96 / 25.4
WALK = {"layers": [{"mark": "path", "width": "0.3mm", "color": {"by": "manhattan", "steps": 3}}]}
GAME = {"simulation": {"kind": "factions", "board": {"size": 21}}}


def plotted(scene, **output):
    (path,) = render.write(render.load({**scene, "outputs": [{**PENS, **output}]}))
    return path


def lines_of(path):
    """In millimetres, for each pen."""
    layers = vpype.read_multilayer_svg(str(path), 0.1, crop=False).layers.values()
    return [
        shapely.MultiLineString([np.c_[line.real, line.imag] / MM for line in layer])
        for layer in layers
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scene", "pens"),
    [(WALK, 3), only_if_long(GAME, 2), only_if_long({**GAME, "layers": "dots"}, 2)],
)
def test_vpype_reads_each_pen_and_finds_little_travel_to_save(scene, pens):
    path = plotted(scene)
    ours = vpype_cli.execute(f"read {path.as_posix()}")
    assert sorted(ours.layers) == list(range(1, pens + 1))
    theirs = vpype_cli.execute(f"read {path.as_posix()} linemerge linesort")
    assert theirs.pen_up_length() > 0.8 * ours.pen_up_length()


@pytest.mark.slow
def test_the_metres_reported_are_those_in_the_file():
    save({**GAME, "outputs": [PENS]})
    said = run("scene.yaml").stderr
    ink, travel = map(
        float, re.search(r"([\d.]+) m of ink, and ([\d.]+) m of travel", said).groups()
    )
    document = vpype.read_multilayer_svg("output/scene.svg", 0.1)
    assert ink == pytest.approx(document.length() / MM / 1000, rel=0.01)
    assert travel == pytest.approx(document.pen_up_length() / MM / 1000, abs=0.01)


def test_a_plot_is_only_lines_on_the_page_each_drawn_once():
    Image.new("RGB", (4, 4), "red").save("a.png")
    path = {"mark": "path", "width": "0.3mm", "color": "black"}
    layers = [{"mark": "image", "file": "a.png"}, path, path, {"mark": "text", "text": "Hi"}]
    file = plotted({"camera": {"span": 20}, "layers": layers, "canvas": {"background": "white"}})
    tags = {element.tag.split("}")[1] for element in ElementTree.parse(file).iter()}
    assert not tags & {"image", "rect", "use", "text", "clipPath"}
    lines = shapely.union_all(lines_of(file))
    assert sum(line.length for line in lines_of(file)) == pytest.approx(lines.length, rel=0.002)
    assert lines.bounds == pytest.approx((0, 0, 200, 200), abs=0.01)


def test_a_walk_is_one_line_as_long_as_its_moves():
    path = {"mark": "path", "width": "0.3mm", "color": "black"}
    (lines,) = lines_of(plotted({"camera": {"span": 100}, "layers": [path]}))
    assert lines.length == pytest.approx(2015 * 5**0.5 * 2, rel=0.001)
    assert len(lines.geoms) == 1


def test_a_hidden_line_is_left_out_and_a_fill_is_hatched_at_the_nib():
    layers = [
        {"mark": "path", "width": "0.3mm", "color": "black"},
        {"mark": "dots", "at": "start", "width": 10, "color": "red"},
    ]
    path = plotted({"camera": {"span": 100, "center": [0, 0]}, "layers": layers}, pen="0.5mm")
    walk, disc = lines_of(path)
    assert walk.distance(shapely.Point(100, 100)) > 9.7
    assert disc.length == pytest.approx(np.pi * 10**2 / 0.5, rel=0.15)
    assert (svg_pixels(path, 800)[380:420, 380:420, 3] > 150).all()


def test_too_many_colours_are_refused_with_advice():
    save({"outputs": [PENS]})
    assert re.search(r"(?s)16.*steps", run("scene.yaml", status=2).stderr)
    assert files() == ["scene.yaml"]


@pytest.mark.parametrize(
    "keys",
    [
        {"layers": ["dots"]},
        {"layers": [{"curve": 1}], "symmetry": 3},
        {"layers": [{"mark": "cells", "color": {"by": "x", "steps": 17}}], "panels": [{}, {}]},
    ],
)
def test_too_many_colours_are_foreseen_and_then_refused_before_any_file_is_written(keys):
    save({"outputs": [{"size": 20}, PENS], **keys})
    assert "pens allows 16 colours" in run("scene.yaml", "--check").stderr
    assert re.search(
        r"scene.yaml:\d+:\d+: over the limit of 16", run("scene.yaml", status=2).stderr
    )
    assert files() == ["scene.yaml"]


@pytest.mark.parametrize(
    ("layer", "keys"),
    [
        ({"curve": 1}, {}),
        ({}, {"panels": [{}, {}]}),
        ({"mark": "dots"}, {"symmetry": 3}),
        ({"mark": "cells", "width": 0.1}, {}),
    ],
)
def test_colours_that_a_clip_hides_need_no_pens(layer, keys):
    colour = {"by": "euclidean", "steps": 64, "domain": [0, 8], "palette": "ember", "at": "along"}
    scene = {
        "simulation": {"limit": 150},
        "canvas": {"background": "white", "clip": "circle", "margin": "40%"},
        "camera": {"span": 12, "center": [0, 0]},
        "layers": [{"color": colour, **layer}],
        "outputs": [{**PENS, "pen": "2mm"}],
        **keys,
    }
    run(save(scene), "-o", "plot.svg")
    assert 1 <= Path("plot.svg").read_text().count("inkscape:groupmode") <= 16
    scene["canvas"]["clip"] = "none"
    assert "over the limit of 16" in run(save(scene), status=2).stderr


@pytest.mark.parametrize(
    ("colour", "kept"),
    [
        ("{by: x, palette: ember, at: along}", "by: x"),
        ("ember", "palette: ember"),
        ("picture", "by: data"),
    ],
)
def test_the_advice_on_pens_keeps_the_colour_and_mends_the_scene(colour, kept):
    scene = "simulation: {limit: 300}\noutputs: [{format: svg, pens: true}]\n"
    scene += "data: {image: carved-knight, span: 21}\n"
    save(scene + f"layers: [{{color: {colour}}}]")
    warned, refused = re.findall(
        r"color: (\{.*steps: 4.*\})$", run("scene.yaml", status=2).stderr, re.M
    )
    assert warned == refused
    assert kept in refused
    assert "allows 16" not in run(save(scene + f"layers: [{{color: {refused}}}]")).stderr


def test_too_many_steps_are_to_be_lowered():
    save({"layers": [{"color": {"by": "step", "steps": 20}}], "outputs": [PENS]})
    assert run("scene.yaml", status=2).stderr.count("steps from 20 to 4") == 2


def test_a_few_steps_or_an_outline_get_no_warning_about_pens():
    for scene in ({**WALK, "outputs": [PENS]}, {"outputs": [{**PENS, "wide": "outline"}]}):
        assert run(save(scene), "--check", "-q").stderr == ""


@pytest.mark.parametrize(
    "scene",
    [
        """
        simulation: {piece: wazir, limit: 60}
        canvas: {background: white, clip: circle}
        camera: {span: 5, rotate: 0.1, center: [0, 0]}
        symmetry: {copies: 4, wedge: true}
        layers: [{mark: fill, color: red}]
        """,
        """
        simulation: {limit: 24}
        canvas: {background: white}
        camera: {span: 7, rotate: 0.125, center: [0, 0]}
        symmetry: {copies: 3, wedge: true, mirror: true}
        layers: [{mark: dots, shape: cross, color: red, width: 2}]
        """,
    ],
    ids=["slivers", "loose lines"],
)
def test_areas_that_only_touch_a_wedge_can_be_outlined(scene):
    (lines,) = lines_of(plotted(yaml.safe_load(scene), size=100, wide="outline"))
    assert all(line.is_closed for line in lines.geoms)
    assert lines.length > 25  # This is about the page's width, in millimetres.


def test_only_a_line_much_wider_than_the_nib_gets_a_warning():
    def warnings_at(width, **keys):
        layer = {"mark": "path", "width": width, "color": "white", **keys}
        return warnings_of(lambda: plotted({"simulation": {"limit": 9}, "layers": [layer]}))

    for keys in ({}, {"smooth": 1}):
        (warning,) = warnings_at("4mm", **keys)
        assert "13.3 times as wide as the pen" in warning
    assert not warnings_at("0.3mm")


def lettered(words):
    """A text's pen lines in millimetres, and the warnings about its letters."""
    layer = {"mark": "text", "text": words, "position": "center", "size": "30mm"}
    said = warnings_of(lambda: plotted({"simulation": {"limit": 0}, "layers": [layer]}))
    return lines_of("output/scene.svg")[0], [text for text in said if "pen's own" in text]


@pytest.mark.parametrize(
    ("words", "plain", "side"),
    [("ő", "o", 1), ("ā", "a", 1), ("ż", "z", 1), ("ấ", "â", 1), ("ç", "c", 3), ("ę", "e", 3)],
)
def test_an_accent_reaches_above_or_below_its_letter(words, plain, side):
    accented, said = lettered(words)
    outward = accented.bounds[side] - lettered(plain)[0].bounds[side]
    assert outward * (side - 2) > 3
    assert not said


def test_signs_are_spelled_out_in_full_or_get_a_warning_each():
    assert len(lettered("…")[0].geoms) == 3
    assert len(lettered("½")[0].geoms) == 3
    assert lettered("²")[0].length < 0.7 * lettered("2")[0].length
    assert not lettered("Grüße Łø ½")[1]
    _, said = lettered("ơ ≠ ℕ")
    assert [re.findall('"(.)"', text) for text in said] == [["ơ", "o"], ["≠", "?"], ["ℕ", "N"]]
