"""Tests of `render.scene`."""
