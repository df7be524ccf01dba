"""Number theory for a whole number from 0 to 2^53, in the subset of Python that numba compiles."""

from __future__ import annotations

import math

# As bases of the Miller-Rabin test, these decide every number below 3.8 × 10^18 (OEIS A014233).
WITNESSES = (2, 3, 5, 7, 11, 13, 17, 19, 23)
# Below this, trying each divisor is quicker than that test.
_SMALL = 250_000
# And below this, the first four witnesses are enough.
_FOUR_WILL_DO = 3_215_031_751


def product_mod(a: int, b: int, modulus: int) -> int:
    """The product may overflow 64 bits, but what is left after a rough quotient cannot."""
    quotient = int(float(a) * float(b) / modulus)
    return (a * b - quotient * modulus) % modulus


def power_mod(base: int, exponent: int, modulus: int) -> int:
    result = 1
    while exponent:
        if exponent & 1:
            result = product_mod(result, base, modulus)
        base = product_mod(base, base, modulus)
        exponent >>= 1
    return result


def is_witness(base: int, n: int) -> bool:
    """Whether `base` proves that the odd number n is composite."""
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
    if n < 2:
        return False
    for prime in WITNESSES:
        if n % prime == 0:
            return n == prime
    if n < _SMALL:
        divisor = 29
        while divisor * divisor <= n and n % divisor:
            divisor += 2
        return divisor * divisor > n
    for base in WITNESSES:
        if base > 7 and n < _FOUR_WILL_DO:
            break
        if is_witness(base, n):
            return False
    return True


def count_divisors(n: int) -> int:
    """Past its cube root, what is left is 1, a prime, a prime's square, or two primes."""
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
        divisor += 1 + divisor % 2
    if n == 1:
        return count
    if is_prime(n):
        return 2 * count
    root = int(math.sqrt(n) + 0.5)
    return 3 * count if root * root == n else 4 * count


def digit_sum(n: int) -> int:
    total = 0
    while n:
        total += n % 10
        n //= 10
    return total


def greatest_common_divisor(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return a


def has_digit(n: int, digit: int, base: int) -> bool:
    while n >= base and n % base != digit:
        n //= base
    return n % base == digit


def shared_digits(a: int, b: int, base: int) -> int:
    """Each digit of a is counted at its highest place, and so only once."""
    count = 0
    while True:
        digit = a % base
        a //= base
        if has_digit(b, digit, base) and not (a and has_digit(a, digit, base)):
            count += 1
        if a == 0:
            return count
