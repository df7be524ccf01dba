"""`NamedTuple`, which is used like the one in `typing`, but defines a class in half the time.

The one in `typing` compiles the annotation of every field, and then sets the class up a second
time. A render defines about two hundred named tuples as it starts, so that adds up. This one leaves
the annotations as text, and type checkers see the one in `typing`.

A module that uses it needs `from __future__ import annotations`. Without that, Python 3.14 does not
give a metaclass the annotations.
"""

from __future__ import annotations

from collections import namedtuple
from typing import TYPE_CHECKING, Any

__all__ = ["NamedTuple"]


class _NamedTupleType(type):
    """The metaclass that turns a class statement into a call of `collections.namedtuple`."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> Any:
        if not bases:  # This is `NamedTuple` itself.
            return super().__new__(cls, name, bases, body)
        fields = body.get("__annotations__")
        if len(bases) > 1 or not fields:
            raise TypeError(f"{name} needs annotated fields, and no base class but NamedTuple")
        has_default = [field in body for field in fields]
        if has_default != sorted(has_default):
            raise TypeError(f"in {name}, a field with no default follows one that has a default")
        defaults = [body.pop(field) for field in fields if field in body]
        tuple_class = namedtuple(name, fields, defaults=defaults)  # type: ignore[misc]
        for attribute, value in body.items():
            setattr(tuple_class, attribute, value)
        return tuple_class


if TYPE_CHECKING:
    from typing import NamedTuple  # noqa: TID251
else:
    NamedTuple = _NamedTupleType("NamedTuple", (), {})
