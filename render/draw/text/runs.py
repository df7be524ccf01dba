"""Cuts a line of text into runs that can each be shaped alone, in order from left to right.

A run has one direction, one script and one font.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterator
from itertools import groupby, pairwise
from string import ascii_letters

from render.base.named_tuple import NamedTuple
from render.draw.text.directions import Directions

# Spaces, digits, punctuation and accents, which take the script of the letters beside them.
_SHARED_SCRIPTS = ("Zyyy", "Zinh", "Zzzz")
# Every character up to this one is Latin, or has one of those shared scripts.
_LAST_LATIN = "\u024f"
# The zero-width joiner.
_JOINER = "\u200d"


class TextRun(NamedTuple):
    """The characters from `start` up to `end`, which have one direction, script and font."""

    start: int
    end: int
    is_right_to_left: bool
    # An ISO 15924 code, or empty if it is left to HarfBuzz.
    script: str
    # Whether the chosen font has these characters.
    in_font: bool


def text_runs(text: str, directions: Directions, font_has: Callable[[str], bool]) -> list[TextRun]:
    """Return the runs of a line that is not empty, from left to right."""
    if text.isascii() and all(map(font_has, text)):  # A fast path, for a million labels.
        return [TextRun(*direction, "", True) for direction in directions]
    scripts = _scripts(text)

    def style(cluster: tuple[int, int]) -> tuple[str, bool]:
        start, end = cluster
        return scripts[start], all(map(font_has, text[start:end]))

    runs = []
    for start, end, is_right_to_left in directions:
        parts = []
        for run_style, alike in groupby(_clusters(text, start, end), style):
            clusters = list(alike)
            parts.append(TextRun(clusters[0][0], clusters[-1][1], is_right_to_left, *run_style))
        runs += parts[::-1] if is_right_to_left else parts
    return runs


def _clusters(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Yield the range of each letter with its combining marks, which must come from one font."""
    starts = [
        index
        for index in range(start + 1, end)
        if not (unicodedata.category(text[index])[0] == "M" or text[index] == _JOINER)
    ]
    return pairwise([start, *starts, end])


def _scripts(text: str) -> list[str]:
    """Return each character's script. One that has none takes the script of the previous letter."""
    # Loading the table of scripts would take far longer than setting a title such as "Café · 1".
    if max(text) <= _LAST_LATIN and any(letter in text for letter in ascii_letters):
        return ["Latn"] * len(text)
    from fontTools.unicodedata import script

    declared = [script(character) for character in text]
    current = next((name for name in declared if name not in _SHARED_SCRIPTS), "")
    scripts = []
    for name in declared:
        if name not in _SHARED_SCRIPTS:
            current = name
        scripts.append(current)
    return scripts
