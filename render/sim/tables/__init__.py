"""The user's own tables of numbers.

`numbers` is the value type by which a scene names or contains a table, and `reader` splits its text
into columns. `data` turns a table into the scene's `data`, which gives values to squares.
"""
