"""A formula as a tree."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

from render.formulas.operations import IF, NOISE, Operation


class Call(NamedTuple):
    operation: Operation
    arguments: tuple[Term, ...]


# A number, a name, or an operation on other terms.
Term: TypeAlias = float | str | Call


def terms_in(whole: Term, with_branches: bool = True) -> Iterator[Term]:
    """Itself, and all that are inside it; or only those that are always worked out."""
    terms = [whole]
    while terms:
        term = terms.pop()
        yield term
        if isinstance(term, Call):
            terms += term.arguments if with_branches or term.operation != IF else term.arguments[:1]


class Formula:
    """Known by its text and seed, which are quicker to compare and to hash than a deep tree."""

    def __init__(self, text: str, term: Term, seed: int = 0) -> None:
        self.text = text
        self.term = term
        self.seed = seed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Formula) and (self.text, self.seed) == (other.text, other.seed)

    def __hash__(self) -> int:
        return hash((self.text, self.seed))

    def __repr__(self) -> str:
        return f"Formula({self.text!r})"

    @classmethod
    def named(cls, name: str) -> Formula:
        return cls(name, name)

    @cached_property
    def names(self) -> frozenset[str]:
        """The caller's names that it reads."""
        return frozenset(term for term in terms_in(self.term) if isinstance(term, str))

    @cached_property
    def needed_names(self) -> frozenset[str]:
        """Those that it reads on every square, whichever way its conditions go."""
        terms = terms_in(self.term, with_branches=False)
        return frozenset(term for term in terms if isinstance(term, str))

    @property
    def is_random(self) -> bool:
        calls = (term for term in terms_in(self.term) if isinstance(term, Call))
        return "random" in self.names or any(call.operation == NOISE for call in calls)

    def seeded(self, seed: int) -> Formula:
        return Formula(self.text, self.term, seed) if seed and self.is_random else self
