"""A parsed formula, as a tree of terms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, TypeAlias

from render.base.named_tuple import NamedTuple
from render.formulas.operations import IF, Operation

if TYPE_CHECKING:
    from render.plugins.definitions import Definition


class Call(NamedTuple):
    """An operation applied to other terms."""

    operation: Operation
    arguments: tuple[Term, ...]


# A number, a name, or an operation on other terms.
Term: TypeAlias = float | str | Call


def terms_in(whole: Term, with_branches: bool = True) -> Iterator[Term]:
    """Yield a term and all the terms inside it.

    Without `with_branches`, the two branches of each `if` are skipped, which leaves only the terms
    that are always evaluated.
    """
    terms = [whole]
    while terms:
        term = terms.pop()
        yield term
        if not isinstance(term, Call):
            continue
        if term.operation == IF and not with_branches:
            terms.append(term.arguments[0])
        else:
            terms += term.arguments


def _definitions_in(whole: Term) -> tuple[Definition, ...]:
    operations = (term.operation for term in terms_in(whole) if isinstance(term, Call))
    return tuple(dict.fromkeys(each.definition for each in operations if each.definition))


class Formula:
    """A formula's text, its tree of terms, and the seed of its random values.

    `moment` has a number for each of its names that changes during a film. Formulas are compared
    and hashed by their text, seed, moment and plugins, which is quicker than by a deep tree.
    """

    def __init__(
        self, text: str, term: Term, seed: int = 0, moment: tuple[tuple[str, float], ...] = ()
    ) -> None:
        self.text = text
        self.term = term
        self.seed = seed
        self.moment = moment
        # The fields and functions of plugins that it calls.
        self.definitions = _definitions_in(term)
        self._key = (text, seed, moment, self.definitions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    @classmethod
    def named(cls, name: str) -> Formula:
        """Return the formula that is just one name."""
        return cls(name, name)

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that it reads, not counting constants and functions."""
        return frozenset(term for term in terms_in(self.term) if isinstance(term, str))

    @cached_property
    def needed_names(self) -> frozenset[str]:
        """The names that it reads on every square, whichever way its conditions go."""
        terms = terms_in(self.term, with_branches=False)
        return frozenset(term for term in terms if isinstance(term, str))

    @cached_property
    def operations(self) -> frozenset[Operation]:
        """The functions and operators that it uses."""
        return frozenset(term.operation for term in terms_in(self.term) if isinstance(term, Call))

    @property
    def is_random(self) -> bool:
        """Whether its value depends on the seed."""
        return "random" in self.names or any(operation.is_random for operation in self.operations)

    def seeded(self, seed: int) -> Formula:
        """Return the formula with a seed. One that is not random stays equal to what it was."""
        if seed and self.is_random:
            return Formula(self.text, self.term, seed, self.moment)
        return self

    def at(self, moment: Mapping[str, float]) -> Formula:
        """Return the formula at a moment. One that reads none of its names stays as it was."""
        read = {name: value for name, value in moment.items() if name in self.names}
        if not read:
            return self
        merged = dict(self.moment) | read
        return Formula(self.text, self.term, self.seed, tuple(sorted(merged.items())))
