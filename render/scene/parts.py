"""How panels and shots inherit from the scene. Here, a "part" is a panel or a shot.

As the user writes it, a part holds only its changes. Once the scene's own `extends` and `set` are
done, each part is *expanded*: it gets a copy of all that it inherits, and then its own settings and
its own `set` are applied to that copy. Later changes, from `--set`, a sweep or `Scene.set`, are
made to the scene and to every expanded part that has the change's path.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation, naming_part, quoted
from render.scene.carried_counts import counts_to_repeat, with_carried_counts
from render.scene.panel import LAYERS, redirect_to_added_layers
from render.scene.shared_layers import sharing_layers
from render.scene.sweep import SWEEP, SWEEP_KEYS, changes_of
from render.schema.containers import ByPath, ListOf, MissingItemError
from render.schema.nodes import MappingNode, Node, Plain, Scalar, SequenceNode, to_text, word_of
from render.schema.paths import Change, assign, steps_of
from render.schema.sections import MissingStepError, Record, S
from render.schema.value_type import Assignment, join_path

# A path and its new value. `set` has been applied before a scene is read, so none is written back.
SetEntry = tuple[Scalar, Node]
CHANGES = ByPath[SetEntry](
    read_entry=lambda path, value, where: (path, value),
    write_entry=lambda entry: ("", None),
    example="{a.b: 1}",
)
# Shots come first, because a shot inherits the scene's panels before those are expanded.
_PART_LISTS = ("shots", "panels")
# Marks a part that is expanded. Loading removes keys that start with x-, so no scene has this one.
_EXPANDED = "x-expanded"
# Settings of the whole scene, which people try to give to a part.
_TOP_LEVEL = ("animation", "shots", "sound", "outputs", *SWEEP_KEYS)


def changes_in(mapping: MappingNode) -> list[Change]:
    """Return the changes under a mapping's `set`."""
    typed = mapping.get("set") or MappingNode({}, mapping.place)
    entries = CHANGES.mapping_of(typed, "set").entries.values()
    return [Change(path.text, value, path.place) for path, value in entries]


class WithParts(Record[S]):
    """The value type of a scene, a shot or a panel: a mapping that may have parts, or be one."""

    @property
    def parts(self) -> dict[str, PartList]:
        """The value types of those of `shots` and `panels` that it may have, in that order."""
        parts = {}
        for name in _PART_LISTS:
            declared = self.section.settings.get(name)
            if declared and isinstance(declared.value_type, PartList):
                parts[name] = declared.value_type
        return parts

    def has_parts(self, node: Node) -> bool:
        """Return whether a mapping has any `panels` or `shots`."""
        return isinstance(node, MappingNode) and any(map(node.get, self.parts))

    def read(self, node: Node, where: str) -> S:
        with naming_part(where):
            return self._read_with_parts(node, where)

    def _read_with_parts(self, node: Node, where: str) -> S:
        if not self.has_parts(node):
            return super().read(self.mapping_of(node, where).without(_EXPANDED), where)
        mapping = self._with_added_layers_in_panels(self.with_expanded_parts(node))
        with sharing_layers():
            return super().read(mapping.without(_EXPANDED), where)

    def _with_added_layers_in_panels(self, shot: MappingNode) -> MappingNode:
        """Append a shot's `add_layers` to those of each of its panels.

        This is left until the scene is read, so that changes can still tell the two lists apart.
        """
        added = shot.get("add_layers")
        panels = self._listed(shot, "panels")
        if added is None or not panels:
            return shot
        extended = []
        for panel in panels:
            mapping = self.mapping_of(panel, "panels")
            panels_own = mapping.get("add_layers") or SequenceNode((), added.place)
            layers = (*LAYERS.items_of(panels_own), *LAYERS.items_of(added))
            extended.append(mapping.put("add_layers", SequenceNode(layers, panels_own.place)))
        return shot.put("panels", SequenceNode(tuple(extended), shot.entries["panels"].value.place))

    def merge(self, base: Node, over: Node) -> Node:
        return with_carried_counts(base, super().merge(base, over))

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        mapping = self.mapping_of(node, where)
        try:
            changed = super().assign_inside(node, self._redirected(mapping, steps), edit, where)
            return with_carried_counts(mapping, changed)
        except MissingItemError as error:
            added = mapping.get("add_layers")
            if added is None or error.where != join_path(where, "layers"):
                raise
            raise error.with_choices(sorted(LAYERS.all_names(added))) from None

    def unknown_key(
        self, name: str, mapping: MappingNode, where: str, place: SourceLocation
    ) -> SceneError:
        error = super().unknown_key(name, mapping, where, place)
        is_part = "add_layers" in self.section.settings
        if is_part and not where:
            error.cause = f"unknown key {quoted(name)} in a panel or a shot"
        if name in _TOP_LEVEL:
            return SceneError(error.cause, "move it to the top level of the scene", place)
        if name != "add_layers":
            return error
        # The nearest name is `layers`, but that would replace the layers that the user has.
        fix = "move it into an item of panels or shots, or list every layer under layers"
        return SceneError(error.cause, fix, place)

    def _redirected(self, mapping: MappingNode, steps: Sequence[str]) -> Sequence[str]:
        """Apply `redirect_to_added_layers` to a path into a part that has not been read yet."""
        added = mapping.get("add_layers")
        if added is None:
            return steps
        inherited = mapping.get("layers") or self.section.settings["layers"].default_node(mapping)
        return redirect_to_added_layers(steps, LAYERS.all_names(inherited), LAYERS.all_names(added))

    def with_expanded_parts(self, node: Node) -> MappingNode:
        """Return a mapping in which each part has its own copy of all that it inherits."""
        mapping = self.mapping_of(node, "")
        for name, parts in self.parts.items():
            if typed := mapping.get(name):
                items = (parts.expanded(item, mapping, name) for item in parts.items_of(typed))
                mapping = mapping.put(name, SequenceNode(tuple(items), typed.place))
        return mapping

    def changed(self, node: Node, change: Change) -> MappingNode:
        """Make a change from `--set` or a sweep, here and in every part that has its path.

        It is an error only if the path leads nowhere at all.
        """
        mapping = self.with_expanded_parts(node)
        steps = steps_of(change.path, change.place)
        top, *rest = self._redirected(mapping, steps)
        # A path into `add_layers` is for the parts, unless this mapping has added layers itself.
        is_for_added_layers = steps[0] == "add_layers" and len(steps) > 2
        is_for_parts = is_for_added_layers and mapping.get("add_layers") is None
        errors = []
        reached = False
        try:
            mapping = self._changed_here(mapping, change, top, rest)
            # With panels, these two settings are drawn only by way of the panels' copies.
            is_only_inherited = top in ("layers", "simulation") and self._listed(mapping, "panels")
            reached = not is_only_inherited
        except SceneError as error:
            errors.append(error)
        for name, parts in self.parts.items():
            items = list(self._listed(mapping, name))
            if not items or not (is_for_parts or steps[0] in parts.inherited):
                continue
            for index, item in enumerate(items):
                try:
                    items[index] = parts.record.changed(item, parts.as_inherited(change))
                    reached = True
                except SceneError as error:
                    errors.append(error)
            mapping = mapping.put(name, SequenceNode(tuple(items), change.place))
        if not reached:
            # The mapping's own error comes first. It is beside the point if the parts were meant.
            raise _most_helpful(errors[1:] if is_for_parts and errors[1:] else errors)
        return mapping

    def _listed(self, mapping: MappingNode, name: str) -> tuple[Node, ...]:
        """Return the typed items of "panels" or "shots"."""
        typed = mapping.get(name)
        return self.parts[name].items_of(typed) if typed and name in self.parts else ()

    def _changed_here(
        self, mapping: MappingNode, change: Change, top: str, rest: list[str]
    ) -> MappingNode:
        """Make a change to the mapping itself, or to the one part that its path names."""
        typed = mapping.get(top)
        if top not in self.parts or len(rest) < 2 or not isinstance(typed, SequenceNode):
            return self.mapping_of(assign(self, mapping, change), "")
        parts = self.parts[top]
        items = list(typed.items)
        index = parts.find(list(map(parts.names_of, items)), rest[0], top, change.place)
        inner = change._replace(path=".".join(rest[1:]))
        try:
            items[index] = parts.record.changed(items[index], inner)
        except MissingStepError as error:
            raise error.with_paths([f"{top}.{rest[0]}.{path}" for path in error.paths]) from None
        return mapping.put(top, SequenceNode(tuple(items), typed.place))

    def drop_inherited(self, plain: Plain) -> None:
        """Remove from each part of `plain`, in place, whatever it would inherit anyway."""
        if plain.get("add_layers") and plain.get("panels"):
            _write_added_layers_once(plain)
        for name, parts in reversed(self.parts.items()):
            for item in plain.get(name, ()):
                parts.record.drop_inherited(item)
                del item["set"]
                repeated = counts_to_repeat(plain, item)
                for inherited in parts.inherited:
                    if inherited in repeated:
                        continue
                    if inherited in item and item[inherited] == plain.get(inherited):
                        del item[inherited]


def _most_helpful(errors: Sequence[SceneError]) -> SceneError:
    """Choose what to report, when a path has failed in the scene and in each of its parts.

    A part that has the item got further along the path, so its error says more. If none has the
    item, the hint may suggest the items of any of them.
    """
    first = errors[0]
    if not isinstance(first, MissingItemError):
        return first
    for error in errors:
        if not isinstance(error, MissingItemError):
            return error
        if error.step == first.step:
            first = first.with_choices(error.choices)
    return first


def _write_added_layers_once(shot: Plain) -> None:
    """Leave a shot's `add_layers` in the shot or in its panels, so that none is added twice.

    Usually they stay in the shot. But an automatic value can differ between panels: added dots get
    a wave on a walk, and the factions' colours on a game. Then each panel keeps its own copy.
    """
    added = shot["add_layers"]
    if all(panel["add_layers"][-len(added) :] == added for panel in shot["panels"]):
        for panel in shot["panels"]:
            del panel["add_layers"][-len(added) :]
    else:
        shot["add_layers"] = []


class PartList(ListOf[Any]):
    """The value type of `panels` or `shots`.

    `inherited` names the settings that each part takes from the mapping around it. `inherit` is
    given a setting's name or path and its value, and returns the value that the part gets.
    """

    def __init__(
        self,
        record: WithParts[Any],
        inherited: Sequence[str],
        most: limits.Limit,
        inherit: Callable[[str, Node], Node] = lambda path, node: node,
    ) -> None:
        super().__init__(record, fewest=0, most=most, naming=("name",))
        self.record = record
        self.inherited = inherited
        self.inherit = inherit

    def items_of(self, node: Node) -> tuple[Node, ...]:
        items = () if word_of(node) == "none" else super().items_of(node)
        self.most.enforce(len(items), "use fewer", node.place)
        return items

    def as_inherited(self, change: Change) -> Change:
        """Return a change to the scene as it applies to one of these parts."""
        return change._replace(value=self.inherit(change.path, change.value))

    def expanded(self, item: Node, outer: MappingNode, where: str) -> MappingNode:
        """Return a part merged over what it inherits from `outer`, with its `set` applied."""
        part = self.record.mapping_of(item, f"each of {where}")
        if _EXPANDED in part.entries:
            return part
        inherited = MappingNode({}, part.place)
        for name in self.inherited:
            if value := outer.get(name):
                inherited = inherited.put(name, self.inherit(name, value))
        merged: Node = self.record.merge(inherited, part.without("set"))
        for change in changes_in(part):
            merged = assign(self.record, merged, change)
        return self.record.mapping_of(merged, where).put(_EXPANDED, Scalar("", part.place))

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        """Change a value inside one part.

        A part that is not yet expanded may lack the path, so the change goes into its `set`.
        """
        items = list(self.items_of(node))
        index = self.find(list(map(self.names_of, items)), steps[0], where, edit.place)
        item = self.record.mapping_of(items[index], where)
        is_inside_inherited = len(steps) > 2 and steps[1] in self.inherited
        # `set` can hold only a new value, and not a function of the present one.
        needs_set = is_inside_inherited and _EXPANDED not in item.entries and not edit.rework
        if not needs_set:
            return super().assign_inside(node, steps, edit, where)
        path = ".".join(steps[1:])
        changes = CHANGES.mapping_of(item.get("set") or MappingNode({}, edit.place), "set")
        items[index] = item.put("set", changes.without(path).put(path, edit.value, edit.place))
        return SequenceNode(tuple(items), node.place)


class PanelList(PartList):
    """The value type of `panels`, which may also be written like a sweep."""

    def items_of(self, node: Node) -> tuple[Node, ...]:
        """Return the panels. A mapping gives one panel for each combination of its values."""
        if not isinstance(node, MappingNode):
            return super().items_of(node)
        axes = SWEEP.read(node, "panels")
        count = 1 if axes else 0
        for axis in axes:
            count *= axis.length
        self.most.enforce(count, "use fewer values", node.place)
        return tuple(_panel_of(changes_of(axes, number), node) for number in range(count))

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [{"type": "array", "items": self.item.schema()}, SWEEP.schema()]}


def _panel_of(changes: Sequence[Change], typed: Node) -> MappingNode:
    """Return a panel that makes these changes. It is named after their values, if it can be."""
    values = MappingNode({}, typed.place)
    for path, value, place in changes:
        values = values.put(path, value, place)
    panel = MappingNode({}, typed.place).put("set", values)
    name = "-".join(to_text(change.value) for change in changes)
    if re.fullmatch(r"[A-Za-z][\w-]{0,60}", name):
        return panel.put("name", Scalar(name, typed.place, quoted=True))
    return panel
