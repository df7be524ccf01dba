"""Fonts and shaped text."""
