"""Tests of `render.base`."""
