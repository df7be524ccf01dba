"""Shapes in page coordinates."""
