"""The rule variables: what `allow` and `rank` can ask about a square that a walker might move to.

Each variable is one record here, and their order matters only to the lists that users see. To add
one, declare it here, and give it its value in `rule_kernel.fill_variables`.
"""

from __future__ import annotations

from collections.abc import Iterable

from render.base.named_tuple import NamedTuple
from render.formulas.operations import Operation


class RuleVariable(NamedTuple):
    """A name that a walker's formulas can read."""

    name: str
    # Its description in the reference.
    help: str
    # Working it out looks at every square that is one more leap away.
    looks_ahead: bool = False
    # Some squares have no value, and are closed to a walker whose formulas read it.
    may_be_missing: bool = False
    # Its index in `Program.named`. `_with_slots` assigns this.
    slot: int = -1


def _with_slots(*variables: RuleVariable) -> dict[str, RuleVariable]:
    """Number the variables from 0, and return them by name in the order of their slots."""
    return {variable.name: variable._replace(slot=slot) for slot, variable in enumerate(variables)}


RULE_VARIABLES = _with_slots(
    RuleVariable("label", "The square's number."),
    RuleVariable("x", "The square's x coordinate, as in the CSV. On hex it is axial."),
    RuleVariable("y", "The square's y coordinate, as in the CSV. On hex it is axial."),
    RuleVariable(
        "step", "The row of the CSV that the move would get. A lone walker's first move has step 1."
    ),
    RuleVariable("here", "The label that the walker stands on."),
    RuleVariable("dx", "The move in x: the square's x minus the walker's."),
    RuleVariable("dy", "The move in y: the square's y minus the walker's."),
    RuleVariable("last_dx", "The dx of this walker's previous move, or 0 before its first."),
    RuleVariable("last_dy", "The dy of this walker's previous move, or 0 before its first."),
    RuleVariable("manhattan", "The square's distance from (0, 0) along the grid."),
    RuleVariable(
        "euclidean",
        "The square's straight distance from (0, 0). Equal distances are exactly equal.",
    ),
    RuleVariable("chebyshev", "The square's distance from (0, 0) along the longest axis."),
    RuleVariable("times", "How many times the square has been visited so far."),
    RuleVariable(
        "seen",
        "How many squares one leap from the square have been visited, including the walker's own. "
        "A cycle looks with the piece whose turn would come next.",
        looks_ahead=True,
    ),
    RuleVariable(
        "exits",
        "How many squares one leap from the square are free, whatever allow says. A cycle looks "
        "with the piece whose turn would come next.",
        looks_ahead=True,
    ),
    RuleVariable(
        "crosses",
        "How many earlier moves of any walker this move would cross. Only a crossing in the "
        "interior of both segments counts.",
    ),
    RuleVariable(
        "random", "A uniform random number from 0 to 1, fixed for each square by the scene's seed."
    ),
    RuleVariable(
        "data",
        "The square's value in the scene's data. If a rule reads this, a square with no value is "
        "not open.",
        may_be_missing=True,
    ),
)
# Each variable's description, by its name.
RULE_NAMES = {name: variable.help for name, variable in RULE_VARIABLES.items()}
# The one function that only rules have. `rule_kernel.evaluate` works it out.
TIMES_AT = Operation(
    "times_at",
    "x y",
    "How many times the square (x, y) has been visited so far. It is 0 unless x and y are whole.",
    function="times_at",
)


def mask_of(names: Iterable[str]) -> int:
    """Return a bit mask of some distinct variables, in which each has the bit of its slot."""
    return sum(1 << RULE_VARIABLES[name].slot for name in names)
