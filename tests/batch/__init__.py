"""Tests of `render.batch`."""
