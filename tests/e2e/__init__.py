"""Tests of the whole command and the whole API, which belong to no one package."""
