"""A scene in the middle of one edit."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from render.base.errors import SceneError
from render.scene.loader import Source, load_text
from render.scene.panel import PANEL
from render.scene.parts import PartList
from render.scene.scene import SCENE, Scene
from render.schema.nodes import MappingNode, Node, Plain, SequenceNode, to_node
from render.schema.paths import Change, assign, locate
from render.schema.yaml_reader import read_yaml
from render.studio.edit.write_back import ways
from render.studio.edit.yaml_patch import rewritten
from render.studio.trees import NOWHERE, Steps, at, joined, replaced, stamped


class Revision:
    """`tree` is the scene with all that it inherits, and is changed step by step; `scene` is as it
    was. So that the edit is to it alone, each shot or panel on the way to `scope` is made whole.

    `notes` say what else changed. What is at `edited` is the user's own choice, and must stay.
    """

    def __init__(self, text: str, source: Source, scene: Scene, scope: Steps) -> None:
        self.text = text
        self.source = source
        self.scene = scene
        self.scope = scope
        self.notes: list[str] = []
        self.edited: Steps | None = None
        self.tree = source.tree
        # For each part in the scope: its steps, and it as typed and as made whole.
        self._parts: list[tuple[Steps, MappingNode, MappingNode]] = []
        for length in range(0, len(scope), 2):
            self._make_whole(scope[:length], str(scope[length]), int(scope[length + 1]))

    def _make_whole(self, holder: Steps, name: str, index: int) -> None:
        value_type = Scene.settings[name].value_type
        outer = at(self.tree, holder)
        assert isinstance(value_type, PartList) and isinstance(outer, MappingNode)
        typed = outer.entries[name].value
        if not isinstance(typed, SequenceNode):
            typed = SequenceNode(value_type.items_of(typed), typed.place)
            self.put((*holder, name), self.stamped(typed))
        steps = (*holder, name, index)
        own = value_type.record.mapping_of(at(self.tree, steps) or typed, name)
        whole = value_type.expanded(own, outer, name)
        self._parts.append((steps, own, whole))
        self.put(steps, whole)

    def stamped(self, node: Node) -> Node:
        return stamped(node, self.source.path)

    def node(self, value: Plain) -> Node:
        return self.stamped(to_node(value, NOWHERE))

    def was(self, steps: Steps) -> Any:
        """The value as it was read, before this edit."""
        return locate(PANEL, self.scene, joined(steps), NOWHERE).value if steps else self.scene

    def put(self, steps: Steps, value: Node | None) -> None:
        self.tree = replaced(self.tree, steps, value)

    def assign(
        self, steps: Steps, value: Node, rework: Callable[[Node], Node] | None = None
    ) -> None:
        """Like `put`, but through shorthands and defaults."""
        self.tree = assign(SCENE, self.tree, Change(joined(steps), value, value.place), rework)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def written(self, wanted: Scene, load: Callable[[str], tuple[Source, Scene]]) -> str:
        """The text, changed as little as it can be."""
        own = read_yaml(self.text, str(self.source.path))
        assert isinstance(own, MappingNode)
        for spell_aliases in (False, True):
            for tree in self._as_typed(self.tree, len(self._parts)):
                for typed in ways(own, self.source.tree, tree, self.scene):
                    with suppress(SceneError, LookupError, yaml.YAMLError):
                        text = rewritten(self.text, own, typed, spell_aliases)
                        source, scene = load(text)
                        if scene == wanted and len(source.warnings) <= len(self.source.warnings):
                            return text
        raise SceneError("cannot find where to write this change", "make it in the YAML")

    def _as_typed(self, tree: Node, depth: int) -> Iterator[Node]:
        """With its parts as changes again, from the innermost out."""
        if not depth:
            yield tree
            return
        steps, own, whole = self._parts[depth - 1]
        for typed in ways(own, whole, at(tree, steps) or whole, self.was(steps)):
            yield from self._as_typed(replaced(tree, steps, typed), depth - 1)


def loaded(text: str, file: Path) -> tuple[Source, Scene]:
    source = load_text(text, file)
    return source, source.scene()
