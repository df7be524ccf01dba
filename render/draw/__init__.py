"""Turns pictures into pixels, vectors and pen strokes. No other package uses cairo.

Start with `picture`: a picture is a stack of groups, each of which holds shapes and a `Viewport`
that places them on the page. `projection` converts shapes to page coordinates, and one of three
backends then draws them: `raster`, `vector` or `plotter`. `frame_cache` reuses work between the
frames of a film. `geometry`, `cells`, `text`, `effects`, `repeats` and `kernels` support these.
This package knows nothing about scenes or simulations.
"""
