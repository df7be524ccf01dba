"""Pictures as PDF and SVG.

`pdf` draws with cairo, and `svg` writes its own text with the helpers in `svg_syntax`. Both use
`substitutes` for what the formats cannot express: effects, erased casings and seamless cells.
"""
