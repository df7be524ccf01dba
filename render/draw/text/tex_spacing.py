"""Adjusts MathML so that it is spaced as TeX would space it.

ziamath follows MathML's dictionary of operators. That spaces the minus of (−2) like a subtraction,
leaves no room in "a mod b" or after "min" with a subscript, and stretches every ⌊ to fit its row.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_OPENING = frozenset("([{⌊⌈⟨")
_CLOSING = frozenset(")]}⌋⌉⟩")
_SIGNS = frozenset("+−±∓")
_BINARY = _SIGNS | {"×", "·", "⋅", "÷", "∪", "∩", "⧵", "∖", "∘", "mod"}
_RELATIONS = frozenset("=≠<>≤≥≈≡∼∈∉⊂⊆⊃⊇→←↦⇒⇐⇔⟹⟸⟺:∣")
_PUNCTUATION = frozenset(",;")
_WITH_SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
# In a displayed formula, the subscript of these goes under the name.
_WITH_LIMITS = ("min", "max", "lim", "sup", "inf", "gcd", "det")
# TeX's three spaces, of 3, 4 and 5 eighteenths of an em.
_THIN, _MEDIUM, _THICK = "0.167em", "0.222em", "0.278em"
_NONE = "0em"


def respace(element: Element, is_display: bool, is_script: bool = False) -> None:
    """Adjust an element and all that is in it. Operators in a script get no spaces."""
    for index, child in enumerate(element):
        respace(child, is_display, is_script or (element.tag in _WITH_SCRIPTS and index > 0))
    if element.tag not in ("mrow", "mtd", "mstyle"):
        return
    _fence_matrices(element)
    atoms = list(element)
    for before, atom, after in zip([None, *atoms], atoms, [*atoms[1:], None], strict=False):
        if spaces := _spaces_around(atom, before):
            is_tight = len(atoms) == 1 or (is_script and atom.text != "mod")
            left, right = (_NONE, _NONE) if is_tight else spaces
            atom.tag = "mo"
            atom.attrib |= {"lspace": left, "rspace": right}
            if "minsize" not in atom.attrib:
                atom.set("stretchy", "false")
        elif _is_function(atom):
            if is_display and atom.tag == "msub" and atom[0].text in _WITH_LIMITS:
                atom.tag = "munder"
            _space_function(element, atom, before, after)


def _fence_matrices(row: Element) -> None:
    """Put each matrix in a row with just its brackets, which then stretch to fit it."""
    for index in reversed(range(len(row) - 2)):
        trio = row[index : index + 3]
        if len(trio) < 3 or trio[0].tag != "mo" or trio[2].tag != "mo":
            continue
        # The brackets that the user types have attributes, and those of an environment have none.
        if trio[1].tag == "mtable" and not trio[0].attrib and trio[0].text in _OPENING | {"|", "‖"}:
            fenced = row.makeelement("mrow", {})
            fenced.extend(trio)
            for bracket in trio[::2]:
                bracket.attrib |= {"fence": "true", "stretchy": "true"}
            row[index : index + 3] = [fenced]


def _spaces_around(atom: Element, before: Element | None) -> tuple[str, str] | None:
    """Return the spaces on the left and the right of an operator, or None for anything else."""
    if atom.tag not in ("mi", "mo") or atom.get("fence") == "true":
        return None
    if atom.text in _OPENING | _CLOSING | {"!"}:
        return _NONE, _NONE
    if atom.text in _PUNCTUATION:
        return _NONE, _THIN
    if atom.text in _RELATIONS:
        return _THICK, _THICK
    if atom.text in _BINARY:
        return (_MEDIUM, _MEDIUM) if _is_operand(before) else (_NONE, _NONE)
    return None


def _is_operand(atom: Element | None) -> bool:
    """Return whether an atom ends something that an operator after it could act on."""
    return atom is not None and atom.text not in _OPENING | _BINARY | _RELATIONS | _PUNCTUATION


def _name_of(atom: Element) -> Element:
    return atom[0] if atom.tag in _WITH_SCRIPTS and len(atom) else atom


def _is_function(atom: Element) -> bool:
    """Return whether an atom is a name such as sin or min, with or without scripts."""
    name = _name_of(atom)
    text = name.text or ""
    return name.tag in ("mi", "mo") and len(text) > 1 and text.isascii() and text.isalpha()


def _space_function(
    row: Element, atom: Element, before: Element | None, after: Element | None
) -> None:
    """Set a function's name a thin space from any operand beside it."""
    name = _name_of(atom)
    name.tag = "mn"  # The scripts of a number are at the usual heights, unlike an operator's.
    name.attrib.setdefault("mathvariant", "normal")
    is_fenced = after is not None and len(after) > 0 and after[0].get("fence") == "true"
    is_tight = (
        after is None or is_fenced or after.text in _OPENING | _CLOSING | _RELATIONS | _PUNCTUATION
    )
    for offset, is_spaced in ((1, not is_tight), (0, _is_operand(before))):
        if is_spaced:
            row.insert(list(row).index(atom) + offset, row.makeelement("mspace", {"width": _THIN}))
