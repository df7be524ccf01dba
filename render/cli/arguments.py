"""The command line."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from typing import NoReturn

from render.base.errors import SceneError, near_miss
from render.version import VERSION

LISTS = ("presets", "pieces", "palettes", "fields", "formats")
_EPILOGUE = """\
examples:
  render wavy                           a poster, an MP4 and a GIF, in output/
  render --new mine                     a starter scene to edit
  render mine.yaml --set simulation.piece=camel -o camel.png
  render camel.png --size A2 -o print.pdf

The paths written go to stdout; progress and facts go to stderr.
Exit status: 0 done, 1 a render failed, 2 bad scene or usage, 130 interrupted."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        fix = ""
        if unknown := message.partition("unrecognized arguments: ")[2].split():
            fix = near_miss(unknown[0].partition("=")[0], self._option_string_actions)
        raise SceneError(message, fix or "see render --help")


def _whole(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isascii() and text.isdigit() and len(text) < 9 and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}")
        return int(text)

    return read


def parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="render",
        usage="render SCENE... [options]",
        description="Posters, films and GIFs of walks and factions on a numbered chessboard.",
        epilog=_EPILOGUE,
        formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, 2, 26, 88),
        allow_abbrev=False,
    )
    add = parser.add_argument

    def flag(*names: str, help: str) -> None:
        add(*names, action="store_true", help=help)

    def repeated(name: str, metavar: str, help: str) -> None:
        add(name, action="append", default=[], metavar=metavar, help=f"{help}; repeatable")

    add(
        "scenes",
        nargs="*",
        metavar="SCENE",
        help="a file, a folder, a pattern, a preset, or an earlier output",
    )
    add(
        "-o", "--output", metavar="PATH", help="FILE.ext writes just that file; DIR/ moves them all"
    )
    repeated("--set", "PATH=VALUE", "change one value, in YAML syntax")
    add(
        "--size",
        metavar="SIZE",
        help="of every output: 1080, 1920x1080, A2, 50x70cm (physical: stills only)",
    )
    repeated("--format", "EXT", "only this format")
    flag("--draft", help="small and quick, as NAME.draft.ext")
    add("--range", metavar="FROM-TO", help="only these seconds of a film, as NAME.FROM-TO.ext")
    flag("--watch", help="render again on each save")
    flag("--check", help="validate, and write nothing")
    flag("--print", help="print the full scene, defaults included")
    add("--jobs", type=_whole(1, 1024), metavar="N", help="cores to use (default: all)")
    flag("--resume", help="skip files that are whole and up to date")
    add("--scheduler", metavar="ADDRESS", help="run on a Dask cluster")
    flag("--studio", help="tune the scene live in a browser")
    add("--port", type=_whole(0, 65535), metavar="N", help="the studio's port; 0 picks a free one")
    add("--list", type=str.lower, choices=LISTS, metavar="WHAT", help=", ".join(LISTS))
    add("--new", metavar="NAME", help="write a commented starter scene")
    flag("--schema", help="print a JSON Schema of scenes, for editors")
    flag("-q", "--quiet", help="no progress or facts")
    add("--version", action="version", version=f"render {VERSION}")
    return parser


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    words = list(sys.argv[1:] if arguments is None else arguments)
    end = words.index("--") if "--" in words else len(words)
    words, names = words[:end], words[end + 1 :]
    for index, word in enumerate(words):
        # A file's name may start with a dash.
        is_output = index > 0 and words[index - 1] in ("-o", "--output", "--new")
        if word.startswith("-") and "." in word and (is_output or os.path.isfile(word)):
            words[index] = f"./{word}"
    options = parser().parse_intermixed_args(words)
    options.scenes += names
    modes = ("check", "print", "studio", "list", "new", "schema")
    if len(given := [f"--{mode}" for mode in modes if getattr(options, mode)]) > 1:
        raise SceneError(f"{' and '.join(given)} do not go together", "run them one at a time")
    if options.port is not None and not options.studio:
        raise SceneError("--port is for the studio", "add --studio")
    return options
