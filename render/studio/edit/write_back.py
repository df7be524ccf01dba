"""Decides where a change is typed, when a scene, a shot or a panel inherits some of its values.

Three trees are involved. `typed` is the mapping as the user wrote it. `before` is what that becomes
once its inherited values and its `set` are applied. `after` is `before` with the edit made.

Merging cannot be undone for certain, so this module offers several new versions of `typed`, and the
caller checks them by reading them back.
"""

from __future__ import annotations

from collections.abc import Iterator

from render.schema.nodes import MappingNode, Node, Scalar, SequenceNode, is_null, word_of
from render.schema.sections import Section
from render.schema.value_type import Steps
from render.studio.trees import (
    ITEM_LISTS,
    PART_LISTS,
    TAGS,
    canonical_steps,
    dotted,
    node_at,
    readable_path,
    starts_with,
    with_node,
)

# These settings are written whole, because a path under `set` cannot reach inside them.
_INDIVISIBLE = ("captions", "sweep", "set", "plates", *PART_LISTS)


def candidates(
    typed: MappingNode, before: Node, after: Node, root: Section
) -> Iterator[MappingNode]:
    """Yield versions of `typed` that may expand to `after`, the most natural first.

    The first has each change in its usual position, where that is possible. The second has each
    change under `set`. The third has the whole of each changed top-level setting under `set`.
    `root` is the checked scene, shot or panel that `before` describes.
    """
    changes = list(_differences(before, after, ()))
    top_level = list(dict.fromkeys(steps[:1] for steps in changes))
    for paths, in_place in ((changes, True), (changes, False), (top_level, False)):
        candidate = typed
        for steps in paths:
            candidate = _with_change(candidate, steps, after, root, in_place)
        yield candidate


def _differences(old: Node | None, new: Node | None, steps: Steps) -> Iterator[Steps]:
    """Yield the steps of the smallest values that differ, and that can be written separately.

    An edit reuses the nodes that it does not change, so nodes are compared by identity.
    """
    if old is new:
        return
    if isinstance(old, Scalar) and isinstance(new, MappingNode):
        old = _expand_shorthand(old, new)
    is_track = steps[-2:-1] == ("tracks",)
    if is_track or (steps and steps[-1] in _INDIVISIBLE):
        yield steps
    elif isinstance(old, MappingNode) and isinstance(new, MappingNode) and _merges(old, new, steps):
        # A change of name comes last, since the other paths use the old name.
        for name in sorted({**old.entries, **new.entries}, key=lambda name: name == "name"):
            yield from _differences(node_at(old, (name,)), node_at(new, (name,)), (*steps, name))
    elif (
        isinstance(old, SequenceNode)
        and isinstance(new, SequenceNode)
        and steps[-1] in ITEM_LISTS
        and [item.place for item in old.items] == [item.place for item in new.items]
    ):
        for index, (old_item, new_item) in enumerate(zip(old.items, new.items, strict=True)):
            yield from _differences(old_item, new_item, (*steps, index))
    else:
        yield steps


def _merges(old: MappingNode, new: MappingNode, steps: Steps) -> bool:
    """Return whether `new` can be reached from `old` by changing its entries one at a time."""
    if any(word_of(old.get(tag)) != word_of(new.get(tag)) for tag in TAGS):
        return False
    if steps[-1:] != ("tracks",):
        return True
    # Of two tracks the later wins, so a merge must also leave them in the right order.
    merged_order = [name for name in {**old.entries, **new.entries} if name in new.entries]
    return merged_order == list(new.entries)


def _expand_shorthand(word: Scalar, new: MappingNode) -> Node:
    """Turn a word such as `path` into {mark: path}, if `new` has that word as its tag."""
    for tag in TAGS:
        if word_of(new.get(tag)) == word_of(word):
            return new._replace(entries={tag: new.entries[tag]})
    return word


def _with_change(
    typed: MappingNode, steps: Steps, after: Node, root: Section, in_place: bool
) -> MappingNode:
    """Return `typed` with the value that `after` has at `steps`.

    With `in_place`, the value goes into an entry of `set` that already covers it, or else to its
    usual position. Failing that, or without `in_place`, it becomes the last entry of `set`.
    """
    set_entries = typed.get("set")
    if not isinstance(set_entries, MappingNode):
        set_entries = MappingNode({}, typed.place)
    # Paths are compared as indices, since one value can be named in several ways. `changed` is the
    # edit's path, and `targets` holds the path of each entry of `set`.
    changed = canonical_steps(root, dotted(steps))
    targets = {path: canonical_steps(root, path) for path in set_entries.entries}
    covering = [path for path, target in targets.items() if starts_with(changed, target)]
    # An entry that leads inside the new value is already a part of that value.
    absorbed = [
        path
        for path, target in targets.items()
        if starts_with(target, changed) and target != changed
    ]
    kept = set_entries.without(*absorbed)
    null = Scalar("null", typed.place)

    result: Node | None = None
    if in_place and covering:
        # For example, `set` has layers.path.color and the edit is to layers.path.color.by. Then the
        # whole of that entry is written again.
        path = covering[-1]
        target = steps if targets[path] == changed else targets[path]
        value = node_at(after, target)
        if value is not None or target == steps:
            result = with_node(typed, ("set",), with_node(kept, (path,), value or null))
    elif in_place:
        result = _in_usual_position(typed, steps, after)
        if result is not None and absorbed:
            result = with_node(result, ("set",), kept if kept.entries else None)
    if result is None:
        path = readable_path(root, steps)
        value = node_at(after, steps) or null
        result = with_node(typed, ("set",), kept.without(path).put(path, value))
    assert isinstance(result, MappingNode)
    return result


def _in_usual_position(typed: MappingNode, steps: Steps, after: Node) -> Node | None:
    """Return `typed` with the new value nested under its settings' names.

    Returns None for a value inside an inherited list. Writing that list out would stop later
    changes to the original from reaching it.
    """
    for length in range(1, len(steps)):
        typed_parent = node_at(typed, steps[:length])
        new_parent = node_at(after, steps[:length])
        if typed_parent is None and any(isinstance(step, int) for step in steps[length:]):
            return None
        if typed_parent is not None and type(typed_parent) is not type(new_parent):
            # A shorthand was typed here, so it is replaced whole.
            return with_node(typed, steps[:length], new_parent)
    old = node_at(typed, steps)
    new = node_at(after, steps)
    if new is None and old is None:
        # Only a null can take an inherited value away.
        new = Scalar("null", typed.place)
    if steps[-1] == "tracks" and isinstance(old, MappingNode) and isinstance(new, MappingNode):
        # Keep the nulls that take inherited tracks away.
        nulls = {name: entry for name, entry in old.entries.items() if is_null(entry.value)}
        new = new._replace(entries={**nulls, **new.entries})
    return with_node(typed, steps, new)
