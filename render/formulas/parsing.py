"""A formula's text, checked and turned into a tree."""

from __future__ import annotations

import math
import re
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from render import limits
from render.errors import Place, SceneError, quoted, suggestion
from render.formulas.operations import CONSTANTS, FUNCTIONS, OPERATORS, Operation
from render.schema.kind import Kind
from render.schema.nodes import Node, Plain, normal

if TYPE_CHECKING:
    import ast

_SPELLINGS = str.maketrans({"^": "**", "×": "*", "·": "*", "÷": "/", "−": "-", "–": "-", "π": "pi"})
_ALLOWED = "use fields, numbers, + - * / // % ^, brackets and " + ", ".join(FUNCTIONS)
_STRAY_CHARACTER = r"[^a-z0-9_ .,+\-*/%()]"
# Such as 2x, about which Python's parser would print a warning of its own.
_NUMBER_THEN_NAME = r"(?<![a-z_\d])[\d.]++ ?(?!e[-+]?\d)[a-z(]"


class Call(NamedTuple):
    operation: Operation
    arguments: tuple[Term, ...]


# A number, a name, or an operation on other terms.
Term: TypeAlias = float | str | Call


class Formula:
    """Known by its text, which is quicker to compare and to hash than a deep tree."""

    def __init__(self, text: str, term: Term) -> None:
        self.text = text
        self.term = term

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    @classmethod
    def named(cls, name: str) -> Formula:
        return cls(name, name)

    @property
    def names(self) -> set[str]:
        """The caller's names that it reads."""
        found = set()
        terms = [self.term]
        while terms:
            term = terms.pop()
            if isinstance(term, Call):
                terms += term.arguments
            elif isinstance(term, str):
                found.add(term)
        return found


class FormulaKind(Kind[Formula]):
    noun = "a field, or a formula of fields"
    example = 'manhattan or "abs(x*y) / 40"'

    def __init__(self, names: Collection[str]) -> None:
        self.names = names

    def read(self, node: Node, where: str) -> Formula:
        typed = self.text_of(node, where).replace("²", "^2")
        text = " ".join(normal(typed).split())
        if text in self.names:
            return Formula.named(text)
        import ast  # which most scenes, naming only fields, do without

        limits.FORMULA_LENGTH.enforce(len(text), "shorten it", node.place)
        source = text.translate(_SPELLINGS)
        unreadable = SceneError(f"cannot read the formula {quoted(text)}", _ALLOWED, node.place)
        if re.search(f"{_STRAY_CHARACTER}|{_NUMBER_THEN_NAME}", source):
            raise unreadable
        try:
            tree = ast.parse(source, mode="eval").body
            return Formula(text, self._term(tree, where, node.place))
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise unreadable from None

    def write(self, value: Formula) -> Plain:
        return value.text

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"enum": list(self.names)}, {"type": ["string", "number"]}]}

    def _term(self, node: ast.AST, where: str, place: Place) -> Term:
        import ast

        match node:
            case ast.Constant(int() | float() as number) if math.isfinite(number):
                return float(number)
            case ast.Name(name):
                if name not in self.names and name not in CONSTANTS:
                    cause = f"unknown field {quoted(name)} in {where}"
                    raise SceneError(cause, suggestion(name, self.names), place)
                return CONSTANTS.get(name, name)
            case ast.UnaryOp(operator, operand):
                operation = _operator(operator)
                operands = [operand]
            case ast.BinOp(left, operator, right):
                operation = _operator(operator)
                operands = [left, right]
            case ast.Call(ast.Name(name), operands, []):
                operation = _function(name, len(operands), where, place)
            case _:
                raise ValueError(node)
        arguments = []
        for operand in operands:  # a comprehension would double the depth of the stack
            arguments.append(self._term(operand, where, place))
        return Call(operation, tuple(arguments))


def _operator(node: ast.AST) -> Operation:
    name = type(node).__name__
    if name not in OPERATORS:
        raise ValueError(node)
    return OPERATORS[name]


def _function(name: str, given: int, where: str, place: Place) -> Operation:
    if name not in FUNCTIONS:
        cause = f"unknown function {quoted(name)} in {where}"
        raise SceneError(cause, suggestion(name, FUNCTIONS), place)
    count = FUNCTIONS[name].arguments
    if given != count:
        cause = f"{name} takes {count}, and is given {given} values"
        raise SceneError(cause, f"write {name}({', '.join('xy'[:count])})", place)
    return FUNCTIONS[name]
