"""Users' text in CSV stays text."""

from render.schema.scalars import parse_number


def inert(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first."""
    is_formula = text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{text}" if is_formula and ("/" in text or parse_number(text) is None) else text
