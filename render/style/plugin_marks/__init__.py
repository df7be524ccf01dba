"""The marks that users write in Python, with `render.mark`.

`layer` makes a `Layer` class from such a function. `drawing` is the public `Drawing` that the
function is given. It checks each call with `arguments`, and keeps it as `items`, which become the
engine's shapes.
"""
