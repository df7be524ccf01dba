"""Repeats a layer's shapes: round a pivot for a symmetry, and across the page for a wrap.

`symmetry` and `tiling` make the repeated shapes. Where copies must interact, item by item, they are
joined into one shape by `joining`. Otherwise they become a `Copies`, which holds the original once.
`views` works out how the backends draw that. Before any of this, `translucency` moves an alpha that
all of a shape shares into the opacity of its group. `amounts` measures shapes for the limits.
"""
