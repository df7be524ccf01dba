"""Random valid scenes, drawn from the schema, so that each new setting is tried automatically."""

import contextlib
import copy
import random
import shutil
from functools import cache
from pathlib import Path

from PIL import Image

import render
from render.formulas.formula_type import FormulaType
from render.plugins import registry
from render.scene.layout import PlacedPanel
from render.scene.parts import PanelList
from render.scene.scene import SCENE
from render.schema.colours import ColourType
from render.schema.containers import Either, ListOf, Nullable, Pair
from render.schema.lengths import LengthType
from render.schema.paths import walk
from render.schema.scalars import AmountType, Choice, Flag, Integer, Name, Number, String
from render.schema.sections import OneOf, Record, SectionType
from render.sim.board_formulas import SPIRAL_LABEL, LabelType, WhereType
from render.sim.pieces import PIECES, PieceType
from render.sim.tables.numbers import NumbersType
from render.sim.walk.rule_variables import RULE_NAMES
from render.sim.walk.walkers import RuleType
from render.style.data_picture import DataType
from render.style.layers.visibility import FadeType, TimeType
from render.style.marks.image import ImageType
from render.style.scales.fields import FIELDS
from render.style.text.fonts import FontType, WeightType
from tests.support.helpers import ROOT

# These are about files or time. Every other top-level setting is about the picture, and is drawn.
NOT_THE_PICTURE = {"version", "extends", "set", "outputs", "sweep", "sample", "sheet"}
NOT_THE_PICTURE |= {"sort", "top", "animation", "shots", "sound"}
PICTURE_KEYS = [name for name in SCENE.section.settings if name not in NOT_THE_PICTURE]
PARTS = {"panels", "layout", "overlay"}
# Left to their defaults, these would make a scene slow, or empty.
ALWAYS_GIVEN = {"limit", "simulation", "layers", "file", *PARTS}
# Most marks are refused under a lens, so it has scenes of its own, in tests/draw/test_lens.py.
NEVER_GIVEN = {"lens"}
# These often hide a layer, or are refused.
TIMES = ("from", "until", "fade")
ODDS = {**dict.fromkeys(TIMES, 0.15), "hatch": 0.6, "below": 0.3, "weight": 0.2, "italic": 0.2}
ODDS |= {"allow": 0.2, "blocked": 0.2, "visits": 0.2, "walkers": 0.3, "backtrack": 0.2}
# Otherwise few scenes would be on any board but the spiral.
ODDS |= {"board": 0.8, "kind": 0.8}
# A hidden layer is not drawn, so it tests little. Where `hidden` is given, it is seldom true.
HIDDEN_ODDS = 0.05
LARGEST_WHOLE = 31
_FORMULAS = ["noise(x / 5, y / 5)", "not prime(label)", "if(visited, step, 3)", "0 < island < 9"]


def write_assets():
    """Put the image and the font that random scenes name into the current folder."""
    if not Path("own.png").exists():
        Image.radial_gradient("L").resize((48, 32)).save("own.png")
        shutil.copy(ROOT / "render/fonts/DejaVuSans.ttf", "own.ttf")


def random_scene(seed, index=0):
    """Return a copy of a seed's first scene, or of a later one. Each is generated only once."""
    write_assets()
    generator, scenes = _sequence(seed)
    while len(scenes) <= index:
        scenes.append(generator.scene())
    return copy.deepcopy(scenes[index])


@cache
def _sequence(seed):
    return Generator(seed), []


class Generator:
    """Makes random scenes from a seed. With `extremes`, numbers are often at their limits."""

    def __init__(self, seed, extremes=False):
        self.chance = random.Random(seed)
        self.extremes = extremes
        write_assets()

    def value(self, value_type):
        """A random value of a value type, as plain data."""
        chance = self.chance
        match value_type:
            case Nullable():
                return self.value(value_type.inner)
            case PanelList():
                return [self._panel() for _ in range(chance.randint(1, 3))]
            case WeightType():
                return chance.choice(["regular", "bold"])
            case TimeType():
                return chance.choice([0.1, 0.1, 0.7, 1])
            case FadeType():
                return chance.choice([0.1, 0.2])
            case LengthType() if chance.random() < 0.1:
                return chance.choice(["0.4mm", "3pt", "9px"])
            case ImageType():
                return "own.png"
            case DataType() if chance.random() < 0.5:
                placed = {"span": chance.choice([9, 30.5]), "center": [1, 2], "equalize": True}
                words = {"text": "♞", "font": "sans", "weight": "bold", "italic": False}
                return placed | chance.choice([{"image": "own.png"}, words])
            case DataType():
                return self.value(value_type.simple)
            case Either():
                return self.value(chance.choice([value_type.simple, value_type.rich]))
            case Pair():
                return [self.value(value_type.item) for _ in range(2)]
            case ListOf():
                count = chance.randint(max(1, value_type.fewest), 3)
                return [self.value(value_type.item) for _ in range(count)]
            case Record():
                return self.section(value_type.section.settings)
            case OneOf():
                tag = chance.choice(_built_in(value_type.table))
                return {**self.section(value_type.table[tag].settings), value_type.shorthand: tag}
            case Integer():
                low, high = value_type.number.usual or (
                    value_type.number.low,
                    value_type.number.high,
                )
                return chance.randrange(low, min(high, LARGEST_WHOLE) + 1, value_type.stride)
            case Number() if value_type.stride:
                return value_type.stride * chance.randint(1, 3)
            case Number():
                if self.extremes and chance.random() < 0.4:
                    return chance.choice([value_type.low, value_type.high])
                return round(chance.uniform(*(value_type.usual or (-9, 9))), 3)
            case AmountType():
                return chance.choice([0, 0.3, 4, 7.5, 1e9, "50%", "80%", "100%"])
            case Choice():
                return chance.choice(list(value_type.words))
            case Flag():
                return chance.random() < 0.5
            case ColourType():
                return chance.choice(["red", "#0b0d17", "#27c4c4", "#ffffff80", "transparent"])
            case RuleType():
                return chance.choice([*RULE_NAMES, "label % 3", "random < 0.8", "abs(dx) + 1"])
            case WhereType():
                return chance.choice(["y >= 0", "x % 4 != 3", "random < 0.9", "euclidean < 30"])
            case LabelType():
                return chance.choice([SPIRAL_LABEL, "x + 2000 * y", "3 * (y - 1001 * x)"])
            case NumbersType():
                return chance.sample(range(1, 60), chance.choice([1, 9, 30]))
            case FormulaType():
                return chance.choice([*FIELDS, "1", "x * y / 9", "x / y", *_FORMULAS])
            case PieceType():
                pawn = {"moves": [[1, 1], [-1, 1]]}
                mappings = [pawn, {"moves": [[2, 1], [-1, 0], [0, -1]]}, {"cycle": ["king", pawn]}]
                return chance.choice([*PIECES, [1, 4], ["knight", [0, 2]], *mappings])
            case FontType():
                return chance.choice(["own.ttf", "serif", "sans"])
            case Name():
                return chance.choice(["black", "red", "north"])
            case String():
                return chance.choice(
                    ["", " ", "a\nb", "{stop} {step}", "♞馬", "{", "{}", "*a* $x^2$"]
                )
        raise NotImplementedError(
            f"no random values for {type(value_type).__name__}: add some here"
        )

    def _panel(self):
        keys = PlacedPanel.settings
        names = self.chance.sample([name for name in keys if name not in ("set", "box")], 2)
        panel = {name: self.value(keys[name].value_type) for name in names}
        if self.chance.random() < 0.3:
            panel |= {"box": [0.5, 0.1, 0.4, 0.3], "set": {"camera.rotate": 0.1}}
        return panel

    def section(self, keys):
        """A mapping with random values for some of a section's settings."""
        odds = {name: 1 if name in ALWAYS_GIVEN else ODDS.get(name, 0.4) for name in keys}
        allowed = (name for name in keys if name not in NEVER_GIVEN)
        given = [name for name in allowed if self.chance.random() < odds[name]]
        return {name: self._setting(name, keys[name].value_type) for name in given}

    def _setting(self, name, value_type):
        if name == "hidden":
            return self.chance.random() < HIDDEN_ODDS
        return self.value(value_type)

    def scene(self):
        """A scene that loads, with up to two tracks over one second."""
        # Chosen once, or the scenes with fewer parts would be accepted first.
        parts = self.chance.choice([(), (), ("overlay",), ("panels", "layout", "overlay")])
        wanted = [name for name in PICTURE_KEYS if name in parts or name not in PARTS]
        for _ in range(5000):
            scene = self.section({name: SCENE.section.settings[name] for name in wanted})
            scene["animation"] = {"duration": 1, "tracks": {}}
            self._mend(scene)
            with contextlib.suppress(render.SceneError):
                visits = walk(SCENE, render.load(scene)._scene)
                movable = [(v.path, v.value_type) for v in visits if _is_of_the_picture(v.steps)]
                break
        else:
            raise AssertionError("no random scene was accepted")
        for _ in range(self.chance.randint(1, 2)):
            self._add_track(scene, movable)
        return scene

    def _mend(self, scene):
        """Make the settings that name something else valid, which chance would seldom do."""
        simulation = scene["simulation"]
        if simulation["kind"] == "route":
            kept = self.chance.choice(["file", "labels", "cells"])
            labels = simulation.pop("file")
            simulation.pop("labels", None)
            simulation.pop("cells", None)
            simulation[kept] = [divmod(n, 7) for n in labels] if kept == "cells" else labels
            if "columns" in simulation:
                simulation["columns"] = ["label"]
        board = simulation.get("board", {})
        if board.get("kind") == "custom":
            board.setdefault("label", SPIRAL_LABEL)
            board.setdefault("size", LARGEST_WHOLE)
            board.pop("first", None)
        else:
            board.pop("label", None)
        for part in (scene, *scene.get("panels", ())):
            game = part.get("simulation", {})
            if game.get("kind") == "colouring" and not game.get("board", {}).get("size"):
                game.setdefault("window", 21)  # The default is slow to draw as vectors.
        for faction in simulation.get("factions", ()):
            if board.get("kind", "spiral") != "spiral":
                faction.pop("rotate", None)
                faction.pop("mirror", None)
            if "avoids" in faction:
                faction["avoids"] = [faction.get("name")] if "name" in faction else []
        for home in (scene["layers"], scene.get("overlay", [])):
            for layer in list(home):
                if "below" in layer:
                    layer["below"] = f"above{len(home)}"
                    home.append({"mark": "text", "name": layer["below"], "text": "Above"})
                if layer["mark"] == "legend":
                    name = layer.get("of", "keyed")
                    scene["layers"].append({"mark": "dots", "name": name, "color": {"by": "x"}})

    def _add_track(self, scene, movable):
        tracks = scene["animation"]["tracks"]
        while True:
            path, value_type = self.chance.choice(movable)
            trial = {
                **tracks,
                path: [self.value(value_type) for _ in range(self.chance.randint(2, 3))],
            }
            with contextlib.suppress(render.SceneError):
                render.load({**scene, "animation": {"duration": 1, "tracks": trial}})
                tracks.update(trial)
                return


def _built_in(table):
    """Return a table's names without plugins' marks, so that those change no seed's scene."""
    return [name for name in table if name not in registry.defined("mark")]


def _is_of_the_picture(steps):
    if steps[-1] in NEVER_GIVEN:
        return False
    if steps[0] == "panels":
        return len(steps) > 2 and steps[2] not in ("set", "box")
    return steps[0] in PICTURE_KEYS


def keys_within(value_type, plain=None):
    """Yield (section, setting) for each setting in `plain`, or for all if there is no `plain`."""
    everything = plain is None
    match value_type:
        case Nullable():
            yield from keys_within(value_type.inner, plain)
        case Either():
            yield from keys_within(value_type.rich, plain)
        case ListOf() if everything or isinstance(plain, list):
            for item in [None] if everything else plain:
                yield from keys_within(value_type.item, item)
        case SectionType() if everything or isinstance(plain, dict):
            sections = (
                value_type.table.values() if isinstance(value_type, OneOf) else [value_type.section]
            )
            if isinstance(value_type, OneOf) and not everything:
                sections = [value_type.table[plain[value_type.shorthand]]]
            for section in sections:
                for name, key in section.settings.items():
                    if name in NEVER_GIVEN:
                        continue
                    if (everything or name in plain) and (
                        value_type is not SCENE or name in PICTURE_KEYS
                    ):
                        yield "Layer" if name in TIMES else section.__name__, name
                        yield from keys_within(key.value_type, None if everything else plain[name])
