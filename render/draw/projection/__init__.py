"""Shapes converted to page coordinates, which is the first step of every backend.

There are three projected forms: `Segments` for straight strokes and `PageInstances` for copies of
outlines, both in `segments`, and `PagePaths` in `page_paths` for everything else. `ribbons` turns a
ribbon into such paths, at the places that `cuts` chooses. `parts` treats the three forms alike.
"""
