"""Finds and resets overrides: the values that a shot or a panel has in place of inherited ones."""

from __future__ import annotations

from collections.abc import Iterator

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.scene.panel import PANEL
from render.scene.parts import PartList
from render.scene.scene import Scene
from render.schema.nodes import MappingNode, Node, SequenceNode, is_null
from render.schema.paths import locate
from render.schema.sections import Section, SectionType
from render.schema.value_type import Steps
from render.studio.edit.revision import EditRequest, Revision, StartRevision
from render.studio.trees import (
    NOWHERE,
    PART_LISTS,
    canonical_steps,
    dotted,
    node_at,
    starts_with,
    value_at,
)


class Override(NamedTuple):
    """One value that a part gives for itself."""

    # The steps of the value in the scene, and of the node that gives it, which may be under `set`.
    target: Steps
    typed_at: Steps


def find_overrides(tree: Node, scene: Scene, page: Steps = ()) -> Iterator[Override]:
    """Yield the overrides of every part inside a page. `tree` is that page as typed."""
    for list_name in PART_LISTS:
        typed_parts = node_at(tree, (list_name,))
        if typed_parts is None or is_null(typed_parts):
            continue
        parts = _part_list(list_name)
        for index, typed in enumerate(parts.items_of(typed_parts)):
            steps = (*page, list_name, index)
            part = value_at(scene, steps)
            for name in parts.inherited:
                if node := node_at(typed, (name,)):
                    yield from _overrides_in(node, scene, steps, (name,))
            changes = node_at(typed, ("set",))
            for path in changes.entries if isinstance(changes, MappingNode) else ():
                target = canonical_steps(part, path)
                if target[0] in parts.inherited:
                    yield Override((*steps, *target), (*steps, "set", path))
            yield from find_overrides(typed, scene, steps)


def _part_list(name: str | int) -> PartList:
    value_type = Scene.settings[str(name)].value_type
    assert isinstance(value_type, PartList)
    return value_type


def _overrides_in(node: Node, scene: Scene, part: Steps, inside: Steps) -> Iterator[Override]:
    """Yield the overrides in a node that is typed at `inside` a part.

    A section is merged with the inherited one, so only its settings are overrides.
    """
    steps = (*part, *inside)
    found = locate(PANEL, scene, dotted(steps), NOWHERE)
    is_merged = isinstance(found.value, Section) and _inherits_section(scene, part, inside)
    shorthand = found.value_type.shorthand if isinstance(found.value_type, SectionType) else ""
    if is_merged and isinstance(node, MappingNode):
        for name, entry in node.entries.items():
            if name in found.value.settings:
                yield from _overrides_in(entry.value, scene, part, (*inside, name))
    elif is_merged and shorthand:
        yield Override((*steps, shorthand), steps)
    else:
        yield Override(steps, steps)


def _inherits_section(scene: Scene, part: Steps, inside: Steps) -> bool:
    """Return whether the page around a part has a section at a path, for the part to merge with."""
    try:
        return isinstance(value_at(scene, (*part[:-2], *inside)), Section)
    except SceneError:
        return False


def reset(start: StartRevision, steps: Steps, edit: EditRequest) -> Revision:
    """Remove every override of the value at a path, and of those inside it."""
    revision = start(())
    overrides = find_overrides(revision.tree, revision.scene)
    found = [override for override in overrides if starts_with(override.target, steps)]
    if not found:
        raise SceneError("this value is the inherited one already")
    for _, typed_at in found:
        _write_out_parts(revision, typed_at)
        if revision.node(typed_at) is None:  # It went with a list that was reset before it.
            continue
        revision.put(typed_at, None)
        # A mapping that is left empty goes too, but not the part itself.
        parent = typed_at[:-1]
        while isinstance(parent[-1], str) and not getattr(revision.node(parent), "entries", True):
            revision.put(parent, None)
            parent = parent[:-1]
    return revision


def _write_out_parts(revision: Revision, steps: Steps) -> None:
    """Make each list of parts along a path an explicit list, if it is written like a sweep."""
    for length, step in enumerate(steps[:-1], 1):
        typed = revision.node(steps[:length])
        if step in PART_LISTS and typed is not None and not isinstance(typed, SequenceNode):
            items = SequenceNode(_part_list(step).items_of(typed), typed.place)
            revision.put(steps[:length], revision.located(items))
