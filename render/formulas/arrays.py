"""Evaluates a formula on many squares at once, with numpy.

NaN stands for a name that has no value on a square, and passes on to whatever needs it. Arithmetic
that has no value, such as 1/0, is an error. Each branch of an `if` is evaluated only on the squares
that take it, so the other branch can cause neither a NaN nor an error.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial, reduce

from render.base.errors import SceneError, SourceLocation, quoted
from render.base.lazy import Array, np
from render.formulas.integers import is_prime
from render.formulas.operations import IF, LARGEST_WHOLE, NOISE, Operation
from render.formulas.terms import Call, Formula, Term

# The largest result allowed. It leaves room for the arithmetic that scales do afterwards.
_LARGEST = 1e290
# Phrases by which numpy's errors show a division by zero.
_DIVISIONS = ("in divide", "in floor_divide", "in remainder", "scalar div")
# Sieving this many numbers takes about as long as testing one number for primality.
_SIEVED_FOR_ONE = 2000
_LONGEST_SIEVE = 200_000_000
# Noise has many steps, which are quicker on arrays that stay in the processor's cache.
_NOISE_BATCH = 16_384


def evaluate(
    formula: Formula,
    values_of: Callable[[str], Array],
    place: SourceLocation,
    is_exact: bool = False,
) -> Array:
    """Return a formula's value on each of N squares. Errors point at `place`.

    `values_of` gives the N values of a name. A formula with no names gives an array of one number.
    With `is_exact`, it is an error to reach 2^53 at any stage, since digits would then be lost.
    """
    named = {name: values_of(name).astype(np.float64, copy=False) for name in formula.names}
    has_gaps = any(np.isnan(values).any() for values in named.values())
    try:
        with np.errstate(all="raise", under="ignore"):
            evaluation = _ExactEvaluation if is_exact else _Evaluation
            values = evaluation(formula.seed, has_gaps).evaluate(formula.term, named)
    except FloatingPointError as error:
        raise _no_value(formula, str(error), place) from None
    if (np.abs(values) > _LARGEST).any():
        raise _no_value(formula, "overflow", place)
    return values


class _Evaluation:
    """One evaluation of a formula. `has_gaps` says that some of its inputs are NaN."""

    def __init__(self, seed: int, has_gaps: bool) -> None:
        self.seed = seed
        self.has_gaps = has_gaps

    def evaluate(self, term: Term, named: Mapping[str, Array]) -> Array:
        """Return a term's values, given the values of the names."""
        if isinstance(term, str):
            return named[term]
        if not isinstance(term, Call):
            return np.array([term], np.float64)
        if term.operation == IF:
            return self._evaluate_if(term, named)
        arguments = []
        for argument in term.arguments:  # a comprehension would double the depth of the stack
            arguments.append(self.evaluate(argument, named))
        apply = self._function(term.operation)
        if not (self.has_gaps and arguments):
            return np.asarray(apply(*arguments), np.float64)
        arguments = list(np.broadcast_arrays(*arguments))
        known = ~reduce(np.logical_or, map(np.isnan, arguments))
        values = np.full(len(known), np.nan)
        values[known] = apply(*(argument[known] for argument in arguments))
        return values

    def _evaluate_if(self, call: Call, named: Mapping[str, Array]) -> Array:
        """Evaluate each branch on its own squares. A condition of NaN takes neither branch."""
        condition, if_true, if_false = call.arguments
        truth, *_ = np.broadcast_arrays(self.evaluate(condition, named), *named.values())
        values = np.full(len(truth), np.nan)
        for branch, is_taken in ((if_true, np.abs(truth) > 0), (if_false, truth == 0)):
            if is_taken.any():
                subset = {name: column[is_taken] for name, column in named.items()}
                values[is_taken] = self.evaluate(branch, subset)
        return values

    def _function(self, operation: Operation) -> Callable[..., Array]:
        """Return the function that applies an operation to arrays."""
        if operation.definition:
            from render.formulas.plugin_calls import apply_to_arrays

            return partial(apply_to_arrays, operation.definition)
        if operation == NOISE:
            return self._noise
        function: Callable[..., Array]
        function = _IMPLEMENTATIONS.get(operation.name) or getattr(np, operation.name)
        if operation.takes_integers:
            return partial(_apply_to_integers, function)
        return function

    def _noise(self, *arguments: Array) -> Array:
        from render.formulas.noise import noise

        a, b, c, d = np.broadcast_arrays(*arguments)
        has_d = bool(d.any())
        values = np.empty(len(a))
        for start in range(0, len(a), _NOISE_BATCH):
            batch = slice(start, start + _NOISE_BATCH)
            values[batch] = noise(a[batch], b[batch], c[batch], d[batch], self.seed, has_d)
        return values


class _ExactEvaluation(_Evaluation):
    """An evaluation in which every term must stay where a float holds each whole number."""

    def evaluate(self, term: Term, named: Mapping[str, Array]) -> Array:
        values = super().evaluate(term, named)
        if (np.abs(values) >= LARGEST_WHOLE).any():
            raise FloatingPointError("inexact")
        return values


def _power(base: Array, exponent: Array) -> Array:
    """Raise to a power, exactly where the operands and the result are whole numbers.

    numpy's floating-point power may be off in the last bit, which would change a whole result.
    """
    values: Array = np.power(base, exponent)
    exact = (exponent >= 0) & (exponent <= 53) & (exponent == np.floor(exponent))
    exact = exact & (base == np.floor(base)) & (np.abs(base) <= LARGEST_WHOLE)
    exact &= np.abs(values) < 2 * LARGEST_WHOLE
    base, exponent = np.broadcast_arrays(base, exponent)
    values[exact] = np.power(base[exact].astype(np.int64), exponent[exact].astype(np.int64))
    return values


def _apply_to_integers(function: Callable[..., Array], *arguments: Array) -> Array:
    """Call a function of integers, with the signs and fractions of its arguments dropped."""
    if any((np.abs(argument) > LARGEST_WHOLE).any() for argument in arguments):
        raise FloatingPointError("too large to be whole")
    return np.asarray(function(*(np.abs(argument).astype(np.int64) for argument in arguments)))


def _no_value(formula: Formula, complaint: str, place: SourceLocation) -> SceneError:
    """Turn the text of a FloatingPointError into an error for the user."""
    if "overflow" in complaint:
        cause = "overflows"
        fix = "use smaller powers, or divide first"
    elif "inexact" in complaint:
        cause = "reaches 2^53 on some square, and so would lose digits"
        fix = "use smaller numbers, or take a remainder with % at each stage"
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


# Number theory for arrays of integers from 0 to 2^53.


def _sieve(end: int) -> Array:
    """Return whether each number below `end` is prime, by the sieve of Eratosthenes."""
    is_left = np.ones(max(2, end), bool)
    is_left[:2] = False
    for number in range(2, math.isqrt(end) + 1):
        if is_left[number]:
            is_left[number * number :: number] = False
    return is_left


def _are_prime(n: Array) -> Array:
    """Return whether each number is prime, by a sieve or one by one, whichever is quicker."""
    highest = int(n.max(initial=0))
    if highest < min(_LONGEST_SIEVE, _SIEVED_FOR_ONE * n.size):
        return np.asarray(_sieve(highest + 1)[n])
    distinct, rows = np.unique(n, return_inverse=True)
    return np.array([is_prime(number) for number in distinct.tolist()], bool)[rows]


def _count_divisors(n: Array) -> Array:
    """Count each number's divisors, by the method of `integers.count_divisors`."""
    distinct, rows = np.unique(n, return_inverse=True)
    rest = np.maximum(distinct, 1)
    counts = np.minimum(distinct, 1)
    cube_root = round(int(rest.max(initial=1)) ** (1 / 3))
    for factor in np.flatnonzero(_sieve(cube_root + 2)).tolist():
        multiples = np.flatnonzero(rest // factor * factor == rest)
        power = 1
        while len(multiples):
            counts[multiples] = counts[multiples] // power * (power + 1)
            rest[multiples] //= factor
            multiples = multiples[rest[multiples] % factor == 0]
            power += 1
    is_square = np.rint(np.sqrt(rest)).astype(np.int64) ** 2 == rest
    counts *= np.select([rest == 1, _are_prime(rest), is_square], [1, 2, 3], 4)
    return np.asarray(counts[rows])


def _digits(n: Array, base: Array | int) -> Iterator[Array]:
    """Yield the numbers' digits, least significant first. A number with none left gives -1."""
    yield n % base
    n = n // base
    while n.any():
        yield np.where(n > 0, n % base, -1)
        n = n // base


def _digit_sums(n: Array) -> Array:
    return np.asarray(sum(np.maximum(digits, 0) for digits in _digits(n, 10)))


def _shared_digits(a: Array, b: Array, base: Array) -> Array:
    """Count the distinct digits that each a and b have in common, when written in `base`."""
    if (base < 2).any():
        raise FloatingPointError("invalid base")
    a, b, base = np.broadcast_arrays(a, b, base)
    unmatched = np.array(list(_digits(b, base)))
    count = np.zeros(a.shape, np.int64)
    for digits in _digits(a, base):
        matches = (unmatched == digits) & (digits >= 0)
        count += matches.any(axis=0)
        unmatched[matches] = -1
    return count


# The operations that numpy lacks, or does not compute exactly enough, by their names.
_IMPLEMENTATIONS: dict[str, Callable[..., Array]] = {
    "power": _power,
    "prime": _are_prime,
    "divisors": _count_divisors,
    "digitsum": _digit_sums,
    "shared": _shared_digits,
}
