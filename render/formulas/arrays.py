"""A formula's values for many squares at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from render.errors import Place, SceneError, quoted
from render.formulas.parsing import Call, Formula, Term
from render.lazy import Array, np

# Leaves room for the arithmetic that scales do afterwards.
_LARGEST = 1e290
_DIVISIONS = ("in divide", "in floor_divide", "in remainder", "scalar div")


def evaluate(formula: Formula, values_of: Callable[[str], Array], place: Place) -> Array:
    """`values_of` gives a name's array. A formula with no names gives a single number."""
    named = {name: values_of(name).astype(np.float64, copy=False) for name in formula.names}
    try:
        with np.errstate(all="raise", under="ignore"):
            values = _evaluate(formula.term, named)
    except FloatingPointError as error:
        raise _no_value(formula, str(error), place) from None
    if np.abs(values).max(initial=0) > _LARGEST:
        raise _no_value(formula, "overflow", place)
    return values


def _evaluate(term: Term, named: Mapping[str, Array]) -> Array:
    if isinstance(term, str):
        return named[term]
    if not isinstance(term, Call):
        return np.array(term, np.float64)
    arguments = []
    for argument in term.arguments:  # a comprehension would double the depth of the stack
        arguments.append(_evaluate(argument, named))
    return np.asarray(getattr(np, term.operation.ufunc)(*arguments))


def _no_value(formula: Formula, complaint: str, place: Place) -> SceneError:
    if "overflow" in complaint:
        cause = "overflows"
        fix = "use smaller powers, or divide first"
    elif any(division in complaint for division in _DIVISIONS):
        cause = "divides by zero on some square"
        fix = "keep the divisor from 0, as in 1 / (1 + abs(x))"
    else:
        cause = "has no value on some square"
        fix = "keep what goes into a root, power or log above 0, as in log(1 + abs(x))"
    return SceneError(f"the formula {quoted(formula.text)} {cause}", fix, place)
