"""Tests of `render.schema`."""
