"""How much the tests try. The usual run takes a sample of the cases, and FUZZ=long takes all."""

import os

import pytest

IS_LONG = os.environ.get("FUZZ") == "long"


def seeds(usual, long):
    """Return the seeds of a property test: `usual` of them, or `long` with FUZZ=long."""
    return range(long if IS_LONG else usual)


def only_if_long(*values):
    """Return a case for `parametrize` that only FUZZ=long runs."""
    return pytest.param(*values, marks=pytest.mark.long)
