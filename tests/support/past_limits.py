"""For each stated limit, a scene that is just past it.

A case is a scene's text, or a function that first makes the files that its scene names.
"""

import struct
import zlib
from pathlib import Path

from render.base import limits


def over(name):
    """Return the least amount that is past a limit."""
    return getattr(limits, name).most + 1


def repeated(name, item):
    """Return a list in YAML with too many items. A # in `item` becomes the item's number."""
    return "[" + ", ".join(item.replace("#", str(n)) for n in range(over(name))) + "]"


def with_file(scene, name, contents):
    """Return a case whose scene names a file. `contents` is a function that gives its text."""

    def make():
        data = contents()
        Path(name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return scene

    return make


def with_long_file(scene, name, limit):
    """Return a case whose file is one byte too long. It is sparse, and so takes no disk."""

    def make():
        with Path(name).open("wb") as file:
            file.truncate(over(limit))
        return scene

    return make


def chain_of_extends():
    for number in range(limits.EXTENDS.most):
        Path(f"{number}.yaml").write_text(f"extends: {number + 1}.yaml")
    Path(f"{number}.yaml").write_text("simulation: walk")
    return "extends: 0.yaml"


def png_header(width, height):
    """Return a PNG that gives its size, and has no pixels."""
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 1, 0, 0, 0, 0), b"IDAT", b"IEND"]
    framed = (struct.pack(">I", len(c) - 4) + c + struct.pack(">I", zlib.crc32(c)) for c in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def subtitles(count, words="a", seconds_apart=1):
    def at(second):
        return f"{second // 3600:02}:{second // 60 % 60:02}:{second % 60:02},000"

    starts = (number * seconds_apart for number in range(count))
    return "".join(f"{at(start)} --> {at(start + 1)}\n{words}\n\n" for start in starts)


def markup(text):
    return f"layers: [{{mark: text, markup: true, text: '{text}'}}]"


def nested(template, depth, innermost):
    for _ in range(depth):
        innermost = template.replace("#", innermost)
    return innermost


IMAGE = "layers: [{mark: image, file: a.png}]"
CAPTIONS = "animation: {captions: a.srt}"
PALETTE = "layers: [{color: {palette: a.hex}}]"
SMALL = "\noutputs: [{size: 64}]"
LONG_WALK = "simulation: {piece: king, limit: %d}\n"
COLOURING = "simulation: {kind: colouring, window: %d}\n"
WRAPPED = "\ncanvas: {wrap: true}\ncamera: {span: 1}" + SMALL
FULL_BOARD = "simulation: {factions: [a], board: {size: %d}}\n"

# These are refused as the scene is checked.
WHEN_CHECKED = {
    "FILE_BYTES": "#" * over("FILE_BYTES"),
    "NESTING": "layers: " + "[" * over("NESTING") + "]" * over("NESTING"),
    "VALUES": f"simulation: {{blocked: {repeated('VALUES', '2')}}}",
    "EXTENDS": chain_of_extends,
    "FORMULA_LENGTH": f"layers: [{{color: {{by: {'x+' * 200}x}}}}]",
    "FORMULA_STEPS": f"layers: [{{where: {nested('0 < (#) < 2', 9, 'x')}}}]",
    "TEXT_LENGTH": f"layers: [{{mark: text, text: {'a' * over('TEXT_LENGTH')}}}]",
    "MATHEMATICS_LENGTH": markup(f"${'x' * over('MATHEMATICS_LENGTH')}$"),
    "MATHEMATICS_SIZE": markup(rf"$a\hspace{{{over('MATHEMATICS_SIZE')}em}}b$"),
    "MATHEMATICS_WORK": markup(f"${nested('{a#}', 8, 'x' * 30)}$"),
    "MARKUP_NESTING": markup(nested("[#](red)", over("MARKUP_NESTING"), "a")),
    "FONT_BYTES": with_long_file("font: a.ttf", "a.ttf", "FONT_BYTES"),
    "PALETTE_BYTES": with_long_file(PALETTE, "a.hex", "PALETTE_BYTES"),
    "PALETTE_COLOURS": with_file(PALETTE, "a.hex", lambda: "fff\n" * over("PALETTE_COLOURS")),
    "IMAGE_BYTES": with_long_file(IMAGE, "a.png", "IMAGE_BYTES"),
    "IMAGE_PIXELS": with_file(IMAGE, "a.png", lambda: png_header(10_000, 10_001)),
    "IMAGE_SIDE": with_file(IMAGE, "a.png", lambda: png_header(over("IMAGE_SIDE"), 1)),
    "PICTURE_SPAN": f"data: {{text: a, span: {over('PICTURE_SPAN')}}}",
    "PROFILE_BYTES": with_long_file(
        "outputs: [{format: pdf, profile: a.icc}]", "a.icc", "PROFILE_BYTES"
    ),
    "TABLE_BYTES": with_long_file("data: a.csv", "a.csv", "TABLE_BYTES"),
    "TABLE_ROWS": with_file("data: a.csv", "a.csv", lambda: "1\n" * over("TABLE_ROWS")),
    "TABLE_CELLS": with_file(
        "data: a.csv", "a.csv", lambda: "label" + ",a" * 999 + "\n1,1" * 100_000
    ),
    "PANELS": f"panels: {repeated('PANELS', '{}')}",
    "SHOTS": f"shots: {repeated('SHOTS', '{}')}",
    "SOUNDS": f"sound: {repeated('SOUNDS', '{notes: major}')}",
    "SOUND_BYTES": with_long_file("sound: a.wav", "a.wav", "SOUND_BYTES"),
    "SUBTITLE_BYTES": with_long_file(CAPTIONS, "a.srt", "SUBTITLE_BYTES"),
    "SUBTITLES": with_file(CAPTIONS, "a.srt", lambda: subtitles(over("SUBTITLES"))),
    "SUBTITLE_LENGTH": with_file(
        CAPTIONS, "a.srt", lambda: subtitles(1, "a" * over("SUBTITLE_LENGTH"))
    ),
    "SUBTITLES_AT_ONCE": with_file(
        CAPTIONS, "a.srt", lambda: subtitles(over("SUBTITLES_AT_ONCE"), seconds_apart=0)
    ),
    "PLATES": f"outputs: [{{plates: {{{repeated('PLATES', 'ink#: 00000#')[1:-1]}}}}}]",
    "LAYERS": f"layers: {repeated('LAYERS', 'dots')}",
    "OUTPUTS": f"outputs: {repeated('OUTPUTS', '{name: a#}')}",
    "LEAP": f"simulation: {{piece: [1, {over('LEAP')}]}}",
    "LEAPS": f"simulation: {{piece: {repeated('LEAPS', '[1, #]')}}}",
    "EXACT_MOVES": f"simulation: {{piece: {{moves: {repeated('EXACT_MOVES', '[1, #]')}}}}}",
    "CYCLE": f"simulation: {{piece: {{cycle: {repeated('CYCLE', 'king')}}}}}",
    "LABEL": f"simulation: {{start: {over('LABEL')}}}",
    "MOVES": f"simulation: {{limit: {over('MOVES')}}}",
    "COUNTED_MOVES": f"simulation: {{limit: {over('COUNTED_MOVES')}}}\noutputs: json",
    "WALKERS": f"simulation: {{walkers: {repeated('WALKERS', 'a#')}}}",
    "VISITS": f"simulation: {{visits: {over('VISITS')}}}",
    "REACH": f"simulation: {{piece: rook, reach: {over('REACH')}}}",
    "RANKS": f"simulation: {{rank: {repeated('RANKS', 'x')}}}",
    "LOOKS_AHEAD": "simulation: {piece: anywhere, reach: 33, rank: exits}",
    "FACTIONS": f"simulation: {{factions: {repeated('FACTIONS', 'a#')}}}",
    "BOARD_SIZE": f"simulation: {{kind: factions, window: {over('BOARD_SIZE') + 1}}}",
    "SQUARES": f"simulation: {{kind: factions, limit: {over('SQUARES')}}}",
    "OTHER_BOARD_SIZE": f"simulation: {{board: hex, window: {over('OTHER_BOARD_SIZE') + 1}}}",
    "OTHER_SQUARES": f"simulation: {{factions: [{{piece: rook}}], limit: {over('OTHER_SQUARES')}}}",
    "CUSTOM_BOARD_SIZE": (
        f"simulation: {{board: {{kind: custom, label: x, size: {over('CUSTOM_BOARD_SIZE')}}}}}"
    ),
    "GRID_SIZE": f"simulation: {{board: hilbert, window: {over('GRID_SIZE')}}}",
    "GRID_SQUARES": f"simulation: {{factions: a, board: hilbert, limit: {over('GRID_SQUARES')}}}",
    "COLOURING_SIZE": f"simulation: {{kind: colouring, window: {over('COLOURING_SIZE') + 1}}}",
    "REGION_SQUARES": COLOURING % 2001 + "layers: [regions]",
    "HATCHING": COLOURING % 1001 + "layers: [{mark: regions, hatch: 0.5}]",
    "HATCH_ANGLES": (
        f"layers: [{{mark: regions, hatch: {{angle: {repeated('HATCH_ANGLES', '0.#')}}}}}]"
    ),
    "LINKS": COLOURING % 1415 + "layers: [links]",
    "LINE_POINTS": f"layers: [{{mark: line, through: {repeated('LINE_POINTS', '[#, 0]')}}}]",
    "COPIES": f"symmetry: {over('COPIES')}",
    "STILL_SIDE": f"outputs: [{{size: {over('STILL_SIDE')}x2}}]",
    "WEB_PAGE_SIDE": f"outputs: [{{format: html, size: {over('WEB_PAGE_SIDE')}x2}}]",
    "JPEG_SIDE": f"outputs: [{{format: jpg, size: {over('JPEG_SIDE')}x2}}]",
    "FILM_SIDE": f"outputs: [{{format: gif, size: {over('FILM_SIDE')}x2}}]",
    "FRAMES": f"animation: {{duration: {over('FRAMES') / 25}}}\noutputs: [gif]",
    "VARIANTS": "sweep: {seed: {from: 1, to: 11, steps: 11}, reveal: {to: 9090, steps: 9091}}",
    "PAGES": (
        f"sweep: {{seed: {{from: 0, to: {limits.PAGES.most}, steps: {over('PAGES')}}}}}\n"
        "outputs: [{format: pdf, pages: variants}]"
    ),
}

# These depend on what the simulation gives, or on where the camera looks.
WHEN_RENDERED = {
    "PENS": (
        "simulation: {limit: 99}\nlayers: [{color: {by: step, steps: 17}}]\n"
        "outputs: [{format: svg, pens: true}]"
    ),
    "UNVISITED": (
        f"simulation: {{start: {over('UNVISITED') + 1}, limit: 0}}\n"
        "outputs: [{format: bfile, of: unvisited}]"
    ),
    "DASHES": "layers: [{mark: line, through: [[0, 0], [2001, 0]], dash: 0.01}]" + SMALL,
    "WRAPPED_COPIES": "simulation: {limit: 999}\nlayers: [fill]" + WRAPPED,
    "WRAPPED_ITEMS": "simulation: {piece: [99, 100], limit: 999}\nlayers: [{width: 0.001}]"
    + WRAPPED,
    "WRAPPED_SYMMETRY": "simulation: {limit: 9}\nlayers: [fill]\nsymmetry: 360" + WRAPPED,
    "OVERDRAW": "symmetry: 6" + WRAPPED,
    "SYMMETRY_ITEMS": LONG_WALK % 69_445
    + "layers: [{color: red}]\nsymmetry: {copies: 360, mirror: true}"
    + SMALL,
    "EMBEDDED_PIXELS": "layers: [{glow: 1}]\noutputs: [{format: pdf, size: 14143}]",
}

# These are met only after a large simulation, which takes a few seconds.
AFTER_A_LARGE_RUN = {
    "PEN_LINES": LONG_WALK % over("PEN_LINES")
    + "layers: [{color: red}]\noutputs: [{format: svg, pens: true}]",
    "WIDE_LINES": LONG_WALK % over("WIDE_LINES")
    + "layers: [{color: red}]\noutputs: [{format: svg, size: 20000, pens: true, wide: fill}]",
    "PATCH_SQUARES": FULL_BOARD % 4473 + "layers: [{mark: cells, color: {by: island}}]" + SMALL,
    "VECTOR_CELLS": FULL_BOARD % 510 + "layers: [{mark: cells, vector: true}]\noutputs: [pdf]",
    "VECTOR_MOVES": LONG_WALK % over("VECTOR_MOVES") + "layers: [fill]\noutputs: [pdf]",
}


def scene_text(case):
    """Make a case's files in the current folder, and return its scene."""
    return case() if callable(case) else case
