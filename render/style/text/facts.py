"""Fills in the facts that a text names in braces, such as `{last}` or `{highest:,}`."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from render.base.errors import SceneError, SourceLocation, quoted, suggestion
from render.base.named_tuple import NamedTuple
from render.schema.nodes import normalise

# The facts of a numbered print, which any text can show.
EDITION_FACTS = ("n", "count")
# The facts that follow the camera. A player that has one of these names keeps it.
VIEW_FACTS = ("span", "in_view")

# A doubled brace, or else a fact in braces, which is captured.
_PLACEHOLDER = r"\{\{|\}\}|\{([^{}]*)\}"
_ESCAPES = {"{{": "{", "}}": "}"}
# The formats that may follow a colon: any of leading zeros, commas for thousands and a number of
# decimals, or else scientific.
_FORMAT = r"(0[1-9]\d?)?,?(\.\df)?|e"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class FilledText(NamedTuple):
    """A text with its facts filled in."""

    words: str
    # The start and end in `words` of each fact's value.
    fact_spans: tuple[tuple[int, int], ...]


class UnknownFactError(SceneError):
    """A text shows a fact that its simulation does not have."""

    # The fact's name, as it is in the text.
    typed_name: str


def fact_names_in(text: str) -> set[str]:
    """Return the names of the facts that a text shows."""
    return {_name_and_format(typed, ())[0] for typed in _typed_facts(text)}


def check_facts(text: str, run_facts: Collection[str], place: SourceLocation) -> None:
    """Refuse a text with a bad format, or a fact that neither the run nor an edition has."""
    known = [*run_facts, *EDITION_FACTS]
    for typed in _typed_facts(text):
        name, format_spec = _name_and_format(typed, known)
        if name not in known:
            typed_name = typed.partition(":")[0]
            cause = f"a caption has no fact called {quoted(typed_name)}"
            error = UnknownFactError(cause, suggestion(name, known), place)
            error.typed_name = typed_name
            raise error
        if not re.fullmatch(_FORMAT, format_spec):
            fix = (
                f"write {{{name}:,}} for thousands, {{{name}:03}} for leading zeros, "
                f"{{{name}:.2f}} for two decimals, or {{{name}:e}} for a power of ten"
            )
            raise SceneError(f"{quoted(format_spec)} is not a way to write a fact", fix, place)


def fill_in_facts(text: str, facts: Mapping[str, Any]) -> FilledText:
    """Return the text with each fact replaced by its value, and each doubled brace made single."""
    words = ""
    spans = []
    end = 0
    for match in re.finditer(_PLACEHOLDER, text):
        words += text[end : match.start()]
        end = match.end()
        if not match[1]:
            words += _ESCAPES.get(match[0], match[0])
            continue
        name, format_spec = _name_and_format(match[1], facts)
        written = _written(facts[name], format_spec)
        spans.append((len(words), len(words) + len(written)))
        words += written
    return FilledText(words + text[end:], tuple(spans))


def _written(value: Any, format_spec: str) -> str:
    """Return a fact's value as text. The format `e` gives 7, 10², 2.5 × 10⁶ and so on."""
    if isinstance(value, str):
        return value
    if format_spec != "e":
        return format(value, format_spec)
    digits, _, exponent = f"{value:.1e}".partition("e")
    if int(exponent) in (0, 1):
        return str(value)
    power = "10" + str(int(exponent)).translate(_SUPERSCRIPTS)
    return power if value == 10 ** int(exponent) else f"{digits} × {power}"


def _typed_facts(text: str) -> list[str]:
    """Return what is typed inside each pair of braces, such as "highest:,"."""
    return [typed for typed in re.findall(_PLACEHOLDER, text) if typed]


def _name_and_format(typed: str, known: Collection[str]) -> tuple[str, str]:
    """Split a fact at its last colon, unless all of it is a name, as a faction's name may be."""
    if normalise(typed) in known or ":" not in typed:
        return normalise(typed), ""
    name, _, format_spec = typed.rpartition(":")
    return normalise(name), format_spec.strip()
