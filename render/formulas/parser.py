"""Reads a formula's text into a tree of terms.

The text is respelled as a Python expression and parsed by the `ast` module. Only a few kinds of
syntax node are accepted, and nothing is ever executed.
"""

from __future__ import annotations

import ast
import math
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import islice, pairwise
from typing import Protocol

from render.base import limits
from render.base.errors import SceneError, SourceLocation, counted, quoted
from render.formulas.operations import CONSTANTS, IF, OPERATORS, Operation, operation_of
from render.formulas.terms import Call, Term, terms_in
from render.plugins import registry
from render.plugins.definitions import Definition
from render.plugins.faults import place_of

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


class Vocabulary(Protocol):
    """The names and the functions that a formula may use. `FormulaType` describes each part."""

    names: Collection[str]
    functions: Mapping[str, Operation]
    reads_fields: bool

    @property
    def all_names(self) -> list[str]: ...


class Parser:
    """Parses the formula of the setting at the path `where`, which was typed at `place`."""

    def __init__(self, vocabulary: Vocabulary, where: str, place: SourceLocation) -> None:
        self.vocabulary = vocabulary
        self.where = where
        self.place = place

    def parse(self, text: str) -> Term:
        """Return the term for a formula's normalised text, or raise a `SceneError`."""
        limits.FORMULA_LENGTH.enforce(len(text), "shorten it", self.place)
        source = re.sub(r"\bif(?= ?\()", _IF, text.translate(_SPELLINGS))
        if re.search(f"{_STRAY_CHARACTER}|{_NUMBER_THEN_NAME}", source):
            raise _unreadable(text, self.vocabulary.functions, self.place)
        try:
            term = self._term(ast.parse(source, mode="eval").body)
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise _unreadable(text, self.vocabulary.functions, self.place) from None
        # The middle of a chain such as a < b < c is evaluated twice, so nested chains multiply.
        steps = sum(1 for _ in islice(terms_in(term), limits.FORMULA_STEPS.most + 1))
        limits.FORMULA_STEPS.enforce(steps, "write a < b < c as a < b and b < c", self.place)
        return term

    def _term(self, node: ast.AST) -> Term:
        """Convert a syntax node to a term. Raises ValueError for syntax that is not allowed."""
        match node:
            case ast.Constant(int() | float() as number) if math.isfinite(number):
                return float(number)
            case ast.Name(name):
                return self._named(name)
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
            terms.append(self._term(operand))
        match node:
            case ast.Call(ast.Name(name)):
                function = self._function("if" if name == _IF else name)
                return _call(function, terms, self.place)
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

    def _named(self, name: str) -> Term:
        """Return the term for a name that stands alone."""
        if name in self.vocabulary.names or name in CONSTANTS:
            return CONSTANTS.get(name, name)
        definition = None if name in self.vocabulary.functions else registry.find("field", name)
        if definition and definition.kind == "field":
            if self.vocabulary.reads_fields:
                return self._field_call((definition,))
            cause = f"{name} is a plugin's field, and {self.where} can read only its own names"
            fix = "define it with @render.function, and give it values"
            raise SceneError(cause, fix, self.place)
        if definition or name in self.vocabulary.functions:
            cause = f"{name} is a function, and is given no values in {self.where}"
            raise SceneError(cause, f"write {_usage(self._function(name))}", self.place)
        cause = f"unknown field {quoted(name)} in {self.where}"
        fix = registry.fix_for_unknown(name, self.vocabulary.all_names)
        raise SceneError(cause, fix, self.place)

    def _field_call(self, chain: tuple[Definition, ...]) -> Call:
        """Return a plugin's field as a call on built-in ones, whose traits it then has.

        The field is the last of `chain`, in which each is a parameter of the one before.
        """
        field = chain[-1]
        arguments: list[Term] = []
        for name, *_ in field.parameters:
            if name in self.vocabulary.names:
                arguments.append(name)
                continue
            inner = registry.find("field", name)
            if not inner or inner.kind != "field":
                cause = (
                    f"{field.title} reads {name}, which is not a field that {self.where} can read"
                )
                fix = f"name its parameters after fields: {', '.join(self.vocabulary.all_names)}"
            elif any(outer.name == name for outer in chain):
                cause = f"the field {name} reads itself"
                fix = f"remove {name} from the parameters of {field.name}"
            else:
                arguments.append(self._field_call((*chain, inner)))
                continue
            raise SceneError(cause, fix, place_of(registry.function_of(field)))
        return Call(operation_of(field), tuple(arguments))

    def _function(self, name: str) -> Operation:
        """Return the function with a name, which may be a plugin's."""
        if name in self.vocabulary.functions:
            return self.vocabulary.functions[name]
        definition = registry.find("function", name)
        if definition is None:
            known = [*self.vocabulary.functions, *registry.defined("function")]
            fix = registry.fix_for_unknown(name, known)
            raise SceneError(f"unknown function {quoted(name)} in {self.where}", fix, self.place)
        if definition.kind == "field":
            fix = f"write just {name}, or define it with @render.function"
            cause = f"{name} is a field, and takes no values in {self.where}"
            raise SceneError(cause, fix, self.place)
        return operation_of(definition)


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


def _call(operation: Operation, given: Sequence[Term], place: SourceLocation) -> Call:
    """Check a function's number of arguments, and fill in the optional ones."""
    missing = operation.arguments - len(given)
    if not 0 <= missing <= operation.optional:
        count = counted(operation.arguments, "value")
        if operation.optional:
            count = f"{operation.arguments - operation.optional} to {count}"
        cause = f"{operation.function} takes {count}, and is given {len(given)}"
        raise SceneError(cause, f"write {_usage(operation)}", place)
    defaults = [0.0] * missing
    if operation.definition:
        defaults = [float(each.default) for each in operation.definition.parameters[len(given) :]]
    return Call(operation, (*given, *defaults))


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
