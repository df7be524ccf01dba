"""Pieces: the leaps that they make once, and the ones that they ride without end."""

from __future__ import annotations

from typing import Any, NamedTuple

from render import limits
from render.errors import SceneError
from render.lattices import Cell, Lattice
from render.schema.containers import Pair
from render.schema.kind import Kind
from render.schema.nodes import Node, Plain, Scalar, SequenceNode
from render.schema.scalars import Whole, Word, parse_number


class Moves(NamedTuple):
    leaps: tuple[Cell, ...] = ()
    rides: tuple[Cell, ...] = ()
    glyph: str = "♞"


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
}


class Piece(NamedTuple):
    """The union of named pieces and leaps, as they were typed."""

    parts: tuple[str | Cell, ...]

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
        return sorted({i for m in self.moves for leap in m.leaps for i in lattice.images(leap)})

    def lines(self, lattice: Lattice) -> list[Cell]:
        """One direction for each line that it rides along."""
        rides = {i for m in self.moves for ride in m.rides for i in lattice.images(ride)}
        return sorted(ride for ride in rides if ride > (0, 0))


class PieceKind(Kind[Piece]):
    noun = "a piece's name, a leap [m, n], or a list of those"
    example = "knight, [1, 3] or [knight, [0, 2]]"
    names = Word("piece", PIECES)
    leap = Pair(Whole(-limits.LEAP.most, limits.LEAP), "[1, 2]")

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
            raise SceneError("the leap [0, 0] goes nowhere", "use a leap like [1, 2]", node.place)
        return m, n

    def write(self, value: Piece) -> Plain:
        parts = [part if isinstance(part, str) else list(part) for part in value.parts]
        return parts[0] if len(parts) == 1 else parts

    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self.names.schema(), {"type": "array"}]}


def _is_leap(node: SequenceNode) -> bool:
    return all(isinstance(i, Scalar) and parse_number(i.text) is not None for i in node.items)
