"""The grid on which a piece's moves are clicked: what it shows, and the edit that a click makes."""

from __future__ import annotations

from typing import Any

from render.base.errors import SceneError
from render.base.lattices import Cell, Lattice
from render.schema.nodes import Plain
from render.schema.value_type import Steps
from render.sim.pieces import PIECES, Piece
from render.studio.edit.revision import EditRequest, Revision, StartRevision
from render.studio.trees import enclosing_part


def describe_grid(piece: Piece | None, lattice: Lattice) -> dict[str, Any] | None:
    """Return a piece's leaps and rides as JSON, or None if one grid cannot show its moves."""
    if piece is None or piece.cycle or piece.is_anywhere:
        return None
    return {
        "leaps": piece.leaps(lattice),
        "rides": sorted(set(piece.listed_steps(lattice)) - set(piece.leaps(lattice))),
        "isHexagonal": bool(lattice.skew),
        "isSymmetric": not piece.exact_moves,
    }


def toggle_move(start: StartRevision, steps: Steps, edit: EditRequest) -> Revision:
    """Give a piece a move, or take it away. With `symmetric`, its turns and reflections go too."""
    revision = start(enclosing_part(steps))
    lattice: Lattice = revision.old_value(revision.scope).simulation.board.lattice
    piece: Piece = revision.old_value(steps)
    if not isinstance(piece, Piece) or describe_grid(piece, lattice) is None:
        raise SceneError("this piece has no one set of moves", "choose a piece such as the knight")
    dx, dy = map(int, edit["toggle move"])
    clicked = lattice.images((dx, dy)) if edit.get("symmetric") else {(dx, dy)}
    moves = set(piece.listed_steps(lattice))
    moves = moves - clicked if (dx, dy) in moves else moves | clicked
    if not moves:
        raise SceneError("a piece needs at least one move", "add another before you remove this")
    if piece.rides:
        revision.note(f"The {piece.name} slid along lines. This piece only leaps to these squares.")
    revision.edited = steps
    revision.assign(steps, revision.new_node(_simplest_piece(moves, lattice)))
    return revision


def _simplest_piece(moves: set[Cell], lattice: Lattice) -> Plain:
    """Return a piece that has these moves: a name if there is one, or else leaps or exact moves."""
    if any(not lattice.images(move) <= moves for move in moves):
        return {"moves": [list(move) for move in sorted(moves)]}
    for name in PIECES:
        named = Piece((name,))
        if not (named.rides or named.is_anywhere) and set(named.leaps(lattice)) == moves:
            return name
    leaps = {min(image for image in lattice.images(move) if min(image) >= 0) for move in moves}
    return [list(leap) for leap in sorted(leaps)]
