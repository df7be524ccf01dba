"""The user's own numbers: tables, arrays and pictures.

`numbers` is the value type by which a scene names or contains a table, and `reader` splits its text
into columns. `arrays` takes tables from Python. `picture` lays a picture on the board, and
`area_means` averages it under each cell. `data` turns a table or a picture into the scene's `data`,
which gives values to squares.
"""
