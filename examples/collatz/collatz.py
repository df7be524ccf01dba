"""A rule from the OEIS: in A364247, a king moves to the neighbour with the fewest 3n + 1 steps.

render collatz.yaml --plugin collatz.py
"""

import render


@render.function
def collatz(n: int) -> int:
    """Steps of the 3n + 1 rule until 1."""
    steps = 0
    while n > 1:
        n = 3 * n + 1 if n % 2 else n // 2
        steps += 1
    return steps
