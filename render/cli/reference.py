"""The options that help with writing a scene, and need none: --list, --schema and --new."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import get_args

from render.base.errors import SceneError, counted, printable
from render.base.progress import listener
from render.export.files.atomic import atomic
from render.export.formats import FORMATS
from render.formulas.operations import FUNCTIONS
from render.plugins import registry
from render.plugins.definitions import Definition, Kind
from render.scene.presets import about, presets
from render.scene.scene import SCENE
from render.schema.json_schema import with_shared_definitions
from render.sim.factions.game_folder import chosen_folder
from render.sim.pieces import PIECES, Moves
from render.style.marks import MARKS
from render.style.scales.fields import FIELDS
from render.style.scales.palettes import PALETTES

# The scene that --new writes.
_STARTER = """\
# Render this file with `render FILE`, or tune it live with `render FILE --studio`.
version: 1

simulation:
  kind: walk                # or factions
  piece: knight             # render --list pieces; or any leap, like [1, 4]
  board: {kind: spiral}     # or diamond, diagonal, hex

canvas:
  background: "#0b0d17"     # a colour with # needs its quotes
  margin: 10%

layers:
  - mark: path
    width: 0.24             # in cells
    color:
      by: euclidean         # render --list fields; or a formula, like "abs(x*y) / 40"
      wave: {length: 27, phase: 0}
      palette: night        # render --list palettes; or a list of colours
      at: along             # the colour flows through each move
  - mark: dots
    at: [start, end]

animation:
  duration: 6               # in seconds
  loop: true
  tracks:
    layers.path.color.wave.phase: [0, 1]

outputs:                    # render --list formats
  - {format: png, size: 4320}   # or a paper size, like A2
  - {format: mp4, size: 1080}
"""


def _describe_moves(moves: Moves) -> str:
    if moves.is_anywhere:
        return "for walks only: leaps to any square within its reach"
    verb = "leaps" if moves.leaps else "rides"
    leaps = moves.leaps or moves.rides
    return f"{verb} {' and '.join(str(list(leap)) for leap in leaps)}"


def _docstrings(table: Mapping[str, object]) -> dict[str, str]:
    """Return the docstring of each item in a table, joined into one line."""
    return {name: " ".join((item.__doc__ or "").split()) for name, item in table.items()}


def _with_plugins(kind: Kind, built_in: dict[str, str]) -> dict[str, str]:
    """Return the descriptions of some built-in things, and then those of the plugins' own."""
    registry.load_all_installed()
    return built_in | {
        name: printable(f"{definition.help} (from {definition.plugin})".strip())
        for name, definition in registry.defined(kind).items()
    }


def _plugins() -> dict[str, str]:
    """Return what each plugin defines."""
    registry.load_all_installed()
    plugins: dict[str, list[Definition]] = {}
    for kind in get_args(Kind):
        for definition in registry.defined(kind).values():
            plugins.setdefault(definition.plugin, []).append(definition)
    return {name: ", ".join(each.title for each in found) for name, found in plugins.items()}


def _saved_games() -> dict[str, str]:
    from render.sim.factions.saved_games import describe_games

    folder = chosen_folder()
    games = describe_games()
    if folder:
        listener().note(f"{counted(len(games), 'saved game')} in {folder.path}")
    else:
        listener().note("games are not being saved")
    return games


# For each thing that --list can show, a function that returns the names and their descriptions.
LISTS: dict[str, Callable[[], dict[str, str]]] = {
    "presets": lambda: {name: about(path) for name, path in presets().items()},
    "pieces": lambda: {name: _describe_moves(moves) for name, moves in PIECES.items()},
    "palettes": lambda: {name: palette.about for name, palette in PALETTES.items()},
    "marks": lambda: _with_plugins("mark", _docstrings(MARKS)),
    "fields": lambda: _with_plugins(
        "field", _docstrings({name: field.read for name, field in FIELDS.items()})
    ),
    "functions": lambda: _with_plugins(
        "function", {name: function.help for name, function in FUNCTIONS.items()}
    ),
    "plugins": _plugins,
    "formats": lambda: _docstrings(FORMATS),
    "games": _saved_games,
}


def run_reference_command(options: Namespace) -> str:
    """Carry out --new, --schema or --list, and return the text to print."""
    if options.new:
        return str(_write_starter_scene(options.new))
    if options.schema:
        return _json_schema()
    rows = LISTS[options.list]()
    width = max(map(len, rows), default=0) + 2
    return "\n".join(name.ljust(width) + text for name, text in rows.items())


def _json_schema() -> str:
    registry.load_all_installed()
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A render scene",
        **SCENE.schema(),
        # A scene may keep its YAML anchors under any name that starts with x-.
        "patternProperties": {"^x-": {}},
    }
    return json.dumps(with_shared_definitions(schema), indent=1)


def _write_starter_scene(name: str) -> Path:
    """Write the starter scene, without replacing any file, and return its path."""
    name = os.path.expanduser(name)
    has_yaml_ending = name.lower().endswith((".yaml", ".yml"))
    path = Path(name if has_yaml_ending else f"{name}.yaml")
    try:
        with atomic(path, replace=False) as staged:
            staged.write_text(_STARTER, encoding="utf-8")
    except FileExistsError:
        raise SceneError(f"{path} already exists", "choose another name") from None
    return path
