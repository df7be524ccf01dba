"""Pictures as pixels.

`painter.Painter` paints any tile of a picture. It asks a `rasteriser.Rasteriser` for every
operation that has both a plain and a compiled form. `cairo_backend` draws shapes with cairo,
through the helpers in `cairo_context`, which PDF also uses. `compiled_backend` hands the shapes
that are slow in cairo to the numba kernels, with `compiled_cells` for grids. `copies` composites
the copies of a symmetry or a wrap.
"""
