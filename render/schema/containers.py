"""Value types that wrap others: optional values, alternatives, lists and mappings of paths."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation, quoted, suggestion
from render.schema.nodes import (
    MappingNode,
    Node,
    Plain,
    Scalar,
    SequenceNode,
    is_null,
    normalise,
    to_plain,
    word_of,
)
from render.schema.value_type import Assignment, Child, T, ValueRef, ValueType, join_path
from render.schema.yaml_reader import decimal_comma

if TYPE_CHECKING:
    from render.schema.sections import Record


class Nullable(ValueType[T | None]):
    """A value of the type `inner`, or None, which is typed as a `word` such as auto."""

    def __init__(self, inner: ValueType[T], word: str = "none") -> None:
        self.inner = inner
        self.word = word
        self.noun = f"{inner.noun}, or {word}" if word else inner.noun
        self.is_heading = inner.is_heading

    def is_unset(self, node: Node) -> bool:
        """Return whether a node stands for None."""
        return is_null(node) or (bool(self.word) and word_of(node) == self.word)

    def read(self, node: Node, where: str) -> T | None:
        return None if self.is_unset(node) else self.inner.read(node, where)

    def write(self, value: T | None) -> Plain:
        if value is None:
            return self.word or None
        return self.inner.write(value)

    def write_briefly(self, value: T | None) -> Plain:
        return self.write(None) if value is None else self.inner.write_briefly(value)

    def warning(self, node: Node, in_list: bool = False) -> str:
        return self.inner.warning(node, in_list)

    def type_of(self, value: T | None) -> ValueType[Any]:
        return self if value is None else self.inner.type_of(value)

    def self_contained(self, node: Node) -> Node:
        return self.inner.self_contained(node)

    def nearest(self, number: float) -> float:
        return self.inner.nearest(number)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self.inner.schema(), {"enum": [self.word or None]}]}

    def can_interpolate(self, start: T | None, end: T | None) -> bool:
        return start is not None and end is not None and self.inner.can_interpolate(start, end)

    def interpolate(self, start: Any, end: Any, t: float) -> T:
        return self.inner.interpolate(start, end, t)

    def merge(self, base: Node, over: Node) -> Node:
        if self.is_unset(base) or self.is_unset(over):
            return over
        return self.inner.merge(base, over)

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        if self.is_unset(node):
            node = edit.resolved(where) or Scalar("", node.place)
        return self.inner.assign(node, steps, edit, where)

    def part(self, value: T | None, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        if value is None:
            cause = f"{where} is not set, so it has no {quoted(str(step))} to animate"
            raise SceneError(cause, f"give {where} a value in the scene first", place)
        return self.inner.part(value, step, where, place)

    def children(self, value: T | None) -> Iterator[Child]:
        if value is not None:
            yield from self.inner.children(value)


class Either(ValueType[Any]):
    """A value of one of two types, such as a plain number or a scale.

    A node is read by `rich` if it is an instance of the node class `shape`, and otherwise by
    `simple`. A value that has been read belongs to `simple` if it is an instance of `holds`.
    """

    def __init__(
        self, simple: ValueType[Any], holds: Any, rich: ValueType[Any], shape: type
    ) -> None:
        self.simple = simple
        self.holds = holds
        self.rich = rich
        self.shape = shape
        self.noun = f"{simple.noun}, or {rich.noun}"

    def type_of(self, value: Any) -> ValueType[Any]:
        return self.simple if isinstance(value, self.holds) else self.rich

    def expanded(self, node: Node) -> Node:
        """Expand any shorthand for a rich value. A subclass that has one overrides this."""
        return node

    def read(self, node: Node, where: str) -> Any:
        node = self.expanded(node)
        if isinstance(node, self.shape):
            return self.rich.read(node, where)
        return self.simple.read(node, where)

    def write(self, value: Any) -> Plain:
        return self.type_of(value).write(value)

    def write_briefly(self, value: Any) -> Plain:
        return self.type_of(value).write_briefly(value)

    def warning(self, node: Node, in_list: bool = False) -> str:
        return self.simple.warning(node, in_list) or self.rich.warning(node, in_list)

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self.simple.schema(), self.rich.schema()]}

    def can_interpolate(self, start: Any, end: Any) -> bool:
        value_type = self.type_of(start)
        return value_type is self.type_of(end) and value_type.can_interpolate(start, end)

    def interpolate(self, start: Any, end: Any, t: float) -> Any:
        return self.type_of(start).interpolate(start, end, t)

    def merge(self, base: Node, over: Node) -> Node:
        if isinstance(base, self.shape) and isinstance(over, self.shape):
            return self.rich.merge(base, over)
        return over

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        node = self.expanded(node)
        if not isinstance(node, self.shape):
            node = Scalar("", node.place)
        return self.rich.assign(node, steps, edit, where)

    def part(self, value: Any, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        return self.type_of(value).part(value, step, where, place)

    def children(self, value: Any) -> Iterator[Child]:
        return self.type_of(value).children(value)


class WordOrNumber(Either):
    """A word such as `cover`, or a number. Whatever is typed in letters alone is read as a word.

    Either of `first` and `second` may be the type of the words. `first` reads values of `holds`.
    """

    def __init__(
        self, first: ValueType[Any], holds: Any, second: ValueType[Any], noun: str
    ) -> None:
        super().__init__(first, holds, second, Scalar)
        self.noun = noun

    def read(self, node: Node, where: str) -> Any:
        are_words_first = issubclass(str, self.holds)
        is_word = word_of(node).isalpha()
        value_type = self.simple if is_word == are_words_first else self.rich
        return value_type.read(node, where)


class MissingItemError(SceneError):
    """A path names an item that its list does not have. Make one with `among`."""

    choices: Sequence[str]
    step: str
    where: str

    @classmethod
    def among(
        cls, choices: Sequence[str], step: str, where: str, place: SourceLocation | None
    ) -> MissingItemError:
        """Return the error for a `step` that is none of the `choices` of the list at `where`."""
        fix = suggestion(step, choices) or f"set all of {where} instead"
        error = cls(f"{where} has no item {quoted(step)}", fix, place)
        error.choices = choices
        error.step = step
        error.where = where
        return error

    def with_choices(self, more: Iterable[str]) -> MissingItemError:
        """Return the same error, with more names for its hint to suggest."""
        choices = list(dict.fromkeys([*self.choices, *more]))
        return self.among(choices, self.step, self.where, self.place)


class ListOf(ValueType[tuple[T, ...]]):
    """A list of values of one type, read as a tuple. A lone item stands for a list of one.

    `naming` lists the settings by whose values a path may refer to an item, such as its name and
    then its mark.
    """

    def __init__(
        self,
        item: ValueType[T],
        fewest: int = 1,
        most: limits.Limit = limits.VALUES,
        naming: Sequence[str] = (),
    ) -> None:
        self.item = item
        self.fewest = fewest
        self.most = most
        self.naming = naming
        self.noun = f"a list, each {item.noun}"
        self.is_heading = item.is_heading

    def items_of(self, node: Node) -> tuple[Node, ...]:
        """Return the items of a list as typed. A null has none."""
        if isinstance(node, SequenceNode):
            return node.items
        if is_null(node):
            return ()
        return (node,)

    def names_of(self, item: Node) -> list[str]:
        """Return the names by which a path may refer to an item as typed, the best first."""
        if not self.naming or isinstance(item, SequenceNode):
            return []
        if isinstance(item, MappingNode):
            return [
                word for setting_name in self.naming if (word := word_of(item.get(setting_name)))
            ]
        return [word_of(item)]

    def all_names(self, node: Node) -> set[str]:
        """Return every name that a path may use for an item of a list that has not been read."""
        names: set[str] = set()
        for item in self.items_of(node):
            names.update(self.names_of(item), self.item.implied_names(item))
        return names

    def read(self, node: Node, where: str) -> tuple[T, ...]:
        items = self.items_of(node)
        self.most.enforce(len(items), f"shorten {where}", node.place)
        if len(items) < self.fewest:
            raise SceneError(f"{where} is too short", f"list at least {self.fewest}", node.place)
        refuse_decimal_commas(items)
        values = []
        names = [next(iter(self.names_of(item)), "") for item in items]
        uses = Counter(names)
        for index, (name, item) in enumerate(zip(names, items, strict=True)):
            # A message's path must work in --set, where a name that two items share is refused.
            step = name if name and uses[name] == 1 else str(index)
            values.append(self.item.read(item, join_path(where, step)))
        return tuple(values)

    def write(self, value: tuple[T, ...]) -> Plain:
        return [self.item.write(item) for item in value]

    def warning(self, node: Node, in_list: bool = False) -> str:
        items = node.items if isinstance(node, SequenceNode) else ()
        warnings = (self.item.warning(item, in_list=True) for item in items)
        return next(filter(None, warnings), "")

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"type": "array", "items": self.item.schema()}, self.item.schema()]}

    def can_interpolate(self, start: tuple[T, ...], end: tuple[T, ...]) -> bool:
        return len(start) == len(end) and all(map(self.item.can_interpolate, start, end))

    def interpolate(self, start: tuple[T, ...], end: tuple[T, ...], t: float) -> tuple[T, ...]:
        return tuple(self.item.interpolate(a, b, t) for a, b in zip(start, end, strict=True))

    def find(self, names: list[list[str]], step: str, where: str, place: SourceLocation) -> int:
        """Return the index of the item that one step of a path refers to.

        `names` holds each item's names. The step is matched against first names, then against the
        others (such as a mark or a format), and only then read as an index.
        """
        for rank in (slice(0, 1), slice(1, None)):
            found = [index for index, item_names in enumerate(names) if step in item_names[rank]]
            if len(found) == 1:
                return found[0]
            if found:
                fix = f"give each a name, or use its index: {where}.{found[0]}"
                raise SceneError(f"{len(found)} items of {where} are {quoted(step)}", fix, place)
        if step.isascii() and step.isdigit() and len(step) < 9 and int(step) < len(names):
            return int(step)
        choices = [
            item_names[0] if item_names else str(index) for index, item_names in enumerate(names)
        ]
        raise MissingItemError.among(choices, step, where, place)

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        items = list(self.items_of(node))
        names = [self.names_of(item) for item in items]
        if not any(steps[0] in item_names for item_names in names):
            # The step may name a mark that was left out, and is only implied.
            names = [
                [*item_names, *self.item.implied_names(item)]
                for item_names, item in zip(names, items, strict=True)
            ]
        index = self.find(names, steps[0], where, edit.place)
        items[index] = self.item.assign(items[index], steps[1:], edit, join_path(where, steps[0]))
        return SequenceNode(tuple(items), node.place)

    def part(
        self, value: tuple[T, ...], step: str | int, where: str, place: SourceLocation
    ) -> ValueRef:
        if isinstance(step, int) and step < len(value):
            index = step
        else:
            index = self.find(list(map(self._names_of_value, value)), str(step), where, place)

        def rebuild(new: T) -> tuple[T, ...]:
            return (*value[:index], new, *value[index + 1 :])

        return ValueRef(self.item, value[index], rebuild, (index,))

    def children(self, value: tuple[T, ...]) -> Iterator[Child]:
        names = [next(iter(self._names_of_value(item)), "") for item in value]
        uses = Counter(names)
        for index, (name, item) in enumerate(zip(names, value, strict=True)):
            # A name that was made up, such as walker1, is not in the scene as typed.
            is_made_up = self.naming == ("name",) and "name" in getattr(item, "unset", ())
            is_usable = not is_made_up and uses[name] == 1
            yield Child(index, self.item, item, name if is_usable else "")

    def _names_of_value(self, item: T) -> list[str]:
        """Like `names_of`, for an item that is already read."""
        return [
            normalise(name) for setting_name in self.naming if (name := getattr(item, setting_name))
        ]


class Pair(ListOf[T]):
    """A list of exactly two values. `pattern` declares their names, as in "[x, y]"."""

    def __init__(self, item: ValueType[T], pattern: str) -> None:
        super().__init__(item)
        first, second = re.findall(r"\w+", pattern)
        self.names = (first, second)
        self.example = f"[{first}, {second}]"
        self.noun = f"a pair {self.example}"

    def read(self, node: Node, where: str) -> tuple[T, ...]:
        if not isinstance(node, SequenceNode):
            raise self.mismatch(node, where)
        if len(node.items) != 2:
            refuse_decimal_commas(node.items)
            cause = f"{where} needs 2 values, and has {len(node.items)}"
            raise SceneError(cause, f"write it like {self.example}", node.place)
        return super().read(node, where)

    def schema(self) -> dict[str, Any]:
        return {"type": "array", "items": self.item.schema(), "minItems": 2, "maxItems": 2}


def refuse_decimal_commas(items: Sequence[Node]) -> None:
    """Raise an error for a list such as `[0,5, 1]`, which may hold a decimal comma.

    The sign is that some of its commas lie directly between two digits, and others do not.
    """
    after_tight_comma = None
    has_other_comma = False
    for left, right in pairwise(items):
        if left.place.line and left.place.line == right.place.line:
            around = left.place.text[max(0, right.place.column - 3) : right.place.column]
            if re.fullmatch(r"\d,\d", around):
                after_tight_comma = right.place
            else:
                has_other_comma = True
    if after_tight_comma and has_other_comma:
        raise decimal_comma(after_tight_comma)


class Verbatim:
    """A value that is kept as typed, and read later by the type of the setting that it is for."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.plain = to_plain(node)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Verbatim) and str(self.plain) == str(other.plain)

    def __hash__(self) -> int:
        return hash(str(self.plain))

    def __repr__(self) -> str:
        return repr(self.plain)


class VerbatimType(ValueType[Verbatim]):
    """The value type that accepts anything, and keeps it as a `Verbatim`."""

    def read(self, node: Node, where: str) -> Verbatim:
        return Verbatim(node)

    def write(self, value: Verbatim) -> Plain:
        return value.plain

    def schema(self) -> dict[str, Any]:
        return {}


def in_long_form(node: Node) -> Node:
    """Expand a plain list to `{values: the list}`, for which it is short."""
    if isinstance(node, SequenceNode):
        return MappingNode({}, node.place).put("values", node)
    return node


class ByPath(ValueType[tuple[T, ...]]):
    """A mapping whose keys are paths, such as `tracks`, read as a tuple with a value for each.

    `read_entry` makes a value from a key, its node and its `where`, and `write_entry` turns it back
    into a key and plain data. `long_form` is the record that an entry may be typed as, if there is
    one.
    """

    noun = "a mapping from paths to values"
    is_heading = True

    def __init__(
        self,
        read_entry: Callable[[Scalar, Node, str], T],
        write_entry: Callable[[T], tuple[str, Plain]],
        example: str,
        long_form: Record[Any] | None = None,
    ) -> None:
        self.long_form = long_form
        self.read_entry = read_entry
        self.write_entry = write_entry
        self.example = example

    def mapping_of(self, node: Node, where: str) -> MappingNode:
        """Return a node as a mapping. A null or `none` is an empty one."""
        if is_null(node) or word_of(node) == "none":
            return MappingNode({}, node.place)
        if not isinstance(node, MappingNode):
            raise self.mismatch(node, where)
        return node

    def read(self, node: Node, where: str) -> tuple[T, ...]:
        entries = self.mapping_of(node, where).entries.values()
        return tuple(
            self.read_entry(key, value, join_path(where, key.text))
            for key, value in entries
            if not (is_null(value) and word_of(value))
        )

    def write(self, value: tuple[T, ...]) -> Plain:
        return dict(map(self.write_entry, value))

    def schema(self) -> dict[str, Any]:
        entry: dict[str, Any] | bool = True
        if self.long_form:
            entry = {"anyOf": [{"type": "array"}, self.long_form.schema()]}
        return {"type": "object", "additionalProperties": entry}

    def merge(self, base: Node, over: Node) -> Node:
        if isinstance(base, MappingNode) and isinstance(over, MappingNode):
            return MappingNode({**base.entries, **over.entries}, over.place)
        return over

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        mapping = self.mapping_of(node, where)
        # The keys have dots of their own. So the steps are either an existing key followed by a
        # setting of its long form, or else they are all one key.
        for length in range(1, len(steps)):
            path = ".".join(steps[:length])
            entry = mapping.get(path)
            if entry and self.long_form and steps[length] in self.long_form.section.settings:
                changed = self.long_form.assign(
                    self.lengthened(entry), steps[length:], edit, join_path(where, path)
                )
                return mapping.put(path, changed, edit.place)
        path = ".".join(steps)
        value = self.assign(mapping.get(path) or edit.value, (), edit, where)
        return mapping.put(path, value, edit.place)

    def lengthened(self, entry: Node) -> Node:
        """Return an entry in the long form, if that form has the setting `values`."""
        has_values = self.long_form and "values" in self.long_form.section.settings
        return in_long_form(entry) if has_values else entry
