"""Merges the arcs of a finely cut ribbon, which keeps a vector file small.

A channel that jumps along a move has the whole line cut into hundreds of arcs for each move, so
that the jump's place is known. In a vector file, only a cut at the jump itself is needed.
"""

from __future__ import annotations

from render.base.colour import Rgba
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple
from render.draw.geometry.curve import Curve
from render.draw.geometry.simplification import needed_points

# An arc that is shorter than this, both in moves and in cells, is a sliver: it only holds a jump.
_SLIVER = 0.003


class StyledSpans(NamedTuple):
    """Consecutive stretches of a curve. Each array has a value for both ends of each stretch."""

    # In moves.
    spans: Array
    colours: Rgba
    # In cells.
    widths: Array

    def merged(self, curve: Curve) -> StyledSpans:
        """Return fewer stretches that look the same, each of which is still a single Bézier."""
        bezier_ends = curve.knots(self.spans[0, 0], self.spans[-1, 1])
        return self._simplified(bezier_ends)._without_slivers(curve, bezier_ends)

    def _simplified(self, bezier_ends: Array) -> StyledSpans:
        """Join the stretches across which interpolation gives the same colours and widths."""
        width_levels = self.widths * (255 / max(self.widths.max(), 1e-9))
        levels = np.concatenate([self.colours, width_levels[..., None]], axis=2, dtype=np.float32)
        positions = self.spans.ravel()
        anchors = np.isin(positions, bezier_ends)
        is_needed = needed_points(positions, levels.reshape(-1, 5), anchors).reshape(-1, 2)
        return self._joined(is_needed[:, 0] | np.roll(is_needed[:, 1], 1))

    def _without_slivers(self, curve: Curve, bezier_ends: Array) -> StyledSpans:
        """Turn each sliver into a clean edge, by stretching the arc before it over it."""
        starts, ends = self.spans.T
        lengths = np.hypot(*(curve.point(ends) - curve.point(starts)).T)
        is_sliver = np.maximum(ends - starts, lengths) < _SLIVER
        is_sliver &= np.abs(self.widths[:, 1] - np.roll(self.widths[:, 1], 1)) < 2 * _SLIVER
        # A sliver at an end of a Bézier may give a round end its colour, and so it stays.
        is_first, is_last = np.isin(self.spans, bezier_ends).T
        colours = self.colours.copy()
        colours[is_sliver & is_first, 1] = colours[is_sliver & is_first, 0]
        colours[is_sliver & is_last, 0] = colours[is_sliver & is_last, 1]
        # Of a long row of slivers, one stays in each short stretch of the move.
        in_row = np.flatnonzero(is_sliver & np.roll(is_sliver, 1))
        opens = ~is_sliver | is_first | is_last
        opens[in_row] |= starts[in_row] // _SLIVER != starts[in_row - 1] // _SLIVER
        return self._joined(opens)._replace(colours=colours[opens])

    def _joined(self, opens: Array) -> StyledSpans:
        """Join each stretch to the previous one, except where the mask `opens` is true."""
        firsts = np.flatnonzero(opens)
        lasts = np.append(firsts[1:], len(opens)) - 1
        rows = np.stack([firsts, lasts], axis=1)
        return StyledSpans(*(column[rows, [0, 1]] for column in self))
