"""Tests of `render.draw`."""
