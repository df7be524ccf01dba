"""Pieces: the leaps that they make once, and the ones that they ride without end."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from render.base import limits
from render.base.errors import MeaninglessError, SceneError, SourceLocation
from render.base.lattices import Box, Cell, Cells, Lattice
from render.base.lazy import np
from render.schema.containers import ListOf, Pair
from render.schema.nodes import Node, Plain, Scalar, SequenceNode, to_node
from render.schema.scalars import Choice, Integer, parse_number
from render.schema.value_type import Assignment, ValueRef, ValueType, inside


class Moves(NamedTuple):
    leaps: tuple[Cell, ...] = ()
    rides: tuple[Cell, ...] = ()
    glyph: str = "♞"
    # Whether it leaps to every square within a walker's reach.
    is_anywhere: bool = False


PIECES = {
    "wazir": Moves(((0, 1),), glyph="♜"),
    "ferz": Moves(((1, 1),), glyph="♝"),
    "dabbaba": Moves(((0, 2),), glyph="♜"),
    "knight": Moves(((1, 2),)),
    "alfil": Moves(((2, 2),), glyph="♝"),
    "dromedary": Moves(((0, 3),), glyph="♜"),
    "camel": Moves(((1, 3),)),
    "zebra": Moves(((2, 3),)),
    "giraffe": Moves(((1, 4),)),
    "antelope": Moves(((3, 4),)),
    "king": Moves(((0, 1), (1, 1)), glyph="♚"),
    "rook": Moves(rides=((0, 1),), glyph="♜"),
    "bishop": Moves(rides=((1, 1),), glyph="♝"),
    "queen": Moves(rides=((0, 1), (1, 1)), glyph="♛"),
    "nightrider": Moves(rides=((1, 2),)),
    "anywhere": Moves(glyph="♚", is_anywhere=True),
}


class Piece(NamedTuple):
    """The union of named pieces and leaps, as they were typed."""

    parts: tuple[str | Cell, ...]
    # That of `anywhere`, which only a walker has.
    reach: int = 0

    @property
    def moves(self) -> list[Moves]:
        return [PIECES[part] if isinstance(part, str) else Moves((part,)) for part in self.parts]

    @property
    def name(self) -> str:
        return " + ".join(p if isinstance(p, str) else f"({p[0]}, {p[1]})" for p in self.parts)

    @property
    def glyph(self) -> str:
        return self.moves[0].glyph

    def leaps(self, lattice: Lattice) -> list[Cell]:
        if self.is_anywhere:
            return [(x, y) for x, y in self.steps(lattice).tolist()]
        return sorted({i for m in self.moves for leap in m.leaps for i in lattice.images(leap)})

    @property
    def is_anywhere(self) -> bool:
        return any(moves.is_anywhere for moves in self.moves)

    @property
    def rides(self) -> bool:
        return any(moves.rides for moves in self.moves)

    def listed_steps(self, lattice: Lattice) -> list[Cell]:
        """Like `steps`, without those that `anywhere` makes."""
        own = (leap for moves in self.moves for leap in moves.leaps + moves.rides)
        steps = sorted({image for leap in own for image in lattice.images(leap)})
        reach = self.reach * self.is_anywhere
        return [(x, y) for x, y in steps if max(abs(x), abs(y), lattice.skew * abs(x + y)) > reach]

    def steps(self, lattice: Lattice) -> Cells:
        """Every square that is one leap away, along a rider's lines too."""
        near = Box(0, 0, 1, 1).grown(self.reach * self.is_anywhere).cells().reshape(-1, 2)
        near = near[near.any(axis=1) & (lattice.skew * np.abs(near.sum(axis=1)) <= self.reach)]
        listed = np.array(self.listed_steps(lattice), np.int64).reshape(-1, 2)
        return np.concatenate([near, listed])

    def lines(self, lattice: Lattice) -> list[Cell]:
        """One direction for each line that it rides along."""
        rides = {i for m in self.moves for ride in m.rides for i in lattice.images(ride)}
        return sorted(ride for ride in rides if ride > (0, 0))


class PieceType(ValueType[Piece]):
    noun = "a piece's name, a leap [m, n], or a list of those"
    example = "knight, [1, 3] or [knight, [0, 2]]"
    names = Choice("piece", PIECES)
    leap = Pair(Integer(-limits.LEAP.most, limits.LEAP), "[1, 2]")

    def __init__(self, walks: bool = False) -> None:
        if not walks:
            self.names = Choice("piece", [name for name in PIECES if not PIECES[name].is_anywhere])

    def read(self, node: Node, where: str) -> Piece:
        parts = node.items if isinstance(node, SequenceNode) and not _is_leap(node) else (node,)
        if not parts:
            raise self.mismatch(node, where)
        limits.LEAPS.enforce(len(parts), "list fewer", node.place)
        return Piece(tuple(self._read_part(part, where) for part in parts))

    def _read_part(self, node: Node, where: str) -> str | Cell:
        if isinstance(node, Scalar):
            if node.text[:1] in "(0123456789":
                raise self.mismatch(node, where)
            return self.names.read(node, where)
        m, n = self.leap.read(node, where)
        if m == n == 0:
            fix = "use a leap like [1, 2]"
            raise MeaninglessError("the leap [0, 0] goes nowhere", fix, node.place)
        return m, n

    def assign_inside(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        """piece.0 is a number of a single leap, and otherwise an item of the list."""
        if isinstance(node, Scalar):
            moves = PIECES[self.names.read(node, where)]
            if len(moves.leaps) != 1:
                cause = f"a {node.text} has no single leap, so {where} has no numbers to change"
                raise SceneError(cause, f"give {where} a leap first, like [1, 2]", edit.place)
            node = to_node(moves.leaps[0], node.place)
        if not isinstance(node, SequenceNode) or _is_leap(node):
            return self.leap.assign_inside(node, steps, edit, where)
        items = list(node.items)
        index = self.leap.find([[] for _ in items], steps[0], where, edit.place)
        items[index] = self.assign(items[index], steps[1:], edit, inside(where, steps[0]))
        return SequenceNode(tuple(items), node.place)

    def part(self, value: Piece, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        if len(value.parts) > 1:
            parts = ListOf(self).part(
                tuple(Piece((own,)) for own in value.parts), step, where, place
            )
            return parts._replace(
                rebuild=lambda new: Piece(sum((own.parts for own in parts.rebuild(new)), ()))
            )
        if len(value.moves[0].leaps) != 1:
            raise self.no_part(str(step), where, place)
        number = self.leap.part(value.moves[0].leaps[0], step, where, place)
        return number._replace(rebuild=lambda new: Piece((number.rebuild(new),)))

    def write(self, value: Piece) -> Plain:
        parts = [part if isinstance(part, str) else list(part) for part in value.parts]
        return parts[0] if len(parts) == 1 else parts

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self.names.schema(), {"type": "array"}]}


def _is_leap(node: SequenceNode) -> bool:
    return all(isinstance(i, Scalar) and parse_number(i.text) is not None for i in node.items)
