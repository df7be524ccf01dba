"""Tests of `render.style`."""
