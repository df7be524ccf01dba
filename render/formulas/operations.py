"""What a formula can do."""

from __future__ import annotations

import math
from typing import NamedTuple


class Operation(NamedTuple):
    """`ufunc` is numpy's name for it."""

    ufunc: str
    arguments: int


CONSTANTS = {"pi": math.pi, "tau": math.tau, "e": math.e}
FUNCTIONS = {
    "abs": Operation("abs", 1),
    "sqrt": Operation("sqrt", 1),
    "sin": Operation("sin", 1),
    "cos": Operation("cos", 1),
    "tan": Operation("tan", 1),
    "tanh": Operation("tanh", 1),
    "exp": Operation("exp", 1),
    "log": Operation("log", 1),
    "floor": Operation("floor", 1),
    "ceil": Operation("ceil", 1),
    "round": Operation("round", 1),
    "sign": Operation("sign", 1),
    "min": Operation("minimum", 2),
    "max": Operation("maximum", 2),
    "mod": Operation("mod", 2),
    "hypot": Operation("hypot", 2),
    "atan2": Operation("arctan2", 2),
}
# By the names of Python's own syntax nodes.
OPERATORS = {
    "Add": Operation("add", 2),
    "Sub": Operation("subtract", 2),
    "Mult": Operation("multiply", 2),
    "Div": Operation("divide", 2),
    "FloorDiv": Operation("floor_divide", 2),
    "Mod": Operation("mod", 2),
    "Pow": Operation("power", 2),
    "USub": Operation("negative", 1),
    "UAdd": Operation("positive", 1),
}
