"""Tests of `render.sim`."""
