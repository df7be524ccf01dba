"""Spells MathML as one line of plain text, such as "aₙ₊₁ = (k + 1)/2", for subtitles and search."""

from __future__ import annotations

import re
import unicodedata
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

# For each kind of script, the characters that Unicode has a small form of, and those forms.
_SMALL_FORMS = {
    "^": ("0123456789+−=()ni′", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱ′"),
    "_": ("0123456789+−=()aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"),
}
# The scripts that follow the base in each of these elements.
_SCRIPTS = {
    "msub": "_",
    "msup": "^",
    "msubsup": "_^",
    "munder": "_",
    "mover": "^",
    "munderover": "_^",
}
# The combining character for each accent that may be over a letter.
_ACCENTS = {
    "^": "\u0302",
    "ˆ": "\u0302",
    "~": "\u0303",
    "¯": "\u0304",
    "―": "\u0304",
    "→": "\u20d7",
}
_SPACED_OPERATORS = frozenset("=≠<>≤≥≈≡∼∈∉⊂⊆→↦⇒⇔⟹⟺+−×·⋅±∪∩")


def plain_text(root: Element) -> str:
    """Return a formula as plain text."""
    return re.sub(r" ([),.])", r"\1", " ".join(_spell(root).split()))


def _spell(element: Element) -> str:
    parts = [_spell(child) for child in element]
    match element.tag, parts:
        case "mphantom", _:
            return ""
        case "mspace", _:
            return " "
        case "mfrac", [above, below] if element.get("linethickness") == "0":
            return f"{above.strip()}, {below.strip()}"
        case "mfrac", [above, below]:
            return f"{_grouped(above)}/{_grouped(below)} "
        case "msqrt", _:
            return "√" + _grouped("".join(parts))
        case "mroot", [base, index]:
            return f"{_script('^', index)}√{_grouped(base)}"
        case "mover", [base, accent] if accent.strip() in _ACCENTS:
            return base + _ACCENTS[accent.strip()]
        case tag, [base, *scripts] if tag in _SCRIPTS:
            after = " " if base.endswith(" ") else ""
            return base.rstrip() + "".join(map(_script, _SCRIPTS[tag], scripts)) + after
        case "mtable", _:
            return "; ".join(part.strip() for part in parts)
        case "mtr", _:
            return " ".join(parts)
        case _, []:
            return _token(element)
    return _row(parts)


def _token(element: Element) -> str:
    """Return a letter, a number, an operator or some words, with the spaces that it needs."""
    text = (element.text or "").replace("\xa0", " ")
    if text in _SPACED_OPERATORS:
        return f" {text} "
    is_function = len(text) > 1 and text.isalpha() and element.tag != "mtext"
    if (
        is_function
        or text in (",", ":")
        or unicodedata.name(text[:1] or " ", "").startswith("N-ARY")
    ):
        return f" {text} " if is_function else f"{text} "
    return text


def _row(parts: list[str]) -> str:
    """Join the parts of a row. A sign that has nothing to its left keeps close to its number."""
    row = ""
    for part in parts:
        before = row.rstrip()[-1:]
        is_sign = part in (" − ", " + ", " ± ") and (
            before in "([,{" or before in _SPACED_OPERATORS
        )
        row += part.strip() if is_sign else part
    return row


def _grouped(text: str) -> str:
    """Put text in brackets, unless it is one number or one name."""
    text = text.strip()
    return text if re.fullmatch(r"[\d.]+|[^\W\d]+|.", text) else f"({text})"


def _script(kind: str, text: str) -> str:
    """Return a superscript or a subscript in small characters, or else after ^ or _."""
    normal, small = _SMALL_FORMS[kind]
    tight = text.replace(" ", "")
    if set(tight) <= set(normal):
        return tight.translate(str.maketrans(normal, small))
    return kind + _grouped(text)
