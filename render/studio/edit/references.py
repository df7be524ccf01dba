"""What names a layer, a faction or a part follows it, when that is renamed or moved."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from render.base.errors import SceneError
from render.schema.containers import ListOf
from render.schema.nodes import Entry, MappingNode, Node, Scalar, SequenceNode, normal, word_of
from render.schema.paths import steps_of
from render.studio.edit.revision import Revision
from render.studio.trees import (
    NOWHERE,
    PARTS,
    Steps,
    at,
    begins,
    canonical,
    descendants,
    is_a_step,
    mapping_of,
    scope_of,
)

# The mappings whose keys are paths.
_BY_PATH: tuple[Steps, ...] = (("animation", "tracks"), ("set",), ("sweep",), ("panels",))


def carry_paths(
    revision: Revision, listed: Steps, value_type: ListOf[Any], moves: Sequence[int | None]
) -> None:
    """`moves` has the new index of each item that the list had, or None if it has gone."""
    typed = at(revision.tree, listed)
    items = value_type.items_of(typed) if typed else ()
    names = [[*value_type.names_of(item), *value_type.item.implied_names(item)] for item in items]
    for root, steps in list(_path_mappings(revision.tree, (), listed)):
        mapping = at(revision.tree, steps)
        assert isinstance(mapping, MappingNode)
        relative = listed[len(root) :]

        def carried(path: str, root: Steps = root, relative: Steps = relative) -> str | None:
            target = canonical(revision.was(root), path)[: len(relative) + 1]
            if target[:-1] != relative or not isinstance(target[-1], int):
                return path
            index = moves[target[-1]]
            if index is None:
                return None
            words = steps_of(path, NOWHERE)
            for step in (words[len(relative)], *filter(is_a_step, names[index]), str(index)):
                with suppress(SceneError):
                    if value_type.find(names, step, "", NOWHERE) == index:
                        break
            if step == words[len(relative)]:
                return path
            words[len(relative)] = step
            return ".".join(words)

        entries = []
        for key, value in mapping.entries.values():
            paths = [carried(path) for path in key.text.split(",")]
            what = "track" if steps[-1] == "tracks" else "change"
            if None in paths:
                revision.note(f"Removed the {what} of {key.text} too.")
            elif (text := ",".join(filter(None, paths))) != key.text:
                revision.note(f"The {what} of {key.text} is now of {text}.")
                entries.append(Entry(key._replace(text=text), value))
            else:
                entries.append(Entry(key, value))
        if entries != list(mapping.entries.values()):
            revision.put(steps, mapping_of(entries, mapping.place) if entries else None)


def _path_mappings(node: Node, holder: Steps, listed: Steps) -> Iterator[tuple[Steps, Steps]]:
    """Each that may reach the list, with the part from which its paths are to be read."""
    scope = scope_of(listed)
    is_inside = begins(holder, scope)
    has_its_own = len(holder) > len(scope) and at(node, listed[len(scope) :]) is not None
    if has_its_own or not (is_inside or begins(scope, holder)):
        return
    for steps in _BY_PATH:
        if isinstance(at(node, steps), MappingNode):
            yield scope if is_inside else holder, (*holder, *steps)
    for name in PARTS:
        if isinstance(parts := at(node, (name,)), SequenceNode):
            for index, part in enumerate(parts.items):
                yield from _path_mappings(part, (*holder, name, index), listed)


def carry_name(revision: Revision, listed: Steps, old: str, new: str | None) -> None:
    """An item of the list had the `old` name. With no `new` one, it has gone."""
    scope = scope_of(listed)
    holder = at(revision.tree, scope)
    assert holder is not None
    for steps, _, node in reversed(list(descendants(holder, scope))):
        if not isinstance(node, Scalar):
            continue
        if listed[-1] == "factions" and "avoids" in steps[-2:] and word_of(node) == normal(old):
            nothing = revision.node([]) if steps[-1] == "avoids" else None
            revision.put(steps, node._replace(text=new) if new else nothing)
            revision.note(
                f"Those that avoided {old} " + (f"avoid {new}." if new else "no longer do.")
            )
        elif new and listed[-1] == "factions":
            fact = rf"(?i)(?<!\{{)\{{ *{re.escape(old)} *(?=[:}}])"
            if re.search(fact, node.text):
                words = re.sub(fact, lambda _: "{" + new, node.text)
                revision.put(steps, node._replace(text=words))
                revision.note(f"The texts that showed {{{old}}} show {{{new}}}.")
        elif new and word_of(node) == normal(old) and _names_a_layer(revision.tree, steps):
            revision.put(steps, node._replace(text=new))
            revision.note(f"What referred to {old} refers to {new}.")


def _names_a_layer(tree: Node, steps: Steps) -> bool:
    mark = word_of(at(tree, (*steps[:-1], "mark")))
    return steps[-1] == "below" or (steps[-1] == "of" and mark == "legend")
