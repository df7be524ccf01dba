"""Fonts, and text as glyph outlines.

`faces` finds font files and reads what they offer. `directions` puts right-to-left text in order,
`runs` cuts a line further by script and font, and `glyphs` shapes each run with HarfBuzz.
`tex` reads a formula, `tex_spacing` adjusts it, and `mathematics` typesets it. `mathml_text` spells
it as plain text. `lettering` makes an image of some words, for a scene's `data`.
"""
