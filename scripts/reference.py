"""Prints docs/reference.md, from the same declarations that loading uses."""

import inspect
import json
import re

import render
from render.base import limits
from render.cli.arguments import parser
from render.cli.reference import LISTS
from render.export.formats import FORMATS
from render.export.sizes import NAMED_SIZES
from render.formulas.operations import CONSTANTS, FUNCTIONS
from render.scene.animation import Animation, Track
from render.scene.layout import Layout, PlacedPanel
from render.scene.page import PageSettings, ShotSettings
from render.scene.panel import Camera, Canvas, Panel
from render.scene.scene import Edition, Scene
from render.scene.sound import Notes, Recording
from render.scene.sweep import EvenSteps, Sheet, SweepSample
from render.schema.containers import Either, ListOf, Nullable, Pair
from render.schema.nodes import MappingNode
from render.schema.sections import InterpolatedRecord, Record, SectionType
from render.sim.board import Board
from render.sim.factions.simulation import Faction
from render.sim.games import SIMULATIONS
from render.sim.run import Simulation
from render.sim.walk.rule_variables import RULE_NAMES
from render.sim.walk.walkers import Walker
from render.style.layers.data_layer import DataLayer
from render.style.layers.effects import Glow, Grain
from render.style.layers.layer import Layer
from render.style.margins import CanvasSides, MarginType
from render.style.marks import MARKS
from render.style.marks.regions import Edge, Hatch
from render.style.scales.channels import ColourScale, OpacityScale, Scale, Wave, WidthScale
from render.style.scales.palettes import PaletteType

OPENING = """\
# Reference

`scripts/docs` writes this page from the program's own declarations.

Lengths are in cells, angles and phases in turns, and time in seconds. x grows to the right and y
grows up, from the board's first square at (0, 0). Keys and fixed words may be in any letter case,
and `colour` and `centre` work too. `null` asks for a key's default. A list of one item may be just
the item, and a simulation, board, faction, layer or output may be just its kind, name, mark or
format. A top-level key that starts with `x-` is ignored, so it can hold YAML anchors.

A **number** may be a fraction such as `110/3`, and may carry a unit that fits it: `3s`, `250ms`,
`90deg`, `90°`, `30fps`, `300dpi`. A **length** is in `mm`, `cm`, `in`, `pt` or `px`.

A **colour** is a CSS name, `"#rgb"`, `"#rrggbb"`, `"#rrggbbaa"`, a CSS function such as
`"rgb(255, 128, 0)"`, `"hsl(30 100% 50%)"` or `"oklch(0.7 0.15 60)"`, a list such as
`[255, 128, 0]`, or `transparent` (also `none`). Where a colour may follow a field, a palette's name
or a list of colours is short for `{palette: ...}`.

A **path** such as `layers.path.width` names one value, even one left at its default. A list item
goes by its `name`, else its `mark` or `format`, or its index from 0. A path goes on into a track:
`animation.tracks.reveal.ease`. Values are settled in this order: `extends`, `set`, `--set`,
`sweep`, checking, `tracks`. A track whose value a change takes away is dropped, with a warning.

A key that has no effect gets a warning, and so does a value that was probably meant otherwise, such
as `rotate: 90`. `--check` gives those warnings, but it plays nothing and so does not try a
formula's values: a division by zero shows only in a render.
"""
WITHIN_MARKS = {"regions": {"outline": Edge, "hatch": Hatch}}
FUNCTION_NOTES = {
    "< <= > >= == !=, not, and, or": "1 or 0, and anything but 0 is true. They bind and chain as "
    "in Python: `30 < island < 450`.",
    "if(c, a, b)": "a where c is true, and otherwise b. Here, and in `and` and `or`, the side that "
    "is not needed cannot fail.",
    "noise(a), noise(a, b), noise(a, b, c)": "Smooth, from 0 to 1, with features about 1 apart. "
    "It follows `seed`.",
    "prime(n)": "1 or 0. This and the next four drop signs and fractions, and stop at 2^53.",
    "divisors(n)": "How many, with 1 and n; 0 for 0.",
    "digitsum(n)": "In base 10.",
    "gcd(a, b)": "The greatest common divisor; gcd(a, 0) is a.",
    "shared(a, b, base)": "How many different digits are in both. 0 has the digit 0.",
}


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(str(c).replace('|', '/') for c in line)} |\n" for line in lines)


def code(words):
    return ", ".join(f"`{word}`" for word in words)


def takes(kind):
    match kind:
        case Nullable():
            return takes(kind.inner) + (f", or `{kind.word}`" if kind.word else "")
        case Record() if kind.shorthand and isinstance(kind, InterpolatedRecord):
            return f"{takes(kind.section.settings[kind.shorthand].value_type)}, or a mapping"
        case MarginType():
            return f"{takes(kind.simple)}, `auto`, or [one for each side](#margin)"
        case Either() if kind.shape is MappingNode and "label" in kind.noun:
            return kind.noun
        case PaletteType():
            return "a [palette](#palettes), a file, or colours"
        case Either() if kind.shape is MappingNode and kind.holds is not bool:
            return f"{takes(kind.simple)}, or a [channel](#channels)"
        case Either():
            return f"{takes(kind.simple)}, or {takes(kind.rich)}"
        case ListOf() if not isinstance(kind, Pair) and isinstance(kind.item, SectionType):
            return "a list"
    return kind.noun


def default(key):
    if callable(key.default) or key.default is None:
        return code([word]) if (word := getattr(key.value_type, "word", "")) else ""
    return code([json.dumps(key.default).replace('"', "") or '""'])


def keys(section, besides=None):
    rows = [
        [
            f"`{name}`",
            takes(key.value_type) + f" ({key.unit})" * bool(key.unit),
            default(key),
            key.help,
        ]
        for name, key in section.settings.items()
        if besides is None or besides.settings.get(name) is not key
    ]
    return table(["key", "takes", "default", "meaning"], rows)


def part(level, title, section, besides=None):
    about = f"{inspect.cleandoc(section.__doc__)}\n\n" if section.__doc__ else ""
    return f"{'#' * level} {title}\n\n{about}{keys(section, besides)}"


def listed(title, what):
    rows = [[f"`{name}`", text] for name, text in LISTS[what]().items()]
    return f"### {title}\n\n{table(['name', 'meaning'], rows)}"


def output_keys():
    """Each key once, with the formats that have it."""
    uses = {}
    for name, format_ in FORMATS.items():
        for key_name, key in format_.settings.items():
            meaning = (
                takes(key.value_type) + f" ({key.unit})" * bool(key.unit),
                default(key),
                key.help,
            )
            uses.setdefault((key_name, *meaning), []).append(name)
    order = list(dict.fromkeys(use[0] for use in uses))
    rows = [
        [f"`{name}`", "all" if len(names) == len(FORMATS) else ", ".join(names), *meaning]
        for (name, *meaning), names in sorted(uses.items(), key=lambda use: order.index(use[0][0]))
    ]
    return table(["key", "formats", "takes", "default", "meaning"], rows)


def command():
    rows = [
        [code([" ".join(filter(None, [", ".join(a.option_strings), a.metavar]))]), a.help]
        for a in parser()._actions
    ]
    streams = parser().epilog.split("\n\n")[-1]
    return f"## The command\n\n{table(['argument', 'meaning'], rows)}\n{streams}\n"


def api():
    def entry(name, item):
        shape = str(inspect.signature(item)) if inspect.isfunction(item) else ""
        bare = re.sub(r": '[^']*'| -> '[^']*'|self,? ?", "", shape).replace(" = ", "=")
        return [f"`{name}{bare}`", inspect.getdoc(item).split("\n")[0]]

    rows = []
    for name in render.__all__:
        rows.append(entry(f"render.{name}", item := getattr(render, name)))
        members = vars(item).items() if name in ("Run", "Scene") else ()
        rows += [entry(f"{name}.{own}", member) for own, member in members if own[0] != "_"]
    return f"## Python\n\n{table(['name', 'meaning'], rows)}"


def parts():
    yield OPENING
    yield command()
    yield part(2, "A scene", Scene)
    yield part(2, "simulation", Simulation)
    yield part(3, "board", Board)
    for name, simulation in SIMULATIONS.items():
        yield part(3, f"kind: {name}", simulation, Simulation)
    yield part(3, "A walker", Walker)
    rows = [[f"`{name}`", text] for name, text in RULE_NAMES.items()]
    yield (
        "### Names in rules\n\nIn `allow` and `rank`, these describe a square before the walker "
        "moves to it. One leap is the walker's own, and for a rider one along each line. Operators "
        f"and functions are those of [fields](#fields).\n\n{table(['name', 'meaning'], rows)}"
    )
    yield part(3, "A faction", Faction)
    yield listed("Pieces", "pieces")
    yield part(2, "canvas", Canvas)
    yield part(3, "margin", CanvasSides)
    yield part(3, "grain", Grain)
    yield part(2, "camera", Camera)
    yield part(2, "layers", Layer)
    yield part(3, "glow", Glow)
    items = [name for name, mark in MARKS.items() if issubclass(mark, DataLayer)]
    yield f"The marks {code(items)} also have these.\n\n{keys(DataLayer, Layer)}"
    for name, mark in MARKS.items():
        yield part(3, f"mark: {name}", mark, DataLayer if name in items else Layer)
        for title, section in WITHIN_MARKS.get(name, {}).items():
            yield part(4, title, section)
    kinds = ("walk", "factions")
    walk, game = (render.load({"simulation": kind})._scene.simulation for kind in kinds)
    yield (
        f"A walk's captions can show {code(walk.fact_names)}, and a walker's own, such as "
        "`black.moves` and `black.last`. "
        f"Those of factions can show "
        f"{code(game.fact_names[:-2])}, and a faction's name for its count. `step` and `label` "
        "follow the reveal; the rest are of the finished simulation. Any text can show an "
        "[edition's](#edition) `n` and `count`.\n"
    )
    yield part(2, "Channels", Scale)
    for title, section in (
        ("color", ColourScale),
        ("width", WidthScale),
        ("opacity", OpacityScale),
    ):
        yield part(3, title, section, Scale)
    yield part(3, "wave", Wave)
    yield listed("Fields", "fields")
    yield (
        f"A formula may use fields, numbers, `+ - * / // % ^`, brackets, {code(CONSTANTS)} and "
        f"{code(FUNCTIONS)}. Its trigonometry is in radians. `//` rounds down, `%` takes the "
        "divisor's sign, and whole results are exact up to 2^53.\n\n"
        + table(["", "meaning"], [[f"`{name}`", text] for name, text in FUNCTION_NOTES.items()])
        + "\n"
        "With `of: board`, `step`, `direction` and `faction` are those of the finished simulation, "
        "and a square that has none is left undrawn. On a path `of: spiral`, `step` and "
        "`direction` are the spiral's own. "
        "`faction` and `attacked` mean nothing in a walk, nor `direction` and `walker` in a game. "
        "`attacked` and `island` count only the pieces inside a `window`. Along a move, a field "
        "that only squares have goes evenly from one to the next.\n"
    )
    yield listed("Palettes", "palettes")
    yield part(2, "panels", PlacedPanel, Panel)
    yield part(3, "layout", Layout)
    yield part(2, "animation", Animation)
    yield part(3, "A track", Track)
    yield part(2, "shots", ShotSettings, PageSettings)
    yield part(2, "sound", Recording)
    yield part(3, "notes", Notes)
    yield f"## outputs\n\n{output_keys()}"
    names = [name for name in NAMED_SIZES if not re.fullmatch(r"[ab]\d+", name)]
    yield (
        "A size is `1080`, `1920x1080`, a length such as `50x70cm` or `18x24in`, `A0` to `A10`, "
        f"`B0` to `B10`, or one of {code(names)}. `landscape` or `portrait` may follow.\n"
    )
    yield listed("Formats", "formats")
    yield part(2, "sweep", EvenSteps)
    yield part(3, "sample", SweepSample)
    yield part(3, "sheet", Sheet)
    yield part(3, "edition", Edition)
    stated = [v for v in vars(limits).values() if isinstance(v, limits.Limit)]
    yield f"## Limits\n\n{table(['at most', ''], [[f'{v.most:,}', v.what] for v in stated])}"
    yield api()


if __name__ == "__main__":
    opening, *rest = parts()
    titles = re.findall(r"(?m)^## (.*)", "\n".join(rest))
    contents = " · ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in titles)
    print("\n".join([opening, f"{contents}\n", *rest]), end="")
