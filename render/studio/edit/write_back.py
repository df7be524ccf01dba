"""Where a change is written, when a scene, a shot or a panel inherits some of what it has.

`own` is as typed, and `before` is what that came to, with all it inherits and its `set`. Merging
cannot be undone for certain, so several ways are offered, the most natural first, to be checked.
"""

from __future__ import annotations

from collections.abc import Iterator

from render.schema.nodes import MappingNode, Node, Scalar, SequenceNode, is_null, word_of
from render.schema.sections import Section
from render.studio.trees import (
    PARTS,
    THINGS,
    Steps,
    at,
    begins,
    canonical,
    joined,
    replaced,
    spoken,
)

# A path cannot reach inside these.
_WHOLES = ("captions", "sweep", "set", "plates", *PARTS)
_TAGS = ("mark", "kind", "format")


def ways(own: MappingNode, before: Node, after: Node, root: Section) -> Iterator[MappingNode]:
    """Versions of `own` that may come to `after`. `root` is `before`, read."""
    changes = list(_differences(before, after, ()))
    tops: list[Steps] = [(top,) for top in dict.fromkeys(steps[0] for steps in changes)]
    for changed, in_place in ((changes, True), (changes, False), (tops, False)):
        typed = own
        for steps in changed:
            typed = _written(typed, steps, after, root, in_place)
        yield typed


def _differences(old: Node | None, new: Node | None, steps: Steps) -> Iterator[Steps]:
    if old is new:
        return
    if isinstance(old, Scalar) and isinstance(new, MappingNode):
        old = _spelled_out(old, new)
    is_whole = (steps and steps[-1] in _WHOLES) or steps[-2:-1] == ("tracks",)
    if isinstance(old, MappingNode) and isinstance(new, MappingNode) and not is_whole:
        is_same_kind = all(word_of(old.get(tag)) == word_of(new.get(tag)) for tag in _TAGS)
        as_merged = [name for name in {**old.entries, **new.entries} if name in new.entries]
        # Of two tracks the later wins, so their order must come out as it is.
        if is_same_kind and (as_merged == list(new.entries) or steps[-1:] != ("tracks",)):
            # A new name comes last, since the other paths go by the old one.
            for name in sorted({**old.entries, **new.entries}, key=lambda own: own == "name"):
                yield from _differences(at(old, (name,)), at(new, (name,)), (*steps, name))
            return
    elif isinstance(old, SequenceNode) and isinstance(new, SequenceNode) and not is_whole:
        places = [[item.place for item in own.items] for own in (old, new)]
        if steps[-1] in THINGS and places[0] == places[1]:
            for index, pair in enumerate(zip(old.items, new.items, strict=True)):
                yield from _differences(*pair, (*steps, index))
            return
    yield steps


def _spelled_out(word: Scalar, new: MappingNode) -> Node:
    """`path` is short for {mark: path}."""
    tags = [tag for tag in _TAGS if word_of(new.get(tag)) == word_of(word)]
    return new._replace(entries={tags[0]: new.entries[tags[0]]}) if tags else word


def _written(
    own: MappingNode, steps: Steps, after: Node, root: Section, in_place: bool
) -> MappingNode:
    changes = own.get("set")
    changes = changes if isinstance(changes, MappingNode) else MappingNode({}, own.place)
    flat = canonical(root, joined(steps))
    targets = {path: canonical(root, path) for path in changes.entries}
    # Those that lie inside the new value are part of it now.
    inside = [path for path, target in targets.items() if begins(target, flat) and target != flat]
    kept = changes.without(*inside)
    holders = [path for path, target in targets.items() if begins(flat, target)]
    null = Scalar("null", own.place)
    typed: Node | None = None
    if in_place and holders:
        target = steps if targets[holders[-1]] == flat else targets[holders[-1]]
        value = at(after, target)
        if value is not None or target == steps:
            typed = replaced(own, ("set",), replaced(kept, (holders[-1],), value or null))
    elif in_place:
        typed = _in_place(own, steps, after)
        if typed is not None and inside:
            typed = replaced(typed, ("set",), kept if kept.entries else None)
    if typed is None:
        path = spoken(root, steps)
        typed = replaced(own, ("set",), kept.without(path).put(path, at(after, steps) or null))
    assert isinstance(typed, MappingNode)
    return typed


def _in_place(own: MappingNode, steps: Steps, after: Node) -> Node | None:
    """None for a value in an inherited list: writing that out would cut it off from its parent."""
    value = at(after, steps)
    for length in range(1, len(steps)):
        node = at(own, steps[:length])
        if node is None and any(isinstance(step, int) for step in steps[length:]):
            return None
        if node is not None and type(node) is not type(at(after, steps[:length])):
            return replaced(own, steps[:length], at(after, steps[:length]))
    typed = at(own, steps)
    if value is None and typed is None:
        value = Scalar("null", own.place)
    if steps[-1] == "tracks" and isinstance(typed, MappingNode) and isinstance(value, MappingNode):
        # These take inherited tracks away.
        nulls = {name: entry for name, entry in typed.entries.items() if is_null(entry.value)}
        value = value._replace(entries={**nulls, **value.entries})
    return replaced(own, steps, value)
