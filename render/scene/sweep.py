"""The settings of a sweep: its axes, and which combinations of their values are rendered.

A combination is known by one number, whose digits index the axes. The last axis changes fastest.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from render.base import limits
from render.base.errors import SceneError, SourceLocation, counted, quoted, suggestion
from render.base.named_tuple import NamedTuple
from render.scene.weights import WEIGHTS, Weights, weighted_order
from render.schema.containers import ByPath, Verbatim, VerbatimType, refuse_decimal_commas
from render.schema.nodes import MappingNode, Node, Plain, Scalar, SequenceNode, normalise, to_text
from render.schema.paths import Change, steps_of
from render.schema.scalars import (
    UNITS,
    Flag,
    Integer,
    Number,
    parse_number,
    split_unit,
    tidy_number,
)
from render.schema.sections import Record, Section, optional_setting, setting
from render.schema.value_type import ValueType
from render.sim.run import Simulation

SWEEP_KEYS = ("sweep", "sample", "sheet", "sort", "top")
_FIXED = (*SWEEP_KEYS, "extends", "set", "version", "edition")
# The facts that need not be numbers.
_WORDS = ("stop", "piece", "board", "size")


class SweepSample(Section):
    """Renders only some of a sweep's combinations, picked at random."""

    count: int = setting(
        Integer(1, limits.VARIANTS, usual=(1, 100)), 24, "How many combinations to render."
    )
    seed: int = setting(
        Integer(0, 10**15, usual=(0, 100)), 0, "The same seed always picks the same combinations."
    )
    distinct: bool = optional_setting(
        Flag(), False, "Replaces any variant that looks like an earlier one with a new pick."
    )
    weights: tuple[Weights, ...] = optional_setting(
        WEIGHTS,
        {},
        "Makes some values rare. Each entry is a swept path, with one weight for each of its "
        "values. A value whose weight is 0 is never picked.",
    )


class Sheet(Section):
    """A contact sheet, sheet.png, which shows all the variants with their values."""

    columns: int = setting(
        Integer(0, 1000, usual=(0, 12)),
        0,
        "The number of columns. With 0, a full sweep of several paths gets one column for each "
        "value of its last path, and any other sheet is nearly square.",
    )


class SortOrder(NamedTuple):
    """The value of `sort`: a fact's name, and whether its lowest values come first."""

    fact: str
    is_rising: bool

    def check(self, simulation: Simulation, place: SourceLocation) -> None:
        """Refuse a fact that the simulation lacks, or that is not a number."""
        known = [name for name in simulation.fact_names if name not in _WORDS]
        if self.fact not in known:
            cause = f"there is no numeric fact called {quoted(self.fact)} to sort by"
            raise SceneError(cause, suggestion(self.fact, known), place)

    def ranked(self, combinations: Sequence[int], scores: Mapping[int, float]) -> list[int]:
        """Return the combinations in order of their scores. Those with no score come last."""
        sign = 1 if self.is_rising else -1
        return sorted(combinations, key=lambda number: sign * scores.get(number, sign * math.inf))


class SortOrderType(ValueType[SortOrder]):
    """The value type of `sort`."""

    noun = "a fact's name"
    example = "complexity or -moves"

    def read(self, node: Node, where: str) -> SortOrder:
        text = normalise(self.text_of(node, where)).replace("−", "-")
        fact = text.lstrip("- ").removeprefix("counts.").removeprefix("walkers.")
        return SortOrder(fact, text.startswith("-"))

    def write(self, value: SortOrder) -> Plain:
        return f"-{value.fact}" if value.is_rising else value.fact


class EvenSteps(Section):
    """Evenly spaced numbers, with both ends. A setting of whole numbers gets them rounded."""

    vars()["from"] = setting(VerbatimType(), 0, "The first value.")  # a keyword cannot be assigned
    to: Verbatim = setting(VerbatimType(), 1, "The last value.")
    steps: int = setting(Integer(1, 10**9), 5, "How many values there are.")

    def value(self, index: int) -> Node:
        """Return one of the values, as if the user had typed it."""
        ends = [getattr(self, "from").node, self.to.node]
        units = [split_unit(to_text(end))[1] for end in ends]
        # Each value is written in the unit of the ends, so that it is read as they would be.
        unit = units[0] or units[1]
        reader = Number(fraction=unit == "%", unit=UNITS[unit].of if unit else "")
        first, last = (reader.read(end, "a sweep's end") for end in ends)
        scale = 1 / reader.read(Scalar(f"1{unit}", self.place()), "a sweep's end")
        step = (last - first) / max(1, self.steps - 1) * scale
        # Enough to show six figures of a step, and so none of the noise of floats.
        decimals = max(0, 5 - math.floor(math.log10(abs(step)))) if step else 12
        number = first * scale + index * step
        text = f"{number:z.{min(decimals, 30) + 1}f}".rstrip("0").rstrip(".")
        return Scalar(text + unit, self.place())


STEPS = Record(EvenSteps)


class Axis(NamedTuple):
    """One entry of `sweep`: a path, or several that change together, and their values."""

    paths: tuple[str, ...]
    values: EvenSteps | tuple[Verbatim, ...]
    label: Verbatim  # compares by its text alone, so that moving a line changes nothing

    @property
    def place(self) -> SourceLocation:
        """Where its paths were typed."""
        return self.label.node.place

    @property
    def length(self) -> int:
        """How many values it has."""
        return self.values.steps if isinstance(self.values, EvenSteps) else len(self.values)

    def rounded_for(self, value_type: ValueType[Any]) -> Axis:
        """Return the axis with even steps rounded to values of this type, and none repeated."""
        if not isinstance(self.values, EvenSteps) or self.length > limits.VARIANTS.most:
            return self
        nodes = [self.values.value(index) for index in range(self.length)]
        numbers = [parse_number(to_text(node)) for node in nodes]
        nearest = [None if number is None else value_type.nearest(number) for number in numbers]
        if nearest == numbers:
            return self
        texts = dict.fromkeys(str(tidy_number(number)) for number in nearest if number is not None)
        return self._replace(values=tuple(Verbatim(Scalar(text, self.place)) for text in texts))

    def changes(self, index: int) -> list[tuple[str, Node]]:
        """Return each of its paths, with the value that the path has at `index`."""
        if isinstance(self.values, EvenSteps):
            value = self.values.value(index)
        else:
            value = self.values[index].node
        if len(self.paths) == 1:
            return [(self.paths[0], value)]
        if not isinstance(value, SequenceNode) or len(value.items) != len(self.paths):
            cause = f"each value here needs {len(self.paths)} parts, one for each path"
            raise SceneError(cause, "write them like [[camel, 0.2], [zebra, 0.1]]", value.place)
        return list(zip(self.paths, value.items, strict=True))


def _read_axis(name: Scalar, node: Node, where: str) -> Axis:
    steps = [steps_of(path, name.place) for path in name.text.split(",")]
    paths = tuple(".".join(path) for path in steps)
    if fixed := [path[0] for path in steps if path[0] in _FIXED]:
        raise SceneError(f"a sweep cannot vary {fixed[0]}", "remove this line", name.place)
    label = Verbatim(name._replace(text=", ".join(paths), quoted=True))
    if isinstance(node, MappingNode):
        if "step" in node.entries:
            fix = "give the number of values in its place, with both ends counted, like steps: 11"
            raise SceneError("a range has no step", fix, node.entries["step"].key.place)
        return Axis(paths, STEPS.read(node, where), label)
    if not isinstance(node, SequenceNode) or not node.items:
        fix = "write it like [knight, camel] or {from: 0.1, to: 0.4, steps: 4}"
        raise SceneError(f"the sweep of {name.text} needs a list of values", fix, node.place)
    refuse_decimal_commas(node.items)
    seen = set()
    for item in node.items:
        if to_text(item) in seen:
            raise SceneError(f"{quoted(to_text(item))} is listed twice", "remove one", item.place)
        seen.add(to_text(item))
    return Axis(paths, tuple(map(Verbatim, node.items)), label)


def _write_axis(axis: Axis) -> tuple[str, Plain]:
    values = axis.values
    plain = STEPS.write(values) if isinstance(values, EvenSteps) else [v.plain for v in values]
    return ", ".join(axis.paths), plain


SWEEP = ByPath(_read_axis, _write_axis, "{simulation.piece: [knight, camel]}", STEPS)


def combinations(axes: Sequence[Axis], sample: SweepSample | None) -> Sequence[int]:
    """Return the numbers of the combinations to render, in rising order."""
    total = math.prod(axis.length for axis in axes)
    if sample is None or (sample.count >= total and not (axes and sample.weights)):
        fix = "use fewer values, or add sample: 100 to pick some at random"
        limits.VARIANTS.enforce(total, fix, axes[-1].place if axes else None)
        return range(total)
    return sorted(islice(at_random(axes, sample), sample.count))


def at_random(axes: Sequence[Axis], sample: SweepSample) -> Iterator[int]:
    """Yield the number of each combination once, in the order in which a sample picks them."""
    lengths = [axis.length for axis in axes]
    if axes and sample.weights:
        return weighted_order(lengths, _weights_by_axis(axes, sample.weights), sample.seed)
    return _even_order(math.prod(lengths), sample.seed)


def _weights_by_axis(axes: Sequence[Axis], entries: Sequence[Weights]) -> dict[int, list[int]]:
    """Return the weights of each axis that has some, by its index. Refuse any that fit no axis."""
    by_axis = {}
    for entry in entries:
        name = ", ".join(entry.paths)
        index = next((n for n, axis in enumerate(axes) if {*entry.paths} <= {*axis.paths}), None)
        if index is None:
            swept = [path for axis in axes for path in axis.paths]
            raise entry.error(f"{name} has weights, but is not swept", suggestion(name, swept))
        if index in by_axis:
            cause = f"{name} is swept together with a path that has weights already"
            raise entry.error(cause, "give weights to only one of them")
        length = axes[index].length
        if len(entry.numbers) != length:
            given = counted(len(entry.numbers), "weight")
            cause = f"{name} has {given}, and is swept over {counted(length, 'value')}"
            raise entry.error(cause, "give one weight for each value, in the same order")
        by_axis[index] = entry.whole_numbers
    return dict(sorted(by_axis.items()))


def _even_order(total: int, seed: int) -> Iterator[int]:
    import random

    chance = random.Random(seed)
    picked = set[int]()
    while len(picked) < total:
        combination = chance.randrange(total)
        if combination not in picked:
            picked.add(combination)
            yield combination


def changes_of(axes: Sequence[Axis], combination: int) -> list[Change]:
    """Return the changes that turn the scene into one combination's variant."""
    changes: list[Change] = []
    for axis in reversed(axes):
        combination, index = divmod(combination, axis.length)
        axis_changes = [Change(path, value, axis.place) for path, value in axis.changes(index)]
        changes = axis_changes + changes
    return changes
