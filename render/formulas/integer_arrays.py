"""Number theory for arrays of whole numbers from 0 to 2^53."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from render.base.lazy import Array
from render.formulas.integers import is_prime

# A sieve takes about as long for this many numbers as testing one of them alone does.
_SIEVED_FOR_ONE = 2000
_LONGEST_SIEVE = 200_000_000


def _sieve(end: int) -> Array:
    """For each number below `end`, whether it is prime."""
    is_left = np.ones(max(2, end), bool)
    is_left[:2] = False
    for number in range(2, math.isqrt(end) + 1):
        if is_left[number]:
            is_left[number * number :: number] = False
    return is_left


def prime(n: Array) -> Array:
    highest = int(n.max(initial=0))
    if highest < min(_LONGEST_SIEVE, _SIEVED_FOR_ONE * n.size):
        return np.asarray(_sieve(highest + 1)[n])
    distinct, rows = np.unique(n, return_inverse=True)
    return np.array([is_prime(number) for number in distinct.tolist()], bool)[rows]


def divisors(n: Array) -> Array:
    """As `integers.count_divisors` does it."""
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
    counts *= np.select([rest == 1, prime(rest), is_square], [1, 2, 3], 4)
    return np.asarray(counts[rows])


def _digits(n: Array, base: Array | int) -> Iterator[Array]:
    """From the lowest place up. A number that has run out gives -1."""
    yield n % base
    n = n // base
    while n.any():
        yield np.where(n > 0, n % base, -1)
        n = n // base


def digitsum(n: Array) -> Array:
    return np.asarray(sum(np.maximum(digits, 0) for digits in _digits(n, 10)))


def shared(a: Array, b: Array, base: Array) -> Array:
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
