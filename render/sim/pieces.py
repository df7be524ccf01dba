"""Chess pieces and their moves, and the value type that reads a piece from a scene.

A *leap* (m, n) is a jump by that offset, or by any rotation or mirror image of it. A *ride* is a
leap that may be repeated along a straight line, as a rook repeats (0, 1). A piece may instead list
its *exact moves*, to which no images are added, or be a *cycle* of leapers, called its *phases*.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from render.base import limits
from render.base.errors import MeaninglessError, SceneError, SourceLocation, quoted, suggestion
from render.base.lattices import SQUARE, Box, Cell, Cells, Lattice
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.schema.containers import ListOf, Pair
from render.schema.nodes import (
    MappingNode,
    Node,
    Plain,
    Scalar,
    SequenceNode,
    is_null,
    to_node,
    word_of,
)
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

# The keys of a piece that is typed as a mapping, each with its description.
FORMS = {
    "moves": "Exactly these moves [dx, dy], with no rotations or mirror images added. In a game, a "
    "piece on (x, y) attacks each (x + dx, y + dy).",
    "cycle": "Leapers that are used in rotation. A walker uses one for each move, and is trapped "
    "when the one whose turn it is cannot move. A faction places them in turn.",
}
# The moves and captures of a pawn that faces up the board.
_PAWN_MOVES = ((-1, 1), (0, 1), (1, 1), (0, 2))


class Piece(NamedTuple):
    """A piece, as it was typed. It has just one of `parts`, `exact_moves` and `cycle`.

    A cycle's `leaps` and `steps` are those of all its phases together.
    """

    # Names and leaps. The piece has the moves of them all.
    parts: tuple[str | Cell, ...] = ()
    # The Chebyshev distance that `anywhere` covers. Only a walker's piece has one.
    reach: int = 0
    # Offsets to which no rotations or mirror images are added.
    exact_moves: tuple[Cell, ...] = ()
    # Leapers that are used in rotation.
    cycle: tuple[Piece, ...] = ()

    @property
    def phases(self) -> tuple[Piece, ...]:
        """The pieces of its cycle, in order. A piece that does not cycle has just itself."""
        return self.cycle or (self,)

    def phase(self, turn: int) -> Piece:
        """Return what it is after `turn` moves, or after that many pieces have been placed."""
        return self.phases[turn % len(self.phases)]

    @property
    def moves(self) -> list[Moves]:
        """The moves of each part."""
        return [PIECES[part] if isinstance(part, str) else Moves((part,)) for part in self.parts]

    @property
    def name(self) -> str:
        """Its name in a text, such as "knight + (0, 2)" or "knight then zebra"."""
        if self.cycle:
            return " then ".join(phase.name for phase in self.cycle)
        if self.exact_moves:
            return "{" + ", ".join(map(str, self.exact_moves)) + "}"
        return " + ".join(map(str, self.parts))

    @property
    def glyph(self) -> str:
        """The chess symbol of its first phase and part, or the one that suits its exact moves."""
        if self.cycle:
            return self.cycle[0].glyph
        if self.exact_moves:
            return _glyph_for(self.exact_moves)
        return self.moves[0].glyph

    def leaps(self, lattice: Lattice) -> list[Cell]:
        """Return every offset that it can leap by, not counting its rides."""
        if self.is_anywhere:
            return [(x, y) for x, y in self.steps(lattice).tolist()]
        if self.cycle:
            return sorted({leap for phase in self.cycle for leap in phase.leaps(lattice)})
        leaps = (leap for moves in self.moves for leap in moves.leaps)
        return sorted(_all_images(leaps, lattice).union(self.exact_moves))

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
        if not self.parts:
            return self.leaps(lattice)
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

    def attacks(self, offsets: Cells, lattice: Lattice) -> Array:
        """Return whether it attacks each of N × 2 offsets from its square. Nothing blocks it."""
        x, y = offsets.T
        hits = np.zeros(len(offsets), bool)
        for dx, dy in self.leaps(lattice):
            hits |= (x == dx) & (y == dy)
        for dx, dy in self.lines(lattice):
            hits |= (x * dy == y * dx) & offsets.any(axis=1)
        return hits

    def symmetry_warning(self, lattice: Lattice) -> str:
        """Return a warning if its leaps look like single directions, or else "".

        They do if one is an image of another, or has a minus sign that makes no difference. A list
        of all the images means what it says.
        """
        if self.cycle:
            warnings = (phase.symmetry_warning(lattice) for phase in self.cycle)
            return next(filter(None, warnings), "")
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
                    + f". For these moves alone, write {{moves: {list(map(list, typed))}}}"
                )
        return ""


def _all_images(leaps: Iterable[Cell], lattice: Lattice) -> set[Cell]:
    return {image for leap in leaps for image in lattice.images(leap)}


def _glyph_for(moves: Sequence[Cell]) -> str:
    """Return the symbol of a pawn or of a named leaper that can make all the moves, or a knight."""
    pawn = set(_PAWN_MOVES)
    for _ in range(4):
        if pawn.issuperset(moves):
            return "♟"
        pawn = {(-y, x) for x, y in pawn}
    for named in PIECES.values():
        if _all_images(named.leaps, SQUARE).issuperset(moves):
            return named.glyph
    return Moves().glyph


class _MovesType(ListOf[tuple[int, ...]]):
    """The value type of a piece's `moves`. A lone [dx, dy] stands for a list of one."""

    def __init__(self) -> None:
        move = Pair(Integer(-limits.LEAP.most, limits.LEAP), "[dx, dy]")
        super().__init__(move, most=limits.EXACT_MOVES)

    def items_of(self, node: Node) -> tuple[Node, ...]:
        if isinstance(node, SequenceNode) and node.items and _is_leap(node):
            return (node,)
        return super().items_of(node)

    def read(self, node: Node, where: str) -> tuple[tuple[int, ...], ...]:
        items = self.items_of(node)
        if not items:
            fix = "list at least one move, like [[1, 1], [-1, 1]]"
            raise SceneError(f"{where} is empty", fix, node.place)
        moves = super().read(node, where)
        if (0, 0) in moves:
            place = items[moves.index((0, 0))].place
            raise MeaninglessError("the move [0, 0] goes nowhere", "remove it", place)
        return moves


class _CycleType(ListOf[Piece]):
    """The value type of a piece's `cycle`, whose items are all leapers."""

    def __init__(self) -> None:
        super().__init__(PieceType(in_cycle=True), most=limits.CYCLE)

    def read(self, node: Node, where: str) -> tuple[Piece, ...]:
        items = self.items_of(node)
        if not items:
            raise SceneError(f"{where} is empty", "list pieces, like [knight, zebra]", node.place)
        if isinstance(node, SequenceNode) and _is_leap(node):
            fix = "give each leap its own brackets, like [[1, 2], [2, 3]]"
            raise SceneError(f"{where} must list pieces, not numbers", fix, node.place)
        phases = super().read(node, where)
        for phase, item in zip(phases, items, strict=True):
            if phase.rides or phase.is_anywhere:
                cause = f"a cycle holds only leapers, and {phase.name} is not one"
                raise MeaninglessError(cause, "use one like knight, king or [1, 3]", item.place)
        return phases


class _PieceName(Choice):
    """The value type of a piece's name. People look for a pawn, so it says how to write one."""

    def read(self, node: Node, where: str) -> str:
        if word_of(node) == "pawn":
            fix = "list its moves, like {moves: [[1, 1], [-1, 1]]} for those that capture"
            raise SceneError("a pawn has no one way of moving", fix, node.place)
        return super().read(node, where)


class PieceType(ValueType[Piece]):
    """The value type of a piece.

    Only a piece that `walks` may be `anywhere`, and one that is `in_cycle` may not be a cycle.
    """

    noun = "a piece's name, a leap [m, n], a list of those, or a mapping with moves or cycle"
    example = "knight, [1, 3], [knight, [0, 2]], {moves: [[1, 1]]} or {cycle: [knight, zebra]}"
    names = _PieceName("piece", PIECES)
    leap = Pair(Integer(-limits.LEAP.most, limits.LEAP), "[1, 2]")

    def __init__(self, walks: bool = False, in_cycle: bool = False) -> None:
        if not (walks or in_cycle):
            self.names = _PieceName(
                "piece", [name for name in PIECES if not PIECES[name].is_anywhere]
            )
        # The keys that its mapping may have, each with its value type.
        self.forms: dict[str, ValueType[Any]] = {"moves": _MovesType()}
        if not in_cycle:
            self.forms["cycle"] = _CycleType()

    def read(self, node: Node, where: str) -> Piece:
        if isinstance(node, MappingNode):
            return self._read_mapping(node, where)
        parts: tuple[Node, ...] = (node,)
        if isinstance(node, SequenceNode) and not _is_leap(node):
            parts = node.items
        if not parts:
            raise self.mismatch(node, where)
        limits.LEAPS.enforce(len(parts), "list fewer", node.place)
        return Piece(tuple(self._read_part(part, where) for part in parts))

    def _read_mapping(self, node: MappingNode, where: str) -> Piece:
        for key, entry in node.entries.items():
            self._form(key, where, entry.key.place)
        keys = [key for key in node.entries if node.get(key)] or list(node.entries)[:1]
        if not keys:
            raise SceneError(f"{where} is empty", f"write it like {self.example}", node.place)
        if len(keys) > 1:
            fix = "remove one, or put the moves in the cycle: {cycle: [knight, {moves: [[1, 1]]}]}"
            place = node.entries[keys[1]].key.place
            raise SceneError(f"{where} has both moves and cycle", fix, place)
        key = keys[0]
        return _piece_of(key, self.forms[key].read(node.entries[key].value, join_path(where, key)))

    def _form(self, key: str, where: str, place: SourceLocation) -> ValueType[Any]:
        """Return the value type of one key of a piece's mapping."""
        if key in self.forms:
            return self.forms[key]
        if key == "cycle":
            raise SceneError("a cycle cannot hold a cycle", "list all the pieces in one", place)
        cause = f"unknown key {quoted(key)} in {where}"
        raise SceneError(cause, suggestion(key, self.forms), place)

    def _read_part(self, node: Node, where: str) -> str | Cell:
        if isinstance(node, MappingNode):
            cause = f"a list in {where} holds only names and leaps, not a mapping"
            fix = "list every move in one {moves: [...]}, or take turns with {cycle: [...]}"
            raise SceneError(cause, fix, node.place)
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
        """Set `piece.moves` or `piece.cycle`, or something inside them, or else `piece.0`.

        That is a number of a single leap, or an item of the list.
        """
        if isinstance(node, MappingNode) or not steps[0].isdigit():
            return self._assign_form(node, steps, edit, where)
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

    def _assign_form(self, node: Node, steps: Sequence[str], edit: Assignment, where: str) -> Node:
        """Set `moves` or `cycle`, either of which replaces whatever the piece was."""
        key = steps[0]
        form = self._form(key, where, edit.place)
        current = node.get(key) if isinstance(node, MappingNode) else None
        if current is None and len(steps) > 1:
            raise _lacks(key, where, edit.place)
        value = form.assign(current or edit.value, steps[1:], edit, join_path(where, key))
        if current is None and is_null(value):
            return node
        return MappingNode({}, edit.place).put(key, value, edit.place)

    def part(self, value: Piece, step: str | int, where: str, place: SourceLocation) -> ValueRef:
        key = str(step)
        if not (value.parts and key.isdigit()):
            form = self._form(key, where, place)
            inner = value.cycle if key == "cycle" else value.exact_moves
            return ValueRef(form, inner, lambda new: _piece_of(key, new), (key,))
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
        if value.cycle:
            return {"cycle": [self.write(phase) for phase in value.cycle]}
        if value.exact_moves:
            return {"moves": [list(move) for move in value.exact_moves]}
        parts = [part if isinstance(part, str) else list(part) for part in value.parts]
        return parts[0] if len(parts) == 1 else parts

    def schema(self) -> dict[str, Any]:
        mappings = [
            {
                "type": "object",
                "properties": {key: {**form.schema(), "description": FORMS[key]}},
                "required": [key],
                "additionalProperties": False,
            }
            for key, form in self.forms.items()
        ]
        return {"anyOf": [self.names.schema(), {"type": "array"}, *mappings]}


def _piece_of(key: str, value: Any) -> Piece:
    """Return the piece that is typed as `{key: value}`."""
    return Piece(cycle=value) if key == "cycle" else Piece(exact_moves=value)


def _lacks(key: str, where: str, place: SourceLocation) -> SceneError:
    """Return the error for a path into the `moves` or `cycle` of a piece that has none."""
    return SceneError(f"{where} has no {key} to change", f"set all of {where}.{key} first", place)


def _is_leap(node: SequenceNode) -> bool:
    """Return whether a list holds only numbers, and so is one leap and not a list of parts."""
    return all(
        isinstance(item, Scalar) and parse_number(item.text) is not None for item in node.items
    )
