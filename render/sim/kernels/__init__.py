"""The inner loops of the games, in the subset of Python that numba compiles.

A kernel allocates nothing. It returns a status, and its driver makes room and calls it again. Bits
go 32 to a word, so that Python's integers and numba's signed ones behave alike.
"""

from typing import Any

# An array when compiled, and a memory view when not.
Buffer = Any

FINISHED, PAUSED, AT_LIMIT, NEEDS_ROOM, NO_VALUE, TOO_FAR = range(6)
