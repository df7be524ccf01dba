"""Cuts a line of text into runs that can each be shaped alone, in order from left to right.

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
# The bidirectional classes that can raise a character's level above 0.
_RIGHT_TO_LEFT = ("R", "AL", "AN", "RLE", "RLO", "RLI")
# The zero-width joiner.
_JOINER = "\u200d"


class TextRun(NamedTuple):
    """The characters from `start` up to `end`, which have one direction, script and font."""

    start: int
    end: int
    # The bidirectional embedding level, which is odd for right-to-left text.
    level: int
    # An ISO 15924 code, or empty if it is left to HarfBuzz.
    script: str
    # Whether the chosen font has these characters.
    in_font: bool


def text_runs(text: str, font_has: Callable[[str], bool]) -> list[TextRun]:
    """Return the runs of a line that is not empty, from left to right."""
    if text.isascii() and all(map(font_has, text)):  # A fast path, for a million labels.
        return [TextRun(0, len(text), 0, "", True)]
    levels = _levels(text)
    scripts = _scripts(text)

    def style(cluster: tuple[int, int]) -> tuple[int, str, bool]:
        start, end = cluster
        return levels[start], scripts[start], all(map(font_has, text[start:end]))

    runs = []
    for run_style, alike in groupby(_clusters(text), style):
        clusters = list(alike)
        runs.append(TextRun(clusters[0][0], clusters[-1][1], *run_style))
    for level in range(max(levels), 0, -1):
        runs = _reversed_from(level, runs)
    return runs


def _clusters(text: str) -> Iterator[tuple[int, int]]:
    """Yield the range of each letter with its combining marks, which must come from one font."""
    starts = [
        index
        for index, character in enumerate(text)
        if index == 0 or not (unicodedata.category(character)[0] == "M" or character == _JOINER)
    ]
    return pairwise([*starts, len(text)])


def _levels(text: str) -> list[int]:
    """Return the bidirectional embedding level of each character."""
    if not any(unicodedata.bidirectional(character) in _RIGHT_TO_LEFT for character in text):
        return [0] * len(text)
    import bidi

    # The library gives its levels only in this report, with one for each byte of UTF-8.
    report = bidi.get_display(text, debug=True).rpartition("levels: [")[2]
    by_byte = re.findall(r"Level\(\s*(\d+)", report)
    offsets = accumulate((len(character.encode()) for character in text[:-1]), initial=0)
    return [int(by_byte[offset]) for offset in offsets]


def _scripts(text: str) -> list[str]:
    """Return each character's script. One that has none takes the script of the previous letter."""
    from fontTools.unicodedata import script

    declared = [script(character) for character in text]
    current = next((name for name in declared if name not in _SHARED_SCRIPTS), "")
    scripts = []
    for name in declared:
        if name not in _SHARED_SCRIPTS:
            current = name
        scripts.append(current)
    return scripts


def _reversed_from(level: int, runs: list[TextRun]) -> list[TextRun]:
    """Reverse each stretch of runs that are at `level` or above."""
    ordered: list[TextRun] = []
    for is_deep, stretch in groupby(runs, lambda run: run.level >= level):
        members = list(stretch)
        ordered += members[::-1] if is_deep else members
    return ordered
