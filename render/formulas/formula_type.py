"""The value type of a formula, which says what names and functions the formula may use."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import Any

from render.formulas.operations import FUNCTIONS, Operation
from render.formulas.terms import Formula
from render.plugins import registry
from render.schema.nodes import Node, Plain, normalise
from render.schema.value_type import ValueType

# A whole number that a float holds exactly.
_WHOLE_NUMBER = r"0|[1-9][0-9]{0,14}"


class FormulaType(ValueType[Formula]):
    """The value type of a formula that may read the given `names`."""

    # The functions that it may call, by name.
    functions: Mapping[str, Operation] = FUNCTIONS
    # Whether its names are fields, so that it may read those of plugins too.
    reads_fields = True

    noun = "a field, or a formula of fields"
    example = 'manhattan or "abs(x*y) / 40"'

    def __init__(self, names: Collection[str]) -> None:
        self.names = names

    def read(self, node: Node, where: str) -> Formula:
        typed = self.text_of(node, where).replace("²", "^2")
        text = " ".join(normalise(typed).split())
        # Most formulas, and every default, are one name or one number, which need no parser.
        if text in self.names:
            return Formula.named(text)
        if re.fullmatch(_WHOLE_NUMBER, text):
            return Formula(text, float(text))
        from render.formulas.parser import Parser

        return Formula(text, Parser(self, where, node.place).parse(text))

    def write(self, value: Formula) -> Plain:
        return value.text

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"enum": self.all_names}, {"type": ["string", "number"]}]}

    @property
    def all_names(self) -> list[str]:
        """Its names, and then the fields of the plugins that are loaded."""
        return [*self.names, *(registry.defined("field") if self.reads_fields else ())]
