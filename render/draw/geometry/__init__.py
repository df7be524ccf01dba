"""Geometry that does not depend on any backend.

`curve` is the smoothed line through a walk. `paths` holds figures of lines and Béziers as arrays.
`envelope` outlines a line of varying width, and `polygons` offsets and hatches areas.
`simplification` thins out the points of a sampled function.
"""
