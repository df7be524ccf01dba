"""A formula's values for many squares at once.

NaN stands for a name that has no value on a square, and passes on to whatever needs it. Arithmetic
that has no value, such as 1/0, is an error. Each side of an `if` is worked out only on the squares
that take it, so the other side can do neither.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial, reduce

from render.base.errors import SceneError, SourceLocation, quoted
from render.base.lazy import Array, np
from render.formulas.operations import IF, LARGEST_WHOLE, NOISE, Operation
from render.formulas.terms import Call, Formula, Term

# Leaves room for the arithmetic that scales do afterwards.
_LARGEST = 1e290
_DIVISIONS = ("in divide", "in floor_divide", "in remainder", "scalar div")
_OF_WHOLE_NUMBERS = ("prime", "divisors", "digitsum", "gcd", "shared")
# Noise has many steps, which are quicker on arrays that stay in the processor's cache.
_NOISE_BATCH = 16_384


def evaluate(formula: Formula, values_of: Callable[[str], Array], place: SourceLocation) -> Array:
    """`values_of` gives a name's array. A formula with no names gives an array of one number."""
    named = {name: values_of(name).astype(np.float64, copy=False) for name in formula.names}
    has_gaps = any(np.isnan(values).any() for values in named.values())
    try:
        with np.errstate(all="raise", under="ignore"):
            values = _Evaluation(formula.seed, has_gaps).of(formula.term, named)
    except FloatingPointError as error:
        raise _no_value(formula, str(error), place) from None
    if (np.abs(values) > _LARGEST).any():
        raise _no_value(formula, "overflow", place)
    return values


class _Evaluation:
    def __init__(self, seed: int, has_gaps: bool) -> None:
        self.seed = seed
        self.has_gaps = has_gaps

    def of(self, term: Term, named: Mapping[str, Array]) -> Array:
        if isinstance(term, str):
            return named[term]
        if not isinstance(term, Call):
            return np.array([term], np.float64)
        if term.operation == IF:
            return self._chosen(term, named)
        arguments = []
        for argument in term.arguments:  # a comprehension would double the depth of the stack
            arguments.append(self.of(argument, named))
        apply = self._function(term.operation)
        if not self.has_gaps:
            return np.asarray(apply(*arguments), np.float64)
        arguments = list(np.broadcast_arrays(*arguments))
        known = ~reduce(np.logical_or, map(np.isnan, arguments))
        values = np.full(len(known), np.nan)
        values[known] = apply(*(argument[known] for argument in arguments))
        return values

    def _chosen(self, call: Call, named: Mapping[str, Array]) -> Array:
        condition, if_true, if_false = call.arguments
        truth, *_ = np.broadcast_arrays(self.of(condition, named), *named.values())
        values = np.full(len(truth), np.nan)
        for side, takers in ((if_true, np.abs(truth) > 0), (if_false, truth == 0)):
            if takers.any():
                values[takers] = self.of(side, {name: own[takers] for name, own in named.items()})
        return values

    def _function(self, operation: Operation) -> Callable[..., Array]:
        if operation == NOISE:
            return self._noise
        if operation.name == "power":
            return _power
        if operation.name in _OF_WHOLE_NUMBERS:
            return partial(_of_whole_numbers, operation.name)
        ufunc: Callable[..., Array] = getattr(np, operation.name)
        return ufunc

    def _noise(self, *arguments: Array) -> Array:
        from render.formulas.noise import noise

        a, b, c = np.broadcast_arrays(*arguments)
        values = np.empty(len(a))
        for start in range(0, len(a), _NOISE_BATCH):
            batch = slice(start, start + _NOISE_BATCH)
            values[batch] = noise(a[batch], b[batch], c[batch], self.seed)
        return values


def _power(base: Array, exponent: Array) -> Array:
    """numpy's own may be off in the last place, which would change a whole result."""
    values: Array = np.power(base, exponent)
    exact = (exponent >= 0) & (exponent <= 53) & (exponent == np.floor(exponent))
    exact = exact & (base == np.floor(base)) & (np.abs(base) <= LARGEST_WHOLE)
    exact &= np.abs(values) < 2 * LARGEST_WHOLE
    base, exponent = np.broadcast_arrays(base, exponent)
    values[exact] = np.power(base[exact].astype(np.int64), exponent[exact].astype(np.int64))
    return values


def _of_whole_numbers(name: str, *arguments: Array) -> Array:
    from render.formulas import integer_arrays

    if any((np.abs(argument) > LARGEST_WHOLE).any() for argument in arguments):
        raise FloatingPointError("too large to be whole")
    function = np.gcd if name == "gcd" else getattr(integer_arrays, name)
    return np.asarray(function(*(np.abs(argument).astype(np.int64) for argument in arguments)))


def _no_value(formula: Formula, complaint: str, place: SourceLocation) -> SceneError:
    if "overflow" in complaint:
        cause = "overflows"
        fix = "use smaller powers, or divide first"
    elif "whole" in complaint:
        cause = "needs the factors or digits of a number over 2^53, which is not held exactly"
        fix = "use smaller numbers"
    elif "base" in complaint:
        cause = "counts digits in a base under 2"
        fix = "write it like shared(a, b, 10)"
    elif any(division in complaint for division in _DIVISIONS):
        cause = "divides by zero on some square"
        fix = "keep the divisor from 0, as in 1 / (1 + abs(x))"
    else:
        cause = "has no value on some square"
        fix = "keep what goes into a root, power or log above 0, as in log(1 + abs(x))"
    return SceneError(f"the formula {quoted(formula.text)} {cause}", fix, place)
