"""Compiles formulas to programs, for a kernel to run on one square at a time.

A program is a list of instructions for a stack machine, in postfix order: `abs(x - 3)` is NAME x,
NUMBER 3, SUBTRACT, ABS. A number or a name pushes its value, and an operation replaces its
arguments by its result. Several formulas run one after another, so their results end up as the
stack's first entries. An `if` jumps over the branch that it does not need.

A function that needs a kernel's own memory, such as `times_at`, is a CALL. `resume` stops at it, so
that the kernel can replace its arguments by its result and then resume.

A plugin's function, or one of the long `linked_operations`, is a *callee*. The instruction LINK
calls it by its address, so it is never compiled into a kernel.

`run`, and all that it calls, keep to the subset of Python that numba compiles. An operation returns
NaN where it has no value.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from render.base.callbacks import address_of, call_at
from render.base.jit import compiled_address
from render.base.lazy import np
from render.base.named_tuple import NamedTuple
from render.formulas.linked_operations import LINKED
from render.formulas.operations import IF, LARGEST_WHOLE, OPERATIONS, Operation
from render.formulas.plugin_calls import user_function
from render.formulas.terms import Call, Formula, Term

# The opcodes, as plain integers, which numba compiles in as constants.
ABS = OPERATIONS["abs"].opcode
SQRT = OPERATIONS["sqrt"].opcode
SIN = OPERATIONS["sin"].opcode
COS = OPERATIONS["cos"].opcode
TAN = OPERATIONS["tan"].opcode
TANH = OPERATIONS["tanh"].opcode
EXP = OPERATIONS["exp"].opcode
LOG = OPERATIONS["log"].opcode
FLOOR = OPERATIONS["floor"].opcode
CEIL = OPERATIONS["ceil"].opcode
ROUND = OPERATIONS["round"].opcode
SIGN = OPERATIONS["sign"].opcode
NEGATIVE = OPERATIONS["negative"].opcode
POSITIVE = OPERATIONS["positive"].opcode
NOT = OPERATIONS["logical_not"].opcode
ADD = OPERATIONS["add"].opcode
SUBTRACT = OPERATIONS["subtract"].opcode
MULTIPLY = OPERATIONS["multiply"].opcode
DIVIDE = OPERATIONS["divide"].opcode
FLOOR_DIVIDE = OPERATIONS["floor_divide"].opcode
MOD = OPERATIONS["mod"].opcode
POWER = OPERATIONS["power"].opcode
MINIMUM = OPERATIONS["minimum"].opcode
MAXIMUM = OPERATIONS["maximum"].opcode
HYPOT = OPERATIONS["hypot"].opcode
ARCTAN2 = OPERATIONS["arctan2"].opcode
LESS = OPERATIONS["less"].opcode
LESS_EQUAL = OPERATIONS["less_equal"].opcode
GREATER = OPERATIONS["greater"].opcode
GREATER_EQUAL = OPERATIONS["greater_equal"].opcode
EQUAL = OPERATIONS["equal"].opcode
# The instructions that are not operations. The two jumps must have the highest opcodes.
NUMBER, NAME, CALL, LINK, SKIP, SKIP_IF_FALSE = range(len(OPERATIONS), len(OPERATIONS) + 6)
# Why `resume` stopped.
DONE, FAILED, CALLING = range(3)
# The entries of `Program.callees` for one function: how many arguments it takes, the address of its
# compiled code or 0, and the address of its Python code.
CALLEE_ENTRIES = 3
ARGUMENTS, COMPILED, IN_PYTHON = range(CALLEE_ENTRIES)

# Where each group of consecutive opcodes starts.
_RECORDS = OPERATIONS.values()
FIRST_BINARY = min(record.opcode for record in _RECORDS if record.arguments == 2)
FIRST_COMPARISON = min(record.opcode for record in _RECORDS if record.is_comparison)
FIRST_TERNARY = min(record.opcode for record in _RECORDS if record.arguments == 3)

# The largest power of e that is computed. Past it, plain Python would raise an exception where
# compiled code gives infinity.
_LARGEST_EXPONENT = 709.0
# Every float of at least this size is a whole number.
_ALL_WHOLE_FROM = 2.0**52


class Program(NamedTuple):
    """Some compiled formulas, and the memory to run them in. Every field is a 1-D array."""

    # The opcode of each instruction.
    codes: Any
    # The operand of each: a number, an index into `named` or `callees`, or a distance to skip.
    operands: Any
    # The value of each name, which the kernel fills in before it calls `run`.
    named: Any
    stack: Any
    # The index of each formula's first instruction, and then the end of the last formula.
    starts: Any
    # ARGUMENTS, COMPILED and IN_PYTHON for each callee in turn.
    callees: Any


def compile_formulas(formulas: Sequence[Formula], names: Sequence[str]) -> Program:
    """Compile formulas into one program, whose `named` has a slot for each of `names`."""
    operations = _callees_of(formulas)
    compiled = [_postfix(formula.term, names, operations, formula.seed) for formula in formulas]
    callees = [(each.arguments + each.is_random, 0, _python_address(each)) for each in operations]
    instructions = [step for steps in compiled for step in steps]
    return Program(
        codes=np.array([code for code, _ in instructions], np.int64),
        operands=np.array([operand for _, operand in instructions], np.float64),
        named=np.zeros(len(names)),
        stack=np.zeros(len(instructions)),
        starts=np.cumsum([0, *map(len, compiled)], dtype=np.int64),
        callees=np.array(callees, np.int64).reshape(-1),
    )


def _callees_of(formulas: Sequence[Formula]) -> list[Operation]:
    """Return the callees in some formulas, in the order of `Program.callees`."""
    terms = [formula.term for formula in formulas]
    callees: dict[Operation, None] = {}
    for term in terms:
        if isinstance(term, Call):
            terms += term.arguments
            if term.operation.definition or term.operation.name in LINKED:
                callees[term.operation] = None
    return list(callees)


def _python_address(callee: Operation) -> int:
    if callee.definition:
        return user_function(callee.definition).python_address
    return address_of(LINKED[callee.name])


def link_compiled(program: Program, formulas: Sequence[Formula]) -> None:
    """Compile the callees of a program, and warn of any plugin's that must stay in Python.

    `formulas` are those that the program was made from. Only a compiled kernel gains by this.
    """
    rows = program.callees.reshape(-1, CALLEE_ENTRIES)
    for entries, callee in zip(rows, _callees_of(formulas), strict=True):
        if callee.definition:
            function = user_function(callee.definition)
            entries[COMPILED] = function.compiled_address()
            function.warn_if_plain()
        else:
            entries[COMPILED] = compiled_address(LINKED[callee.name])


def _postfix(
    term: Term, names: Sequence[str], callees: Sequence[Operation], seed: int
) -> list[tuple[int, float]]:
    """Return the (opcode, operand) instructions that push a term's value."""
    if isinstance(term, str):
        return [(NAME, names.index(term))]
    if not isinstance(term, Call):
        return [(NUMBER, term)]
    arguments = []
    for argument in term.arguments:  # a comprehension would double the depth of the stack
        arguments.append(_postfix(argument, names, callees, seed))
    if term.operation == IF:
        condition, if_true, if_false = arguments
        if_true.append((SKIP, len(if_false)))
        return [*condition, (SKIP_IF_FALSE, len(if_true)), *if_true, *if_false]
    steps = [step for argument in arguments for step in argument]
    if term.operation.is_random:
        steps.append((NUMBER, seed))
    if term.operation in callees:
        return [*steps, (LINK, CALLEE_ENTRIES * callees.index(term.operation))]
    return [*steps, (term.operation.opcode if term.operation.opcode >= 0 else CALL, 0)]


def run(program: Program, first: int, count: int) -> bool:
    """Run `count` formulas from the index `first`, and leave their results on the stack.

    Returns False as soon as a step has no finite value.
    """
    return resume(program, program.starts[first], program.starts[first + count], -1)[0] == DONE


def resume(program: Program, step: int, end: int, top: int) -> tuple[int, int, int]:
    """Run the instructions from `step` up to `end`, with the stack filled up to the index `top`.

    Returns why it stopped, and the `step` and `top` to go on from.
    """
    stack = program.stack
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
        elif code < FIRST_BINARY:
            stack[top] = unary(code, stack[top])
        elif code < FIRST_TERNARY:
            top -= 1
            stack[top] = binary(code, stack[top], stack[top + 1])
        elif code == LINK:
            top = call_linked(program.callees, int(operand), stack, top)
        elif code < SKIP:  # a CALL, or an operation that has no implementation here
            return CALLING if code == CALL else FAILED, step, top
        else:
            if code == SKIP or stack[top] == 0:
                step += int(operand)
            if code == SKIP_IF_FALSE:
                top -= 1
            continue
        if not math.isfinite(stack[top]):
            return FAILED, step, top
    return DONE, step, top


def call_linked(callees: Any, callee: int, stack: Any, top: int) -> int:
    """Replace a callee's arguments on the stack by its result, and return the new top.

    The function writes its result just past its arguments, or leaves the NaN there if it has none.
    """
    first: int = top + 1 - callees[callee + ARGUMENTS]
    stack[top + 1] = math.nan
    if callees[callee + COMPILED]:
        call_at(callees[callee + COMPILED], stack, first)
    if math.isnan(stack[top + 1]):
        call_at(callees[callee + IN_PYTHON], stack, first)
    stack[first] = stack[top + 1]
    return first


def unary(code: int, a: float) -> float:
    """Apply an operation of one argument."""
    if code == ABS:
        return abs(a)
    if code == NEGATIVE:
        return -a
    if code == POSITIVE:
        return a
    if code == NOT:
        return 0.0 if a else 1.0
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


def compare(code: int, a: float, b: float) -> bool:
    """Apply one of the six comparisons."""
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
    """Apply an operation of two arguments."""
    if code >= FIRST_COMPARISON:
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
    if b == 0:
        return math.nan
    if code == DIVIDE:
        return a / b
    if code == FLOOR_DIVIDE:
        return a // b
    if code == MOD:
        return a % b
    return math.nan


def power(base: float, exponent: float) -> float:
    """Raise to a power, exactly where the operands and the result are whole numbers."""
    if base == 0 and exponent < 0:
        return math.nan
    if base < 0 and exponent % 1.0:
        return math.nan
    if base != 0 and exponent * math.log(abs(base)) > _LARGEST_EXPONENT:
        return math.nan
    value = math.pow(base, exponent)
    if base % 1.0 or exponent % 1.0 or not 0 <= exponent <= 53 or abs(value) >= 2 * LARGEST_WHOLE:
        return value
    # Not every system's pow is right in the last bit, which would change a whole result.
    value = 1.0
    for _ in range(int(exponent)):
        value *= base
    return value
