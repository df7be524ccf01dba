"""Sections: frozen groups of keys, each declared once with its kind, default, unit and help."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Self, TypeVar

from render.base.errors import SceneError, SourceLocation, near_miss, quoted, suggestion
from render.schema.nodes import MappingNode, Node, Plain, Scalar, is_null, to_node, word_of
from render.schema.scalars import Choice
from render.schema.value_type import Affects, Assignment, Child, ValueRef, ValueType, inside
from render.schema.version1 import KeySets


class Setting(NamedTuple):
    """The declaration of one setting. Make one with `setting` or `optional_setting`."""

    value_type: ValueType[Any]
    default: Plain
    help: str
    unit: str
    replaces: str
    affects: Affects
    refers_to: str
    is_optional: bool = False

    def default_node(self, siblings: MappingNode) -> Node:
        """Return the default as if it had been typed in the mapping `siblings`."""
        plain = self.default(siblings) if callable(self.default) else self.default
        return to_node(plain, siblings.place)


def setting(
    value_type: ValueType[Any],
    default: Plain,
    help: str,
    unit: str = "",
    *,
    replaces: str = "",
    affects: Affects = Affects.NOTHING,
    refers_to: str = "",
) -> Any:
    """Declare a setting, as a class attribute of a `Section`.

    Args:
        value_type: How its value is read, written and animated.
        default: A value as a user would type it, or a function from the mapping around it to one.
        help: The description that the reference, the JSON Schema and the studio show.
        unit: The unit to show beside the description, such as "cells".
        replaces: A rival setting, which is cleared when this one is set later.
        affects: What changes when its value does.
        refers_to: The list whose items its value names, such as "layers". The studio keeps such
            a value in step when an item is renamed.
    """
    return Setting(value_type, default, help, unit, replaces, affects, refers_to)


def optional_setting(
    value_type: ValueType[Any],
    default: Plain,
    help: str,
    unit: str = "",
    *,
    affects: Affects = Affects.NOTHING,
    refers_to: str = "",
) -> Any:
    """Declare a setting that does nothing until it is set. Until then, --print folds it away."""
    return Setting(value_type, default, help, unit, "", affects, refers_to, is_optional=True)


class Section:
    """Like a frozen dataclass, whose generated methods would cost `--check` a third of its time."""

    settings: ClassVar[dict[str, Setting]] = {}
    places: Mapping[str, SourceLocation]
    # The keys that were left unset, whatever `resolved` then made of them.
    unset: Collection[str] = ()
    # For some keys, why what was typed may not be what was meant.
    typing_warnings: Mapping[str, str] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        keys: dict[str, Setting] = {}
        for base in reversed(cls.__bases__):
            keys |= getattr(base, "settings", {})
        keys |= {name: value for name, value in vars(cls).items() if isinstance(value, Setting)}
        cls.settings = keys

    def __init__(self, values: Mapping[str, Any], places: Mapping[str, SourceLocation]) -> None:
        vars(self).update(values, places=places)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is frozen")

    def _values(self) -> tuple[Any, ...]:
        return tuple(map(vars(self).__getitem__, self.settings))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Section):
            return NotImplemented
        return type(other) is type(self) and self._values() == other._values()

    def __hash__(self) -> int:
        return hash(self._values())

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in self.settings)
        return f"{type(self).__name__}({values})"

    def replace(self, **changes: Any) -> Self:
        return type(self)({**vars(self), **changes}, self.places)

    def moved(self, name: str, place: SourceLocation) -> Self:
        """The same, with errors about one key pointing somewhere else."""
        return type(self)(vars(self), {**self.places, name: place})

    def resolved(self) -> Self:
        """Check the keys against each other, and fill in defaults that depend on others."""
        return self

    def is_default(self, name: str) -> bool:
        key = self.settings[name]
        if name in self.unset or callable(key.default):
            return name in self.unset or name not in self.places
        value = getattr(self, name)
        if value == key.default:  # as most are, with no need to read it
            return True
        default = key.value_type.read(to_node(key.default, self.place()), name)
        return bool(value == default)

    def unused_settings(self) -> dict[str, str]:
        """Paths from here to keys that would have no effect if they were set, each with why."""
        return {}

    def warnings(self) -> dict[str, str]:
        """Paths from here to values that may not be what was meant, each with why and the fix."""
        return {}

    def place(self, name: str = "") -> SourceLocation:
        return self.places.get(name) or self.places[""]

    def error(self, name: str, cause: str, fix: str) -> SceneError:
        return SceneError(cause, fix, self.place(name))


S = TypeVar("S", bound=Section)


def names_that_affect(affects: Affects, section: type[Section] = Section) -> set[str]:
    """Return the names of the settings that declare `affects`, in a section or its subclasses."""
    names = {name for name, declared in section.settings.items() if affects in declared.affects}
    for subclass in section.__subclasses__():
        names |= names_that_affect(affects, subclass)
    return names


class SectionType(ValueType[S]):
    """A mapping that is read as a Section. A lone value stands for its `shorthand` key."""

    noun = "a mapping"
    shorthand = ""

    def section_for(self, mapping: MappingNode, where: str) -> type[S]:
        raise NotImplementedError

    def unknown_key(
        self, name: str, mapping: MappingNode, where: str, place: SourceLocation
    ) -> SceneError:
        keys = self.section_for(mapping, where).settings
        homes = [home for home, key in keys.items() if _has_key(key.value_type, name)]
        fix = suggestion(name, keys)
        if ":" in name or "=" in name:
            fix = 'write "key: value", with a space after the colon'
        elif "." in name:
            fix = "a dotted path belongs under set: or tracks:"
        elif homes and not near_miss(name, keys):
            fix = f"indent it under {' or '.join(homes)}"
        return SceneError(f"unknown key {quoted(name)} in {where or 'the scene'}", fix, place)

    def mapping_of(self, node: Node, where: str) -> MappingNode:
        if isinstance(node, MappingNode):
            return node
        if is_null(node):
            return MappingNode({}, node.place)
        if self.shorthand and isinstance(node, Scalar):
            return MappingNode({}, node.place).put(self.shorthand, node)
        raise self.mismatch(node, where, 'write "key: value" lines, indented under it')

    def read(self, node: Node, where: str) -> S:
        mapping = self.mapping_of(node, where)
        section = self.section_for(mapping, where)
        for name, entry in mapping.entries.items():
            if name not in section.settings:
                raise self.unknown_key(name, mapping, where, entry.key.place)
        values = {}
        warnings = {}
        places = {"": mapping.place}
        for name, key in section.settings.items():
            given = mapping.get(name)
            if given is not None:
                places[name] = given.place
                if warning := key.value_type.warning(given):
                    warnings[name] = warning
            elif name in mapping.entries and not word_of(mapping.entries[name].value):
                _refuse_blank(key.value_type, inside(where, name), mapping.entries[name].key.place)
            values[name] = key.value_type.read(
                given or key.default_node(mapping), inside(where, name)
            )
        values["unset"] = [name for name, value in values.items() if value is None]
        values["typing_warnings"] = warnings
        return section(values, places).resolved()

    def write(self, value: Any) -> Plain:
        return {
            name: key.value_type.write(getattr(value, name)) for name, key in value.settings.items()
        }

    def write_briefly(self, value: Any) -> Plain:
        given = {name: key for name, key in value.settings.items() if not value.is_default(name)}
        return {
            name: key.value_type.write_briefly(getattr(value, name)) for name, key in given.items()
        }

    def merge(self, base: Node, over: Node) -> Node:
        try:
            merged = self.mapping_of(base, "")
            changes = self.mapping_of(over, "")
            merged = self.adapted(merged, changes)
            keys = self.section_for(merged, "").settings
        except SceneError:
            return over  # reading reports it, with its full path
        for name, entry in changes.entries.items():
            value = entry.value
            under = merged.get(name)
            if name in keys and under is not None and not is_null(value):
                value = keys[name].value_type.merge(under, value)
            if name in keys and keys[name].replaces not in changes.entries:
                merged = merged.without(keys[name].replaces)
            merged = merged.put(entry.key.text, value, entry.key.place)
        return merged

    def adapted(self, mapping: MappingNode, changes: MappingNode, where: str = "") -> MappingNode:
        """`mapping`, made ready to take `changes`."""
        return mapping

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        mapping = self.mapping_of(node, where)
        name = steps[0]
        if len(steps) == 1:
            mapping = self.adapted(
                mapping, MappingNode({}, edit.place).put(name, edit.value), where
            )
        key = self.section_for(mapping, where).settings.get(name)
        if key is None:
            raise self.unknown_key(name, mapping, where, edit.place)
        current = mapping.get(name) or key.default_node(mapping)
        value = key.value_type.assign(current, steps[1:], edit, inside(where, name))
        if not is_null(value) and word_of(value) != "none":
            mapping = mapping.without(key.replaces)
        return mapping.put(name, value, edit.place)

    def part(self, value: Any, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        step = str(step)
        if step not in value.settings:
            cause = f"unknown key {quoted(step)} in {where or 'the scene'}"
            raise SceneError(cause, suggestion(step, value.settings), place)
        key = value.settings[step]
        cleared = {key.replaces: None} if key.replaces else {}

        def rebuild(new: Any) -> Any:
            return value.replace(**cleared, **{step: new})

        return ValueRef(key.value_type, getattr(value, step), rebuild, (step,), key.affects)

    def children(self, value: Any) -> Iterator[Child]:
        for name, key in value.settings.items():
            yield Child(name, key.value_type, getattr(value, name))


class Record(SectionType[S]):
    def __init__(self, section: type[S], shorthand: str = "") -> None:
        self.section = section
        self.shorthand = shorthand

    def default(self) -> S:
        return self.read(MappingNode({}, SourceLocation("")), "")

    def section_for(self, mapping: MappingNode, where: str) -> type[S]:
        return self.section

    def schema(self) -> dict[str, Any]:
        whole = _object_schema(self.section)
        if not self.shorthand:
            return whole
        return {"anyOf": [whole, self.section.settings[self.shorthand].value_type.schema()]}


class InterpolatedRecord(Record[S]):
    """A record that a track can move as a whole, each key for itself."""

    def _differences(self, start: S, end: S) -> Iterator[tuple[str, ValueType[Any], Any, Any]]:
        for name, key in self.section.settings.items():
            if getattr(start, name) != getattr(end, name):
                yield name, key.value_type, getattr(start, name), getattr(end, name)

    def can_interpolate(self, start: S, end: S) -> bool:
        return all(
            value_type.can_interpolate(a, b)
            for _, value_type, a, b in self._differences(start, end)
        )

    def interpolate(self, start: S, end: S, t: float) -> S:
        differences = self._differences(start, end)
        return start.replace(
            **{name: value_type.interpolate(a, b, t) for name, value_type, a, b in differences}
        )


class OneOf(SectionType[S]):
    """One of a table of sections, picked by the key `tag`. Each section declares that key.

    `first_keys` are the keys that each section had in version 1. They alone decide what an omitted
    tag means, and which of them survive a change of tag.
    """

    def __init__(
        self,
        tag: str,
        table: Mapping[str, type[S]],
        first_keys: KeySets,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.shorthand = tag
        self.table = table
        self.first_keys = first_keys
        self.tags = Choice(tag, table, aliases)

    def tag_of(self, mapping: MappingNode, where: str) -> str:
        if given := mapping.get(self.shorthand):
            return self.tags.read(given, inside(where, self.shorthand))
        clues = mapping.entries.keys() & frozenset().union(*self.first_keys.values())
        for tag, keys in self.first_keys.items():
            if clues <= keys:
                return tag
        return next(iter(self.first_keys))

    def implied_names(self, node: Node) -> list[str]:
        if isinstance(node, MappingNode) and not node.get(self.shorthand):
            return [self.tag_of(node, "")]
        return []

    def section_for(self, mapping: MappingNode, where: str) -> type[S]:
        return self.table[self.tag_of(mapping, where)]

    def read(self, node: Node, where: str) -> S:
        mapping = self.mapping_of(node, where)
        place = (mapping.get(self.shorthand) or mapping).place
        return super().read(
            mapping.put(self.shorthand, Scalar(self.tag_of(mapping, where), place)), where
        )

    def adapted(self, mapping: MappingNode, changes: MappingNode, where: str = "") -> MappingNode:
        """A new tag drops the keys that only the old one had."""
        if changes.get(self.shorthand) is None:
            return mapping
        old_tag = self.tag_of(mapping, where)
        new_tag = self.tag_of(changes, where)
        if old_tag != new_tag:
            old_keys = self.table[old_tag].settings
            stale = [name for name in old_keys if not self._survives(name, old_tag, new_tag)]
            mapping = mapping.without(*stale)
        return mapping.put(self.shorthand, changes.entries[self.shorthand].value)

    def _survives(self, name: str, old_tag: str, new_tag: str) -> bool:
        if name in _OWN_MEANING:
            return False
        if name in self.first_keys.get(old_tag, ()) and new_tag in self.first_keys:
            return name in self.first_keys[new_tag]
        return name in self.table[new_tag].settings

    def unknown_key(
        self, name: str, mapping: MappingNode, where: str, place: SourceLocation
    ) -> SceneError:
        if owners := [tag for tag, section in self.table.items() if name in section.settings]:
            cause = f"{quoted(name)} means nothing for {self.tag_of(mapping, where)} in {where}"
            return SceneError(cause, f"remove it: it is for {', '.join(owners)}", place)
        return super().unknown_key(name, mapping, where, place)

    def schema(self) -> dict[str, Any]:
        options = [_object_schema(section) for section in self.table.values()]
        for tag, option in zip(self.table, options, strict=True):
            option["properties"][self.shorthand] = {"const": tag}
        return {"anyOf": [*options, self.tags.schema()]}


def restore_unset(value_type: ValueType[Any], value: Any, plain: Plain) -> None:
    """In `plain`, which is `value` as written, put `auto` back wherever it was resolved."""
    for child in value_type.children(value):
        if isinstance(value, Section) and child.step in value.unset:
            plain[child.step] = child.value_type.write(None)
        elif not child.is_leaf and not isinstance(plain, str):
            restore_unset(child.value_type, child.value, plain[child.step])


# Keys that several sections share in name only.
_OWN_MEANING = ("of", "at")


def _has_key(value_type: ValueType[Any], name: str) -> bool:
    value_type = getattr(value_type, "inner", value_type)
    if isinstance(value_type, OneOf):
        return any(name in section.settings for section in value_type.table.values())
    return isinstance(value_type, Record) and name in value_type.section.settings


def _refuse_blank(value_type: ValueType[Any], where: str, place: SourceLocation) -> None:
    """A heading with everything under it commented out is fine; a lost value is not."""
    if not value_type.noun.startswith(("a mapping", "a list, each a mapping")):
        raise SceneError(
            f"{where} has no value", f"give it {value_type.noun}, or remove the line", place
        )


def _object_schema(section: type[Section]) -> dict[str, Any]:
    properties = {}
    for name, key in section.settings.items():
        entry = {**key.value_type.schema(), "description": key.help}
        if key.unit:
            entry["description"] += f" In {key.unit}."
        if key.default is not None and not callable(key.default):
            entry["default"] = key.default
        properties[name] = entry
    return {"type": "object", "properties": properties, "additionalProperties": False}
