"""What the marks need in order to show text.

This package fills in facts such as `{last}`, reads the settings that choose a font, breaks
paragraphs into lines, and turns those lines into shapes. `render.draw.text` supplies the glyphs.
"""
