"""Keeps references true when an item of a list, such as a layer, is renamed, moved or removed.

There are two sorts of reference. A *path* is the YAML key of a track, of an entry of `set`, or of
an axis of a sweep. A *name* is the value of a setting that declares `refers_to`, such as a text's
`below`, or is a player's fact or colour in a text.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from render.base.errors import SceneError, SourceLocation
from render.base.named_tuple import NamedTuple
from render.scene.scene import SCENE
from render.schema.colours import named_colour
from render.schema.containers import Either, ListOf, Nullable
from render.schema.nodes import Entry, MappingNode, Node, Scalar, SequenceNode, normalise, word_of
from render.schema.paths import steps_of
from render.schema.sections import Record, SectionType
from render.schema.value_type import Steps, ValueType
from render.studio.edit.braces import MATHEMATICS
from render.studio.edit.revision import Revision
from render.studio.trees import (
    LAYER_LISTS,
    NOWHERE,
    PART_LISTS,
    PLAYER_LISTS,
    canonical_steps,
    descendants,
    dotted,
    enclosing_part,
    is_usable_in_path,
    layer_names,
    mapping_from,
    node_at,
    starts_with,
)
from render.style.layers.layer import Layer

# Where a scene or a part has mappings whose keys are paths. `panels` may be written like a sweep.
_PATH_MAPPINGS: tuple[Steps, ...] = (("animation", "tracks"), ("set",), ("sweep",), ("panels",))


class _ChangedList(NamedTuple):
    """A list whose items have been renamed, moved, added or removed."""

    steps: Steps
    value_type: ListOf[Any]
    # For each item that it has now, the words by which a path may refer to that item.
    names: list[list[str]]
    # For each item that it had, the new index, or None if the item was removed.
    new_indices: list[int | None]

    def word_for(self, index: int, old_word: str) -> str:
        """Return a word that refers to one item: `old_word` if it still does, or else a name."""
        for word in (old_word, *filter(is_usable_in_path, self.names[index])):
            with suppress(SceneError):
                if self.value_type.find(self.names, word, "", NOWHERE) == index:
                    return word
        return str(index)


def update_paths(
    revision: Revision,
    list_steps: Steps,
    value_type: ListOf[Any],
    new_indices: Sequence[int | None],
) -> None:
    """Rewrite the paths that lead into a list, so that each still reaches the same item.

    `new_indices` has the new index of each item that was typed in the list, or None if the item was
    removed. A path to a removed item is removed too.
    """
    typed = revision.node(list_steps)
    items = value_type.items_of(typed) if typed else ()
    names = [[*value_type.names_of(item), *value_type.item.implied_names(item)] for item in items]
    changed = _ChangedList(list_steps, value_type, names, list(new_indices))
    if list_steps[-1] == "add_layers":
        # A path into a panel's list can also reach the shot's added layers, which follow it.
        for layer in revision.old_value(list_steps)[len(new_indices) :]:
            changed.new_indices.append(len(changed.names))
            changed.names.append(layer_names(layer))
    for page, steps in list(_mappings_that_reach(list_steps, revision.tree, ())):
        _update_mapping(revision, changed, page, steps)


def _mappings_that_reach(
    list_steps: Steps, node: Node, page: Steps
) -> Iterator[tuple[Steps, Steps]]:
    """Yield each mapping whose paths may lead into a list, as its page's steps and its own.

    `node` is the scene or the part at `page`. The mappings are in the part that has the list, in
    the pages around that part, and in the parts inside it that inherit the list.
    """
    scope = enclosing_part(list_steps)
    if not (starts_with(page, scope) or starts_with(scope, page)):
        return
    if len(page) > len(scope):
        has_own_list = node_at(node, list_steps[len(scope) :]) is not None
        if has_own_list or list_steps[-1] == "add_layers":
            return
    for steps in _PATH_MAPPINGS:
        if isinstance(node_at(node, steps), MappingNode):
            yield page, (*page, *steps)
    for name in PART_LISTS:
        if isinstance(parts := node_at(node, (name,)), SequenceNode):
            for index, part in enumerate(parts.items):
                yield from _mappings_that_reach(list_steps, part, (*page, name, index))


def _update_mapping(revision: Revision, changed: _ChangedList, page: Steps, steps: Steps) -> None:
    """Rewrite the keys of the mapping at `steps`, which belongs to the scene or part at `page`."""
    mapping = revision.node(steps)
    assert isinstance(mapping, MappingNode)
    noun = "track" if steps[-1] == "tracks" else "change"
    entries = []
    for key, value in mapping.entries.values():
        # An axis of a sweep may have several paths, joined by commas.
        paths = [_updated_path(revision, changed, page, path) for path in key.text.split(",")]
        if None in paths:
            revision.note(f"Removed the {noun} of {key.text} too.")
            continue
        text = ",".join(filter(None, paths))
        if text != key.text:
            revision.note(f"The {noun} of {key.text} is now of {text}.")
        entries.append(Entry(key._replace(text=text), value))
    if entries != list(mapping.entries.values()):
        revision.put(steps, mapping_from(entries, mapping.place) if entries else None)


def _updated_path(revision: Revision, changed: _ChangedList, page: Steps, path: str) -> str | None:
    """Return a path, typed in `page`, that reaches what `path` did; or None if that has gone."""
    if changed.steps[-1] == "layers":
        path = _kept_on_added_layer(revision, changed, page, path)
    # A part that inherits the list has the same paths into it as the page that it inherits from.
    root = min(page, enclosing_part(changed.steps), key=len)
    to_list = changed.steps[len(root) :]
    depth = len(to_list)
    target = canonical_steps(revision.old_value(root), path)[: depth + 1]
    if target[:-1] != to_list or not isinstance(target[-1], int):
        return path
    index = changed.new_indices[target[-1]]
    if index is None:
        return None
    words = steps_of(path, NOWHERE)
    word = changed.word_for(index, words[depth])
    if word == words[depth]:
        return path
    # The list is named too, since `layers` reaches an added layer only by a name that is unique.
    return dotted((*words[: depth - 1], to_list[-1], word, *words[depth + 1 :]))


def _kept_on_added_layer(revision: Revision, changed: _ChangedList, page: Steps, path: str) -> str:
    """Turn `layers.NAME` into `add_layers.NAME`, if an inherited layer is about to capture it."""
    steps = canonical_steps(revision.old_value(page), path)
    if "add_layers" not in steps[:-1]:
        return path
    depth = steps.index("add_layers")
    words = steps_of(path, NOWHERE)
    if words[depth] == "layers" and any(words[depth + 1] in names for names in changed.names):
        words[depth] = "add_layers"
        return ".".join(words)
    return path


def update_names(revision: Revision, list_steps: Steps, old: str, new: str | None) -> None:
    """Rewrite the values that name an item of a list, which was called `old` and is called `new`.

    If `new` is None the item is a player that was removed, and it leaves the lists that named it.
    """
    list_name = "layers" if list_steps[-1] in LAYER_LISTS else str(list_steps[-1])
    referring = set(_settings_that_refer_to(list_name, SCENE, revision.tree, ()))
    # A sound may be named from anywhere in the film.
    scope = () if list_name == "sound" else enclosing_part(list_steps)
    page = revision.node(scope)
    assert page is not None
    # Going backwards means that removing an item moves none that is still to come.
    for steps, _, node in reversed(list(descendants(page, scope))):
        if not isinstance(node, Scalar) or normalise(old) not in normalise(node.text):
            continue
        if _means_another_item(revision, list_steps, old, steps):
            continue
        is_reference = steps in referring or steps[:-1] in referring
        if is_reference and word_of(node) == normalise(old):
            if new:
                revision.put(steps, node._replace(text=new))
            elif steps in referring:
                revision.put(steps, revision.new_node([]))
            else:
                revision.put(steps, None)
            revision.note(_renaming_note(list_name, old, new))
        elif new and list_name in PLAYER_LISTS:
            _rename_in_text(revision, steps, node, old, new)
        elif list_name in PLAYER_LISTS and not named_colour(normalise(old)):
            _remove_colour_from_text(revision, steps, node, old)


def _means_another_item(revision: Revision, list_steps: Steps, name: str, steps: Steps) -> bool:
    """Return whether, in the value at `steps`, a name means its namesake in some other list.

    A part may have layers or players of its own, and an overlay may have layers of its own.
    """
    part = revision.old_value(enclosing_part(steps))
    list_name = str(list_steps[-1])
    if list_name in PLAYER_LISTS:
        changed_at = revision.old_value(list_steps[:-1]).places.get(list_name)
        return part.simulation.places.get(list_name) not in (None, changed_at)
    if list_name not in LAYER_LISTS:
        return False

    def place_of_first(layers: Sequence[Layer]) -> SourceLocation | None:
        named = (layer for layer in layers if normalise(layer.name or "") == normalise(name))
        return next((layer.place("name") for layer in named), None)

    in_reach = part.all_layers
    if "overlay" in steps:
        in_reach = (*part.overlay, *part.first_panel.all_layers)
    return place_of_first(in_reach) not in (None, place_of_first(revision.old_value(list_steps)))


def update_sound_name(revision: Revision, list_steps: Steps, old: str, new: str) -> None:
    """Rewrite the ducks and the tracks that name a sound, in the scene and in every shot.

    Nothing changes if another sound still has the old name.
    """
    scene = revision.scene
    if sum(sound.is_called(old) for sound in scene.all_sounds) > 1:
        return
    update_names(revision, list_steps, old, new)
    for page in [(), *(("shots", index) for index in range(len(scene.shots)))]:
        steps = (*page, "animation", "tracks")
        tracks = revision.node(steps)
        if not isinstance(tracks, MappingNode):
            continue
        entries = []
        for key, value in tracks.entries.values():
            top, *rest = steps_of(key.text, NOWHERE)
            if top == "sound" and rest[0] == normalise(old):
                key = key._replace(text=dotted((top, new, *rest[1:])))
            entries.append(Entry(key, value))
        if entries != list(tracks.entries.values()):
            revision.put(steps, mapping_from(entries, tracks.place))


def _settings_that_refer_to(
    list_name: str, value_type: ValueType[Any], node: Node, steps: Steps
) -> Iterator[Steps]:
    """Yield the steps of each setting typed inside `node` that declares `refers_to=list_name`."""
    if isinstance(value_type, Nullable):
        yield from _settings_that_refer_to(list_name, value_type.inner, node, steps)
    elif isinstance(value_type, Either):
        yield from _settings_that_refer_to(list_name, value_type.rich, node, steps)
    elif isinstance(value_type, ListOf) and isinstance(node, SequenceNode):
        for index, item in enumerate(node.items):
            yield from _settings_that_refer_to(list_name, value_type.item, item, (*steps, index))
    elif isinstance(value_type, ListOf):  # A lone item stands for a list of one.
        yield from _settings_that_refer_to(list_name, value_type.item, node, steps)
    elif isinstance(value_type, Record) and value_type.shorthand and isinstance(node, Scalar):
        if value_type.section.settings[value_type.shorthand].refers_to == list_name:
            yield steps
    elif isinstance(value_type, SectionType) and isinstance(node, MappingNode):
        for name, declared in value_type.section_for(node, dotted(steps)).settings.items():
            inner = node.get(name)
            if inner and declared.refers_to == list_name:
                yield (*steps, name)
            elif inner:
                inner_type = declared.value_type
                yield from _settings_that_refer_to(list_name, inner_type, inner, (*steps, name))


def _renaming_note(list_name: str, old: str, new: str | None) -> str:
    if list_name != "factions":
        return f"What referred to {old} refers to {new}."
    if new:
        return f"Those that avoided {old} avoid {new}."
    return f"Those that avoided {old} no longer do."


def _rename_in_text(revision: Revision, steps: Steps, node: Scalar, old: str, new: str) -> None:
    """Rename a player in one text: its facts, as in {red:,}, and its colour, as in [words](red).

    {{red}} is not a fact, and nor is anything in the mathematics of a text that has markup.
    """
    has_markup = word_of(revision.node((*steps[:-1], "markup"))) == "true"
    # The pieces at odd indices are mathematics.
    pieces = re.split(f"({MATHEMATICS})", node.text) if has_markup else [node.text]
    facts = colours = 0
    for index, piece in enumerate(pieces):
        if index % 2:
            colour = rf"(?i)(color *\{{){re.escape(old)}(?=\}})"
        else:
            colour = rf"(?i)(\]\() *{re.escape(old)} *(?=\))"
            fact = rf"(?i)(?<!\{{)\{{ *{re.escape(old)} *(?=[.:}}])"
            piece, count = re.subn(fact, lambda _: "{" + new, piece)
            facts += count
        pieces[index], count = re.subn(colour, lambda match: match[1] + new, piece)
        colours += count
    text = "".join(pieces)
    if facts or colours:
        revision.put(steps, node._replace(text=text))
    if facts:
        revision.note(f"The texts that showed {{{old}}} show {{{new}}}.")
    if colours:
        revision.note(f"The words in the colour of {old} are in that of {new}.")


def _remove_colour_from_text(revision: Revision, steps: Steps, node: Scalar, name: str) -> None:
    """Turn [words](name) into plain words, since the player that had this name is gone."""
    text = re.sub(rf"(?i)\[([^\[\]]*)\]\( *{re.escape(name)} *\)", r"\1", node.text)
    if text != node.text:
        revision.put(steps, node._replace(text=text))
        revision.note(f"The words that were in the colour of {name} are now plain.")
