"""The weights of a sweep's sample, which make some values rare, and the draw that follows them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from render.base.errors import SceneError
from render.base.named_tuple import NamedTuple
from render.schema.containers import ByPath, ListOf, Verbatim
from render.schema.nodes import Node, Plain, Scalar, SequenceNode
from render.schema.paths import steps_of
from render.schema.scalars import Number

_NUMBERS = ListOf(Number(0, 1e9))
_EXAMPLE = "{simulation.piece: [9, 1]}"


class Weights(NamedTuple):
    """One entry of `sample.weights`: a swept path, and a weight for each of its values."""

    paths: tuple[str, ...]
    numbers: tuple[float, ...]
    label: Verbatim

    def error(self, cause: str, fix: str) -> SceneError:
        """Return an error that points at where its path was typed."""
        return SceneError(cause, fix, self.label.node.place)

    @property
    def whole_numbers(self) -> list[int]:
        """Whole numbers in exactly the same proportions."""
        ratios = [number.as_integer_ratio() for number in map(float, self.numbers)]
        common = math.lcm(*(denominator for _, denominator in ratios))
        return [numerator * common // denominator for numerator, denominator in ratios]


def _read_weights(name: Scalar, node: Node, where: str) -> Weights:
    if not isinstance(node, SequenceNode):
        cause = f"{where} needs a list, with one weight for each value"
        raise SceneError(cause, "write it like [9, 1]", node.place)
    numbers = _NUMBERS.read(node, where)
    if not any(numbers):
        cause = f"every weight of {name.text} is 0, so nothing can be picked"
        raise SceneError(cause, "make at least one of them more than 0", node.place)
    paths = tuple(".".join(steps_of(path, name.place)) for path in name.text.split(","))
    return Weights(paths, numbers, Verbatim(name._replace(text=", ".join(paths), quoted=True)))


def _write_weights(weights: Weights) -> tuple[str, Plain]:
    return ", ".join(weights.paths), _NUMBERS.write(weights.numbers)


class _WeightsType(ByPath[Weights]):
    """The value type of `sample.weights`."""

    def schema(self) -> dict[str, Any]:
        return {"type": "object", "additionalProperties": _NUMBERS.schema()}


WEIGHTS = _WeightsType(_read_weights, _write_weights, _EXAMPLE)


def weighted_order(
    lengths: Sequence[int], weights: dict[int, list[int]], seed: int
) -> Iterator[int]:
    """Yield each combination once, at random, but none whose weight is 0.

    `lengths` are those of the axes, and `weights` has the weights of some axes, by their indices. A
    combination's weight is the product of its values' weights.

    The weighted axes form a tree, with a level for each. A draw goes down it, taking each branch in
    proportion to the weight that is left under that branch. So a rare combination is found at once
    when the common ones have run out. The other axes are then drawn evenly. All the weights are
    whole numbers, so none is lost to rounding.
    """
    import random

    chance = random.Random(seed)
    even_axes = [axis for axis in range(len(lengths)) if axis not in weights]
    strides = [math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]
    total = math.prod(lengths[axis] for axis in even_axes) * math.prod(map(sum, weights.values()))
    # The weight that has been drawn from under each branch, by the values that lead to it.
    drawn = Counter[tuple[int, ...]]()
    picked = set[int]()
    while drawn[()] < total:
        branch: tuple[int, ...] = ()
        under_branch = total
        ticket = chance.randrange(total - drawn[()])
        for numbers in weights.values():
            unit = under_branch // sum(numbers)
            for index, number in enumerate(numbers):
                left = unit * number - drawn[(*branch, index)]
                if ticket < left:
                    break
                ticket -= left
            branch = (*branch, index)
            under_branch = unit * number

        base = sum(index * strides[axis] for axis, index in zip(weights, branch, strict=True))
        while True:
            combination = base + sum(
                chance.randrange(lengths[axis]) * strides[axis] for axis in even_axes
            )
            if combination not in picked:
                break
        picked.add(combination)
        weight = under_branch // math.prod(lengths[axis] for axis in even_axes)
        for depth in range(len(branch) + 1):
            drawn[branch[:depth]] += weight
        yield combination
