"""Tests of `render.cli`."""
