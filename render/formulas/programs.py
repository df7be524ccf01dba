"""Formulas as programs, for a kernel to run on one square at a time.

A program is a list of instructions for a stack machine, in postfix order: `abs(x - 3)` is
NAME x, NUMBER 3, SUBTRACT, ABS. A number or a name pushes its value, and an operation replaces its
arguments by its result. Several formulas run one after another, so their results end up as the
stack's first entries. `run` keeps to the subset of Python that numba compiles.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from render.formulas.parsing import Call, Formula, Term
from render.lazy import np

_UNARY = "abs sqrt sin cos tan tanh exp log floor ceil round sign negative positive"
_BINARY = "add subtract multiply divide floor_divide mod power minimum maximum hypot arctan2"
_CODES = {ufunc: code for code, ufunc in enumerate(f"{_UNARY} {_BINARY}".split())}
ABS, SQRT, SIN, COS, TAN, TANH, EXP, LOG, FLOOR, CEIL, ROUND, SIGN, NEGATIVE, POSITIVE = range(14)
ADD, SUBTRACT, MULTIPLY, DIVIDE, FLOOR_DIVIDE, MOD, POWER = range(14, 21)
MINIMUM, MAXIMUM, HYPOT, ARCTAN2, NUMBER, NAME = range(21, 27)
# Plain Python raises where compiled code gives infinity, so both are kept from getting that far.
_LARGEST_EXPONENT = 709.0
_ALL_WHOLE_FROM = 2.0**52


class Program(NamedTuple):
    codes: Any  # an instruction each
    operands: Any  # for each instruction, its number or its name's place in `named`
    named: Any  # the value of each name, which the kernel fills in
    stack: Any
    results: int


def compile_formulas(formulas: Sequence[Formula], names: Sequence[str]) -> Program:
    instructions = [step for formula in formulas for step in _postfix(formula.term, names)]
    return Program(
        codes=np.array([code for code, _ in instructions], np.int64),
        operands=np.array([operand for _, operand in instructions], np.float64),
        named=np.zeros(len(names)),
        stack=np.zeros(len(instructions)),
        results=len(formulas),
    )


def _postfix(term: Term, names: Sequence[str]) -> Iterator[tuple[int, float]]:
    if isinstance(term, Call):
        for argument in term.arguments:
            yield from _postfix(argument, names)
        yield _CODES[term.operation.ufunc], 0
    elif isinstance(term, str):
        yield NAME, names.index(term)
    else:
        yield NUMBER, term


def run(program: Program) -> bool:
    """Leave the results on the stack; or give False if some step has no finite value."""
    stack = program.stack
    top = -1
    for step in range(len(program.codes)):
        code = program.codes[step]
        if code == NUMBER:
            top += 1
            stack[top] = program.operands[step]
        elif code == NAME:
            top += 1
            stack[top] = program.named[int(program.operands[step])]
        elif code < ADD:
            stack[top] = unary(code, stack[top])
        else:
            top -= 1
            stack[top] = binary(code, stack[top], stack[top + 1])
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


def binary(code: int, a: float, b: float) -> float:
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
    return math.pow(base, exponent)
