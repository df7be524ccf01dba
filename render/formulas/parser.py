"""Reads a formula's text into a tree of terms.

The text is respelled as a Python expression and parsed by the `ast` module. Only a few kinds of
syntax node are accepted, and nothing is ever executed.
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation, counted, quoted, suggestion
from render.formulas.operations import CONSTANTS, FUNCTIONS, IF, OPERATORS, Operation
from render.formulas.terms import Call, Formula, Term, terms_in
from render.schema.nodes import Node, Plain, normalise
from render.schema.value_type import ValueType

if TYPE_CHECKING:
    import ast

# Mathematical signs, and how Python writes them.
_SPELLINGS = str.maketrans(
    {
        "^": "**",
        "×": "*",
        "·": "*",
        "÷": "/",
        "−": "-",
        "–": "-",
        "π": "pi",
        "≤": "<=",
        "≥": ">=",
        "≠": "!=",
    }
)
_ALLOWED = "use fields, numbers, + - * / // % ^, < <= > >= == !=, not, and, or, brackets and "
# What other languages write, and what to write here.
_FOREIGN_SYNTAX = {
    "&": "write and in place of &",
    r"\|": "write or in place of |, and abs(x) for |x|",
    "=<|=>|<>": "write <=, >= or !=",
    "(?<![<>=!])=(?!=)": "write == to compare",
    "!(?!=)": "write not in place of !",
    r"\?|\belse\b": "write it like if(x > 0, 1, 2)",
}
_STRAY_CHARACTER = r"[^a-z0-9_ .,+\-*/%()<>=!]"
# Such as 2x, about which Python's parser would print a warning of its own.
_NUMBER_THEN_NAME = r"(?<![a-z_\d])[\d.]++(?! (and|or)\b) ?(?!e[-+]?\d)[a-z(]"
# Python keeps the word `if` for itself.
_IF = "if_"


class FormulaType(ValueType[Formula]):
    """The value type of a formula that may read the given `names`."""

    # The functions that it may call, by name.
    functions: Mapping[str, Operation] = FUNCTIONS

    noun = "a field, or a formula of fields"
    example = 'manhattan or "abs(x*y) / 40"'

    def __init__(self, names: Collection[str]) -> None:
        self.names = names

    def read(self, node: Node, where: str) -> Formula:
        typed = self.text_of(node, where).replace("²", "^2")
        text = " ".join(normalise(typed).split())
        if text in self.names:
            return Formula.named(text)
        import ast  # which most scenes, naming only fields, do without

        limits.FORMULA_LENGTH.enforce(len(text), "shorten it", node.place)
        source = re.sub(r"\bif(?= ?\()", _IF, text.translate(_SPELLINGS))
        if re.search(f"{_STRAY_CHARACTER}|{_NUMBER_THEN_NAME}", source):
            raise _unreadable(text, self.functions, node.place)
        try:
            term = self._term(ast.parse(source, mode="eval").body, where, node.place)
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise _unreadable(text, self.functions, node.place) from None
        # The middle of a chain such as a < b < c is evaluated twice, so nested chains multiply.
        steps = sum(1 for _ in islice(terms_in(term), limits.FORMULA_STEPS.most + 1))
        limits.FORMULA_STEPS.enforce(steps, "write a < b < c as a < b and b < c", node.place)
        return Formula(text, term)

    def write(self, value: Formula) -> Plain:
        return value.text

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"enum": list(self.names)}, {"type": ["string", "number"]}]}

    def _term(self, node: ast.AST, where: str, place: SourceLocation) -> Term:
        """Convert a syntax node to a term. Raises ValueError for syntax that is not allowed."""
        import ast

        match node:
            case ast.Constant(int() | float() as number) if math.isfinite(number):
                return float(number)
            case ast.Name(name):
                if name in self.functions and name not in self.names:
                    cause = f"{name} is a function, and is given no values in {where}"
                    raise SceneError(cause, f"write {_usage(self.functions[name])}", place)
                if name not in self.names and name not in CONSTANTS:
                    cause = f"unknown field {quoted(name)} in {where}"
                    raise SceneError(cause, suggestion(name, self.names), place)
                return CONSTANTS.get(name, name)
            case ast.UnaryOp(_, operand):
                operands = [operand]
            case ast.BinOp(left, _, right):
                operands = [left, right]
            case ast.Compare(left, _, others):
                operands = [left, *others]
            case ast.BoolOp(_, operands) | ast.Call(ast.Name(), operands, []):
                pass
            case _:
                raise ValueError(node)
        terms = []
        for operand in operands:  # a comprehension would double the depth of the stack
            terms.append(self._term(operand, where, place))
        match node:
            case ast.Call(ast.Name(name)):
                return _call("if" if name == _IF else name, self.functions, terms, where, place)
            case ast.Compare(_, operators):
                pairs = zip(operators, pairwise(terms), strict=True)
                return _conjunction([Call(_operator(operator), pair) for operator, pair in pairs])
            case ast.BoolOp(ast.And()):
                return _conjunction([*terms[:-1], _as_boolean(terms[-1])])
            case ast.BoolOp(ast.Or()):
                return _disjunction([*terms[:-1], _as_boolean(terms[-1])])
            case ast.UnaryOp(sign) | ast.BinOp(_, sign):
                return Call(_operator(sign), tuple(terms))
        raise ValueError(node)


def _unreadable(text: str, functions: Collection[str], place: SourceLocation) -> SceneError:
    """Return the error for bad syntax, with a hint if it looks like another language's."""
    fixes = (fix for sign, fix in _FOREIGN_SYNTAX.items() if re.search(sign, text))
    fix = next(fixes, _ALLOWED + ", ".join(functions))
    return SceneError(f"cannot read the formula {quoted(text)}", fix, place)


def _operator(node: ast.AST) -> Operation:
    """Return the operation for an operator's syntax node. Raises ValueError if it has none."""
    name = type(node).__name__
    if name not in OPERATORS:
        raise ValueError(node)
    return OPERATORS[name]


def _usage(function: Operation) -> str:
    """Return how a function is called, such as "gcd(a, b)"."""
    return f"{function.function}({', '.join(function.parameters.split())})"


def _call(
    name: str,
    functions: Mapping[str, Operation],
    given: Sequence[Term],
    where: str,
    place: SourceLocation,
) -> Call:
    """Check a function's name and number of arguments, and fill in the optional ones with 0."""
    if name not in functions:
        cause = f"unknown function {quoted(name)} in {where}"
        raise SceneError(cause, suggestion(name, functions), place)
    operation = functions[name]
    missing = operation.arguments - len(given)
    if not 0 <= missing <= operation.optional:
        count = counted(operation.arguments, "value")
        if operation.optional:
            count = f"{operation.arguments - operation.optional} to {count}"
        cause = f"{name} takes {count}, and is given {len(given)}"
        raise SceneError(cause, f"write {_usage(operation)}", place)
    return Call(operation, (*given, *[0.0] * missing))


# `and` and `or` are rewritten with `if`, so that only `if` has to short-circuit.


def _as_boolean(term: Term) -> Term:
    """Return a term that is 1 where `term` is not 0, and otherwise 0."""
    return Call(OPERATORS["NotEq"], (term, 0.0))


def _conjunction(conditions: Sequence[Term]) -> Term:
    """Join conditions by `and`: `a and b` is `if(a, b, 0)`."""
    result = conditions[-1]
    for condition in reversed(conditions[:-1]):
        result = Call(IF, (condition, result, 0.0))
    return result


def _disjunction(conditions: Sequence[Term]) -> Term:
    """Join conditions by `or`: `a or b` is `if(a, 1, b)`."""
    result = conditions[-1]
    for condition in reversed(conditions[:-1]):
        result = Call(IF, (condition, 1.0, result))
    return result
