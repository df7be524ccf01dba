"""Chess pieces and their moves, and the value type that reads a piece from a scene.

A *leap* (m, n) is a jump by that offset, or by any rotation or mirror image of it. A *ride* is a
leap that may be repeated along a straight line, as a rook repeats (0, 1).
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from render.base import limits
from render.base.errors import MeaninglessError, SceneError, SourceLocation
from render.base.lattices import Box, Cell, Cells, Lattice
from render.base.lazy import np
from render.schema.containers import ListOf, Pair
from render.schema.nodes import Node, Plain, Scalar, SequenceNode, to_node
from render.schema.scalars import Choice, Integer, parse_number
from render.schema.value_type import Assignment, ValueRef, ValueType, join_path


class Moves(NamedTuple):
    """The moves of one named piece. Each leap or ride stands for all its images."""

    leaps: tuple[Cell, ...] = ()
    rides: tuple[Cell, ...] = ()
    # The chess symbol that is drawn for it.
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
    """A piece that has the moves of all its `parts`: names and leaps, as they were typed."""

    parts: tuple[str | Cell, ...]
    # The Chebyshev distance that `anywhere` covers. Only a walker's piece has one.
    reach: int = 0

    @property
    def moves(self) -> list[Moves]:
        """The moves of each part."""
        return [PIECES[part] if isinstance(part, str) else Moves((part,)) for part in self.parts]

    @property
    def name(self) -> str:
        """Its name in a text, such as "knight + (0, 2)"."""
        names = [
            part if isinstance(part, str) else f"({part[0]}, {part[1]})" for part in self.parts
        ]
        return " + ".join(names)

    @property
    def glyph(self) -> str:
        """The chess symbol of its first part."""
        return self.moves[0].glyph

    def leaps(self, lattice: Lattice) -> list[Cell]:
        """Return every offset that it can leap by, not counting its rides."""
        if self.is_anywhere:
            return [(x, y) for x, y in self.steps(lattice).tolist()]
        leaps = (leap for moves in self.moves for leap in moves.leaps)
        return sorted(_all_images(leaps, lattice))

    @property
    def is_anywhere(self) -> bool:
        """Whether it can leap to every square within its reach."""
        return any(moves.is_anywhere for moves in self.moves)

    @property
    def rides(self) -> bool:
        """Whether it can repeat any leap along a line."""
        return any(moves.rides for moves in self.moves)

    def listed_steps(self, lattice: Lattice) -> list[Cell]:
        """Return the offsets of `steps`, without those that `anywhere` covers."""
        leaps = (leap for moves in self.moves for leap in moves.leaps + moves.rides)
        steps = sorted(_all_images(leaps, lattice))
        reach = self.reach if self.is_anywhere else 0
        return [(x, y) for x, y in steps if max(abs(x), abs(y), lattice.skew * abs(x + y)) > reach]

    def steps(self, lattice: Lattice) -> Cells:
        """Return N × 2 offsets: all of its leaps, and the first leap of each of its rides."""
        reach = self.reach if self.is_anywhere else 0
        near = Box(0, 0, 1, 1).grown(reach).cells().reshape(-1, 2)
        is_move = near.any(axis=1)
        is_within_third_axis = lattice.skew * np.abs(near.sum(axis=1)) <= reach
        near = near[is_move & is_within_third_axis]
        listed = np.array(self.listed_steps(lattice), np.int64).reshape(-1, 2)
        return np.concatenate([near, listed])

    def lines(self, lattice: Lattice) -> list[Cell]:
        """Return one of the two directions of each line that it rides along."""
        rides = (ride for moves in self.moves for ride in moves.rides)
        return sorted(ride for ride in _all_images(rides, lattice) if ride > (0, 0))

    def symmetry_warning(self, lattice: Lattice) -> str:
        """Return a warning if its leaps look like single directions, or else "".

        They do if one is an image of another, or has a minus sign that makes no difference. A list
        of all the images means what it says.
        """
        typed = [part for part in self.parts if not isinstance(part, str)]
        added = _all_images(typed, lattice).difference(typed)
        for index, (m, n) in enumerate(typed):
            images = lattice.images((m, n))
            has_idle_sign = not lattice.skew and min(m, n) < 0
            if added and (has_idle_sign or images.intersection(typed[:index]) - {(m, n)}):
                example = max(images & added or added)
                return (
                    f"also leaps by {list(example)}, since each leap's rotations and mirror images "
                    "are added: if that is what you mean, give each leap once"
                    + ("" if lattice.skew else ", with no minus sign")
                )
        return ""


def _all_images(leaps: Iterable[Cell], lattice: Lattice) -> set[Cell]:
    return {image for leap in leaps for image in lattice.images(leap)}


class PieceType(ValueType[Piece]):
    """The value type of a piece. Only a piece that `walks` may be `anywhere`."""

    noun = "a piece's name, a leap [m, n], or a list of those"
    example = "knight, [1, 3] or [knight, [0, 2]]"
    names = Choice("piece", PIECES)
    leap = Pair(Integer(-limits.LEAP.most, limits.LEAP), "[1, 2]")

    def __init__(self, walks: bool = False) -> None:
        if not walks:
            self.names = Choice("piece", [name for name in PIECES if not PIECES[name].is_anywhere])

    def read(self, node: Node, where: str) -> Piece:
        parts: tuple[Node, ...] = (node,)
        if isinstance(node, SequenceNode) and not _is_leap(node):
            parts = node.items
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
        """Set `piece.0`, which is a number of a single leap, or else an item of the list."""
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
        items[index] = self.assign(items[index], steps[1:], edit, join_path(where, steps[0]))
        return SequenceNode(tuple(items), node.place)

    def part(self, value: Piece, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        if len(value.parts) > 1:
            singles = tuple(Piece((part,)) for part in value.parts)
            item = ListOf(self).part(singles, step, where, place)

            def rebuild(new: Piece) -> Piece:
                return Piece(tuple(part for piece in item.rebuild(new) for part in piece.parts))

            return item._replace(rebuild=rebuild)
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
    """Return whether a list holds only numbers, and so is one leap and not a list of parts."""
    return all(
        isinstance(item, Scalar) and parse_number(item.text) is not None for item in node.items
    )
