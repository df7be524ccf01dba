"""Formulas of fields: parsed to a short whitelist, and run on arrays. Nothing is executed."""

from __future__ import annotations

import ast
import math
import re
from typing import Any, NamedTuple, TypeAlias

from render import limits
from render.errors import Place, SceneError, quoted, suggestion
from render.lazy import Array, np
from render.schema.kind import Kind
from render.schema.nodes import Node, Plain, normal
from render.style.fields import FIELDS, Probe

CONSTANTS = {"pi": math.pi, "tau": math.tau, "e": math.e}
# numpy's name for each function, and how many arguments it takes.
FUNCTIONS = {
    **{name: (name, 1) for name in ("abs", "sqrt", "sin", "cos", "tan", "tanh", "exp", "log")},
    **{name: (name, 1) for name in ("floor", "ceil", "round", "sign")},
    **{"min": ("minimum", 2), "max": ("maximum", 2), "mod": ("mod", 2)},  # noqa: PIE800
    **{"hypot": ("hypot", 2), "atan2": ("arctan2", 2)},  # noqa: PIE800
}
_OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "mod",
    ast.Pow: "power",
    ast.USub: "negative",
    ast.UAdd: "positive",
}
_SPELLINGS = str.maketrans({"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "π": "pi"})
_ALLOWED = "use fields, numbers, + - * / // % ^, brackets and " + ", ".join(FUNCTIONS)

# A number, a field's name, or a numpy function's name followed by its arguments.
Term: TypeAlias = float | str | tuple[Any, ...]


class Formula(NamedTuple):
    text: str
    term: Term

    def values(self, probe: Probe, place: Place) -> Array:
        try:
            with np.errstate(all="raise", under="ignore"):
                values = _evaluate(self.term, probe, {})
        except FloatingPointError as error:
            cause, fix = _explanation(str(error))
            raise SceneError(f"the formula {quoted(self.text)} {cause}", fix, place) from None
        if np.abs(values).max(initial=0) > 1e290:
            cause, fix = _explanation("overflow")
            raise SceneError(f"the formula {quoted(self.text)} {cause}", fix, place)
        return np.broadcast_to(values, len(probe.samples))


def _explanation(error: str) -> tuple[str, str]:
    if "overflow" in error:
        return "overflows", "use smaller powers, or divide first"
    if any(
        name in error for name in ("in divide", "in floor_divide", "in remainder", "scalar div")
    ):
        return "divides by zero on some square", "keep the divisor from 0, as in 1 / (1 + abs(x))"
    fix = "keep what goes into a root, power or log above 0, as in log(1 + abs(x))"
    return "has no value on some square", fix


def _evaluate(term: Term, probe: Probe, fields: dict[str, Array]) -> Any:
    if isinstance(term, str):
        if term not in fields:
            fields[term] = FIELDS[term](probe).astype(np.float64, copy=False)
        return fields[term]
    if not isinstance(term, tuple):
        return np.float64(term)
    arguments = []
    for argument in term[1:]:  # a comprehension would double the depth of the stack
        arguments.append(_evaluate(argument, probe, fields))
    return getattr(np, term[0])(*arguments)


class FormulaKind(Kind[Formula]):
    noun = "a field, or a formula of fields"
    example = 'manhattan or "abs(x*y) / 40"'

    def read(self, node: Node, where: str) -> Formula:
        text = " ".join(normal(self.text_of(node, where).replace("²", "^2")).split())
        if text in FIELDS:
            return Formula(text, text)
        limits.FORMULA_LENGTH.enforce(len(text), "shorten it", node.place)
        source = text.translate(_SPELLINGS)
        unreadable = SceneError(f"cannot read the formula {quoted(text)}", _ALLOWED, node.place)
        if re.search(r"[^a-z0-9_ .,+\-*/%()]|(?<![a-z_\d])[\d.]++ ?(?!e[-+]?\d)[a-z(]", source):
            raise unreadable
        try:
            return Formula(text, _term(ast.parse(source, mode="eval").body, where, node.place))
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise unreadable from None

    def write(self, value: Formula) -> Plain:
        return value.text

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"enum": list(FIELDS)}, {"type": ["string", "number"]}]}


def _term(node: ast.AST, where: str, place: Place) -> Term:
    match node:
        case ast.Constant(int() | float() as number) if math.isfinite(number):
            return float(number)
        case ast.Name(name):
            if name not in FIELDS and name not in CONSTANTS:
                cause = f"unknown field {quoted(name)} in {where}"
                raise SceneError(cause, suggestion(name, FIELDS), place)
            return CONSTANTS.get(name, name)
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)], _term(operand, where, place)
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)], _term(left, where, place), _term(right, where, place)
        case ast.Call(ast.Name(name), arguments, []):
            if name not in FUNCTIONS:
                cause = f"unknown function {quoted(name)} in {where}"
                raise SceneError(cause, suggestion(name, FUNCTIONS), place)
            function, count = FUNCTIONS[name]
            if len(arguments) != count:
                cause = f"{name} takes {count}, and is given {len(arguments)} values"
                raise SceneError(cause, f"write {name}({', '.join('xy'[:count])})", place)
            return function, *(_term(argument, where, place) for argument in arguments)
    raise ValueError(node)
