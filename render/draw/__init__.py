"""Shapes to pixels or vectors. Only here is cairo used.

Pixels are rows × columns × 4 bytes, in cairo's order: premultiplied blue, green, red, alpha.
"""
