"""Converts between the words in a text's box and the words in the scene.

In a scene, `{moves}` is a fact and a literal brace is doubled. In the studio's box, a brace is just
a brace unless it encloses a fact that the scene has.
"""

from __future__ import annotations

import re

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.scene.page import ShotSettings
from render.scene.panel import Panel
from render.schema.nodes import Node, is_null
from render.schema.scalars import Flag
from render.schema.sections import Section
from render.schema.value_type import Steps
from render.studio.edit.revision import Revision
from render.studio.trees import NOWHERE, enclosing_part, parts_inside, value_at
from render.style.marks.text import TextMark
from render.style.text.facts import VIEW_FACTS, check_facts

# An escaped dollar sign, or mathematics. With markup, the braces in these belong to TeX.
MATHEMATICS = r"\\\$|\$\$?(?:\\.|[^\\$])+\$\$?"
# Something in double braces, something in single braces, or a lone brace.
_BRACES = r"\{\{(?P<doubled>[^{}]+)\}\}|\{(?P<single>[^{}]+)\}|[{}]"


class Notation(NamedTuple):
    """What has a special meaning in one text."""

    facts: frozenset[str]
    has_markup: bool


def shows_facts(section: Section, name: str) -> bool:
    """Return whether a setting is a text in which facts are filled in."""
    if isinstance(section, TextMark):
        return name == "text"
    return isinstance(section, ShotSettings) and name == "caption"


def notation_in(panel: Panel, section: Section) -> Notation:
    """Return the notation of a text layer, or of a shot's caption, that is inside `panel`."""
    panels = (panel, *(part for _, part in parts_inside(panel)))
    facts = {fact for each in panels for fact in each.simulation.fact_names}
    style = getattr(section, "caption_style", section)
    return Notation(frozenset((*facts, *VIEW_FACTS)), getattr(style, "markup", False))


def notation_at(scene: Panel, steps: Steps) -> Notation:
    """Return the notation of the text at a path."""
    return notation_in(value_at(scene, enclosing_part(steps)), value_at(scene, steps[:-1]))


def escaped(words: str, notation: Notation) -> str:
    """Return the words from a box as a scene needs them, with each literal brace doubled."""

    def escape(match: re.Match[str]) -> str:
        inside = match["doubled"] or match["single"]
        is_mathematics = match[0][0] not in "{}"
        if is_mathematics or (inside and _is_fact(inside, notation)):
            return match[0]
        return match[0].replace("{", "{{").replace("}", "}}")

    pattern = f"{MATHEMATICS}|{_BRACES}" if notation.has_markup else _BRACES
    return re.sub(pattern, escape, words)


def unescaped(typed: str, notation: Notation) -> str:
    """Return a scene's words as its box shows them. This is the inverse of `escaped`."""

    def unescape(match: re.Match[str]) -> str:
        is_mathematics = match[0][0] not in "{}"
        if is_mathematics or (match["doubled"] and _is_fact(match["doubled"], notation)):
            return match[0]
        return match[0].replace("{{", "{").replace("}}", "}")

    pattern = r"\{\{(?P<doubled>[^{}]+)\}\}|\{\{|\}\}|\{[^{}]+\}"
    return re.sub(f"{MATHEMATICS}|{pattern}" if notation.has_markup else pattern, unescape, typed)


def _is_fact(name: str, notation: Notation) -> bool:
    try:
        check_facts(f"{{{name}}}", notation.facts, NOWHERE)
    except SceneError:
        return False
    return True


def follow_markup(revision: Revision, layer_steps: Steps, markup: Node) -> None:
    """Keep a text's words as its box shows them, when its `markup` is turned on or off."""
    layer = revision.old_value(layer_steps)
    if not isinstance(layer, TextMark):
        return
    steps = (*layer_steps, "text")
    old = notation_at(revision.scene, steps)
    new = old._replace(has_markup=not is_null(markup) and Flag().read(markup, "markup"))
    words = unescaped(layer.text, old)
    if escaped(words, new) != escaped(words, old):
        revision.put(steps, revision.new_node(escaped(words, new)))
