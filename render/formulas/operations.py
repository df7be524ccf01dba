"""The functions, operators and constants of formulas.

Each function or operator is one record in `OPERATIONS`, and the order of the records matters only
to the lists that users see. To add one, declare it here and give it a branch in `programs`, or
a function in `linked_operations` if it is long. It also needs an entry in `arrays`, unless numpy
has a function of its name.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from render.base.named_tuple import NamedTuple

if TYPE_CHECKING:
    from render.plugins.definitions import Definition

CONSTANTS = {"pi": math.pi, "tau": math.tau, "e": math.e, "true": 1.0, "false": 0.0}
# Up to here, a 64-bit float holds every whole number.
LARGEST_WHOLE = 2.0**53


class Operation(NamedTuple):
    """A function or an operator."""

    # What the evaluators call it. This is numpy's name, where numpy has one.
    name: str
    # The names of its parameters, separated by spaces.
    parameters: str
    help: str
    # The name that a formula calls it by, if it is a function.
    function: str = ""
    # The name of its syntax node in Python's `ast` module, if it is an operator.
    operator: str = ""
    # How many of its last arguments may be left out, and are then 0, or a plugin's defaults.
    optional: int = 0
    # The signs and fractions of its arguments are dropped.
    takes_integers: bool = False
    is_comparison: bool = False
    # Its value depends on the seed.
    is_random: bool = False
    # Its instruction in a compiled program. `_with_opcodes` assigns this. A function that is not in
    # `OPERATIONS` has none, and the kernel that runs the program must work it out.
    opcode: int = -1
    # The user's code that works it out, if it is from a plugin.
    definition: Definition | None = None

    @property
    def arguments(self) -> int:
        """How many arguments it takes, including the optional ones."""
        return len(self.parameters.split())


def operation_of(definition: Definition) -> Operation:
    """Return the operation that calls a plugin's field or function."""
    parameters = definition.parameters
    return Operation(
        definition.name,
        " ".join(parameter.name for parameter in parameters),
        definition.help,
        function=definition.name,
        optional=sum(parameter.default is not None for parameter in parameters),
        definition=definition,
    )


def _function(name: str, parameters: str, help: str) -> Operation:
    return Operation(name, parameters, help, function=name)


def _integer_function(name: str, parameters: str, help: str) -> Operation:
    return Operation(name, parameters, help, function=name, takes_integers=True)


def _comparison(name: str, operator: str, help: str) -> Operation:
    return Operation(name, "a b", help, operator=operator, is_comparison=True)


def _with_opcodes(*operations: Operation) -> dict[str, Operation]:
    """Number the operations from 0, and return them by name in their given order.

    Operations with the same traits get consecutive opcodes, so that a kernel can tell what sort of
    operation it has by one comparison. Opcodes rise with the number of arguments. Among operations
    with the same number, the comparisons come last.
    """

    def group(operation: Operation) -> tuple[int, bool]:
        return operation.arguments, operation.is_comparison

    by_opcode = sorted(operations, key=group)
    return {
        operation.name: operation._replace(opcode=by_opcode.index(operation))
        for operation in operations
    }


OPERATIONS = _with_opcodes(
    _function("abs", "x", "x without its sign."),
    _function("sqrt", "x", "The square root of x."),
    _function("sin", "x", "The sine of x radians."),
    _function("cos", "x", "The cosine of x radians."),
    _function("tan", "x", "The tangent of x radians."),
    _function("tanh", "x", "The hyperbolic tangent of x."),
    _function("exp", "x", "e to the power x."),
    _function("log", "x", "The natural logarithm of x."),
    _function("floor", "x", "x rounded down."),
    _function("ceil", "x", "x rounded up."),
    _function("round", "x", "The nearest whole number to x. A half goes to the even one."),
    _function("sign", "x", "-1, 0 or 1, for a negative, zero or positive x."),
    Operation("minimum", "x y", "The lower of x and y.", function="min"),
    Operation("maximum", "x y", "The higher of x and y.", function="max"),
    Operation("mod", "x y", "x modulo y, with the sign of y.", function="mod", operator="Mod"),
    _function("hypot", "x y", "The length of the vector (x, y)."),
    Operation("arctan2", "y x", "The angle of the vector (x, y), in radians.", function="atan2"),
    _function("if", "condition a b", "a where the condition is not 0, and otherwise b."),
    Operation(
        "noise",
        "a b c d",
        "Smooth noise from 0 to 1.",
        function="noise",
        optional=3,
        is_random=True,
    ),
    _integer_function("prime", "n", "1 if n is prime, and otherwise 0."),
    _integer_function("divisors", "n", "The number of divisors of n."),
    _integer_function("digitsum", "n", "The sum of the decimal digits of n."),
    _integer_function("gcd", "a b", "The greatest common divisor of a and b."),
    _integer_function("shared", "a b base", "How many distinct digits a and b have in common."),
    Operation("add", "a b", "a plus b.", operator="Add"),
    Operation("subtract", "a b", "a minus b.", operator="Sub"),
    Operation("multiply", "a b", "a times b.", operator="Mult"),
    Operation("divide", "a b", "a divided by b.", operator="Div"),
    Operation("floor_divide", "a b", "a divided by b, rounded down.", operator="FloorDiv"),
    Operation("power", "a b", "a to the power b.", operator="Pow"),
    Operation("negative", "a", "a with its sign reversed.", operator="USub"),
    Operation("positive", "a", "a, unchanged.", operator="UAdd"),
    Operation("logical_not", "a", "1 if a is 0, and otherwise 0.", operator="Not"),
    _comparison("less", "Lt", "1 if a is less than b, and otherwise 0."),
    _comparison("less_equal", "LtE", "1 if a is at most b, and otherwise 0."),
    _comparison("greater", "Gt", "1 if a is greater than b, and otherwise 0."),
    _comparison("greater_equal", "GtE", "1 if a is at least b, and otherwise 0."),
    _comparison("equal", "Eq", "1 if a equals b, and otherwise 0."),
    _comparison("not_equal", "NotEq", "1 if a differs from b, and otherwise 0."),
)
# The same records, by the names that the parser finds them under.
FUNCTIONS = {record.function: record for record in OPERATIONS.values() if record.function}
OPERATORS = {record.operator: record for record in OPERATIONS.values() if record.operator}
IF = OPERATIONS["if"]
NOISE = OPERATIONS["noise"]
