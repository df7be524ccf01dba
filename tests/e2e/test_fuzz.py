"""Whatever is typed, the outcome is a scene or our own error. FUZZ=long tries far more.

Refusing everything would pass that, so each fuzzer also counts what was accepted.
"""

import contextlib
import json
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st

import render
from render.export.formats import FORMATS
from render.export.recipe import make_recipe
from render.formulas.operations import FUNCTIONS
from render.scene.scene import SCENE
from render.sim.games import SIMULATIONS
from render.style.marks import MARKS
from render.style.scales.fields import FIELDS
from tests.support.effort import seeds
from tests.support.helpers import ROOT
from tests.support.random_scenes import Generator

pytestmark = pytest.mark.slow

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


def loads(*arguments):
    """Whether it is accepted. If it is, it must also print as itself."""
    try:
        scene = render.load(*arguments)
    except render.SceneError:
        return False
    Path("printed.yaml").write_text(scene.to_yaml(), encoding="utf-8")
    assert render.load("printed.yaml") == scene
    return True


def fuzzer(*strategies, least, examples=(), effort=1):
    """The test yields the kind of each case that was accepted. `least` says how many are needed."""

    def decorate(body):
        def test():
            accepted = Counter()

            @settings(max_examples=effort * settings().max_examples)
            @given(st.tuples(*strategies))
            def attempt(case):
                accepted.update(body(*case))

            for case in examples:
                attempt = example(case)(attempt)
            attempt()
            assert {kind: accepted[kind] for kind in least if accepted[kind] < least[kind]} == {}

        return test

    return decorate


@st.composite
def damaged(draw, originals):
    data = draw(originals)
    for _ in range(draw(st.integers(1, 4))):
        start = draw(st.integers(0, len(data)))
        patch = draw(joined(SIGNS, NUMBERS, most=3).map(str.encode) | st.binary(max_size=3))
        data = data[:start] + patch + data[start + draw(st.integers(0, 9)) :]
    return data


@fuzzer(
    damaged(st.sampled_from(PRESETS))
    | st.binary()
    | joined(SIGNS, NUMBERS, SCENE.section.settings, most=14).map(str.encode),
    least={"scene": 10},
    effort=2,
)
def test_scene_files(data):
    Path("scene.yaml").write_bytes(data)
    if loads("scene.yaml"):
        yield "scene"


UNITS = ["", "x", "×", " ", "cm", "in", "px", "A", "b", "landscape", ":", "MB", '"']
MEASURES = {"png": ("size", "bleed", "dpi"), "gif": ("size", "fps", "max_bytes")}


@fuzzer(
    joined(NUMBERS, UNITS, most=6)
    | st.builds("{}{}".format, st.integers(0, 60), st.sampled_from(UNITS))
    | st.text(),
    least={(ending, key): 8 for ending, keys in MEASURES.items() for key in keys},
    effort=2,
)
def test_sizes(text):
    for ending, keys in MEASURES.items():
        for key in keys:
            if loads({"outputs": [{"format": ending, key: text}]}):
                yield ending, key


@fuzzer(
    joined("#0123456789abcdefG ", ["red", "rgb("], most=10)
    | st.from_regex("#?[0-9a-fA-F]{3,8}", fullmatch=True)
    | joined(["Dark", "light", " ", "blue", "GREEN", "transparent"], most=2)
    | st.text(),
    least={"digits": 10, "name": 5},
    effort=2,
)
def test_colours(text):
    if loads({"canvas": {"background": text}}):
        yield "name" if text.replace(" ", "").isalpha() else "digits"


STEPS = [
    *SCENE.section.settings,
    *["path", "color", "wave", "phase", "0", "1", "-1", "board", "size", "tracks", "hue", "png"],
    "",
]
REAL_PATHS = ["layers.path.width", "layers.0.color.wave.phase", "camera.span", "reveal", "trail"]
PATHS = (
    st.lists(st.sampled_from(STEPS), min_size=1, max_size=5).map(".".join)
    | st.sampled_from(REAL_PATHS)
    | st.text()
)
VALUES = st.recursive(
    st.sampled_from([*NUMBERS, *STEPS, None, True]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(STEPS), inner, max_size=3)
    ),
    max_leaves=5,
)


@fuzzer(
    PATHS,
    VALUES | st.sampled_from(NUMBERS) | st.lists(st.sampled_from(NUMBERS[:6]), max_size=3),
    least={"set": 10, "track": 10, "sweep": 10},
    examples=[("sheet", True), ("NULL", ["0"])],
    effort=3,
)
def test_paths(path, value):
    if loads("wavy", {path: value}):
        yield "set"
    if loads({"extends": "wavy", "animation": {"tracks": {path: value}}}) and value:
        yield "track"
    if loads({"sweep": {path: value}}) and value:
        yield "sweep"


FORMULAS = st.recursive(
    st.sampled_from([*FIELDS, "0", "2", "0.5", "1e300", "pi"]),
    lambda inner: (
        st.builds("({} {} {})".format, inner, st.sampled_from([*"+-*/%^", "//"]), inner)
        | st.builds("{}({})".format, st.sampled_from(list(FUNCTIONS)), inner)
    ),
    max_leaves=6,
)


@pytest.mark.filterwarnings("error", "ignore::UserWarning")
@fuzzer(
    FORMULAS
    | joined(FIELDS, FUNCTIONS, NUMBERS, "()+-*/^,. _", ["if", "lambda", "not "])
    | st.text(),
    st.booleans(),
    least={"field": 5, "formula": 15},
    effort=2,
)
def test_formulas(text, waves):
    colour = {"by": text, "wave": {"length": 1e-6} if waves else None}
    with contextlib.suppress(render.SceneError):
        render.frame(render.load({"simulation": {"limit": 9}, "layers": [{"color": colour}]}), 8)
        yield "field" if text in FIELDS else "formula"


RECIPE = make_recipe({"version": "1", "output": 0, "scene": yaml.safe_load(PRESETS[1])}).encode()
FORGED = st.dictionaries(st.sampled_from(["scene", "output", "version"]), VALUES, min_size=1)


@st.composite
def with_a_damaged_scene(draw):
    """The checksum is right, so the scene inside is read."""
    scene = yaml.safe_load(draw(st.sampled_from(PRESETS)))
    if draw(st.booleans()):
        scene[draw(st.sampled_from(list(SCENE.section.settings)))] = draw(VALUES)
    return make_recipe({"version": "1", "output": draw(st.integers(-1, 9)), "scene": scene})


@fuzzer(
    damaged(st.just(RECIPE)) | (FORGED.map(make_recipe) | with_a_damaged_scene()).map(str.encode),
    least={"recipe": 10},
    examples=[(make_recipe({"scene": {"extends": "other"}, "output": 0}).encode(),)],
    effort=2,
)
def test_recipes(data):
    Path("old.png").write_bytes(data)
    if loads("old.png"):
        yield "recipe"


TRACKED = ["reveal", "camera", "canvas", "opacity", "width", "color", "phase"]


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::UserWarning")
def test_a_scene_that_is_accepted_renders():
    rendered = {kind for seed in seeds(100, 5000) for kind in render_at_the_limits(seed)}
    assert {*FORMATS, *MARKS, *SIMULATIONS} - rendered == set()
    assert sum(f"a track of {name}" in rendered for name in TRACKED) >= len(TRACKED) - 2


def render_at_the_limits(seed):
    """Render a random scene whose numbers are often extreme, and yield what it has used."""
    generator = Generator(seed, extremes=True)
    scene = generator.scene()
    ending = list(FORMATS)[seed % len(FORMATS)]
    if ending == "rings":
        scene = {"simulation": {"kind": "factions", "limit": seed % 99 + 1}, "layers": []}
        scene["animation"] = {"tracks": {}}
    size = generator.chance.choice(["2x2", "60x34", "2x90"])
    scene["animation"]["captions"] = {0: "A caption."}
    scene["outputs"] = {
        "format": ending,
        **({"fps": 3} if "fps" in FORMATS[ending].settings else {}),
    }
    try:
        (path,) = render.write(render.load(scene), size=size)
    except render.RenderError as error:
        assert re.search("the formula|leave no room|dashes in a line", error.cause), json.dumps(
            scene
        )
        return
    # Only the b-file of a game with no pieces in its window is empty.
    assert path.stat().st_size or render.simulate(scene).facts.get("pieces") == 0
    yield ending
    yield scene["simulation"]["kind"]
    yield from (layer["mark"] for layer in scene["layers"])
    for track in scene["animation"]["tracks"]:
        yield from (f"a track of {step}" for step in track.split("."))
