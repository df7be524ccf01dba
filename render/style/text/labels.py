"""Sets the one-line labels of marks that have facts of their own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from render.draw.text.glyphs import TextLine, Typeface, set_line
from render.style.text.facts import fill_in_facts


def label_line(text: str, facts: Mapping[str, Any], face: Typeface) -> TextLine:
    """Fill in a text's facts, and set it on one line, with each run of white space as a space."""
    return set_line(" ".join(fill_in_facts(text, facts).words.split()), face)
