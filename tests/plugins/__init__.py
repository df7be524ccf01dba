"""Tests of users' own marks, fields and functions."""
