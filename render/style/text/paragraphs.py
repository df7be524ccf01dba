"""Breaks a text into rows, and sets each row as pieces that have one style each.

A text with no markup has one piece in each row. All lengths here are in ems of the text.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise

from render.base.named_tuple import NamedTuple
from render.base.progress import Listener, listening
from render.draw.text.directions import directions_of, directions_within, runs_right_to_left
from render.draw.text.glyphs import TextLine, TextSpacing, Typeface, set_line
from render.draw.text.mathematics import MATH_CAP_HEIGHT, typeset
from render.style.text.fonts import FontSettings
from render.style.text.markup import Role, Span, Style
from render.style.text.wording import FORMULA, StyledText, shown_marker

_SOFT_HYPHEN = "\xad"
# The least space between the edge of a row and a formula in it, and the same for a displayed one.
_FORMULA_CLEARANCE = 0.1
_DISPLAY_CLEARANCE = 0.65
# The space after a list's marker, and the indent for each space that is typed before a marker.
_MARKER_GAP = 0.55
_INDENT_PER_SPACE = 0.55


class Piece(NamedTuple):
    """Words in one style, or the part of a formula that has one colour."""

    line: TextLine
    # The distance from the left end of its row.
    x: float = 0
    # As in `Style`.
    colour: str = ""
    # The size of its own em.
    scale: float = 1
    is_formula: bool = False


class Row(NamedTuple):
    """One line of a text, as it is drawn."""

    pieces: tuple[Piece, ...]
    width: float
    # The room that its formulas need above and below the middle of its capitals.
    above: float = 0
    below: float = 0
    # Whether its paragraph's main direction is right to left.
    starts_at_right: bool = False
    # Whether it is a displayed formula, which is centred however the words are aligned.
    is_display: bool = False
    is_in_list: bool = False

    @property
    def words(self) -> str:
        """Its words, in the order in which they are read."""
        pieces = sorted(self.pieces, key=lambda piece: piece.x, reverse=self.starts_at_right)
        return "".join(piece.line.text for piece in pieces)

    def reach(self, leading: float) -> tuple[float, float]:
        """Return the distances from the middle of its capitals to its top and to its bottom."""
        return max(self.above, leading / 2), max(self.below, leading / 2)

    def moved(self, right: float) -> Row:
        """Return the row with its pieces further to the right, and no wider."""
        return self._replace(pieces=tuple(each._replace(x=each.x + right) for each in self.pieces))


def height_of(rows: Sequence[Row], leading: float) -> float:
    """Return the height of some rows, one under another."""
    return len(rows) * leading + sum(sum(row.reach(leading)) - leading for row in rows)


def set_rows(
    text: StyledText,
    font: FontSettings,
    spacing: float = 0,
    width: float | None = None,
    justified: bool = False,
) -> list[Row]:
    """Return a text's rows, broken at each newline, and wrapped at `width` unless that is None.

    `spacing` is added between letters. In justified text, the spaces widen so that all but a
    paragraph's last row fill the width.
    """
    styles = [style for _, style in text.styles]
    faces = tuple(font.emphasised(style.is_italic, style.is_bold) for style in styles)
    paragraphs = _Paragraphs(text, faces, spacing)
    rows = [row for span in paragraphs.spans() for row in paragraphs.rows(*span, width, justified)]
    return list(_with_lists_aligned(rows))


def _with_lists_aligned(rows: Sequence[Row]) -> Iterator[Row]:
    """Give the rows of each list one width, so that any alignment moves the list as a whole."""
    for is_list, alike in groupby(rows, lambda row: row.is_in_list):
        group = list(alike)
        widest = max(row.width for row in group)
        for row in group:
            if is_list and row.starts_at_right:
                row = row.moved(widest - row.width)
            yield row._replace(width=widest) if is_list else row


class _Paragraphs(NamedTuple):
    """A text with the typeface of each of its styles. Its methods take indices into its words."""

    text: StyledText
    faces: tuple[Typeface, ...]
    spacing: float

    def spans(self) -> Iterator[tuple[int, int]]:
        """Yield the start and end of each paragraph. Newlines around the whole text are ignored."""
        words = self.text.words
        start = len(words) - len(words.lstrip("\n"))
        for paragraph in words.strip("\n").split("\n"):
            yield start, start + len(paragraph)
            start += len(paragraph) + 1

    def rows(self, start: int, end: int, width: float | None, justified: bool) -> list[Row]:
        """Return the rows of one paragraph. Those of a list's item hang beside its marker."""
        marker = dict(self.text.markers).get(start)
        if marker is None:
            return self._wrapped(start, end, width, justified)
        widest = max(
            self._marker_line(other).width
            for _, other in self.text.markers
            if _is_alike(marker, other)
        )
        depth = len(marker.text) - len(marker.text.lstrip())
        indent = depth * _INDENT_PER_SPACE + widest + _MARKER_GAP
        line = self._marker_line(marker)
        rows: list[Row] = []
        for row in self._wrapped(start, end, width and max(width - indent, 1), justified):
            marker_x = row.width + _MARKER_GAP
            if not row.starts_at_right:
                marker_x = indent - _MARKER_GAP - line.width
                row = row.moved(indent)
            if not rows:
                spaced = line._replace(text=f"{line.text} ", width=line.width + _MARKER_GAP)
                piece = Piece(spaced, marker_x, marker.style.colour)
                row = row._replace(pieces=(piece, *row.pieces))
            rows.append(row._replace(width=row.width + indent, is_in_list=True, is_display=False))
        return rows

    def _marker_line(self, marker: Span) -> TextLine:
        return set_line(shown_marker(marker.text), self.faces[0])

    def _wrapped(self, start: int, end: int, width: float | None, justified: bool) -> list[Row]:
        if width is None:
            return [self._row(start, end)]
        rows = []
        for first, last in pairwise(_line_breaks(self, start, end, round(width, 6))):
            row = self.wrapped_row(first, last)
            spaces = self.text.words[first:last].rstrip(" \t").strip(" ").count(" ")
            if justified and spaces and last < end:
                row = self.wrapped_row(first, last, (width - row.width) / spaces)
            if row.width > width + 1e-6 and any(piece.is_formula for piece in row.pieces):
                row = _shrunk(row, width / row.width)  # A formula cannot be broken.
            rows.append(row)
        return rows

    def wrapped_row(self, start: int, end: int, word_spacing: float = 0) -> Row:
        """Set the text between two breaks. Final spaces go, and a final soft hyphen becomes -."""
        words = self.text.words[start:end].rstrip(" \t")
        if words.endswith(_SOFT_HYPHEN):
            return self._row(start, start + len(words), word_spacing, is_hyphenated=True)
        return self._row(start, start + len(words), word_spacing)

    def _row(
        self, start: int, end: int, word_spacing: float = 0, is_hyphenated: bool = False
    ) -> Row:
        """Set some characters as one row."""
        words = self.text.words
        if is_hyphenated:
            words = f"{words[: end - 1]}-{words[end:]}"
        # The directions in a row are decided by its whole paragraph.
        paragraph_start = words.rfind("\n", 0, start) + 1
        paragraph, _, _ = self.text.words[paragraph_start:].partition("\n")
        directions = directions_of(paragraph)
        formulas = dict(self.text.formulas)
        row = Row(
            (), -self.spacing if start < end else 0, starts_at_right=runs_right_to_left(paragraph)
        )
        for first, last in self._stretches(start, end, paragraph, paragraph_start):
            x = row.width + self.spacing
            style, face = self._style_at(first)
            if first in formulas:
                row = _with_formula(row, x, formulas[first], self.faces[0])
                continue
            # Facts are set in tabular figures, so that a counter does not jitter in a film.
            tabular = tuple(
                (max(0, fact_start - first), fact_end - first)
                for fact_start, fact_end in self.text.fact_spans
                if fact_end > first and fact_start < last
            )
            spacing = TextSpacing(self.spacing, word_spacing, tabular)
            runs = directions_within(directions, first - paragraph_start, last - paragraph_start)
            line = set_line(words[first:last], face, spacing, runs)
            row = row._replace(
                pieces=(*row.pieces, Piece(line, x, style.colour)), width=x + line.width
            )
        return row

    def _stretches(
        self, start: int, end: int, paragraph: str, paragraph_start: int
    ) -> list[tuple[int, int]]:
        """Cut a row at each change of style and around each formula, and order it left to right."""
        cuts = {index for index, _ in self.text.styles}
        cuts |= {index + after for index, _ in self.text.formulas for after in (0, 1)}
        cuts = {cut for cut in cuts if start < cut < end}
        if not cuts:
            return [(start, end)] if start < end else []
        stretches = []
        for run in directions_within(
            directions_of(paragraph), start - paragraph_start, end - paragraph_start
        ):
            first = start + run.start
            last = start + run.end
            parts = list(
                pairwise([first, *sorted(cut for cut in cuts if first < cut < last), last])
            )
            stretches += parts[::-1] if run.is_right_to_left else parts
        return stretches

    def _style_at(self, index: int) -> tuple[Style, Typeface]:
        number = bisect_right(self.text.styles, index, key=lambda change: change[0]) - 1
        return self.text.styles[number][1], self.faces[number]


def _is_alike(marker: Span, other: Span) -> bool:
    """Return whether two markers are both bullets, or are both numbers."""
    return marker.text[-1] == other.text[-1]


def _with_formula(row: Row, x: float, formula: Span, face: Typeface) -> Row:
    """Return a row with a formula at its end, whose capitals are as tall as those of `face`."""
    is_display = formula.role is Role.DISPLAY_MATH
    equation = typeset(formula.text, is_display)
    scale = face.measured_cap_height / MATH_CAP_HEIGHT
    pieces: list[Piece] = []
    for colour, glyphs in equation.parts:
        # Only its first part has its words, so that a search finds them once.
        words = "" if pieces else equation.text
        line = TextLine(words, glyphs, equation.width, face.cap_height / scale)
        pieces.append(Piece(line, x, colour or formula.style.colour, scale, is_formula=True))
    clearance = _DISPLAY_CLEARANCE if is_display else _FORMULA_CLEARANCE
    return row._replace(
        pieces=(*row.pieces, *pieces),
        width=x + equation.width * scale,
        above=max(row.above, equation.ascent * scale - face.cap_height / 2 + clearance),
        below=max(row.below, equation.descent * scale + face.cap_height / 2 + clearance),
        is_display=is_display,
    )


def _shrunk(row: Row, factor: float) -> Row:
    pieces = (each._replace(x=each.x * factor, scale=each.scale * factor) for each in row.pieces)
    sizes = {name: getattr(row, name) * factor for name in ("width", "above", "below")}
    return row._replace(pieces=tuple(pieces), **sizes)


@lru_cache(maxsize=64)  # A film sets the same words in every frame.
def _line_breaks(paragraphs: _Paragraphs, start: int, end: int, width: float) -> list[int]:
    """Return the index at which each row of a paragraph starts, and then the paragraph's end.

    This is greedy wrapping: each row takes as much as fits in `width`, and breaks where Unicode's
    line breaking algorithm allows.
    """
    from uniseg.graphemecluster import grapheme_clusters

    def fits(first: int, last: int) -> bool:
        with listening(Listener()):  # A trial row gives no warnings.
            return paragraphs.wrapped_row(first, last).width <= width

    words = paragraphs.text.words
    if paragraphs.text.formulas:
        words = words.replace(FORMULA, "x")  # A formula breaks as a letter does, as in "$n$th".
    breaks = [start]
    allowed_breaks = [start + index for index in _break_opportunities(words[start:end])]
    for first, last in pairwise(allowed_breaks):
        if fits(breaks[-1], last):
            continue
        if first > breaks[-1]:
            breaks.append(first)
        if fits(first, last) or any(first <= index < last for index, _ in paragraphs.text.formulas):
            continue
        # A word that is wider than a whole row is broken between its letters.
        word = re.sub(" +$", "", words[first:last])
        letter_edges = accumulate(map(len, grapheme_clusters(word)), initial=first)
        for before, after in pairwise(letter_edges):
            if before > breaks[-1] and not fits(breaks[-1], after):
                breaks.append(before)
    return [*breaks, end]


def _break_opportunities(words: str) -> list[int]:
    """Return each index at which a row may start, from 0, and then the length of the words.

    Unicode's rules treat a run of spaces as they treat one space. uniseg takes quadratic time over
    a run, so it is shown only the first space of each.
    """
    from uniseg.linebreak import line_break_units

    kept = [match.start() for match in re.finditer("(?s) +|.", words)]
    units = line_break_units("".join(words[index] for index in kept))
    indices = [*kept, len(words)]
    return [indices[count] for count in accumulate(map(len, units), initial=0)]
