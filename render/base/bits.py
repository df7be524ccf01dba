"""Operations on the bits of whole numbers from 0 up to 2^63, for kernels."""

from __future__ import annotations


def bit_count(word: int) -> int:
    """Count the set bits of a word, since numba has no `int.bit_count`.

    This is the usual parallel count: it sums neighbouring bits, then pairs, and so on.
    """
    word -= word >> 1 & 0x5555555555555555
    word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333)
    word = word + (word >> 4) & 0x0F0F0F0F0F0F0F0F
    word += word >> 32
    return (word & 0xFFFFFFFF) * 0x01010101 >> 24 & 0xFF


def trailing_zeros(word: int) -> int:
    """Return the position of the lowest set bit of a word that is not 0."""
    return bit_count((word & -word) - 1)


def nth_bit(word: int, n: int) -> int:
    """Return the position of the set bit that has n set bits below it."""
    for _ in range(n):
        word &= word - 1  # This clears the lowest bit.
    return trailing_zeros(word)


def low_bits(count: int) -> int:
    """Return a word whose lowest `count` bits are set, for a count from 0 to 63."""
    return ~(-1 << count)


def every_nth_bit(word: int, n: int, skipped: int) -> int:
    """Return every nth one of a word's set bits, counting up after the lowest `skipped` of them."""
    if n == 2:
        # A prefix XOR sets each bit that has an odd number of set bits at or below it.
        odd = word
        for power in range(6):
            odd ^= odd << (1 << power)
        return word & ~odd if skipped else word & odd
    chosen = 0
    while word:
        if skipped == 0:
            chosen |= word & -word
            skipped = n
        skipped -= 1
        word &= word - 1
    return chosen
