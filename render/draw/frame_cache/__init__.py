"""Caches that carry work from one frame of a film to the next.

`compositor.Compositor` makes the frames. It gives each changing group the first `GroupCache` that
suits it: `append` for shapes that only grow, `growing_ribbon` for curved lines that do, and
`recolour` and `ribbon` for lines that only change colour. `workload` chooses the rasteriser.
"""
