"""What the marks need in order to show text.

`wording` holds a text as it was typed. It fills in `facts` such as `{last}`, and reads `markup`.
`fonts` has the settings that choose a typeface, `paragraphs` breaks the text into rows, and
`typesetting` turns lines into shapes. `render.draw.text` supplies the glyphs.
"""
