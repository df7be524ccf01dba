"""Keeps each faction's or walker's colour when the players are renamed, moved or removed.

A player with no `color` takes one from its name or from its index, so either change would repaint
it. Its colour is then written out.
"""

from __future__ import annotations

from collections.abc import Sequence

from render.schema.colours import named_colour
from render.schema.nodes import Node, normalise, word_of
from render.schema.value_type import Steps
from render.studio.edit.revision import Revision
from render.studio.trees import PLAYER_LISTS


def keep_colours(revision: Revision, list_steps: Steps, order: Sequence[int | Node]) -> None:
    """Give each player its old colour, if the list at `list_steps` is of players.

    `order` has the old index of each player that the list has now, or the node of a new one. A
    player that is named after a colour has that colour.
    """
    if list_steps[-1] not in PLAYER_LISTS:
        return
    old_items = revision.old_value(list_steps)
    old_players = revision.old_value(list_steps[:-1]).players
    kept = {new: old for new, old in enumerate(order) if isinstance(old, int)}

    def colour_in_name(index: int) -> object:
        name = revision.node((*list_steps, index, "name")) or revision.node((*list_steps, index))
        return named_colour(word_of(name))

    before = [(old, named_colour(normalise(item.name or ""))) for old, item in enumerate(old_items)]
    if before == [(old, colour_in_name(new)) for new, old in kept.items()]:
        return
    for new, old in kept.items():
        colour = old_players[old].colour
        if colour and "color" in old_items[old].unset and not colour_in_name(new):
            revision.assign((*list_steps, new, "color"), revision.new_node(colour.hex))
