"""Defines and parses the command line. It imports almost nothing, so that --help is instant."""

from __future__ import annotations

import argparse
import os
import re
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from render.base.errors import SceneError, near_miss
from render.version import VERSION

# What --list accepts. `LISTS` in `reference.py` has an entry for each.
_LIST_NAMES = (
    "presets",
    "pieces",
    "palettes",
    "marks",
    "fields",
    "functions",
    "formats",
    "plugins",
    "games",
)
# At most one of these options may be given.
_MODES = ("check", "print", "studio", "list", "new", "schema")
_EPILOGUE = """\
examples:
  render wavy                           write a poster, an MP4 and a GIF to output/
  render --new mine                     write a starter scene for you to edit
  render mine.yaml --set simulation.piece=camel -o camel.png
  render camel.png --size A2 -o print.pdf

The path of each file written goes to stdout. Progress and facts go to stderr.
Exit status: 0 done, 1 a render failed, 2 bad scene or usage, 130 interrupted."""

_SEE_HELP = "see render --help"


class _ArgumentParser(argparse.ArgumentParser):
    """A parser that raises a `SceneError` where argparse would exit."""

    def error(self, message: str) -> NoReturn:
        raise SceneError(message, _SEE_HELP)


def _integer_between(low: int, high: int) -> Callable[[str], int]:
    """Return an argparse type that reads a whole number from `low` to `high`."""

    def read(text: str) -> int:
        is_short_integer = text.isascii() and text.isdigit() and len(text) < 9
        if not (is_short_integer and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}")
        return int(text)

    return read


def _help_formatter(prog: str) -> argparse.HelpFormatter:
    return argparse.RawDescriptionHelpFormatter(prog, max_help_position=26, width=88)


def parser() -> argparse.ArgumentParser:
    """Build the parser. Its help texts are shown by --help and in the reference."""
    parser = _ArgumentParser(
        prog="render",
        usage="render SCENE... [options]",
        description="Posters, films and GIFs of walks and factions on a numbered chessboard.",
        epilog=_EPILOGUE,
        formatter_class=_help_formatter,
        allow_abbrev=False,
    )
    add = parser.add_argument

    def flag(*names: str, help: str) -> None:
        add(*names, action="store_true", help=help)

    def repeated(name: str, metavar: str, help: str) -> None:
        add(name, action="append", default=[], metavar=metavar, help=f"{help} (can be repeated)")

    add(
        "scenes",
        nargs="*",
        metavar="SCENE",
        help="what to render: a scene file, a folder of scenes, a pattern such as *.yaml, the "
        "name of a preset, or a file that render wrote earlier",
    )
    add(
        "-o",
        "--output",
        metavar="PATH",
        help="where to write: FILE.ext writes only that file, and DIR/ puts every output in that "
        "folder (default: output/)",
    )
    repeated("--set", "PATH=VALUE", "change one setting of the scene, to a value written in YAML")
    add(
        "--size",
        metavar="SIZE",
        help="set the size of every output, such as 1080, 1920x1080, A2 or 50x70cm; a physical "
        "size applies only to stills",
    )
    repeated("--format", "EXT", "write only this format, even if the scene does not list it")
    repeated("--plugin", "FILE", "run a Python file that defines marks, fields or functions")
    flag("--draft", help="write a small, quick version of each output, as NAME.draft.ext")
    add(
        "--range",
        metavar="FROM-TO",
        help="write only the part of each film between these seconds, as NAME.FROM-TO.ext",
    )
    flag("--watch", help="keep running, and render again whenever the scene is saved")
    flag("--check", help="check the scene for errors and warnings, and write nothing")
    flag("--print", help="print the whole scene as YAML, with its defaults filled in")
    add(
        "--jobs",
        type=_integer_between(1, 1024),
        metavar="N",
        help="the number of cores to use (default: all)",
    )
    flag("--resume", help="skip the files that are already complete and up to date")
    add(
        "--games",
        metavar="FOLDER",
        help="save every game of factions in this folder, and load games from it; none saves "
        "nothing (default: the variable RENDER_GAMES, or else slow games go in your cache folder)",
    )
    add("--scheduler", metavar="ADDRESS", help="render on the Dask cluster that has this scheduler")
    flag("--studio", help="open the studio, to edit the scene in a browser with a live preview")
    add(
        "--port",
        type=_integer_between(0, 65535),
        metavar="N",
        help="the port that the studio listens on; 0 picks a free one",
    )
    add(
        "--list",
        type=str.lower,
        choices=_LIST_NAMES,
        metavar="WHAT",
        help=f"list the {', '.join(_LIST_NAMES[:-1])}, or the saved games",
    )
    add("--new", metavar="NAME", help="write a starter scene with comments, as NAME.yaml")
    flag("--schema", help="print a JSON Schema for scene files, which text editors can use")
    flag("-q", "--quiet", help="show no progress or facts; warnings and errors are still shown")
    add("--version", action="version", version=f"render {VERSION}")
    return parser


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    """Parse `arguments`, or else `sys.argv`. Options and scenes may come in any order."""
    words = list(sys.argv[1:] if arguments is None else arguments)
    # Everything after -- is a scene.
    end = words.index("--") if "--" in words else len(words)
    words, extra_scenes = words[:end], words[end + 1 :]
    # A file's name may start with a dash. With ./ before it, argparse sees that it is no option.
    for index, word in enumerate(words):
        is_output = index > 0 and words[index - 1] in ("-o", "--output", "--new")
        if word.startswith("-") and "." in word and (is_output or os.path.isfile(word)):
            words[index] = f"./{word}"
    options, unknown = parser().parse_known_intermixed_args(words)
    if unknown:
        known = re.findall(r"(?<![\w-])--[a-z-]+", parser().format_help())
        fix = near_miss(unknown[0].partition("=")[0], known) or _SEE_HELP
        raise SceneError(f"unrecognized arguments: {' '.join(unknown)}", fix)
    options.scenes += extra_scenes
    modes = [f"--{mode}" for mode in _MODES if getattr(options, mode)]
    if len(modes) > 1:
        raise SceneError(f"{' and '.join(modes)} do not go together", "run them one at a time")
    if options.games is not None and (not options.games or os.path.isfile(options.games)):
        raise SceneError("--games needs a folder", "name one, or use --games none")
    if options.port is not None and not options.studio:
        raise SceneError("--port is for the studio", "add --studio")
    return options
