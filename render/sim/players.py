"""Names and colours for factions and walkers that were given none."""

from __future__ import annotations

from collections.abc import Sequence

from render.base.colour import Colour
from render.base.errors import quoted
from render.schema.nodes import normal
from render.schema.sections import Section

# Colours whose channels are all within this many levels.
_ALIKE = 40


def distinct_names(players: Sequence[Section], noun: str) -> dict[str, str]:
    """Each one's, by its `normal` form."""
    names: dict[str, str] = {}
    for number, player in enumerate(players, 1):
        name = vars(player)["name"] or f"{noun}{number}"
        if normal(name) in names:
            raise player.error("name", f"two {noun}s are named {quoted(name)}", "rename one")
        names[normal(name)] = name
    return names


def with_spares(given: Sequence[Colour | None], digits: str) -> list[Colour]:
    """A player with no colour takes the spare at its own place, unless that is like one in use."""
    spares = [Colour.from_hex(own) for own in digits.split()]
    chosen = [colour for colour in given if colour]

    def distance(spare: Colour) -> int:
        return min((spare.difference(colour) for colour in chosen), default=255)

    colours = [
        colour or (spare if distance(spare) > _ALIKE else None)
        for colour, spare in zip(given, spares, strict=False)
    ]
    unused = [spare for spare in spares if spare not in colours]
    # Those that are distinct keep their order, and go first.
    unused.sort(key=lambda spare: -min(distance(spare), _ALIKE + 1))
    return [colour or unused.pop(0) for colour in colours]
