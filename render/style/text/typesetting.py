"""Sets type: breaks a text into lines, and turns lines into a shape that stays upright."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import Any

from render.base.lattices import Points
from render.base.lazy import np
from render.base.progress import Listener, listening
from render.draw.shapes import Instances, Text
from render.draw.text.directions import directions_of, directions_within, runs_right_to_left
from render.draw.text.glyphs import TextLine, TextSpacing, Typeface, set_line
from render.draw.viewport import Viewport, rotate_points
from render.style.text.facts import FilledText

# Type with an em of this many pixels, or fewer, cannot be read.
ILLEGIBLE_EM = 4.5
_SOFT_HYPHEN = "\xad"


def upright_text(
    lines: Sequence[TextLine],
    anchors: Points,
    sizes: Any,
    colours: Any,
    view: Viewport,
    align: Any = 0.5,
    turns: float = 0,
) -> Text:
    """Return a shape of lines of text, which stay upright whichever way the camera turns.

    Args:
        lines: N lines of text.
        anchors: N points of the plane. Each is level with the middle of its line's capitals.
        sizes: The size of an em in cells, for all the lines or for each.
        colours: One colour for all the lines, or N × 4 bytes.
        view: The viewport, whose rotation is undone.
        align: Where along a line its anchor is, from 0 at the left end to 1 at the right.
        turns: A rotation of the lines on the page.
    """
    # Each different outline is listed once, and each visible glyph is an instance of one.
    outlines = {id(glyph.outline): glyph.outline for line in lines for glyph in line.glyphs}
    outline_index = {identity: index for index, identity in enumerate(outlines)}
    rows = [
        (line_index, outline_index[id(glyph.outline)], glyph.x, glyph.y)
        for line_index, line in enumerate(lines)
        for glyph in line.glyphs
        if glyph.outline.commands
    ]
    table = np.array(rows, np.float64).reshape(-1, 4)
    line_of_glyph, outline_of_glyph = table[:, :2].astype(int).T

    # From each line's anchor to the start of its baseline, in ems.
    widths = np.array([line.width for line in lines])
    starts = -np.stack([align * widths, [line.cap_height / 2 for line in lines]], axis=1)
    ems = np.broadcast_to(sizes, len(lines))
    line_colours = np.broadcast_to(np.asarray(colours, np.uint8), (len(lines), 4))
    rotation = turns - view.turns

    glyph_sizes = ems[line_of_glyph]
    glyph_offsets = (table[:, 2:] + starts[line_of_glyph]) * glyph_sizes[:, None]
    glyphs = Instances(
        list(outlines.values()),
        outline_of_glyph,
        anchors[line_of_glyph] + rotate_points(glyph_offsets, rotation),
        glyph_sizes,
        line_colours[line_of_glyph],
        rotation,
    )
    origins = anchors + rotate_points(starts * ems[:, None], rotation)
    strings = tuple(line.text for line in lines)
    return Text(strings, glyphs, line_of_glyph, origins, widths * ems, ems)


class Paragraphs:
    """A text in one typeface, ready to be broken into lines. `spacing` is in ems per letter."""

    def __init__(self, text: FilledText, face: Typeface, spacing: float) -> None:
        self.text = text
        self.face = face
        self.spacing = spacing

    def lines(self, width: float | None, justified: bool = False) -> list[TextLine]:
        """Return its lines, broken at each newline, and wrapped at `width` ems unless that is None.

        In justified text, the spaces widen so that all but a paragraph's last line fill the width.
        """
        lines = []
        for start, end in self._paragraph_spans():
            if width is None:
                lines.append(self._set_span(start, end))
                continue
            breaks = _line_breaks(self.text, self.face, self.spacing, start, end, round(width, 6))
            for first, last in pairwise(breaks):
                line = self.wrapped_line(first, last)
                spaces = line.text.strip(" ").count(" ")
                if justified and spaces and last < end:
                    line = self.wrapped_line(first, last, (width - line.width) / spaces)
                lines.append(line)
        return lines

    def wrapped_line(self, start: int, end: int, word_spacing: float = 0) -> TextLine:
        """Set the text between two breaks. Final spaces go, and a final soft hyphen becomes -."""
        words = self.text.words[start:end].rstrip(" \t")
        if words.endswith(_SOFT_HYPHEN):
            return self._set_span(start, start + len(words) - 1, word_spacing, "-")
        return self._set_span(start, start + len(words), word_spacing)

    def _paragraph_spans(self) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each paragraph. Newlines around the whole text are ignored."""
        words = self.text.words
        start = len(words) - len(words.lstrip("\n"))
        for paragraph in words.strip("\n").split("\n"):
            yield start, start + len(paragraph)
            start += len(paragraph) + 1

    def _set_span(self, start: int, end: int, word_spacing: float = 0, tail: str = "") -> TextLine:
        """Set some of its characters as one line, followed by `tail`."""
        # Facts are set in tabular figures, so that a counter does not jitter in a film.
        tabular = tuple(
            (max(0, first - start), last - start)
            for first, last in self.text.fact_spans
            if last > start and first < end
        )
        spacing = TextSpacing(self.spacing, word_spacing, tabular)
        line = self.text.words[start:end] + tail
        # The directions in a line are decided by its whole paragraph.
        paragraph, offset = self._paragraph_around(start)
        directions = directions_within(directions_of(paragraph), offset, offset + len(line))
        shaped = set_line(line, self.face, spacing, directions)
        return shaped._replace(starts_at_right=runs_right_to_left(paragraph))

    def _paragraph_around(self, index: int) -> tuple[str, int]:
        """Return the paragraph that a character is in, and the character's index within that."""
        words = self.text.words
        first = words.rfind("\n", 0, index) + 1
        paragraph, _, _ = words[first:].partition("\n")
        return paragraph, index - first


@lru_cache(maxsize=64)  # A film sets the same words in every frame.
def _line_breaks(
    text: FilledText, face: Typeface, spacing: float, start: int, end: int, width: float
) -> list[int]:
    """Return the index at which each line of a paragraph starts, and then the paragraph's end.

    This is greedy wrapping: each line takes as much as fits in `width` ems, and breaks where
    Unicode's line breaking algorithm allows.
    """
    from uniseg.graphemecluster import grapheme_clusters
    from uniseg.linebreak import line_break_units

    paragraphs = Paragraphs(text, face, spacing)

    def fits(first: int, last: int) -> bool:
        with listening(Listener()):  # A trial line gives no warnings.
            return paragraphs.wrapped_line(first, last).width <= width

    breaks = [start]
    allowed_breaks = accumulate(map(len, line_break_units(text.words[start:end])), initial=start)
    for first, last in pairwise(allowed_breaks):
        if fits(breaks[-1], last):
            continue
        if first > breaks[-1]:
            breaks.append(first)
        if fits(first, last):
            continue
        # A word that is wider than a whole line is broken between its letters.
        word = re.sub(" +$", "", text.words[first:last])
        letter_edges = accumulate(map(len, grapheme_clusters(word)), initial=first)
        for before, after in pairwise(letter_edges):
            if before > breaks[-1] and not fits(breaks[-1], after):
                breaks.append(before)
    return [*breaks, end]
