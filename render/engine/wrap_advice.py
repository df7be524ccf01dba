"""Advice for a wrapped panel that is refused because its camera is zoomed in too far."""

from __future__ import annotations

import math
from collections.abc import Callable

from render.base import limits
from render.base.errors import SceneError
from render.base.limits import LimitError

# The fix for each of `WRAP_LIMITS` begins with these words.
LARGER_SPAN = "use a larger camera.span"
WRAP_LIMITS = (
    limits.WRAPPED_ITEMS,
    limits.WRAPPED_COPIES,
    limits.WRAPPED_SYMMETRY,
    limits.OVERDRAW,
)

_MOST_TRIES = 8
# Each span that is tried is at least this many times the last.
_LEAST_GROWTH = 1.2


def fix_for_wrap(
    error: LimitError, span: float, try_span: Callable[[float], object], has_symmetry: bool
) -> str:
    """Return the fix for one of `WRAP_LIMITS`, with a span that works if one is found.

    `try_span` makes the panel's shapes at another span, and raises if they are refused.
    """
    advice = LARGER_SPAN
    if working := _working_span(error, span, try_span):
        advice += f", such as {working:.10g}"
    if has_symmetry:
        advice += ", or fewer symmetry.copies"
    return advice + error.fix.removeprefix(LARGER_SPAN)


def _working_span(
    error: LimitError, span: float, try_span: Callable[[float], object]
) -> float | None:
    """Return a larger span at which the panel is within every limit, or None if none is found.

    The amounts fall at best with the page's area in cells, which is the square of the span. Some
    fall more slowly, as with a width in millimetres, and so each guess is tried.
    """
    for _ in range(_MOST_TRIES):
        growth = math.sqrt(error.amount / error.limit.most)
        span = _rounded_up(span * max(growth, _LEAST_GROWTH))
        try:
            try_span(span)
        except SceneError as refusal:
            if not (isinstance(refusal, LimitError) and refusal.limit in WRAP_LIMITS):
                return None
            error = refusal
        else:
            return span
    return None


def _rounded_up(number: float) -> float:
    """Round a positive number up to two significant digits."""
    unit = 10.0 ** (math.floor(math.log10(number)) - 1)
    return math.ceil(number / unit) * unit
