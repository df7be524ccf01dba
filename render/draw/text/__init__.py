"""Fonts, and text as glyph outlines.

`faces` finds font files and reads what they offer. `runs` cuts a line by direction, script and
font, and `glyphs` shapes each run with HarfBuzz.
"""
