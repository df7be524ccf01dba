"""Cuts a line into runs that can each be shaped alone, in the order that they are seen.

A run has one direction, one script and one font. Unicode's bidi algorithm gives each character a
level, which is odd where text goes right to left. Reversing every stretch at or above each level in
turn, from the highest down, then gives the order from left to right.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

# Spaces, digits, punctuation and accents, which take the script of the letters beside them.
_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")
_RIGHT_TO_LEFT = ("R", "AL", "AN", "RLE", "RLO", "RLI")
_JOINER = "\u200d"


class TextRun(NamedTuple):
    """Characters from `start` up to `end`. `script` is an ISO 15924 code, or empty."""

    start: int
    end: int
    level: int
    script: str
    in_font: bool


def text_runs(text: str, font_has: Callable[[str], bool]) -> list[TextRun]:
    if text.isascii() and all(map(font_has, text)):  # as a million labels are
        return [TextRun(0, len(text), 0, "", True)]
    levels = _levels(text)
    scripts = _scripts(text)

    def style(cluster: tuple[int, int]) -> tuple[int, str, bool]:
        start, end = cluster
        return levels[start], scripts[start], all(map(font_has, text[start:end]))

    runs = []
    for own_style, alike in groupby(_clusters(text), style):
        clusters = list(alike)
        runs.append(TextRun(clusters[0][0], clusters[-1][1], *own_style))
    for level in range(max(levels), 0, -1):
        runs = _reversed_from(level, runs)
    return runs


def _clusters(text: str) -> Iterator[tuple[int, int]]:
    """Each letter with its marks, which must come from one font to sit in the right places."""
    starts = [
        index
        for index, character in enumerate(text)
        if index == 0 or not (unicodedata.category(character)[0] == "M" or character == _JOINER)
    ]
    return pairwise([*starts, len(text)])


def _levels(text: str) -> list[int]:
    if not any(unicodedata.bidirectional(character) in _RIGHT_TO_LEFT for character in text):
        return [0] * len(text)
    import bidi

    # The library gives its levels only in this report, with one for each byte of UTF-8.
    report = bidi.get_display(text, debug=True).rpartition("levels: [")[2]
    by_byte = re.findall(r"Level\(\s*(\d+)", report)
    offsets = accumulate((len(character.encode()) for character in text[:-1]), initial=0)
    return [int(by_byte[offset]) for offset in offsets]


def _scripts(text: str) -> list[str]:
    from fontTools.unicodedata import script

    own = [script(character) for character in text]
    current = next((name for name in own if name not in _SHARED_SCRIPTS), "")
    scripts = []
    for name in own:
        if name not in _SHARED_SCRIPTS:
            current = name
        scripts.append(current)
    return scripts


def _reversed_from(level: int, runs: list[TextRun]) -> list[TextRun]:
    ordered: list[TextRun] = []
    for is_deep, stretch in groupby(runs, lambda run: run.level >= level):
        own = list(stretch)
        ordered += own[::-1] if is_deep else own
    return ordered
