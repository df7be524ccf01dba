"""Helpers that the tests share. There are no tests in here."""
