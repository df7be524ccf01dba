"""Marks a `reveal` or a `trail` that is inherited from a walk by a game, or the other way round.

Such a number counts moves in one and pieces in the other, so it gets a warning when it is read.
"""

from __future__ import annotations

from render.base.errors import SceneError, SourceLocation
from render.schema.nodes import CarriedCount, MappingNode, Node, Plain, Scalar, to_node
from render.schema.scalars import parse_number
from render.sim.games import SIMULATION
from render.sim.run import Feature

_COUNTS = ("reveal", "trail")


def with_carried_counts(before: Node, after: Node) -> Node:
    """Return a changed scene, panel or shot, with a mark on each count whose unit has changed."""
    if not (isinstance(before, MappingNode) and isinstance(after, MappingNode)):
        return after
    for name in _COUNTS:
        count = before.get(name)
        if not (isinstance(count, Scalar) and after.get(name) is count and _is_number(count.text)):
            continue
        if _units_differ(before.get("simulation"), after.get("simulation")):
            # A second change of unit brings back the one that the count was typed for.
            marked = Scalar(*count) if isinstance(count, CarriedCount) else CarriedCount(*count)
            after = after.put(name, marked, after.entries[name].key.place)
    return after


def counts_to_repeat(outer: Plain, part: Plain) -> list[str]:
    """Return the counts that a written part must give again, or be warned of when it is read."""
    names = [name for name in _COUNTS if _is_number(str(part.get(name)))]
    if not names:
        return []
    simulations = (to_node(each.get("simulation"), SourceLocation("")) for each in (outer, part))
    return names if _units_differ(*simulations) else []


def _is_number(text: str) -> bool:
    """Return whether a count depends on its unit, which a percentage and 0 do not."""
    return not text.endswith("%") and bool(parse_number(text))


def _units_differ(*simulations: Node | None) -> bool:
    """Return whether some of these simulations count moves, and others pieces."""
    default = MappingNode({}, SourceLocation(""))
    try:
        kinds = [
            SIMULATION.section_for(SIMULATION.mapping_of(node or default, ""), "")
            for node in simulations
        ]
    except SceneError:  # Reading the scene reports it.
        return False
    return len({Feature.MOVES in kind.features for kind in kinds}) > 1
