"""What a new layer, shot or kind of game starts as, so that it shows something at once."""

from __future__ import annotations

from itertools import count
from typing import Any

from render.scene.panel import PANEL
from render.schema.containers import ListOf
from render.schema.nodes import Node, Plain, SequenceNode, normal, word_of
from render.schema.paths import locate
from render.schema.scalars import tidy
from render.schema.sections import OneOf
from render.sim.run import Feature, Simulation
from render.studio.edit.repair import mended
from render.studio.edit.revision import Revision
from render.studio.trees import NOWHERE, Steps, at, joined
from render.style.scales.channels import palette_for

_FIRST_KEYS: dict[str, dict[str, Plain]] = {
    "text": {"text": "Your words", "font": "serif", "size": "4%"},
    "notes": {"notes": "pentatonic"},
}
# One of these alone would look just like none.
_COME_IN_TWOS = ("shots", "panels", "walkers")
_SHOT_SECONDS = 3
# A knight's first squares, counted from the board's first label.
_FIRST_ROUTE = [0, 9, 2, 5, 8, 3, 6, 1, 4, 7]


def new_items(
    revision: Revision, listed: Steps, value_type: ListOf[Any], tag: str, keys: dict[str, Plain]
) -> list[Plain]:
    """Named, if need be, so that paths to the items already there keep their meaning."""
    items = revision.was(listed)
    taken = {normal(getattr(item, key) or "") for item in items for key in value_type.naming}
    first = f"{tag}1" if listed[-1] in _COME_IN_TWOS else tag
    names = (first if number == 1 else f"{tag}{number}" for number in count(1))
    free = (name for name in names if name not in taken)
    if isinstance(value_type.item, OneOf):
        name = next(free)
        naming = {} if name == tag else {"name": name}
        return [{value_type.item.shorthand: tag, **naming, **_FIRST_KEYS.get(tag, {}), **keys}]
    if not value_type.naming:
        return [keys or _FIRST_KEYS.get(tag, {})]
    new: list[Plain] = [{"name": next(free), **keys}]
    if listed[-1] in _COME_IN_TWOS and not items:
        new.append({"name": next(free)})
    if listed[-1] == "shots":
        _time_the_shots(revision, new)
    return new


def _time_the_shots(revision: Revision, new: list[Plain]) -> None:
    for shot in new:
        shot["duration"] = _SHOT_SECONDS
    scene = revision.scene
    if scene.animation and not scene.shots:
        new[0]["duration"] = tidy(scene.animation.duration)
        if at(revision.tree, ("animation", "duration")):
            revision.put(("animation", "duration"), None)
        revision.note("The film so far is now the first shot. Its tracks run on through both.")


def suit_the_kind(revision: Revision, panel: Steps) -> None:
    """After a change of the kind of game: clear away the old one's, and draw the new."""
    simulation = (*panel, "simulation")
    kind = word_of(at(revision.tree, (*simulation, "kind")))
    if kind == "route" and revision.was(simulation).kind != "route":
        has_own_first = at(revision.tree, (*simulation, "board", "first")) is not None
        first = revision.was(simulation).board.first if has_own_first else 1
        labels = [first + rank for rank in _FIRST_ROUTE]
        revision.put((*simulation, "labels"), revision.node(labels))
        revision.note("This is a sample route: drop a table of your own on the page.")
    scene = mended(revision)
    now = locate(PANEL, scene, joined(panel), NOWHERE).value if panel else scene
    ground = (*panel, "canvas", "background")
    is_dark = palette_for(now.canvas.background) == "night"
    if is_dark and _gains_factions(revision.was(simulation), now.simulation):
        revision.put(ground, None)
        revision.note("Made the ground light, so that Black shows.")
    mark = now.simulation.default_mark
    typed = at(revision.tree, (*panel, "layers"))
    if typed is None or any(own.mark == mark and not own.traits.shows_board for own in now.layers):
        return
    items: list[Node] = list(typed.items) if isinstance(typed, SequenceNode) else [typed]
    naming = {"name": "game"} if any(own.mark == mark for own in now.layers) else {}
    place = next((row for row, own in enumerate(now.layers) if own.mark != "cells"), len(items))
    new = revision.node({"mark": mark, **naming})
    items.insert(place, new)
    revision.put((*panel, "layers"), SequenceNode(tuple(items), typed.place))
    revision.note(f"Added a layer of {mark}, to draw it.")


def _gains_factions(before: Simulation, after: Simulation) -> bool:
    return after.offers(Feature.FACTIONS) and not before.offers(Feature.FACTIONS)
