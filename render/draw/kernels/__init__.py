"""Loops over pixels, which only ever run compiled. Each has a plain twin that it is held against.

They allocate nothing. A pixel is one word: premultiplied blue, green, red and alpha.
"""
