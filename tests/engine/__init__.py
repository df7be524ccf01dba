"""Tests of `render.engine`."""
