import os

import pytest
from hypothesis import HealthCheck, settings

_EVERY_PROFILE = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=120, derandomize=True, **_EVERY_PROFILE)
settings.register_profile("long", max_examples=10_000, **_EVERY_PROFILE)
settings.load_profile(os.environ.get("FUZZ", "quick"))


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RENDER_DEBUG", raising=False)
