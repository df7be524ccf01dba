"""Our `NamedTuple` makes the same classes as the one in `typing`."""

from __future__ import annotations

import pickle
import typing

import pytest

from render.base.named_tuple import NamedTuple


class Ours(NamedTuple):
    """A move."""

    x: int
    y: int = 2

    @property
    def length(self) -> int:
        return self.x + self.y

    @classmethod
    def diagonal(cls, side: int) -> Ours:
        return cls(side, side)


class Theirs(typing.NamedTuple):
    """A move."""

    x: int
    y: int = 2


@pytest.mark.parametrize(
    "attribute",
    ["__bases__", "__doc__", "__match_args__", "__module__", "_field_defaults", "_fields"],
)
def test_the_class_is_like_the_standard_one(attribute):
    assert getattr(Ours, attribute) == getattr(Theirs, attribute)


def test_it_keeps_its_defaults_methods_and_types():
    assert (Ours(1).y, Ours(1).length, Ours.diagonal(3)) == (2, 3, (3, 3))
    assert typing.get_type_hints(Ours) == {"x": int, "y": int}
    assert repr(pickle.loads(pickle.dumps(Ours(1)))) == "Ours(x=1, y=2)"


def test_a_field_with_no_default_may_not_follow_one_that_has_one():
    with pytest.raises(TypeError, match="no default follows"):

        class Move(NamedTuple):
            x: int = 1
            y: int
