"""Shapes converted to page coordinates, which is the first step of every backend.

There are three projected forms: `Segments` for straight strokes and `PageInstances` for copies of
outlines, both in `segments`, and `PagePaths` in `page_paths` for everything else. `ribbons` cuts a
ribbon into such paths, and `parts` treats the three forms alike.
"""
