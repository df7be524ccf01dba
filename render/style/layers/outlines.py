"""Traces the exact outlines of groups of cells (boundary following).

A side of a cell is an *edge* if the cell across it is not in the same group. Each edge runs with
its own cell on the left, and leads to the next edge around the corner at its end. Following the
edges gives closed *rings*: counter-clockwise around a patch, and clockwise around each of its
holes. Two cells that only touch at a corner are kept apart.
"""

from __future__ import annotations

from render.base.lattices import Cells, Lattice
from render.base.lazy import Array, np
from render.draw.geometry.paths import Polylines, group_starts
from render.sim.analysis.patches import NONE, same_owner_neighbours


def trace_outlines(cells: Cells, groups: Array, lattice: Lattice) -> Polylines:
    """Return the rings around groups of cells, with one figure for each group.

    `groups` has the index of each cell's group. A figure is a set of rings that are filled as one
    shape, and its first ring is an outer one.
    """
    side_count = len(lattice.corners)
    # Sides × cells: the cell of the same group that is across each side, or NONE.
    across = same_owner_neighbours(cells, groups, lattice.neighbours)

    # The edges are listed from the bottom up, so that each group's first edge is on its outside.
    cell_order = np.lexsort((cells[:, 1], groups))
    # Side 0 is at the top of a cell, so starting half way round puts a bottom side first.
    side_order = np.roll(np.arange(side_count), -(side_count // 2))
    is_edge = across[side_order][:, cell_order] == NONE
    cell_ranks, side_ranks = np.nonzero(is_edge.T)
    cell_of_edge = cell_order[cell_ranks]
    side_of_edge = side_order[side_ranks]
    next_edges = _next_edges(across, cell_of_edge, side_of_edge)
    edges, rings = _follow_rings(next_edges)

    # Only an edge that turns from the edge before it starts at a corner of the ring.
    starts_at_corner = np.empty(len(cell_of_edge), bool)
    starts_at_corner[next_edges] = side_of_edge[next_edges] != side_of_edge
    is_kept = starts_at_corner[edges]
    rings = rings[is_kept]
    edges = edges[is_kept]

    # Each ring is closed by repeating its first corner at its end.
    ring_starts = group_starts(rings)
    first_edges = edges[ring_starts[:-1]]
    figures = groups[cell_of_edge[first_edges]]
    edges = np.insert(edges, ring_starts[1:], first_edges)
    centres = lattice.to_plane(cells[cell_of_edge[edges]])
    points = centres + np.array(lattice.corners)[side_of_edge[edges]]
    return Polylines(points, ring_starts + np.arange(len(ring_starts)), figures)


def _next_edges(across: Array, cell: Array, side: Array) -> Array:
    """Return the index of the edge that follows each edge, which is given by its cell and side.

    The search goes around the corner at the edge's end, from cell to cell, until a side is an edge.
    """
    side_count = len(across)
    edge_at = np.empty(across.shape, np.int32)
    edge_at[side, cell] = np.arange(len(cell))
    side = (side + 1) % side_count
    # At most four cells meet at a corner, and one is outside the group, so two crossings suffice.
    for _ in range(2):
        neighbour = across[side, cell]
        is_inner = neighbour != NONE
        cell = np.where(is_inner, neighbour, cell)
        side = np.where(is_inner, (side + side_count // 2 + 1) % side_count, side)
    return np.asarray(edge_at[side, cell])


def _follow_rings(next_edges: Array) -> tuple[Array, Array]:
    """Return the edges in order around each ring in turn, and a number for each edge's ring."""
    # An edge's entry becomes NONE once the edge has been used.
    successors = next_edges.tolist()
    edges: list[int] = []
    lengths = []
    for start in range(len(successors)):
        count_before = len(edges)
        edge = start
        while (next_edge := successors[edge]) != NONE:
            edges.append(edge)
            successors[edge] = NONE
            edge = next_edge
        lengths.append(len(edges) - count_before)
    return np.array(edges, int), np.repeat(np.arange(len(lengths)), lengths)
