"""Tests of `render.studio`."""
