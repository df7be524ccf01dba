"""The exact edges of groups of cells.

A side of a cell is an edge if the cell across it is of another group. Each edge runs with its own
cell on the left, and leads to the next edge round the corner at its end. Following those gives
rings: counter-clockwise round a patch, and clockwise round each of its holes. Two cells that only
touch at a corner are kept apart.
"""

from __future__ import annotations

from render.base.lattices import Cells, Lattice
from render.base.lazy import Array, np
from render.draw.geometry.paths import Polylines, group_starts
from render.sim.analysis.patches import NONE, allies


def rings_around(cells: Cells, groups: Array, lattice: Lattice) -> Polylines:
    """Groups count from 0, and become figures. Each one's first ring is an outer one."""
    sides = len(lattice.corners)
    across = allies(cells, groups, lattice.neighbours)
    # From the bottom up, so that each group's first edge is on its outside.
    order = np.lexsort((cells[:, 1], groups))
    lowest_side_first = np.roll(np.arange(sides), -(sides // 2))
    places, numbers = np.nonzero((across[lowest_side_first][:, order] == NONE).T)
    cell = order[places]
    side = lowest_side_first[numbers]
    following = _following(across, cell, side)
    edges, rings = _in_rings(following)

    # Only an edge that turns from the one before starts at a corner of the ring.
    turns = np.empty(len(cell), bool)
    turns[following] = side[following] != side
    rings = rings[turns[edges]]
    edges = edges[turns[edges]]
    firsts = group_starts(rings)
    figures = groups[cell[edges[firsts[:-1]]]]
    edges = np.insert(edges, firsts[1:], edges[firsts[:-1]])
    points = lattice.to_plane(cells[cell[edges]]) + np.array(lattice.corners)[side[edges]]
    return Polylines(points, firsts + np.arange(len(firsts)), figures)


def _following(across: Array, cell: Array, side: Array) -> Array:
    """Go round the corner at each edge's end, from cell to cell, until a side is an edge."""
    sides = len(across)
    edge_at = np.empty(across.shape, np.int32)
    edge_at[side, cell] = np.arange(len(cell))
    side = (side + 1) % sides
    for _ in range(2):
        neighbour = across[side, cell]
        is_inner = neighbour != NONE
        cell = np.where(is_inner, neighbour, cell)
        side = np.where(is_inner, (side + sides // 2 + 1) % sides, side)
    return np.asarray(edge_at[side, cell])


def _in_rings(following: Array) -> tuple[Array, Array]:
    """The edges in the order in which they are met, and the ring of each."""
    unvisited = following.tolist()
    edges: list[int] = []
    lengths = []
    for start in range(len(unvisited)):
        before = len(edges)
        edge = start
        while (next_edge := unvisited[edge]) != NONE:
            edges.append(edge)
            unvisited[edge] = NONE
            edge = next_edge
        lengths.append(len(edges) - before)
    return np.array(edges, int), np.repeat(np.arange(len(lengths)), lengths)
