"""A pen's letters: Allen Hershey's Simplex Roman, and the characters that are built from it.

The font has only ASCII. Another character is split by its Unicode decomposition into letters and
accents, and a few that have none are drawn here. Any that loses something gets a warning.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable
from functools import cache

from render.base.named_tuple import NamedTuple
from render.base.progress import listener

PenStroke = list[tuple[float, float]]

# Hershey's y coordinates run down the page. A capital is 21 units tall, and stands on y = 9.
BASELINE = 9
EM = 30
# The size of a superscript or a subscript, and how far down each is moved.
_SCRIPT_SIZE = 0.6
_SCRIPT_DROPS = {"<super>": -9, "<sub>": 4}
# The kinds of decomposition that only spell a character out, as "..." does for an ellipsis.
_FAITHFUL = ("<compat>", "<noBreak>", "<wide>")
# Replacements for common punctuation that the font lacks.
_LOOK_ALIKES = str.maketrans("“”„‘’′‐–—−×", "\"\"\"'''----x")
# The strokes of combining accents, measured from the middle of a letter's top.
_ACCENTS_ABOVE: dict[str, list[PenStroke]] = {
    "\N{COMBINING GRAVE ACCENT}": [[(-3, -7), (1, -3)]],
    "\N{COMBINING ACUTE ACCENT}": [[(-1, -3), (3, -7)]],
    "\N{COMBINING CIRCUMFLEX ACCENT}": [[(-4, -3), (0, -7), (4, -3)]],
    "\N{COMBINING TILDE}": [[(-5, -4), (-2, -6), (2, -4), (5, -6)]],
    "\N{COMBINING MACRON}": [[(-4, -4), (4, -4)]],
    "\N{COMBINING BREVE}": [[(-4, -7), (-3, -4), (0, -3), (3, -4), (4, -7)]],
    "\N{COMBINING DOT ABOVE}": [[(0, -5), (0, -4)]],
    "\N{COMBINING DIAERESIS}": [[(-3, -5), (-3, -4)], [(3, -5), (3, -4)]],
    "\N{COMBINING HOOK ABOVE}": [[(-2, -7), (0, -8), (2, -7), (2, -5), (0, -4), (0, -3)]],
    "\N{COMBINING RING ABOVE}": [[(0, -3), (-2, -5), (0, -7), (2, -5), (0, -3)]],
    "\N{COMBINING DOUBLE ACUTE ACCENT}": [[(-3, -3), (0, -7)], [(2, -3), (5, -7)]],
    "\N{COMBINING CARON}": [[(-4, -7), (0, -3), (4, -7)]],
}
# These are measured from the middle of a letter's bottom.
_ACCENTS_BELOW: dict[str, list[PenStroke]] = {
    "\N{COMBINING DOT BELOW}": [[(0, 4), (0, 5)]],
    "\N{COMBINING COMMA BELOW}": [[(1, 3), (1, 5), (-1, 7)]],
    "\N{COMBINING CEDILLA}": [[(1, 0), (0, 3), (3, 4), (2, 7), (-2, 7)]],
    "\N{COMBINING OGONEK}": [[(5, 0), (2, 3), (2, 6), (4, 7), (6, 6)]],
}
# Letters that are another with a stroke through it, which is measured from the left edge.
_STRUCK: dict[str, tuple[str, PenStroke]] = {
    "ø": ("o", [(2, 11), (17, -7)]),
    "Ø": ("O", [(2, 11), (20, -14)]),
    "ł": ("l", [(1, 0), (7, -5)]),
    "Ł": ("L", [(1, 2), (10, -4)]),
    "đ": ("d", [(11, -9), (18, -9)]),
    "Đ": ("D", [(1, -2), (9, -2)]),
}
_SHARP_S: PenStroke = [
    *[(4, 9), (4, -7), (5, -10), (7, -12), (10, -12), (12, -11), (13, -8), (12, -5), (9, -3)],
    *[(12, -2), (14, 0), (15, 3), (14, 7), (12, 9), (10, 9), (8, 8)],
]


class Letter(NamedTuple):
    """A character's strokes, from its left edge, and its width, in Hershey's units."""

    strokes: list[PenStroke]
    width: float

    def moved(self, right: float, down: float, size: float = 1) -> Letter:
        """Return the letter scaled about the left end of its baseline, and then moved."""
        strokes = [
            [(right + x * size, BASELINE + down + (y - BASELINE) * size) for x, y in stroke]
            for stroke in self.strokes
        ]
        return Letter(strokes, self.width * size)


def _joined(letters: Iterable[Letter], overlap: float = 0) -> Letter:
    """Return letters side by side, as one."""
    strokes = []
    width = 0.0
    for letter in letters:
        strokes += letter.moved(width, 0).strokes
        width += letter.width - overlap
    return Letter(strokes, width + overlap)


@cache
def _alphabet() -> dict[str, Letter]:
    """Return the letters that need no decomposition, by character."""
    from HersheyFonts import HersheyFonts

    font = HersheyFonts()
    font.load_default_font("futural")
    letters = {}
    for character, glyph in font.all_glyphs.items():
        strokes = [[(x - glyph.left_offset, y) for x, y in stroke] for stroke in glyph.strokes]
        letters[character] = Letter([line for line in strokes if len(line) > 1], glyph.char_width)
    for character, (plain, stroke) in _STRUCK.items():
        letters[character] = Letter([*letters[plain].strokes, stroke], letters[plain].width)
    for character, pair in {"æ": "ae", "œ": "oe", "Æ": "AE", "Œ": "OE"}.items():
        letters[character] = _joined((letters[half] for half in pair), overlap=6)
    for dotless, dotted in {"ı": "i", "ȷ": "j"}.items():
        letters[dotless] = Letter(letters[dotted].strokes[-1:], letters[dotted].width)
    letters["ß"] = Letter([_SHARP_S], 18)
    letters["·"] = letters["•"] = letters["."].moved(0, -8)
    letters["°"] = letters["o"].moved(0, -14, 0.5)
    letters["\N{FRACTION SLASH}"] = Letter([[(-3, 9), (7, -12)]], 4)
    return letters


def letters_of(line: str) -> list[Letter]:
    """Return the letters of a line of text, each with any accents that follow it."""
    clusters: list[str] = []
    for character in unicodedata.normalize("NFC", line):
        if character.isspace():
            clusters.append(" ")
        elif clusters and unicodedata.combining(character):
            clusters[-1] += character
        elif not _is_invisible(character):
            clusters.append(character)
    return list(map(_letter, clusters))


def _is_invisible(character: str) -> bool:
    """Return whether a character only controls the ones around it."""
    is_selector = unicodedata.name(character, "").startswith("VARIATION SELECTOR")
    return is_selector or unicodedata.category(character) in ("Cc", "Cf")


def _letter(cluster: str) -> Letter:
    """Return the letter for one character and its accents."""
    base, *accents = list(unicodedata.normalize("NFD", cluster))
    known = [accent for accent in accents if accent in _ACCENTS_ABOVE or accent in _ACCENTS_BELOW]
    drawn = base.translate(_LOOK_ALIKES)
    if any(accent in _ACCENTS_ABOVE for accent in accents):
        drawn = {"i": "ı", "j": "ȷ"}.get(drawn, drawn)  # An accent replaces the dot.
    letter = _alphabet().get(drawn) or _spelled_out(drawn)
    # A sign such as ≠ would say the opposite without its stroke.
    if letter is None or (known != accents and not base.isalnum()):
        _warn(cluster, "?")
        return _alphabet()["?"]
    if known != accents:
        _warn(cluster, unicodedata.normalize("NFC", base + "".join(known)))
    for accent in known:
        letter = _with_accent(letter, accent)
    return letter


def _with_accent(letter: Letter, accent: str) -> Letter:
    """Return a letter with an accent above its highest point, or below its lowest."""
    heights = [y for stroke in letter.strokes for _, y in stroke]
    if accent in _ACCENTS_ABOVE:
        strokes, level = _ACCENTS_ABOVE[accent], min(heights, default=0)
    else:
        strokes, level = _ACCENTS_BELOW[accent], max(heights, default=BASELINE)
    placed = Letter(strokes, 0).moved(letter.width / 2, level)
    return Letter(letter.strokes + placed.strokes, letter.width)


def _spelled_out(character: str) -> Letter | None:
    """Return a character such as ½, ² or … as plain ones, or None if the font lacks those too."""
    kind, _, _ = unicodedata.decomposition(character).partition(" ")
    plain = unicodedata.normalize("NFKC", character).translate(_LOOK_ALIKES)
    parts = unicodedata.normalize("NFD", plain)
    is_drawable = all(part in _alphabet() or unicodedata.combining(part) for part in parts)
    if plain == character or not is_drawable:
        return None
    if kind == "<fraction>":
        above, slash, below = (
            _joined(letters_of(part)) for part in plain.partition("\N{FRACTION SLASH}")
        )
        raised = above.moved(0, _SCRIPT_DROPS["<super>"], _SCRIPT_SIZE)
        return _joined([raised, slash, below.moved(0, 0, _SCRIPT_SIZE)])
    letter = _joined(letters_of(plain))
    if kind in _SCRIPT_DROPS:
        return letter.moved(0, _SCRIPT_DROPS[kind], _SCRIPT_SIZE)
    if kind not in _FAITHFUL:
        _warn(character, plain)
    return letter


def _warn(character: str, instead: str) -> None:
    listener().warn(f'the pen\'s own letters have no "{character}", so it is drawn as "{instead}"')
