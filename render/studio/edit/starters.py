"""The first values of a new layer, shot or kind of game, chosen so that it shows at once."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

from render.scene.panel import Panel
from render.scene.sound import SOUNDS
from render.schema.containers import ListOf
from render.schema.nodes import Node, Plain, SequenceNode, normalise, word_of
from render.schema.scalars import tidy_number
from render.schema.sections import OneOf
from render.schema.value_type import Steps
from render.sim.board import CUSTOM
from render.sim.board_formulas import SPIRAL_LABEL
from render.sim.games import SIMULATIONS
from render.sim.run import Feature
from render.studio.edit.repair import repair
from render.studio.edit.revision import Revision
from render.studio.trees import parts_inside, value_at
from render.style.scales.channels import palette_for

# The settings that a new item starts with, by what was added.
_FIRST_SETTINGS: dict[str, dict[str, Plain]] = {
    "text": {"text": "Your words", "font": "serif", "size": "4%"},
    "notes": {"notes": "pentatonic"},
}
# The settings that an optional section starts with, where its defaults would change nothing.
FIRST_SECTIONS: dict[str, dict[str, Plain]] = {"symmetry": {"copies": 6}}
# A list of one of these would look the same as an empty list, so the first addition makes two.
_ADDED_IN_PAIRS = ("shots", "panels", "walkers")
_SHOT_SECONDS = 3
# The first squares of a knight's walk, counted from the board's first label.
_SAMPLE_ROUTE = [0, 9, 2, 5, 8, 3, 6, 1, 4, 7]


def new_items(
    revision: Revision,
    list_steps: Steps,
    value_type: ListOf[Any],
    tag: str,
    settings: dict[str, Plain],
) -> list[Plain]:
    """Return the items to append to a list, as plain data.

    `tag` is a mark, a format, or a noun such as "shot". `settings` are any that the page chose. An
    item is given a name if it needs one, so that paths to the other items keep their meaning.
    """
    first_settings = dict(_FIRST_SETTINGS.get(tag, {}))
    if revision.old_value(revision.scope).font:  # A new text then takes the scene's font.
        first_settings.pop("font", None)
    if value_type is SOUNDS or not value_type.naming:
        return [settings or first_settings]
    names = free_names(revision, list_steps, value_type, tag)
    name = next(names)
    if isinstance(value_type.item, OneOf):
        item = {value_type.item.shorthand: tag}
        if name != tag:
            item["name"] = name
        return [{**item, **first_settings, **settings}]
    items: list[Plain] = [{"name": name, **settings}]
    if list_steps[-1] in _ADDED_IN_PAIRS and not revision.old_value(list_steps):
        items.append({"name": next(names)})
    if list_steps[-1] == "shots":
        _give_durations(revision, items)
    return items


def free_names(
    revision: Revision, list_steps: Steps, value_type: ListOf[Any], tag: str
) -> Iterator[str]:
    """Yield the names that a new item could have, such as text, text2 and text3."""
    neighbours = list(revision.old_value(list_steps))
    is_always_numbered = list_steps[-1] in _ADDED_IN_PAIRS
    if list_steps[-1] in ("layers", "add_layers"):
        # A panel's two lists of layers are drawn as one, so they need distinct names.
        panel: Panel = revision.old_value(list_steps[:-1])
        neighbours = list(panel.all_layers)
        for _, part in parts_inside(panel):
            neighbours += part.add_layers
    taken = {
        normalise(getattr(item, setting) or "")
        for item in neighbours
        for setting in value_type.naming
    }
    # A shot or a panel with no name goes by its number, so the lower numbers are passed over.
    for number in count(len(neighbours) + 1 if is_always_numbered else 1):
        name = f"{tag}{number}" if number > 1 or is_always_numbered else tag
        if name not in taken:
            yield name


def _give_durations(revision: Revision, shots: list[Plain]) -> None:
    """Set the durations of new shots. A film that had none becomes the first of them."""
    for shot in shots:
        shot["duration"] = _SHOT_SECONDS
    scene = revision.scene
    if scene.animation and not scene.shots:
        shots[0]["duration"] = tidy_number(scene.animation.duration)
        if revision.node(("animation", "duration")):
            revision.put(("animation", "duration"), None)
        revision.note("The film so far is now the first shot. Its tracks run on through both.")


def adapt_to_new_game(revision: Revision, panel_steps: Steps) -> None:
    """After a change of `simulation.kind`, remove what no longer fits, and draw the new game."""
    old: Panel = revision.old_value(panel_steps)
    _give_sample_route(revision, (*panel_steps, "simulation"))
    new: Panel = value_at(repair(revision), panel_steps)

    had_factions = old.simulation.offers(Feature.FACTIONS)
    is_dark = palette_for(new.canvas.background) == "night"
    if is_dark and new.simulation.offers(Feature.FACTIONS) and not had_factions:
        revision.put((*panel_steps, "canvas", "background"), None)
        revision.note("Made the background light, so that Black shows.")
    _add_default_mark(revision, panel_steps, new)


def adapt_to_new_board(revision: Revision, steps: Steps) -> None:
    """After a change of `board.kind`, give a custom board the labels that it cannot do without."""
    is_custom = word_of(revision.node((*steps, "kind"))) == CUSTOM
    if is_custom and revision.node((*steps, "label")) is None:
        revision.put((*steps, "label"), revision.new_node(SPIRAL_LABEL))
        revision.note("These are the labels of the spiral: change the formula to make your own.")


def _give_sample_route(revision: Revision, steps: Steps) -> None:
    """If the new kind of game follows a list of labels, and has no file, give it a short one."""
    old = revision.old_value(steps)
    new_type = SIMULATIONS.get(word_of(revision.node((*steps, "kind"))))
    if new_type is None or "labels" not in new_type.settings or "labels" in old.settings:
        return
    if revision.node((*steps, "file")):
        return
    first = old.board.first if revision.node((*steps, "board", "first")) else 1
    labels = [first + offset for offset in _SAMPLE_ROUTE]
    if old.board.has_formulas:  # Those squares may be off the board, so take its first ones.
        squares = next(old.board.replace(first=first).region.batches())
        labels = squares.labels[: len(_SAMPLE_ROUTE)].tolist()
    revision.put((*steps, "labels"), revision.new_node(labels))
    revision.note("This is a sample route: drop a table of your own on the page.")


def _add_default_mark(revision: Revision, panel_steps: Steps, panel: Panel) -> None:
    """Add a layer of the game's default mark, unless a visible one already draws the game.

    It goes above any cells and below the rest, and so into `layers` and not `add_layers`.
    """
    mark = panel.simulation.default_mark
    typed = revision.node((*panel_steps, "layers"))
    if typed is None:  # The default layers follow the game by themselves.
        return
    if any(layer.mark == mark and not layer.traits.shows_board for layer in panel.visible_layers):
        return
    new_layer = {"mark": mark}
    if any(layer.mark == mark for layer in panel.all_layers):
        new_layer["name"] = "game"
    items: list[Node] = list(typed.items) if isinstance(typed, SequenceNode) else [typed]
    above = (index for index, layer in enumerate(panel.layers) if layer.mark != "cells")
    items.insert(next(above, len(items)), revision.new_node(new_layer))
    revision.put((*panel_steps, "layers"), SequenceNode(tuple(items), typed.place))
    revision.note(f"Added a layer of {mark}, to draw it.")
