"""Facts in a text, such as {last} or {highest:,}."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from render.base.errors import SceneError, SourceLocation, quoted, suggestion
from render.schema.nodes import normal

EDITION_FACTS = ("n", "count")
_FACT = r"\{\{|\}\}|\{([^{}]*)\}"
_FORMAT = r"(0[1-9]\d?)?,?"


class Filled(NamedTuple):
    """`facts` are the stretches of the words that came from them."""

    words: str
    facts: tuple[tuple[int, int], ...]


def _parted(typed: str, known: Collection[str]) -> tuple[str, str]:
    """Its name and its format. A faction's own name may hold a colon."""
    if normal(typed) in known or ":" not in typed:
        return normal(typed), ""
    name, _, form = typed.rpartition(":")
    return normal(name), form.strip()


def names_in(text: str) -> set[str]:
    return {_parted(typed, ())[0] for typed in re.findall(_FACT, text) if typed}


def check_facts(text: str, own: Collection[str], place: SourceLocation) -> None:
    known = [*own, *EDITION_FACTS]
    for typed in filter(None, re.findall(_FACT, text)):
        name, form = _parted(typed, known)
        if name not in known:
            cause = f"a caption has no fact called {quoted(typed.partition(':')[0])}"
            raise SceneError(cause, suggestion(name, known), place)
        if not re.fullmatch(_FORMAT, form):
            fix = f"write {{{name}:,}} for thousands, or {{{name}:03}} for leading zeros"
            raise SceneError(f"{quoted(form)} is not a way to write a fact", fix, place)


def filled_in(text: str, facts: Mapping[str, Any]) -> Filled:
    words = ""
    stretches = []
    end = 0
    for match in re.finditer(_FACT, text):
        words += text[end : match.start()]
        end = match.end()
        if not match[1]:
            words += {"{{": "{", "}}": "}"}.get(match[0], match[0])
            continue
        name, form = _parted(match[1], facts)
        value = facts[name]
        written = str(value) if isinstance(value, str) else format(value, form)
        stretches.append((len(words), len(words) + len(written)))
        words += written
    return Filled(words + text[end:], tuple(stretches))
