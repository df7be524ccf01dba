"""`Definition`, the record of one field, function or mark that a user wrote in Python."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, Literal, Self

from render.base.named_tuple import NamedTuple

Kind = Literal["field", "function", "mark"]


class Parameter(NamedTuple):
    """One parameter of a user's function."""

    # What a scene calls it, which is the normalised form of `python_name`.
    name: str
    python_name: str
    # "float", "int", "bool", "str", "choice" or "colour"; or "" if it has no annotation.
    type: str = ""
    # None if it has none.
    default: Any = None
    # The values of a `Literal`.
    choices: tuple[Any, ...] = ()
    help: str = ""


class Definition:
    """A user's field, function or mark. It never changes once the registry has handed it out.

    Formulas and layers hold their definitions and are compared by them, so no cache outlives a
    change to the code. Pickling leaves the function out: another process finds its own copy with
    `registry.function_of`.
    """

    def __init__(
        self,
        kind: Kind,
        name: str,
        function: Callable[..., Any],
        parameters: tuple[Parameter, ...],
        help: str,
    ) -> None:
        self.kind = kind
        self.name = name
        self.function: Callable[..., Any] | None = function
        self.parameters = parameters
        self.help = help
        # The name of the file or the package that it is in.
        self.plugin = ""
        # The SHA-256 of that plugin's source, or "" if it has no file, as in a notebook.
        self.source_hash = ""
        # A hash that changes whenever its results may. It is the same in every process.
        self.digest = ""
        # The attributes that a mark's code reads from any local value, such as its `Drawing`.
        self.attributes_read: frozenset[str] = frozenset()
        # Tells it from an earlier definition with the very same code.
        self._token = os.urandom(8)

    def replace(self, **changes: Any) -> Self:
        """Return a copy with some attributes changed."""
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), **changes)
        return copy

    @property
    def title(self) -> str:
        """What messages call it, such as "the mark diamonds"."""
        return f"the {self.kind} {self.name}"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Definition):
            return NotImplemented
        return (self._token, self.digest) == (other._token, other.digest)

    def __hash__(self) -> int:
        return hash(self._token)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "function": None}

    def __repr__(self) -> str:
        return f"Definition({self.title})"
