"""Pictures as PDF and SVG.

`pdf` draws with cairo, and `svg` writes its own text with the helpers in `svg_syntax`. Both use
`overlays` for effects, and `substitutes` for erased casings and seamless cells, none of which the
formats can express. `compact_grain` keeps the grain of a large PDF small, and
`ink_overlays` keeps a glow's colours in CMYK. Those two embed their images through `jpegs`.
"""
