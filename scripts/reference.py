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
from render.scene.panel import Camera, CameraLens, Canvas, Panel, SpanType
from render.scene.scene import Edition, Scene
from render.scene.sound import Duck, Notes, Recording, Sound
from render.scene.sweep import EvenSteps, Sheet, SweepSample
from render.scene.symmetry import Symmetry
from render.schema.containers import Either, ListOf, Nullable, Pair
from render.schema.nodes import MappingNode
from render.schema.sections import InterpolatedRecord, Record, SectionType
from render.sim.board import Board
from render.sim.factions.settings import Faction
from render.sim.games import SIMULATIONS
from render.sim.pieces import FORMS
from render.sim.run import Simulation
from render.sim.walk.rule_variables import RULE_NAMES, TIMES_AT
from render.sim.walk.walkers import Walker
from render.style.data_picture import DataPicture, DataType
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

Unless a setting says otherwise, lengths are in cells, angles and phases are in turns, and times
are in seconds. A cell is one square or hexagon of the board, and a turn is 360 degrees. The
board's first square is at (0, 0), with x growing to the right and y growing upwards.

The names of settings, and fixed words such as `auto`, may be in any letter case. `colour` and
`centre` work too. `null` asks for a setting's default. A list of one item may be written as
just that item. A simulation, board, faction, layer or output may be written as just its kind,
name, mark or format, as in `layers: [path, dots]`. If a `kind`, `mark` or `format` is left out,
it is guessed from the settings beside it, so `{text: Hello}` is a text and `{limit: 300}` is a
walk. A top-level name that starts with `x-` is ignored, so it can hold YAML anchors.

A **number** may be a fraction such as `110/3`, and may have a unit that fits it: `3s`, `250ms`,
`90deg`, `90°`, `30fps` or `300dpi`. A **length** is in `mm`, `cm`, `in`, `pt` or `px`.

A **colour** is a CSS name, `"#rgb"`, `"#rrggbb"`, `"#rrggbbaa"`, a CSS function such as
`"rgb(255, 128, 0)"`, `"hsl(30 100% 50%)"` or `"oklch(0.7 0.15 60)"`, a list such as `[255, 128,
0]`, or `transparent` (also `none`). Where a colour may follow a field, a palette's name or a
list of colours is short for `{palette: ...}`, and `picture` is the colour of the picture that is
the scene's [data](#data).

[Scenes](scenes.md) explains the **paths** that name settings, and the order in which changes apply.
"""
CHANNELS = """\
A **channel** is a colour, a width or an opacity that follows a field, as in `color: {by:
step}`. A **field** is a number for each square or point. The channel turns that number into t,
which runs from 0 to 1, and then turns t into a colour, a width or an opacity. Every channel has
these settings."""
WITHIN_MARKS = {"regions": {"outline": Edge, "hatch": Hatch}}
FUNCTION_NOTES = {
    "< <= > >= == !=, not, and, or": "These give 1 for true and 0 for false, and any value but 0 "
    "counts as true. They combine and chain as in Python: `30 < island < 450`.",
    "if(c, a, b)": "Gives a where c is true, and otherwise b. Here, and in `and` and `or`, an "
    "error in the side that is not needed is ignored.",
    "noise(a, b, c, d)": "Smooth random noise from 0 to 1, with features about 1 apart. It depends "
    "on `seed`. Only the first argument is needed, and the others are 0 unless given.",
    "prime(n)": "1 if n is prime, and otherwise 0. This function and the next four ignore the sign "
    "and the fractional part of their arguments, and work up to 2^53.",
    "divisors(n)": "How many divisors n has, counting 1 and n. For 0 it gives 0.",
    "digitsum(n)": "The sum of the digits of n, in base 10.",
    "gcd(a, b)": "The greatest common divisor. gcd(a, 0) is a.",
    "shared(a, b, base)": "How many different digits appear in both a and b, in that base. The "
    "number 0 has the digit 0.",
}


def table(headings, rows):
    """Return a Markdown table."""
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join(f"| {' | '.join(str(c).replace('|', '/') for c in line)} |\n" for line in lines)


def code(words):
    """Return some words as Markdown code, joined by commas."""
    return ", ".join(f"`{word}`" for word in words)


def takes(value_type):
    """Return, in words, what a value type accepts."""
    match value_type:
        case SpanType():
            return f"{takes(value_type.inner)}, `auto` or `shown`"
        case Nullable():
            return takes(value_type.inner) + (
                f", or `{value_type.word}`" if value_type.word else ""
            )
        case Record() if value_type.shorthand and isinstance(value_type, InterpolatedRecord):
            shorthand = value_type.section.settings[value_type.shorthand]
            return f"{takes(shorthand.value_type)}, or a mapping"
        case MarginType():
            return f"{takes(value_type.simple)}, `auto`, or [one for each side](#margin)"
        case Either() if value_type.shape is MappingNode and "label" in value_type.noun:
            return value_type.noun
        case DataType():
            return f"{value_type.simple.noun}, or [a picture](#data)"
        case PaletteType():
            return "a [palette](#palettes), a file, or colours"
        case Either() if value_type.shape is MappingNode and value_type.holds is not bool:
            return f"{takes(value_type.simple)}, or a [channel](#channels)"
        case Either():
            return f"{takes(value_type.simple)}, or {takes(value_type.rich)}"
        case ListOf() if not isinstance(value_type, Pair) and isinstance(
            value_type.item, SectionType
        ):
            return "a list"
    return value_type.noun


def default(declared):
    """Return a setting's default as code, or "" if it has none that can be written down."""
    if callable(declared.default) or declared.default is None:
        word = getattr(declared.value_type, "word", "")
        return code([word]) if word else ""
    return code([json.dumps(declared.default).replace('"', "") or '""'])


def described(declared):
    """Return a setting's cells in a table: what it takes, its default, and its meaning."""
    unit = f" ({declared.unit})" if declared.unit else ""
    return takes(declared.value_type) + unit, default(declared), declared.help


def settings_table(section, besides=None):
    """Return a table of a section's settings, without those that it inherits from `besides`."""
    rows = [
        [f"`{name}`", *described(declared)]
        for name, declared in section.settings.items()
        if besides is None or besides.settings.get(name) is not declared
    ]
    return table(["setting", "takes", "default", "meaning"], rows)


def part(level, title, section, besides=None, about=""):
    """Return a heading, then `about` or else the section's docstring, and then its settings."""
    opening = f"{about or inspect.cleandoc(section.__doc__)}\n\n"
    return f"{'#' * level} {title}\n\n{opening}{settings_table(section, besides)}"


def listed(title, what):
    """Return a table of the names that `--list WHAT` prints."""
    rows = [[f"`{name}`", text] for name, text in LISTS[what]().items()]
    return f"### {title}\n\n{table(['name', 'meaning'], rows)}"


def output_settings():
    """Return a table with each setting of the outputs once, and the formats that have it."""
    uses = {}
    for name, format_ in FORMATS.items():
        for setting, declared in format_.settings.items():
            uses.setdefault((setting, *described(declared)), []).append(name)
    order = list(dict.fromkeys(use[0] for use in uses))
    rows = [
        [f"`{name}`", "all" if len(names) == len(FORMATS) else ", ".join(names), *meaning]
        for (name, *meaning), names in sorted(uses.items(), key=lambda use: order.index(use[0][0]))
    ]
    return table(["setting", "formats", "takes", "default", "meaning"], rows)


def command():
    """Return the part about the command line."""
    rows = [
        [code([" ".join(filter(None, [", ".join(a.option_strings), a.metavar]))]), a.help]
        for a in parser()._actions
    ]
    streams = parser().epilog.split("\n\n")[-1]
    return f"## The command\n\n{table(['argument', 'meaning'], rows)}\n{streams}\n"


# A type alias has no docstring of its own.
_COLOR = "The annotation that makes a mark's parameter a colour setting."


def api():
    """Return the part about the Python API."""

    def entry(name, item):
        shape = str(inspect.signature(item)) if inspect.isfunction(item) else ""
        bare = re.sub(r": '[^']*'| -> '[^']*'|self,? ?", "", shape).replace(" = ", "=")
        about = _COLOR if item is render.Color else inspect.getdoc(item)
        return [f"`{name}{bare}`", " ".join(about.split())]

    rows = []
    for name in render.__all__:
        rows.append(entry(f"render.{name}", item := getattr(render, name)))
        members = vars(item).items() if name in ("Drawing", "Run", "Scene") else ()
        rows += [
            entry(f"{name}.{attribute}", member)
            for attribute, member in members
            if attribute[0] != "_"
        ]
    return f"## Python\n\n[Python](python.md) explains these.\n\n{table(['name', 'meaning'], rows)}"


def parts():
    """Yield the page's parts, in order."""
    yield OPENING
    yield command()
    yield part(2, "A scene", Scene)
    yield part(2, "simulation", Simulation, about="Every kind of simulation has these settings.")
    yield part(3, "board", Board)
    for name, simulation in SIMULATIONS.items():
        yield part(3, f"kind: {name}", simulation, Simulation)
    rows = [[f"`{{{key}: [...]}}`", text] for key, text in FORMS.items()]
    yield (
        "### A piece\n\nA piece is a name from `render --list pieces`, a leap `[m, n]` with all "
        "its rotations and mirror images, or a list of those, whose moves it combines. It may "
        "instead be a mapping with one of these keys. When scenes merge, each replaces the other."
        f"\n\n{table(['piece', 'meaning'], rows)}"
    )
    yield part(3, "A walker", Walker)
    rows = [[f"`{name}`", text] for name, text in RULE_NAMES.items()]
    rows.append([f"`{TIMES_AT.function}(x, y)`", TIMES_AT.help])
    yield (
        "### Names in rules\n\nThe formulas `allow` and `rank` can use these names. Each describes "
        'a square that the walker might move to, before it moves. "One leap" means the walker\'s '
        "own leap, or for a rider one step along each of its lines. The operators and functions "
        f"are the same as for [fields](#fields).\n\n{table(['name', 'meaning'], rows)}"
    )
    yield part(3, "A faction", Faction)
    yield listed("Pieces", "pieces")
    yield part(2, "data", DataPicture)
    yield part(2, "canvas", Canvas)
    yield part(3, "margin", CanvasSides)
    yield part(3, "grain", Grain)
    yield part(2, "camera", Camera)
    yield part(3, "lens", CameraLens)
    yield part(2, "symmetry", Symmetry)
    yield part(2, "layers", Layer, about="Every layer has these settings, whatever its mark.")
    yield part(3, "glow", Glow)
    items = [name for name, mark in MARKS.items() if issubclass(mark, DataLayer)]
    about = f"The marks {code(items)} also have these settings."
    yield part(3, "Marks that follow fields", DataLayer, Layer, about)
    for name, mark in MARKS.items():
        yield part(3, f"mark: {name}", mark, DataLayer if name in items else Layer)
        for title, section in WITHIN_MARKS.get(name, {}).items():
            yield part(4, title, section)
    kinds = ("walk", "factions", "colouring")
    walk, game, colouring = (render.load({"simulation": kind})._scene.simulation for kind in kinds)
    yield (
        "### Facts\n\nA text or a caption can show a [fact](scenes.md#facts) by its name. "
        f"A walk has the facts {code(walk.fact_names)}, and each named walker has its "
        "own, such as `black.moves` and `black.last`. A game of factions has "
        f"{code(game.fact_names[:-2])}, and each faction's name gives its number of pieces. A "
        f"colouring has {code(colouring.fact_names)}.\n\n`start`, `piece`, `board` and `size` are "
        "the simulation's settings. `step`, `label` and a colouring's `value` are those of the "
        "newest step that is revealed, and the others describe the finished simulation. Any "
        "text can also show an [edition's](#edition) `n` and `count`, and the camera's "
        "[`span` and `in_view`](camera.md#showing-the-scale).\n"
    )
    yield part(2, "Channels", Scale, about=CHANNELS)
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
        + table(
            ["function", "meaning"], [[f"`{name}`", text] for name, text in FUNCTION_NOTES.items()]
        )
        + "\n"
        "With `of: board`, the fields `step`, `direction` and `faction` come from the finished "
        "simulation, and a square that has no value is left undrawn. On a path with `of: spiral`, "
        "`step` and `direction` describe the spiral itself. `faction` and `attacked` mean nothing "
        "in a walk, and `direction` and `walker` mean nothing for factions. `island` "
        "counts only the pieces inside a `window`. If only whole squares have a field, "
        "then along a move it changes evenly from one square's value to the next's. The "
        "exception is a picture as `data`, which `at: along` reads on the line itself.\n"
    )
    yield listed("Palettes", "palettes")
    yield part(2, "panels", PlacedPanel, Panel)
    yield part(3, "layout", Layout)
    yield part(2, "animation", Animation)
    yield part(3, "A track", Track)
    yield part(2, "shots", ShotSettings, PageSettings)
    yield part(2, "sound", Recording)
    yield part(3, "notes", Notes, Sound)
    yield part(3, "duck", Duck)
    yield f"## outputs\n\n{output_settings()}"
    names = [name for name in NAMED_SIZES if not re.fullmatch(r"[ab]\d+", name)]
    yield (
        "A size is `1080`, `1920x1080`, a length such as `50x70cm` or `18x24in`, `A0` to `A10`, "
        f"`B0` to `B10`, or one of {code(names)}. `landscape` or `portrait` may follow.\n"
    )
    yield listed("Formats", "formats")
    yield (
        "## sweep\n\nA sweep renders a variant of the scene for every combination of some values. "
        "Each entry is a path, with either a list of values or a range.\n"
    )
    yield part(3, "A range", EvenSteps)
    yield part(3, "sample", SweepSample)
    yield part(3, "sheet", Sheet)
    yield part(3, "edition", Edition)
    stated = [v for v in vars(limits).values() if isinstance(v, limits.Limit)]
    yield f"## Limits\n\n{table(['at most', 'of what'], [[f'{v.most:,}', v.what] for v in stated])}"
    yield api()


if __name__ == "__main__":
    opening, *rest = parts()
    titles = re.findall(r"(?m)^## (.*)", "\n".join(rest))
    contents = " · ".join(f"[{title}](#{title.lower().replace(' ', '-')})" for title in titles)
    print("\n".join([opening, f"{contents}\n", *rest]), end="")
