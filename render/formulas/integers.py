"""Number theory for a whole number from 0 to 2^53, in the subset of Python that numba compiles."""

from __future__ import annotations

import math

# As bases of the Miller-Rabin test, these decide every number below 3.8 × 10^18 (OEIS A014233).
WITNESSES = (2, 3, 5, 7, 11, 13, 17, 19, 23)
# Below this, trying each divisor is quicker than that test.
_TRIAL_DIVISION_BELOW = 250_000
# And below this, the first four witnesses are enough.
_FOUR_WITNESSES_BELOW = 3_215_031_751


def product_mod(a: int, b: int, modulus: int) -> int:
    """Return a × b modulo `modulus`.

    The product may overflow 64 bits. But a quotient estimated with floats is nearly right, so what
    is left after subtracting that multiple of the modulus is small, and the overflows cancel.
    """
    quotient = int(float(a) * float(b) / modulus)
    return (a * b - quotient * modulus) % modulus


def power_mod(base: int, exponent: int, modulus: int) -> int:
    """Return base ^ exponent modulo `modulus`, by repeated squaring."""
    result = 1
    while exponent:
        if exponent & 1:
            result = product_mod(result, base, modulus)
        base = product_mod(base, base, modulus)
        exponent >>= 1
    return result


def is_witness(base: int, n: int) -> bool:
    """Return whether `base` proves the odd number n composite, in the Miller-Rabin test."""
    odd = n - 1
    while odd % 2 == 0:
        odd >>= 1
    value = power_mod(base, odd, n)
    if value == 1:
        return False
    while odd < n - 1:
        if value == n - 1:
            return False
        value = product_mod(value, value, n)
        odd <<= 1
    return True


def is_prime(n: int) -> bool:
    """Return whether n is prime, by trial division or a deterministic Miller-Rabin test."""
    if n < 2:
        return False
    for prime in WITNESSES:
        if n % prime == 0:
            return n == prime
    if n < _TRIAL_DIVISION_BELOW:
        divisor = 29
        while divisor * divisor <= n and n % divisor:
            divisor += 2
        return divisor * divisor > n
    for base in WITNESSES:
        if base > 7 and n < _FOUR_WITNESSES_BELOW:
            break
        if is_witness(base, n):
            return False
    return True


def count_divisors(n: int) -> int:
    """Return the number of divisors of n, or 0 for 0.

    The count is the product of (exponent + 1) over the prime factors. Trial division goes only as
    far as the cube root, since what is then left is 1, a prime, a prime's square, or a product of
    two primes.
    """
    if n == 0:
        return 0
    count = 1
    divisor = 2
    while divisor * divisor * divisor <= n:
        choices = 1
        while n % divisor == 0:
            n //= divisor
            choices += 1
        count *= choices
        divisor += 1 + divisor % 2  # 2, and then the odd numbers
    if n == 1:
        return count
    if is_prime(n):
        return 2 * count
    root = int(math.sqrt(n) + 0.5)
    return 3 * count if root * root == n else 4 * count


def digit_sum(n: int) -> int:
    """Return the sum of the decimal digits of n."""
    total = 0
    while n:
        total += n % 10
        n //= 10
    return total


def greatest_common_divisor(a: int, b: int) -> int:
    """Return the greatest common divisor, by Euclid's algorithm."""
    while b:
        a, b = b, a % b
    return a


def has_digit(n: int, digit: int, base: int) -> bool:
    """Return whether n, written in `base`, contains `digit`."""
    while n >= base and n % base != digit:
        n //= base
    return n % base == digit


def shared_digits(a: int, b: int, base: int) -> int:
    """Return how many distinct digits a and b have in common, when written in `base`.

    A digit that a repeats is counted only at its most significant position.
    """
    count = 0
    while True:
        digit = a % base
        a //= base
        if has_digit(b, digit, base) and not (a and has_digit(a, digit, base)):
            count += 1
        if a == 0:
            return count
