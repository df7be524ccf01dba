"""How much the samplers blur small cells, whose regular patterns would otherwise make moiré."""

from __future__ import annotations

from render.base.lazy import Array, np

# Cell sizes in pixels. Edges are exact above the first, and soften gradually towards the second.
SHARP_FROM = 3.5
_SOFT_BELOW = 1.5


def softness(cell_size: Array | float) -> Array:
    """Return how much of the full blur, from 0 to 1, cells of this many pixels need."""
    return np.asarray(np.clip((SHARP_FROM - cell_size) / (SHARP_FROM - _SOFT_BELOW), 0, 1))
