"""Fixtures, markers and settings that apply to every test."""

import gc
import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from tests.support.effort import IS_LONG

# As in the command. This must come before numpy's import: idle BLAS threads spin, and waste a core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# A test that loaded what another had saved would not test the kernels.
os.environ["RENDER_GAMES"] = "none"

# So that a failed check against a release shows which names are missing.
pytest.register_assert_rewrite("tests.support.frozen")

_EVERY_PROFILE = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=120, derandomize=True, **_EVERY_PROFILE)
settings.register_profile("long", max_examples=10_000, **_EVERY_PROFILE)
settings.load_profile(os.environ.get("FUZZ", "quick"))


@pytest.hookimpl(tryfirst=True)  # before -m selects by marker
def pytest_collection_modifyitems(items):
    """Mark the tests of other programs as `slow`, and drop the `long` tests from a usual run."""
    if not IS_LONG:
        items[:] = [item for item in items if not item.get_closest_marker("long")]
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")
        if "real_profile" in item.fixturenames:
            item.add_marker("ghostscript")
        if item.get_closest_marker("browser") or item.get_closest_marker("ghostscript"):
            item.add_marker("slow")


def pytest_collection_finish():
    """Spare the garbage collector from scanning the libraries and the tests again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True, scope="module")
def with_little_to_collect():
    """Freeze what earlier tests loaded, such as numba, since every new shot collects garbage."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Run each test in a folder of its own, away from the user's cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("RENDER_DEBUG", raising=False)


@pytest.fixture(scope="module")
def browser():
    """A Chromium that the tests of one file share."""
    from tests.support.browser import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def tab(browser, request):
    """A browser tab, of a laptop's size by default. It must reach only the studio."""
    options = getattr(request, "param", {"viewport": {"width": 1100, "height": 700}})
    context, problems = browser.new_context(**options), []
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda r: "//127.0.0.1:" in r.url or problems.append(r.url))
    yield page
    context.close()
    assert problems == []


@pytest.fixture(autouse=True)
def with_no_slow_kernels(monkeypatch, request):
    """Fail if a kernel needs numba's slower fallback, which a user would get without a word."""

    def fail(kernel, _):
        pytest.fail(f"{kernel.__name__} does not compile without reference counts")

    if request.path.name != "test_jit.py":
        monkeypatch.setattr("render.base.jit._with_public_options", fail)


@pytest.fixture
def real_profile():
    """Copy a real CMYK profile into the test's folder. Such a test may also run Ghostscript."""
    from tests.support.separations import profile_path

    return shutil.copy(profile_path(), "swop.icc")
