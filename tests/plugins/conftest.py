"""Gives each test an empty registry of plugins."""

import pytest

from render.plugins import registry


@pytest.fixture(autouse=True)
def with_no_plugins(monkeypatch):
    monkeypatch.setattr(registry, "_state", registry._Registry())
