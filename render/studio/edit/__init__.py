"""Edits to a scene's text."""
