"""Whatever is typed, the outcome is a scene or our own error. FUZZ=long tries far more."""

import contextlib
import json
from pathlib import Path

import pytest
import yaml
from helpers import ROOT
from hypothesis import example, given
from hypothesis import strategies as st

import render
from render.export.formats import FORMATS
from render.export.recipe import make_recipe
from render.scene.scene import SCENE
from render.schema.containers import Either, ListOf, Maybe, Pair
from render.schema.scalars import AmountKind, ColourKind, Flag, Number, Text, Whole, Word
from render.schema.sections import OneOf, Record
from render.sim.pieces import PIECES
from render.style.fields import FIELDS
from render.style.formulas import FUNCTIONS, FormulaKind
from render.style.marks import MARKS

PRESETS = [path.read_bytes() for path in sorted((ROOT / "configs").glob("*.yaml"))]
SIGNS = [
    *"[]{}:,-#&*!|>'\"%\\\t\n\r\0“”\xa0.=/",
    "<<: ",
    "---\n",
    "? ",
    ": ",
    "- ",
    "null",
    "1e999",
    "\\U",
]
NUMBERS = [
    "0",
    "-1",
    "1",
    "3",
    "0.5",
    "1e9",
    "1e308",
    "1e-320",
    "nan",
    "1/0",
    "9" * 400,
    "٣",
    "²",
    "50%",
    "1,5",
]


def joined(*words, most=8):
    return st.lists(st.sampled_from([w for group in words for w in group]), max_size=most).map(
        "".join
    )


def loads_or_is_refused(*arguments):
    with contextlib.suppress(render.SceneError):
        scene = render.load(*arguments)
        Path("printed.yaml").write_text(scene.to_yaml(), encoding="utf-8")
        return render.load("printed.yaml") == scene or pytest.fail("it prints as another scene")


@st.composite
def damaged(draw, originals):
    data = draw(originals)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        patch = draw(joined(SIGNS, NUMBERS, most=3).map(str.encode) | st.binary(max_size=3))
        data = data[:start] + patch + data[start + draw(st.integers(0, 9)) :]
    return data


@given(
    damaged(st.sampled_from(PRESETS))
    | st.binary()
    | joined(SIGNS, NUMBERS, SCENE.section.keys, most=14).map(str.encode)
)
def test_scene_files(data):
    Path("scene.yaml").write_bytes(data)
    loads_or_is_refused("scene.yaml")


@given(
    joined(
        NUMBERS, ["x", "×", " ", "cm", "in", "px", "A", "b", "landscape", ":", "MB", '"'], most=6
    )
    | st.text()
)
def test_sizes(text):
    for key in ("size", "bleed", "dpi"):
        loads_or_is_refused({"outputs": [{"format": "png", key: text}]})
    for key in ("size", "fps", "max_bytes"):
        loads_or_is_refused({"outputs": [{"format": "gif", key: text}]})


@given(joined("#0123456789abcdefG ", ["red", "rgb("], most=10) | st.text())
def test_colours(text):
    loads_or_is_refused({"canvas": {"background": text}})


STEPS = [
    *SCENE.section.keys,
    *["path", "color", "wave", "phase", "0", "1", "-1", "board", "size", "tracks", "hue", "png"],
    "",
]
PATHS = st.lists(st.sampled_from(STEPS), min_size=1, max_size=5).map(".".join) | st.text()
VALUES = st.recursive(
    st.sampled_from([*NUMBERS, *STEPS, None, True]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(STEPS), inner, max_size=3)
    ),
    max_leaves=5,
)


@given(PATHS, VALUES)
@example("sheet", True)
@example("NULL", ["0"])
def test_paths(path, value):
    loads_or_is_refused("wavy", {path: value})
    loads_or_is_refused({"extends": "wavy", "animation": {"tracks": {path: value}}})
    loads_or_is_refused({"sweep": {path: value}})


FORMULAS = st.recursive(
    st.sampled_from([*FIELDS, "0", "2", "0.5", "1e300", "pi"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/%^", "//"]), inner)
        | st.builds("{}({})".format, st.sampled_from(list(FUNCTIONS)), inner)
    ),
    max_leaves=6,
)


@pytest.mark.filterwarnings("error")
@given(
    FORMULAS
    | joined(FIELDS, FUNCTIONS, NUMBERS, "()+-*/^,. _", ["if", "lambda", "not "])
    | st.text(),
    st.booleans(),
)
def test_formulas(text, waves):
    colour = {"by": text, "wave": {"length": 1e-6} if waves else None}
    with contextlib.suppress(render.SceneError):
        render.frame(render.load({"simulation": {"limit": 9}, "layers": [{"color": colour}]}), 8)


RECIPE = make_recipe({"version": "1", "output": 0, "scene": yaml.safe_load(PRESETS[1])}).encode()
FORGED = st.dictionaries(st.sampled_from(["scene", "output", "version"]), VALUES, min_size=1)


@given(damaged(st.just(RECIPE)) | FORGED.map(make_recipe).map(str.encode))
@example(make_recipe({"scene": {"extends": "other"}, "output": 0}).encode())
def test_recipes(data):
    Path("old.png").write_bytes(data)
    loads_or_is_refused("old.png")


def valid(kind):
    """Values that a kind accepts, its extremes among them."""
    match kind:
        case Maybe():
            return st.none() | valid(kind.inner)
        case Either():
            return valid(kind.simple) | valid(kind.rich)
        case Pair():
            return st.lists(valid(kind.item), min_size=2, max_size=2)
        case ListOf():
            return st.lists(valid(kind.item), min_size=max(1, kind.fewest), max_size=3)
        case Record():
            return section(kind.section)
        case OneOf():
            return st.one_of([section(MARKS[mark], mark=st.just(mark)) for mark in MARKS])
        case Whole():
            return st.integers(kind.number.low, kind.number.high)
        case Number():
            return st.sampled_from([kind.low, kind.high]) | st.floats(
                *(kind.usual or (kind.low, kind.high))
            )
        case AmountKind():
            return st.sampled_from([0, 0.3, 1, 7.5, 1e9, "0%", "50%", "100%"])
        case Word():
            return st.sampled_from(list(kind.words))
        case Flag():
            return st.booleans()
        case ColourKind():
            return st.sampled_from(["red", "#0b0d17", "#ffffff80", "transparent"])
        case FormulaKind():
            return st.sampled_from([*FIELDS, "1", "x / y"])
        case Text():
            return st.sampled_from(["", " ", "a\nb", "{stop} {step}", "♞馬", "{", "{}"])
    return st.none()


def section(settings, **fixed):
    free = {
        name: valid(key.kind) for name, key in settings.keys.items() if name not in (*fixed, "name")
    }
    return st.fixed_dictionaries(fixed, optional=free)


BOARDS = st.fixed_dictionaries(
    {
        "kind": st.sampled_from(["spiral", "diamond", "diagonal", "hex"]),
        "size": st.sampled_from([None, 1, 5]),
    }
)
LIMITS, NAMES = st.sampled_from([1, 2, 30]), st.sampled_from(list(PIECES))
WALKS = st.fixed_dictionaries(
    {"board": BOARDS, "limit": LIMITS | st.just(0), "piece": NAMES, "backtrack": st.booleans()}
)
GAMES = st.fixed_dictionaries(
    {
        "board": BOARDS,
        "limit": LIMITS,
        "factions": st.lists(st.fixed_dictionaries({"piece": NAMES}), min_size=1, max_size=3),
    }
)
TRACKS = [
    {"reveal": [0, "100%"]},
    {"camera.span": [0.1, 1e9]},
    {"camera.rotate": [0, 1]},
    {"layers.0.opacity": [0, 1]},
    {"layers.0.color.wave.phase": [0, 1]},
    {},
]
KEYS = SCENE.section.keys
SCENES = st.fixed_dictionaries(
    {"simulation": WALKS | GAMES, "layers": valid(KEYS["layers"].kind)},
    optional={name: valid(KEYS[name].kind) for name in ("canvas", "camera", "reveal", "trail")},
)


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")
@given(
    SCENES,
    st.sampled_from(TRACKS),
    st.sampled_from(list(FORMATS)),
    st.sampled_from(["2x2", "60x34", "2x90"]),
)
def test_a_scene_that_is_accepted_renders(scene, tracks, ending, size):
    try:
        loaded = render.load({**scene, "animation": {"duration": 0.1, "tracks": tracks}})
    except render.SceneError:
        return
    try:
        (path,) = render.write(loaded, formats=[ending], size=size)
    except render.RenderError as error:
        assert "the formula" in error.cause, json.dumps(scene)
    else:
        assert path.stat().st_size
