"""Tests of `render.export`."""
