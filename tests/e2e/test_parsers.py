"""Each of our parsers is given damaged input. FUZZ=long tries far more.

The outcome must be a result, or an error that has a place and a fix. Each original must be
accepted, and some of its mutations refused, so no parser can pass by giving one answer to all.
"""

import io
import json
import random
import struct
import warnings
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest
from PIL import Image, PngImagePlugin

import render
from render.base.errors import InternalError
from render.export.recipe import make_recipe
from render.formulas.operations import FUNCTIONS
from render.schema.nodes import MappingNode, to_node, to_plain
from render.schema.yaml_reader import read_yaml
from render.sim.pieces import PIECES
from render.sim.walk.rule_variables import RULE_NAMES
from render.studio.edit.yaml_patch import patch_text
from render.style.scales.fields import FIELDS
from tests.support import cmyk_profile
from tests.support.effort import IS_LONG, seeds
from tests.support.helpers import ROOT
from tests.support.mutations import mutated, mutated_plain

WALK = {"limit": 9}
_FILE_NUMBERS = count()


class Parser(NamedTuple):
    # Takes bytes, and goes on to use whatever they are read as.
    read: Callable[[bytes], object]
    originals: list[str | bytes]
    words: list[str] = []  # noqa: RUF012
    # How many mutations a long run tries.
    effort: int = 5000


def draw(scene, time=None):
    render.frame(render.load({"simulation": WALK, **scene}), 8, time)


def in_text(use):
    """Return a reader that decodes its bytes for `use`."""
    return lambda data: use(data.decode(errors="replace"))


def in_file(ending, use):
    """Return a reader that saves its bytes, and gives the file's name to `use`."""

    def read(data):
        path = Path(f"{next(_FILE_NUMBERS)}{ending}")
        path.write_bytes(data)
        try:
            use(str(path))
        finally:
            path.unlink()

    return read


def in_yaml(before, after, use):
    """Return a reader that puts its bytes inside a scene, and gives the loaded scene to `use`."""
    read = in_file(".yaml", lambda name: use(render.load(name)))
    return lambda data: read(before.encode() + data + after.encode())


def draw_text(text, markup):
    draw({"layers": [{"mark": "text", "text": text, "markup": markup, "width": 0.9}]})


def draw_captions(name):
    draw({"layers": [], "animation": {"captions": name}}, time=1.5)


def draw_palette(name):
    draw({"layers": [{"color": {"palette": name}}]})


def draw_picture(name):
    draw({"layers": [{"mark": "image", "file": name}]})


def write_terms(text):
    render.write({"simulation": WALK, "outputs": [{"format": "bfile", "term": text}]}, "out/")


def read_recipe(data):
    """Change one value of a recipe, which then gets a correct checksum, and read every page."""
    contents = json.loads(json.dumps(DOCUMENT))
    if data != b"document":
        contents = mutated_plain(contents, random.Random(data))
    if isinstance(contents, dict) and contents:
        in_file(".pdf", lambda name: render.load(name).to_yaml())(make_recipe(contents).encode())


def read_values(data):
    """Change one value of a preset, in a way that its text could not be changed by one edit."""
    scene = to_plain(read_yaml(PRESETS[0].decode(), "scene.yaml"))
    if data != b"preset":
        chance = random.Random(data)
        scene = to_plain(read_yaml(chance.choice(PRESETS).decode(), "scene.yaml"))
        scene = mutated_plain(scene, chance)
    if isinstance(scene, dict):
        render.load(scene)


def patch_scene(text):
    """Change one value of some YAML with the studio's patcher, which must keep the YAML valid."""
    old = read_yaml(text, "scene.yaml")
    if isinstance(old, MappingNode) and old.entries:
        new = to_node(mutated_plain(to_plain(old), random.Random(text)), old.place)
        if isinstance(new, MappingNode):
            read_yaml(patch_text(text, old, new), "scene.yaml")


def small_picture(kind, **options):
    file = io.BytesIO()
    Image.radial_gradient("L").resize((6, 4)).convert("RGB").save(file, kind, **options)
    return file.getvalue()


def with_gamma():
    chunks = PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", 100_000))
    return small_picture("png", pnginfo=chunks)


def swatch(model, *channels):
    body = struct.pack(f">H4s4s{len(channels)}fH", 2, b"\0a\0\0", model, *channels, 0)
    return struct.pack(">HI", 1, len(body)) + body


PRESETS = [path.read_bytes() for path in sorted((ROOT / "configs").glob("*.yaml"))]
YAML_WORDS = ["<<: ", "---\n", "? ", ": ", "- ", "null", "\\U", "&a ", "*a", "!!", ": |\n", "rgb("]
PIECE_WORDS = [*PIECES, "moves: ", "cycle: ", "[0, 0]", "[1000, -1000]", "{moves: [[0, 1]]}", ", "]
LEAPERS = ["[knight, [0, 2]]", "{moves: [[1, 1], [-1, 2]]}", "[1, 3]", "[queen, zebra]"]
CYCLES = ["{cycle: [knight, [2, 3], {moves: [[1, 0]]}]}"]
OPERATORS = [*(f"{name}(" for name in FUNCTIONS), " and ", " or ", "not ", "//", "<=", "==", "^"]
TEX = r"""
\frac \sqrt \left( \right) \sum \text{ \color{red} \begin{array}{cc} \end{array} \\ \begin{cases}
\end{cases} \hspace{2em} \rule{1em}{2pt} \overbrace \hat \cancel \boxed \mathbb \not \operatorname
\binom \over \limits \big \middle| \phantom \substack \xrightarrow \colorbox{red} \kern \raise
\genfrac \overset \hline \Huge \displaystyle \mathchoice \pmod \fbox{ & ' {} ^ _
"""
TABLE_WORDS = ["label", "value", "x", "y", "walker", "n", "a(n)", "sep=;\n", "#N/A", '""', "\r\n"]
SUBTITLE_WORDS = [" --> ", "\n\n", "<i>", "</b>", "{\\an8}", "&amp;", "&#0;", "NOTE", "00:", "<br>"]
UNITS = ["mm", "cm", "in", "pt", "px", "%", "em", "deg", "s", "ms", " of film", "x", "cells", " "]
DOCUMENT = {
    "version": "0.2.2",
    "output": 0,
    "plugins": [],
    "scene": {"simulation": WALK, "layers": [{"width": 0.2}], "outputs": [{"format": "pdf"}]},
    "pages": [[], [[["scene", "layers", 0, "width"], 0.3]], [[["scene", "simulation"], {}]]],
}

PARSERS = {
    "scene": Parser(in_file(".yaml", render.load), PRESETS, YAML_WORDS),
    "scene from Python": Parser(read_values, ["preset"], effort=2000),
    "walker's piece": Parser(
        in_yaml("simulation: {limit: 9, reach: 2, piece: ", "}", render.simulate),
        LEAPERS + CYCLES,
        PIECE_WORDS,
    ),
    "faction's piece": Parser(
        in_yaml("simulation: {board: {size: 5}, factions: [a, {piece: ", "}]}", render.simulate),
        LEAPERS + CYCLES,
        PIECE_WORDS,
    ),
    "colouring's piece": Parser(
        in_yaml("simulation: {kind: colouring, window: 5, piece: ", "}", render.simulate),
        LEAPERS,
        PIECE_WORDS,
    ),
    "field formula": Parser(
        in_text(lambda text: draw({"layers": [{"color": {"by": text}}]})),
        ["if(x > 0, gcd(label, 6), noise(x / 3, y))", "1 < step^2 % 7 <= 5 or shared(x, 12, 10)"],
        [*FIELDS, *OPERATORS],
    ),
    "rule": Parser(
        in_text(lambda text: render.simulate({"simulation": {**WALK, "rank": text}})),
        ["times_at(x + 1, y) + crosses // 2", "if(prime(label), divisors(here), -exits) ^ 2"],
        [*RULE_NAMES, *OPERATORS],
    ),
    "board formula": Parser(
        in_yaml("simulation:\n  board:\n    kind: custom\n    size: 7\n", "", render.simulate),
        ["    label: x + 7 * y\n    where: euclidean < 3 or random > 0.5"],
        ["x", "y", "label", "data", *OPERATORS],
    ),
    "term": Parser(in_text(write_terms), ["label % 7 + x^2"], [*FIELDS, *OPERATORS], 2000),
    "facts": Parser(
        in_text(lambda text: draw_text(text, markup=False)),
        ["{last:03} of {highest:,} {{a}} {moves:e} {piece}", "{span:e} {in_view:,} {x:e} {n}"],
        ["{", "}", ":e", ":,", ":099", "{complexity}", "{y:e}", "{stop:,}"],
    ),
    "markup": Parser(
        in_text(lambda text: draw_text(text, markup=True)),
        ["*a **b** [c {last}](#e0452f)* \\$\n- d\n1. [e](rgb(1, 2, 3))", "a $$x$$ b $y$"],
        ["*", "**", "[", "](red)", "\n- ", "\n  2. ", "$", "$$", "{moves}", "\\"],
    ),
    "TeX": Parser(
        in_text(lambda text: draw_text(f"${text}$", markup=True)),
        [
            r"a_{n+1} = \min_k \frac{k^2}{2}",
            r"\left(\begin{matrix} 1 & \sqrt[3]{x} \end{matrix}\right)",
        ],
        TEX.split(),
        2000,
    ),
    "length": Parser(
        in_text(lambda text: draw({"layers": [{"width": text, "glow": text}]})),
        ["0.3mm", "1/4 px", "0.25"],
        UNITS,
    ),
    "time": Parser(
        in_text(lambda text: draw({"shots": [{"layers": [{"from": text}]}]}, time=1)),
        ["0.5 of film", "250ms"],
        UNITS,
        500,
    ),
    "size": Parser(
        in_text(lambda text: render.load({"outputs": [{"size": text}]})),
        ["50x70cm landscape", "1920x1080", "A2", "8.5 x 11in"],
        UNITS,
    ),
    "colour": Parser(
        in_text(lambda text: render.load({"canvas": {"background": text}})),
        ["oklch(0.7 0.15 60 / 50%)", "rgb(255, 128, 0)", "color(display-p3 1 0 0)", "#ff9a3c"],
        ["none", "calc(", "hsl", "lab", "deg"],
    ),
    "palette": Parser(
        in_text(draw_palette), ["264653-2a9d8f-e9c46a", "ember_r"], ["-", "_r", ".gpl"]
    ),
    "table": Parser(
        in_file(".csv", lambda name: render.load({"data": name})),
        [
            'A title\nx,y,value\n0,0,1.5\n1,"0",2 # a\n',
            "label;value\n1;1.234,5\n2;3\n",
            "1\n2\n3\n",
        ],
        TABLE_WORDS,
    ),
    "route": Parser(
        in_file(
            ".txt", lambda name: render.simulate({"simulation": {"kind": "route", "file": name}})
        ),
        [
            "# A316667\n1 1\n2 10\n3 3\n",
            "step,walker,label,x,y\n0,a,1,0,0\n0,b,2,1,0\n1,a,10,2,-1\n",
        ],
        TABLE_WORDS,
    ),
    "GIMP palette": Parser(
        in_file(".gpl", draw_palette), ["GIMP Palette\nChannels: RGBA\n# a\n1 2 3 4 b\n9 9 9 9\n"]
    ),
    "JASC or RIFF palette": Parser(
        in_file(".pal", draw_palette),
        [
            "JASC-PAL\n0100\n2\n1 2 3\n4 5 6\n",
            b"RIFF\x18\0\0\0PAL data\x0c\0\0\0\0\3\2\0abc\0def\0",
        ],
    ),
    "paint.net palette": Parser(in_file(".txt", draw_palette), ["; a\nFF102030\n#abc\n0x405060,"]),
    "ASE palette": Parser(
        in_file(".ase", draw_palette),
        [b"ASEF\0\1\0\0\0\0\0\2" + swatch(b"LAB ", 0.5, 9, -9) + swatch(b"CMYK", 0, 1, 0.5, 0)],
    ),
    "SRT": Parser(
        in_file(".srt", draw_captions),
        ["1\n00:00:01,000 --> 00:00:03,500\n<i>A</i> {b}\n\n2\n00:00:01,200 --> 00:00:04,000\n7\n"],
        SUBTITLE_WORDS,
    ),
    "WebVTT": Parser(
        in_file(".vtt", draw_captions),
        ["WEBVTT\n\nNOTE a\n\nb\n00:01.000 --> 00:03.500 line:0\n<v C>D &lt; <00:02.000>e\n"],
        SUBTITLE_WORDS,
    ),
    "picture": Parser(
        in_file(".png", draw_picture),
        [with_gamma(), *map(small_picture, ["jpeg", "tiff", "gif", "bmp", "webp"])],
    ),
    "profile": Parser(
        in_file(".icc", lambda name: render.load({"outputs": {"format": "pdf", "profile": name}})),
        [cmyk_profile.profile()],
        effort=300,
    ),
    "recipe": Parser(
        in_file(".png", render.load), [make_recipe(DOCUMENT)], ['"length":"', "\\u", "null"]
    ),
    "recipe behind its checksum": Parser(read_recipe, ["document"]),
    "patcher": Parser(in_text(patch_scene), PRESETS, YAML_WORDS, 2000),
}


def as_bytes(original):
    return original.encode() if isinstance(original, str) else original


def mutation(name, seed):
    chance = random.Random(f"{name} {seed}")
    # A part that is repeated very often shows up a parser whose time is quadratic.
    most_repeats = chance.choice([30, 300, 5000, 60_000]) if IS_LONG else 30
    parser = PARSERS[name]
    return mutated(as_bytes(chance.choice(parser.originals)), parser.words, chance, most_repeats)


def is_accepted(parser, data):
    """Return whether a parser accepts some bytes. If not, its error must be a helpful one."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", RuntimeWarning)
            parser.read(data)
    except render.RenderError as error:
        assert not isinstance(error, InternalError), (data, error)
        assert error.place, (data, error)
        assert error.fix, (data, error)
        assert len(str(error)) < 6000, (data, error)
        return False
    return True


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_is_read_or_is_refused_with_a_place_and_a_fix(name):
    parser = PARSERS[name]
    assert is_accepted(parser, as_bytes(parser.originals[0]))
    outcomes = [is_accepted(parser, mutation(name, seed)) for seed in seeds(12, parser.effort)]
    assert not all(outcomes)
