"""Text as lines: broken where it was typed, and where Unicode's rules allow."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, pairwise

from render.base.progress import Listener, listening
from render.draw.text.glyphs import TextLine, TextSpacing, Typeface, set_line
from render.style.text.facts import Filled

_SOFT_HYPHEN = "\xad"


class Paragraphs:
    def __init__(self, text: Filled, face: Typeface, spacing: float) -> None:
        self.text = text
        self.face = face
        self.spacing = spacing

    def lines(self, width: float | None, justified: bool = False) -> list[TextLine]:
        """`width` is in ems."""
        lines = []
        for start, end in self._paragraphs():
            if width is None:
                lines.append(self._set(start, end))
                continue
            breaks = _breaks(self.text, self.face, self.spacing, start, end, round(width, 6))
            for first, last in pairwise(breaks):
                line = self.wrapped(first, last)
                spaces = line.text.strip(" ").count(" ")
                if justified and spaces and last < end:
                    line = self.wrapped(first, last, (width - line.width) / spaces)
                lines.append(line)
        return lines

    def _paragraphs(self) -> Iterator[tuple[int, int]]:
        words = self.text.words
        start = len(words) - len(words.lstrip("\n"))
        for paragraph in words.strip("\n").split("\n"):
            yield start, start + len(paragraph)
            start += len(paragraph) + 1

    def wrapped(self, start: int, end: int, word_spacing: float = 0) -> TextLine:
        """Without the spaces at which it was broken, or with the hyphen."""
        words = self.text.words[start:end].rstrip(" \t")
        if words.endswith(_SOFT_HYPHEN):
            return self._set(start, start + len(words) - 1, word_spacing, "-")
        return self._set(start, start + len(words), word_spacing)

    def _set(self, start: int, end: int, word_spacing: float = 0, tail: str = "") -> TextLine:
        tabular = tuple(
            (max(0, first - start), last - start)
            for first, last in self.text.facts
            if last > start and first < end
        )
        setting = TextSpacing(self.spacing, word_spacing, tabular)
        return set_line(self.text.words[start:end] + tail, self.face, setting)


@lru_cache(maxsize=64)  # a film sets the same words in every frame
def _breaks(
    text: Filled, face: Typeface, spacing: float, start: int, end: int, width: float
) -> list[int]:
    """Where each line starts, and where the last ends. Each takes as much as fits."""
    from uniseg.graphemecluster import grapheme_clusters
    from uniseg.linebreak import line_break_units

    paragraphs = Paragraphs(text, face, spacing)

    def fits(first: int, last: int) -> bool:
        with listening(Listener()):
            return paragraphs.wrapped(first, last).width <= width

    breaks = [start]
    units = accumulate(map(len, line_break_units(text.words[start:end])), initial=start)
    for first, last in pairwise(units):
        if fits(breaks[-1], last):
            continue
        if first > breaks[-1]:
            breaks.append(first)
        if fits(first, last):
            continue
        # A word that is wider than a whole line is broken between its letters.
        word = re.sub(" +$", "", text.words[first:last])
        for before, after in pairwise(accumulate(map(len, grapheme_clusters(word)), initial=first)):
            if before > breaks[-1] and not fits(breaks[-1], after):
                breaks.append(before)
    return [*breaks, end]
