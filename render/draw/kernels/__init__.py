"""Loops over pixels, which only ever run compiled by numba.

Each kernel is tested against the same work done by cairo or numpy. `lines` draws strokes, `arcs`
ribbons, `stamps` repeated outlines and `cells` grids, with `slanted` for those that are not
upright. `effects` has the inner loops of glow and grain, and `blend` has the pixel arithmetic that
the others use.

Kernels allocate nothing, so callers pass in scratch arrays. A pixel is one 32-bit word of
premultiplied blue, green, red and alpha.
"""
