"""Curves, paths and polygons."""
