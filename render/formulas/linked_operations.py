"""The operations that a program calls by their addresses, as it calls a plugin's functions.

They are long, and few rules use them. Inside the interpreter they would double the time that every
walk's kernel takes to compile. Here, each is compiled only when a rule needs it.

Each function is given its arguments as the first entries of `values`, and writes its result in the
next entry. It leaves the NaN there if it has no value. Signs and fractions of integers are dropped.
"""

from __future__ import annotations

from typing import Any

from render.base.callbacks import Callback
from render.formulas.integers import (
    count_divisors,
    digit_sum,
    greatest_common_divisor,
    is_prime,
    shared_digits,
)
from render.formulas.noise import noise
from render.formulas.operations import LARGEST_WHOLE


def _prime(values: Any) -> None:
    n = abs(values[0])
    if n <= LARGEST_WHOLE:
        values[1] = 1.0 if is_prime(int(n)) else 0.0


def _divisors(values: Any) -> None:
    n = abs(values[0])
    if n <= LARGEST_WHOLE:
        values[1] = count_divisors(int(n))


def _digitsum(values: Any) -> None:
    n = abs(values[0])
    if n <= LARGEST_WHOLE:
        values[1] = digit_sum(int(n))


def _gcd(values: Any) -> None:
    a = abs(values[0])
    b = abs(values[1])
    if max(a, b) <= LARGEST_WHOLE:
        values[2] = greatest_common_divisor(int(a), int(b))


def _shared(values: Any) -> None:
    a = abs(values[0])
    b = abs(values[1])
    base = abs(values[2])
    if base >= 2 and max(a, b, base) <= LARGEST_WHOLE:
        values[3] = shared_digits(int(a), int(b), int(base))


def _noise(values: Any) -> None:
    """A random operation is given the seed as one more argument."""
    d = values[3]
    values[5] = noise(values[0], values[1], values[2], d, int(values[4]), d != 0)


# By the names in `OPERATIONS`.
LINKED: dict[str, Callback] = {
    "prime": _prime,
    "divisors": _divisors,
    "digitsum": _digitsum,
    "gcd": _gcd,
    "shared": _shared,
    "noise": _noise,
}
