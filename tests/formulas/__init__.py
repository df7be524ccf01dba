"""Tests of `render.formulas`."""
