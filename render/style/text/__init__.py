"""Fonts, facts and paragraphs."""
