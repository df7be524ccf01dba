"""Typesets TeX mathematics as outlines, with ziamath and its STIX Two Math font.

ziamath lays a formula out as a small SVG of glyphs and rules, which is read back here.
"""

from __future__ import annotations

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from render.base import limits
from render.base.errors import SceneError, quoted
from render.base.named_tuple import NamedTuple
from render.draw.shapes import Outline
from render.draw.text.glyphs import Glyph, OutlinePen

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# The height of the font's capitals, in ems.
MATH_CAP_HEIGHT = 0.657
# An em, in the SVG's pixels. It is 12 points, which gives lengths such as 3pt their usual effect.
_EM = 16
# The space after a formula's ink, in ems. Any that is wider than the second was typed on purpose.
_SIDE_BEARING = 0.04
_MOST_PADDING = 0.3
# The colour of whatever no \color command reaches.
_INHERITED = "currentColor"


class Equation(NamedTuple):
    """A typeset formula. Its lengths are in ems, from the left end of its baseline."""

    # The glyphs and rules of each colour, by its name as typed. "" is that of the words around it.
    parts: tuple[tuple[str, tuple[Glyph, ...]], ...]
    width: float
    ascent: float
    descent: float
    # The formula as plain text.
    text: str


@lru_cache(maxsize=256)
def typeset(tex: str, is_display: bool) -> Equation:
    """Typeset a formula, for a line of its own or else for use among words."""
    from ziamath.zmath import Math

    from render.draw.text.mathml_text import plain_text
    from render.draw.text.tex import malformed, read_tex
    from render.draw.text.tex_spacing import respace

    mathml = read_tex(tex, is_display)
    text = plain_text(mathml)
    respace(mathml, is_display)
    _spaces_in_pixels(mathml)
    mathml.set("mathcolor", _INHERITED)
    try:
        svg = Math(mathml, size=_EM, margin=0).svgxml()
    except Exception as error:
        raise malformed(tex, error) from None
    left, top, width, height = (number / _EM for number in _numbers(svg.attrib["viewBox"]))
    limits.MATHEMATICS_SIZE.enforce(max(abs(left), width, height), "use smaller spaces in it")
    symbols = {f"#{symbol.get('id')}": symbol for symbol in svg.iter("symbol")}
    parts: dict[str, list[Glyph]] = {}
    for element in svg:
        if element.get("href", "").endswith("_0"):  # Glyph 0 is a font's empty box.
            cause = f"the font for mathematics lacks a character of {quoted(tex)}"
            raise SceneError(cause, "move words in other scripts outside the dollar signs")
        for colour, glyph in _glyphs_of(element, symbols):
            name = "" if colour == _INHERITED else colour
            parts.setdefault(name, []).append(glyph._replace(x=glyph.x - min(left, 0)))
    coloured = tuple((colour, tuple(glyphs)) for colour, glyphs in parts.items())
    drawn = [glyph for glyphs in parts.values() for glyph in glyphs]
    return Equation(
        coloured, _without_padding(width + max(left, 0), drawn), -top, top + height, text
    )


def _spaces_in_pixels(mathml: Element) -> None:
    """Convert each space from ems, which ziamath makes a third too wide."""
    for element in mathml.iter():
        for name in ("width", "lspace", "rspace"):
            if match := re.fullmatch(r"(-?\d*\.?\d+)em", element.get(name, "")):
                element.set(name, f"{float(match[1]) * _EM:.3f}px")


def _without_padding(width: float, glyphs: list[Glyph]) -> float:
    """Return a formula's width, less any padding that follows a final fraction or operator."""
    ink = max((glyph.x + max(glyph.outline.numbers[::2]) for glyph in glyphs), default=0)
    return min(width, ink + _SIDE_BEARING) if width - ink < _MOST_PADDING else width


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(r"-?[\d.]+", text)]


def _glyphs_of(element: Element, symbols: dict[str, Element]) -> list[tuple[str, Glyph]]:
    """Return what one element of the SVG draws, with the name of each figure's colour."""
    x, y, width, height, line_width = (
        float(element.get(name, 0)) / _EM for name in ("x", "y", "width", "height", "stroke-width")
    )
    fill = element.get("fill", _INHERITED)
    stroke = element.get("stroke", "none")
    figures = []
    if element.tag == "use":
        symbol = symbols[element.attrib["href"]]
        left, top, _, symbol_height = _numbers(symbol.attrib["viewBox"])
        scale = height / symbol_height
        for path in symbol.iter("path"):
            outline = _glyph_outline(path.attrib["d"], round(scale, 6))
            figures.append((fill, Glyph(outline, x - left * scale, top * scale - y)))
    elif element.tag == "rect":
        box = Outline.polygon(_corners(width, height, 0))
        # The inner edge of a frame winds the other way, which makes it a hole.
        outer = Outline.polygon(_corners(width, height, line_width / 2))
        inner = Outline.polygon(_corners(width, height, -line_width / 2)[::-1])
        frame = Outline(outer.commands + inner.commands)
        figures.append((fill, Glyph(box, x, -y)))
        if line_width:
            figures.append((stroke, Glyph(frame, x, -y)))
    elif element.tag == "path":
        x, y, end_x, end_y = (number / _EM for number in _numbers(element.attrib["d"])[:4])
        figures.append((stroke, Glyph(_bar(complex(end_x - x, y - end_y), line_width), x, -y)))
    return [(colour, glyph) for colour, glyph in figures if colour != "none"]


@lru_cache(maxsize=1024)
def _glyph_outline(path: str, scale: float) -> Outline:
    """Return the outline of an SVG path, scaled, and turned over so that y is up."""
    from fontTools.pens.transformPen import TransformPen
    from fontTools.svgLib.path import parse_path

    pen = OutlinePen(1)
    parse_path(path, TransformPen(pen, (scale, 0, 0, -scale, 0, 0)))
    return Outline(tuple(pen.commands))


def _corners(width: float, height: float, grown: float) -> list[tuple[float, float]]:
    """Return the corners of a box that hangs from (0, 0), with each side moved out by `grown`."""
    right = width + grown
    bottom = -height - grown
    return [(-grown, grown), (right, grown), (right, bottom), (-grown, bottom)]


def _bar(end: complex, width: float) -> Outline:
    """Return a straight line from (0, 0), as \\cancel draws."""
    side = 1j * end / (abs(end) or 1) * width / 2
    return Outline.polygon([(at.real, at.imag) for at in (side, end + side, end - side, -side)])
