"""Grids of cells at any zoom."""
