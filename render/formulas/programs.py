"""Formulas as programs, for a kernel to run on one square at a time.

A program is a list of instructions for a stack machine, in postfix order: `abs(x - 3)` is
NAME x, NUMBER 3, SUBTRACT, ABS. A number or a name pushes its value, and an operation replaces its
arguments by its result. Several formulas run one after another, so their results end up as the
stack's first entries. An `if` jumps over the side that it does not need. `run` keeps to the subset
of Python that numba compiles.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from render.base.lazy import np
from render.formulas.integers import (
    count_divisors,
    digit_sum,
    greatest_common_divisor,
    is_prime,
    shared_digits,
)
from render.formulas.noise import noise
from render.formulas.operations import IF, LARGEST_WHOLE
from render.formulas.terms import Call, Formula, Term

_OPERATIONS = (
    "abs sqrt sin cos tan tanh exp log floor ceil round sign negative positive logical_not "
    "prime divisors digitsum "
    "add subtract multiply divide floor_divide mod power minimum maximum hypot arctan2 gcd "
    "less less_equal greater greater_equal equal not_equal "
    "noise shared"
)
_CODES = {name: code for code, name in enumerate(_OPERATIONS.split())}
ABS, SQRT, SIN, COS, TAN, TANH, EXP, LOG, FLOOR, CEIL, ROUND, SIGN, NEGATIVE, POSITIVE = range(14)
NOT, PRIME, DIVISORS, DIGITSUM = range(14, 18)
ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, MOD, POWER = range(18, 25)
MINIMUM, MAXIMUM, HYPOT, ARCTAN2, GCD = range(25, 30)
LESS, LESS_EQUAL, GREATER, GREATER_EQUAL, EQUAL, NOT_EQUAL = range(30, 36)
NOISE, SHARED, NUMBER, NAME, SKIP, SKIP_IF_FALSE = range(36, 42)
# Plain Python raises where compiled code gives infinity, so both are kept from getting that far.
_LARGEST_EXPONENT = 709.0
_ALL_WHOLE_FROM = 2.0**52


class Program(NamedTuple):
    codes: Any  # an instruction each
    operands: Any  # for each: its number, its name's place in `named`, its skip, or the seed
    named: Any  # the value of each name, which the kernel fills in
    stack: Any
    starts: Any  # each formula's first instruction, and then the end of the last


def compile_formulas(formulas: Sequence[Formula], names: Sequence[str]) -> Program:
    each = [_postfix(formula.term, names, formula.seed) for formula in formulas]
    instructions = [step for steps in each for step in steps]
    return Program(
        codes=np.array([code for code, _ in instructions], np.int64),
        operands=np.array([operand for _, operand in instructions], np.float64),
        named=np.zeros(len(names)),
        stack=np.zeros(len(instructions)),
        starts=np.cumsum([0, *map(len, each)], dtype=np.int64),
    )


def _postfix(term: Term, names: Sequence[str], seed: int) -> list[tuple[int, float]]:
    if isinstance(term, str):
        return [(NAME, names.index(term))]
    if not isinstance(term, Call):
        return [(NUMBER, term)]
    arguments = []
    for argument in term.arguments:  # a comprehension would double the depth of the stack
        arguments.append(_postfix(argument, names, seed))
    if term.operation == IF:
        condition, if_true, if_false = arguments
        if_true.append((SKIP, len(if_false)))
        return [*condition, (SKIP_IF_FALSE, len(if_true)), *if_true, *if_false]
    steps = [step for argument in arguments for step in argument]
    return [*steps, (_CODES[term.operation.name], seed)]


def run(program: Program, first: int, count: int) -> bool:
    """Leave so many formulas' results on the stack; or give False if one has no finite value."""
    stack = program.stack
    top = -1
    step = program.starts[first]
    end = program.starts[first + count]
    while step < end:
        code = program.codes[step]
        operand = program.operands[step]
        step += 1
        if code == NUMBER:
            top += 1
            stack[top] = operand
        elif code == NAME:
            top += 1
            stack[top] = program.named[int(operand)]
        elif code < ADD:
            stack[top] = unary(code, stack[top])
        elif code < NOISE:
            top -= 1
            stack[top] = binary(code, stack[top], stack[top + 1])
        elif code == NOISE:
            top -= 2
            stack[top] = noise(stack[top], stack[top + 1], stack[top + 2], int(operand))
        elif code == SHARED:
            top -= 2
            stack[top] = shared(stack[top], stack[top + 1], stack[top + 2])
        else:
            if code == SKIP or stack[top] == 0:
                step += int(operand)
            if code == SKIP_IF_FALSE:
                top -= 1
            continue
        if not math.isfinite(stack[top]):
            return False
    return True


def unary(code: int, a: float) -> float:
    if code == ABS:
        return abs(a)
    if code == NEGATIVE:
        return -a
    if code == POSITIVE:
        return a
    if code == NOT:
        return 0.0 if a else 1.0
    if code > NOT:
        return of_whole_number(code, abs(a))
    if code == FLOOR:
        return a // 1.0
    if code == CEIL:
        return -(-a // 1.0)
    if code == ROUND:
        return math.copysign(round(a), a) if abs(a) < _ALL_WHOLE_FROM else a
    if code == SIGN:
        return math.copysign(1.0, a) if a else 0.0
    if code == SIN:
        return math.sin(a)
    if code == COS:
        return math.cos(a)
    if code == TAN:
        return math.tan(a)
    if code == TANH:
        return math.tanh(a)
    if code == SQRT and a >= 0:
        return math.sqrt(a)
    if code == EXP and a < _LARGEST_EXPONENT:
        return math.exp(a)
    if code == LOG and a > 0:
        return math.log(a)
    return math.nan


def of_whole_number(code: int, n: float) -> float:
    if n > LARGEST_WHOLE:
        return math.nan
    if code == PRIME:
        return 1.0 if is_prime(int(n)) else 0.0
    if code == DIVISORS:
        return count_divisors(int(n))
    return digit_sum(int(n))


def shared(a: float, b: float, base: float) -> float:
    if abs(base) < 2 or max(abs(a), abs(b), abs(base)) > LARGEST_WHOLE:
        return math.nan
    return shared_digits(int(abs(a)), int(abs(b)), int(abs(base)))


def compare(code: int, a: float, b: float) -> bool:
    if code == LESS:
        return a < b
    if code == LESS_EQUAL:
        return a <= b
    if code == GREATER:
        return a > b
    if code == GREATER_EQUAL:
        return a >= b
    if code == EQUAL:
        return a == b
    return a != b


def binary(code: int, a: float, b: float) -> float:
    if code >= LESS:
        return 1.0 if compare(code, a, b) else 0.0
    if code == ADD:
        return a + b
    if code == SUBTRACT:
        return a - b
    if code == MULTIPLY:
        return a * b
    if code == MINIMUM:
        return min(a, b)
    if code == MAXIMUM:
        return max(a, b)
    if code == HYPOT:
        return math.hypot(a, b)
    if code == ARCTAN2:
        return math.atan2(a, b)
    if code == POWER:
        return power(a, b)
    if code == GCD:
        if max(abs(a), abs(b)) > LARGEST_WHOLE:
            return math.nan
        return greatest_common_divisor(int(abs(a)), int(abs(b)))
    if b == 0:
        return math.nan
    if code == DIVIDE:
        return a / b
    if code == FLOOR_DIVIDE:
        return a // b
    return a % b


def power(base: float, exponent: float) -> float:
    if base == 0 and exponent < 0:
        return math.nan
    if base < 0 and exponent % 1.0:
        return math.nan
    if base != 0 and exponent * math.log(abs(base)) > _LARGEST_EXPONENT:
        return math.nan
    value = math.pow(base, exponent)
    if base % 1.0 or exponent % 1.0 or not 0 <= exponent <= 53 or abs(value) >= 2 * LARGEST_WHOLE:
        return value
    # Not every system's pow is right in the last place, which would change a whole result.
    value = 1.0
    for _ in range(int(exponent)):
        value *= base
    return value
