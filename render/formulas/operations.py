"""What a formula can do."""

from __future__ import annotations

import math
from typing import NamedTuple


class Operation(NamedTuple):
    """`name` is numpy's, where it has one. The last `optional` arguments are 0 unless given."""

    name: str
    parameters: str
    optional: int = 0

    @property
    def arguments(self) -> int:
        return len(self.parameters.split())


IF = Operation("if", "condition a b")
NOISE = Operation("noise", "a b c", optional=2)
CONSTANTS = {"pi": math.pi, "tau": math.tau, "e": math.e, "true": 1.0, "false": 0.0}
FUNCTIONS = {
    "abs": Operation("abs", "x"),
    "sqrt": Operation("sqrt", "x"),
    "sin": Operation("sin", "x"),
    "cos": Operation("cos", "x"),
    "tan": Operation("tan", "x"),
    "tanh": Operation("tanh", "x"),
    "exp": Operation("exp", "x"),
    "log": Operation("log", "x"),
    "floor": Operation("floor", "x"),
    "ceil": Operation("ceil", "x"),
    "round": Operation("round", "x"),
    "sign": Operation("sign", "x"),
    "min": Operation("minimum", "x y"),
    "max": Operation("maximum", "x y"),
    "mod": Operation("mod", "x y"),
    "hypot": Operation("hypot", "x y"),
    "atan2": Operation("arctan2", "y x"),
    "if": IF,
    "noise": NOISE,
    "prime": Operation("prime", "n"),
    "divisors": Operation("divisors", "n"),
    "digitsum": Operation("digitsum", "n"),
    "gcd": Operation("gcd", "a b"),
    "shared": Operation("shared", "a b base"),
}
# By the names of Python's own syntax nodes.
OPERATORS = {
    "Add": Operation("add", "a b"),
    "Sub": Operation("subtract", "a b"),
    "Mult": Operation("multiply", "a b"),
    "Div": Operation("divide", "a b"),
    "FloorDiv": Operation("floor_divide", "a b"),
    "Mod": Operation("mod", "a b"),
    "Pow": Operation("power", "a b"),
    "USub": Operation("negative", "a"),
    "UAdd": Operation("positive", "a"),
    "Not": Operation("logical_not", "a"),
    "Lt": Operation("less", "a b"),
    "LtE": Operation("less_equal", "a b"),
    "Gt": Operation("greater", "a b"),
    "GtE": Operation("greater_equal", "a b"),
    "Eq": Operation("equal", "a b"),
    "NotEq": Operation("not_equal", "a b"),
}
# Up to here, a 64-bit float holds every whole number.
LARGEST_WHOLE = 2.0**53
