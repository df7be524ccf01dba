"""A scene in the middle of one edit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.scene.loader import Source, load_text
from render.scene.parts import PartList
from render.scene.scene import SCENE, Scene
from render.schema.nodes import MappingNode, Node, Plain, SequenceNode, to_node
from render.schema.paths import Change, assign
from render.schema.value_type import Steps
from render.schema.yaml_reader import read_yaml
from render.studio.edit.write_back import candidates
from render.studio.edit.yaml_patch import patch_text
from render.studio.trees import (
    NOWHERE,
    dotted,
    node_at,
    value_at,
    with_node,
    with_unique_locations,
)

# Reads a scene's text, and returns it as typed and as checked.
SceneLoader = Callable[[str], tuple[Source, Scene]]


def load_scene_text(text: str, file: Path) -> tuple[Source, Scene]:
    """Read a text as if it were in `file`, and return the scene as typed and as checked."""
    source = load_text(text, file)
    return source, source.scene()


# One edit, as JSON: a `path`, and the name of an operation with its argument.
EditRequest = dict[str, Any]


class _ExpandedPart(NamedTuple):
    """A shot or a panel that has been given its own copy of all that it inherits."""

    steps: Steps
    typed: MappingNode
    expanded: MappingNode


class Revision:
    """The working copy of a scene that one edit changes, step by step.

    Attributes:
        text, source, scene: The scene before the edit, as text, as typed and as checked.
        scope: The shot or panel that the edit is for, or () for the whole scene.
        tree: The scene as it is becoming, with `extends` and `set` applied. Each part on the way to
            `scope` is expanded, so that changing an inherited value there affects that part alone.
        edited: The steps of the value that the user chose. A repair must not remove it.
        notes: Sentences that tell the user what else changed.
    """

    def __init__(self, text: str, source: Source, scene: Scene, scope: Steps) -> None:
        self.text = text
        self.source = source
        self.scene = scene
        self.scope = scope
        self.tree = source.tree
        self.edited: Steps | None = None
        self.notes: list[str] = []
        self._parts: list[_ExpandedPart] = []
        for length in range(0, len(scope), 2):
            self._expand_part(scope[:length], str(scope[length]), int(scope[length + 1]))

    def _expand_part(self, page: Steps, list_name: str, index: int) -> None:
        """Expand one item of the `shots` or `panels` of the mapping at `page`."""
        value_type = Scene.settings[list_name].value_type
        outer = node_at(self.tree, page)
        assert isinstance(value_type, PartList) and isinstance(outer, MappingNode)
        parts = outer.entries[list_name].value
        if not isinstance(parts, SequenceNode):
            parts = SequenceNode(value_type.items_of(parts), parts.place)
            self.put((*page, list_name), self.located(parts))
        steps = (*page, list_name, index)
        typed = value_type.record.mapping_of(node_at(self.tree, steps) or parts, list_name)
        expanded = value_type.expanded(typed, outer, list_name)
        self._parts.append(_ExpandedPart(steps, typed, expanded))
        self.put(steps, expanded)

    def inherits(self, name: str) -> bool:
        """Return whether the scope is a part that gives the setting `name` no value of its own."""
        if not self._parts:
            return False
        typed = self._parts[-1].typed
        return typed.get(name) is None and node_at(typed, ("set", name)) is None

    def located(self, node: Node) -> Node:
        """Return a node that is ready to join the tree, with a unique location for each value."""
        return with_unique_locations(node, self.source.path)

    def new_node(self, value: Plain) -> Node:
        """Convert plain data to a node that is ready to join the tree."""
        return self.located(to_node(value, NOWHERE))

    def old_value(self, steps: Steps) -> Any:
        """Return a value as it was read before this edit."""
        return value_at(self.scene, steps)

    def node(self, steps: Steps) -> Node | None:
        """Return the node that the tree has at `steps`, or None."""
        return node_at(self.tree, steps)

    def put(self, steps: Steps, value: Node | None) -> None:
        """Replace one node of the tree. A value of None removes it."""
        self.tree = with_node(self.tree, steps, value)

    def assign(
        self, steps: Steps, value: Node, rework: Callable[[Node], Node] | None = None
    ) -> None:
        """Set a value as `--set` would, expanding any shorthand or default on the way to it.

        If `rework` is given, it computes the new value from the present one.
        """
        self.tree = assign(SCENE, self.tree, Change(dotted(steps), value, value.place), rework)

    def note(self, text: str) -> None:
        """Add a sentence for the user, unless it has been said already."""
        if text not in self.notes:
            self.notes.append(text)

    def new_text(self, wanted: Scene, load: SceneLoader) -> str:
        """Return the text, changed as little as it can be so that it reads as `wanted`.

        This is generate-and-test. Candidates are tried from the most natural to the most drastic,
        and the first that reads back correctly, with no new warning, wins.
        """
        typed = read_yaml(self.text, str(self.source.path))
        assert isinstance(typed, MappingNode)
        for expand_aliases in (False, True):
            for tree in self._with_parts_collapsed(self.tree, len(self._parts)):
                for candidate in candidates(typed, self.source.tree, tree, self.scene):
                    with suppress(SceneError, LookupError, yaml.YAMLError):
                        text = patch_text(self.text, typed, candidate, expand_aliases)
                        source, scene = load(text)
                        is_no_worse = len(source.warnings) <= len(self.source.warnings)
                        if is_no_worse and self._is_as_wanted(scene, wanted):
                            return text
        raise SceneError("cannot find where to write this change", "make it in the YAML")

    def _is_as_wanted(self, scene: Scene, wanted: Scene) -> bool:
        """Return whether a scene is the one that the changed tree stands for.

        While one of the scene's panels is expanded, it hides the changes that shots make to what it
        inherits. The shots in `wanted` are then wrong, and are left out.
        """
        if any(steps[0] == "panels" for steps, _, _ in self._parts):
            return scene.replace(shots=()) == wanted.replace(shots=())
        return scene == wanted

    def _with_parts_collapsed(self, tree: Node, depth: int) -> Iterator[Node]:
        """Yield versions of a tree in which the expanded parts again hold only their changes.

        `depth` is how many parts are still expanded. The innermost is collapsed first.
        """
        if not depth:
            yield tree
            return
        steps, typed, expanded = self._parts[depth - 1]
        changed = node_at(tree, steps) or expanded
        for candidate in candidates(typed, expanded, changed, self.old_value(steps)):
            yield from self._with_parts_collapsed(with_node(tree, steps, candidate), depth - 1)


# Starts a revision of the scene, given its scope.
StartRevision = Callable[[Steps], Revision]
