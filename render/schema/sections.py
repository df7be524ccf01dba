"""Sections, which are frozen groups of settings, and the value types that read them.

Each setting is declared once, with its value type, default, unit and help. Reading, checking,
printing, the reference, the JSON Schema and the studio's controls all follow from that declaration.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType
from typing import Any, ClassVar, Self, TypeVar

from render.base.errors import SceneError, SourceLocation, near_miss, quoted, suggestion
from render.base.named_tuple import NamedTuple
from render.schema.nodes import (
    CarriedScalar,
    MappingNode,
    Node,
    Plain,
    Scalar,
    is_null,
    to_node,
    word_of,
)
from render.schema.scalars import Choice
from render.schema.value_type import Affects, Assignment, Child, ValueRef, ValueType, join_path
from render.schema.version1 import SettingsByTag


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
        plain = self.default
        if callable(plain):
            plain = plain(siblings)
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
    """A frozen group of settings, read from one YAML mapping.

    To write a section, subclass this class and declare each setting as a class attribute, with
    `setting` or `optional_setting`. Settings are inherited. On an instance, the same attribute
    holds the value. Wrap the class in `Record` or `OneOf` to use it as a value type. The subclass's
    docstring is shown to users in the reference.

    A subclass does not define `__init__`. It may override three methods:

    - `resolved` is called once every setting has been read, with inner sections resolved first. It
      is not called again when a track changes a value with `replace`.
    - `unused_settings` and `warnings` are called on the resolved section, when a scene is checked
      for likely mistakes.

    Two sections are equal if their types and settings are, wherever they were typed. This is like a
    frozen dataclass, whose generated methods would cost `--check` a third of its time.
    """

    # The declarations of its settings, including the inherited ones.
    settings: ClassVar[dict[str, Setting]] = {}
    # The names of other sections' settings that it reads, which are then never called unused.
    reads_elsewhere: ClassVar[Collection[str]] = ()
    # Where each setting that was given was typed. The key "" is for the section itself.
    places: Mapping[str, SourceLocation]
    # The settings that were read as None, whatever `resolved` then made of them.
    unset: Collection[str] = ()
    # For some settings, why what was typed may not be what was meant.
    typing_warnings: Mapping[str, str] = MappingProxyType({})

    def __init_subclass__(cls) -> None:
        settings: dict[str, Setting] = {}
        for base in reversed(cls.__bases__):
            settings |= getattr(base, "settings", {})
        settings |= {name: value for name, value in vars(cls).items() if isinstance(value, Setting)}
        cls.settings = settings

    def __init__(self, values: Mapping[str, Any], places: Mapping[str, SourceLocation]) -> None:
        vars(self).update(values, places=places)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} is frozen")

    def _values(self) -> tuple[Any, ...]:
        """Return all that it is compared and hashed by."""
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
        """Return a copy with some attributes changed. The new values are not checked."""
        return type(self)({**vars(self), **changes}, self.places)

    def moved(self, name: str, place: SourceLocation) -> Self:
        """Return a copy whose errors about the setting `name` point at `place`."""
        return type(self)(vars(self), {**self.places, name: place})

    def resolved(self) -> Self:
        """Check the settings against each other, and fill in defaults that depend on others.

        An override raises `self.error(...)`, or returns the section or a copy made with `replace`.
        """
        return self

    def is_default(self, name: str) -> bool:
        """Return whether a setting was left unset, or has its default value."""
        if name in self.unset:
            return True
        declared = self.settings[name]
        if callable(declared.default):
            return name not in self.places
        value = getattr(self, name)
        if value == declared.default:  # This is the usual case, and saves reading the default.
            return True
        default = declared.value_type.read(to_node(declared.default, self.place()), name)
        return bool(value == default)

    def unused_settings(self) -> dict[str, str]:
        """Return the settings that would have no effect if they were set, each with the reason.

        The keys are paths from this section.
        """
        return {}

    def warnings(self) -> dict[str, str]:
        """Return the values that may not be what was meant, each with the reason and the fix.

        The keys are paths from this section.
        """
        return {}

    def place(self, name: str = "") -> SourceLocation:
        """Return where a setting was typed, or where the section was if it was not given."""
        return self.places.get(name) or self.places[""]

    def error(self, name: str, cause: str, fix: str) -> SceneError:
        """Return an error that points at the setting `name`."""
        return SceneError(cause, fix, self.place(name))


S = TypeVar("S", bound=Section)


def names_that_affect(affects: Affects, section: type[Section] = Section) -> set[str]:
    """Return the names of the settings that declare `affects`, in a section or its subclasses."""
    names = {name for name, declared in section.settings.items() if affects in declared.affects}
    for subclass in section.__subclasses__():
        names |= names_that_affect(affects, subclass)
    return names


class _StrayKeyError(SceneError):
    """A key that is nothing like its section's settings. It may belong in an outer section."""

    name: str
    # The path of the section that it was typed in.
    where: str


class MissingStepError(SceneError):
    """A key that belongs one level further in, under any of the settings `parents`."""

    parents: Sequence[str]
    # If the key is a step of a dotted path: that path, with each of the parents put in.
    paths: Sequence[str] = ()

    def with_paths(self, paths: Sequence[str]) -> Self:
        """Make the error suggest these dotted paths, and return it."""
        self.paths = paths
        self.fix = f"use the path {' or '.join(paths)}"
        return self


@contextmanager
def _claiming_stray_keys(settings: Collection[str], where: str) -> Iterator[None]:
    """If a key inside the block is one of `settings`, say that it belongs at the path `where`."""
    try:
        yield
    except _StrayKeyError as error:
        if error.name not in settings:
            raise
        home = where or "the top level of the scene"
        fix = f"move it out of {error.where}, to {home}"
        raise SceneError(error.cause, fix, error.place) from None


class SectionType(ValueType[S]):
    """The base class of the value types that read a mapping as a `Section`.

    A subclass implements `section_for`.
    """

    noun = "a mapping"
    is_heading = True
    # The setting that a lone scalar stands for, so that `hex` can mean `{kind: hex}`.
    shorthand = ""

    def section_for(self, mapping: MappingNode, where: str) -> type[S]:
        """Return the class of section that a mapping should be read as."""
        raise NotImplementedError

    def unknown_key(
        self, name: str, mapping: MappingNode, where: str, place: SourceLocation
    ) -> SceneError:
        """Return the error for a key that names no setting, with the likeliest fix."""
        settings = self.section_for(mapping, where).settings
        parents = _parents_of(name, settings)
        cause = f"unknown key {quoted(name)} in {where or 'the scene'}"
        if ":" in name or "=" in name:
            fix = 'write "key: value", with a space after the colon'
        elif "." in name and where and name.partition(".")[0] in settings:
            fix = f"a dotted path belongs under set: or tracks:, in full, as {where}.{name}"
        elif "." in name:
            fix = "a dotted path belongs under set: or tracks:"
        elif near_miss(name, settings, likeness=0.8):
            fix = suggestion(name, settings)
        elif parents:
            error = MissingStepError(cause, f"indent it under {' or '.join(parents)}", place)
            error.parents = parents
            return error
        else:
            stray = _StrayKeyError(cause, suggestion(name, settings), place)
            stray.name = name
            stray.where = where
            return stray
        return SceneError(cause, fix, place)

    def mapping_of(self, node: Node, where: str) -> MappingNode:
        """Return a node as a mapping, expanding the shorthand. A null is an empty mapping."""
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
        with _claiming_stray_keys(section.settings, where):
            return self._read_settings(section, mapping, where)

    def _read_settings(self, section: type[S], mapping: MappingNode, where: str) -> S:
        for name, entry in mapping.entries.items():
            if name not in section.settings:
                raise self.unknown_key(name, mapping, where, entry.key.place)
        values = {}
        warnings = {}
        places = {"": mapping.place}
        for name, declared in section.settings.items():
            given = mapping.get(name)
            if given is not None:
                places[name] = given.place
                if warning := declared.value_type.warning(given):
                    warnings[name] = warning
            elif name in mapping.entries and not word_of(mapping.entries[name].value):
                key_place = mapping.entries[name].key.place
                _refuse_blank(declared.value_type, join_path(where, name), key_place)
            value_node = given or declared.default_node(mapping)
            values[name] = declared.value_type.read(value_node, join_path(where, name))
        values["unset"] = [name for name, value in values.items() if value is None]
        values["typing_warnings"] = warnings
        return section(values, places).resolved()

    def write(self, value: Any) -> Plain:
        return {
            name: declared.value_type.write(getattr(value, name))
            for name, declared in value.settings.items()
        }

    def write_briefly(self, value: Any) -> Plain:
        return {
            name: declared.value_type.write_briefly(getattr(value, name))
            for name, declared in value.settings.items()
            if not value.is_default(name)
        }

    def merge(self, base: Node, over: Node) -> Node:
        try:
            merged = self.mapping_of(base, "")
            changes = self.mapping_of(over, "")
            merged = self.adapted(merged, changes)
            settings = self.section_for(merged, "").settings
        except SceneError:
            return over  # reading reports it, with its full path
        for name, entry in changes.entries.items():
            value = entry.value
            inherited = merged.get(name)
            if name in settings and inherited is not None and not is_null(value):
                value = settings[name].value_type.merge(inherited, value)
            if name in settings and settings[name].replaces not in changes.entries:
                merged = merged.without(settings[name].replaces)
            merged = merged.put(entry.key.text, value, entry.key.place)
        return merged

    def adapted(self, mapping: MappingNode, changes: MappingNode, where: str = "") -> MappingNode:
        """Return `mapping`, made ready to take `changes` from a merge or an assignment."""
        return mapping

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        mapping = self.mapping_of(node, where)
        name = steps[0]
        if len(steps) == 1:
            changes = MappingNode({}, edit.place).put(name, edit.value)
            mapping = self.adapted(mapping, changes, where)
        settings = self.section_for(mapping, where).settings
        declared = settings.get(name)
        if declared is None:
            error = self.unknown_key(name, mapping, where, edit.place)
            if isinstance(error, MissingStepError):
                raise error.with_paths(_paths_through(error.parents, where, steps))
            raise error
        current = mapping.get(name) or declared.default_node(mapping)
        with _claiming_stray_keys(settings, where):
            value = declared.value_type.assign(current, steps[1:], edit, join_path(where, name))
        if not is_null(value) and word_of(value) != "none":
            mapping = mapping.without(declared.replaces)
        return mapping.put(name, value, edit.place)

    def part(self, value: Any, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        step = str(step)
        if step not in value.settings:
            cause = f"unknown key {quoted(step)} in {where or 'the scene'}"
            parents = _parents_of(step, value.settings)
            if parents and not near_miss(step, value.settings, likeness=0.8):
                paths = _paths_through(parents, where, [step])
                raise MissingStepError(cause, "", place).with_paths(paths)
            raise SceneError(cause, suggestion(step, value.settings), place)
        declared = value.settings[step]
        cleared = {declared.replaces: None} if declared.replaces else {}

        def rebuild(new: Any) -> Any:
            return value.replace(**cleared, **{step: new})

        return ValueRef(
            declared.value_type, getattr(value, step), rebuild, (step,), declared.affects
        )

    def children(self, value: Any) -> Iterator[Child]:
        for name, declared in value.settings.items():
            yield Child(name, declared.value_type, getattr(value, name))


class Record(SectionType[S]):
    """The value type of one class of section."""

    def __init__(self, section: type[S], shorthand: str = "") -> None:
        self.section = section
        self.shorthand = shorthand

    def default(self) -> S:
        """Return the section with every setting at its default."""
        return self.read(MappingNode({}, SourceLocation("")), "")

    def section_for(self, mapping: MappingNode, where: str) -> type[S]:
        return self.section

    def schema(self) -> dict[str, Any]:
        whole = _object_schema(self.section)
        if not self.shorthand:
            return whole
        return {"anyOf": [whole, self.section.settings[self.shorthand].value_type.schema()]}


class InterpolatedRecord(Record[S]):
    """A record that a track can animate as a whole, by interpolating each of its settings."""

    def _differences(self, start: S, end: S) -> Iterator[tuple[str, ValueType[Any], Any, Any]]:
        """Yield the name, the value type and the two values of each setting that differs."""
        for name, declared in self.section.settings.items():
            if getattr(start, name) != getattr(end, name):
                yield name, declared.value_type, getattr(start, name), getattr(end, name)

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
    """The value type of a tagged union: one of a `table` of sections, picked by the setting `tag`.

    Every section in the table declares that setting, which is also the shorthand.
    `version1_settings` names the settings that each section had in version 1. They alone decide
    what an omitted tag means, and which of them survive a change of tag.
    """

    def __init__(
        self,
        tag: str,
        table: Mapping[str, type[S]],
        version1_settings: SettingsByTag,
        aliases: Mapping[str, str] | None = None,
    ) -> None:
        self.shorthand = tag
        self.table = table
        self.version1_settings = version1_settings
        self.tags = Choice(tag, table, aliases)

    def tag_of(self, mapping: MappingNode, where: str) -> str:
        """Return a mapping's tag. If it has none, guess from the settings that it has."""
        if given := mapping.get(self.shorthand):
            return self.tags.read(given, join_path(where, self.shorthand))
        clues = mapping.entries.keys() & frozenset().union(*self.version1_settings.values())
        for tag, names in self.version1_settings.items():
            if clues <= names:
                return tag
        return next(iter(self.version1_settings))

    def implied_names(self, node: Node) -> list[str]:
        if isinstance(node, MappingNode) and not node.get(self.shorthand):
            return [self.tag_of(node, "")]
        return []

    def section_for(self, mapping: MappingNode, where: str) -> type[S]:
        return self.table[self.tag_of(mapping, where)]

    def read(self, node: Node, where: str) -> S:
        mapping = self.mapping_of(node, where)
        place = (mapping.get(self.shorthand) or mapping).place
        tag = Scalar(self.tag_of(mapping, where), place)
        section = super().read(mapping.put(self.shorthand, tag), where)
        if warnings := self._carry_over_warnings(mapping, tag.text):
            return section.replace(typing_warnings={**section.typing_warnings, **warnings})
        return section

    def _carry_over_warnings(self, mapping: MappingNode, tag: str) -> dict[str, str]:
        """Warn of each number that was typed for another tag, under which it has another unit."""
        warnings = {}
        for name, (_, value) in mapping.entries.items():
            # A length such as 3mm has its own unit, and a word such as auto needs none.
            if not isinstance(value, CarriedScalar) or value.text[-1:].isalpha():
                continue
            old, new = (self.table[each].settings[name] for each in (value.typed_for, tag))
            if old.unit != new.unit:
                warnings[name] = (
                    f"is inherited from the {self.shorthand} {value.typed_for}, and has another "
                    f"meaning for {tag}: give it again where the {self.shorthand} changes, or set "
                    "it to null there"
                )
        return warnings

    def adapted(self, mapping: MappingNode, changes: MappingNode, where: str = "") -> MappingNode:
        """If `changes` has a new tag, drop the settings that belong only to the old one."""
        if changes.get(self.shorthand) is None:
            return mapping
        old_tag = self.tag_of(mapping, where)
        new_tag = self.tag_of(changes, where)
        if old_tag != new_tag:
            old_settings = self.table[old_tag].settings
            stale = [name for name in old_settings if not self._survives(name, old_tag, new_tag)]
            mapping = mapping.without(*stale)
            for name, (key, value) in mapping.entries.items():
                if name in old_settings and type(value) is Scalar:
                    carried = CarriedScalar(*value)
                    carried.typed_for = old_tag
                    mapping = mapping.put(key.text, carried, key.place)
        return mapping.put(self.shorthand, changes.entries[self.shorthand].value)

    def _survives(self, name: str, old_tag: str, new_tag: str) -> bool:
        """Return whether a setting is kept when the tag changes."""
        if name in _NEVER_CARRIED_OVER:
            return False
        if name in self.version1_settings.get(old_tag, ()) and new_tag in self.version1_settings:
            return name in self.version1_settings[new_tag]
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
    """Put `auto` back in `plain`, which is `value` as written, wherever it was resolved."""
    for child in value_type.children(value):
        if isinstance(value, Section) and child.step in value.unset:
            plain[child.step] = child.value_type.write(None)
        elif not child.is_leaf and not isinstance(plain, str):
            restore_unset(child.value_type, child.value, plain[child.step])


# Settings that several sections have, but with a different meaning in each.
_NEVER_CARRIED_OVER = ("of", "at")


def _parents_of(name: str, settings: Mapping[str, Setting]) -> list[str]:
    """Return the names of those `settings` that have a setting `name` of their own."""
    return [
        parent for parent, declared in settings.items() if _has_setting(declared.value_type, name)
    ]


def _paths_through(parents: Sequence[str], where: str, steps: Sequence[str]) -> list[str]:
    """Return the dotted path from `where`, through each of `parents`, and on along `steps`."""
    return [join_path(where, ".".join([parent, *steps])) for parent in parents]


def _has_setting(value_type: ValueType[Any], name: str) -> bool:
    """Return whether a value type reads a section that has the setting `name`."""
    value_type = getattr(value_type, "inner", value_type)
    value_type = getattr(value_type, "rich", value_type)
    if isinstance(value_type, OneOf):
        return any(name in section.settings for section in value_type.table.values())
    return isinstance(value_type, Record) and name in value_type.section.settings


def _refuse_blank(value_type: ValueType[Any], where: str, place: SourceLocation) -> None:
    """Raise an error for a key with nothing after it, unless it is the heading of a section.

    A heading with everything under it commented out is fine, but a lost value is not.
    """
    if not value_type.is_heading:
        raise SceneError(
            f"{where} has no value", f"give it {value_type.noun}, or remove the line", place
        )


def _object_schema(section: type[Section]) -> dict[str, Any]:
    """Return the JSON Schema of a section that is typed as a mapping."""
    properties = {}
    for name, declared in section.settings.items():
        entry = {**declared.value_type.schema(), "description": declared.help}
        if declared.unit:
            entry["description"] += f" In {declared.unit}."
        if declared.default is not None and not callable(declared.default):
            entry["default"] = declared.default
        properties[name] = entry
    return {"type": "object", "properties": properties, "additionalProperties": False}
