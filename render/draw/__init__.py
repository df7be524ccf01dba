"""Shapes to pixels or vectors. Only here is cairo used."""
