"""Kernels are compiled only when that pays, and their cache is never stale or in the way."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from render.base.jit import Kernel
from tests.support.helpers import (
    run_process,
)

pytestmark = pytest.mark.slow


def test_a_small_scene_never_waits_for_a_compiler():
    for scene in ("wavy", "red-black"):
        done = run_process(scene, "--size", 50, "-o", "a.png", env={"PYTHONPROFILEIMPORTTIME": "1"})
        assert "numpy" in done.stderr
        assert "numba" not in done.stderr


LONG_WALK = ["--set", "simulation={choose: manhattan, limit: 50000}", "--format", "json", "wavy"]


@pytest.fixture(scope="module")
def filled_cache(tmp_path_factory):
    """A folder in which numba has cached the walk's kernel."""
    folder = tmp_path_factory.mktemp("numba")
    run_process(*LONG_WALK, env={"NUMBA_CACHE_DIR": str(folder / "cache")}, cwd=folder)
    return folder / "cache"


@pytest.mark.parametrize("damage", ["emptied", "a folder"])
@pytest.mark.long
def test_a_damaged_cache_of_compiled_code_is_no_obstacle(damage, filled_cache):
    shutil.copytree(filled_cache, "cache")
    cached = list(Path("cache").rglob("*.nb?"))
    assert cached
    for path in cached:
        path.unlink()
        path.mkdir() if damage == "a folder" else path.touch()
    done = run_process(*LONG_WALK, env={"NUMBA_CACHE_DIR": "cache"})
    assert "limit of 50000 moves" in done.stderr


@pytest.mark.long
def test_compiled_code_is_not_kept_when_a_helper_or_a_constant_elsewhere_changes():
    Path("my_kernel.py").write_text(
        "from my_helper import helper\ndef kernel(n):\n    return helper(n)\n"
    )
    script = (
        "from my_kernel import kernel; from render.base.jit import Kernel;"
        "print(Kernel(kernel)(10, big=True))"
    )

    def result(operator, constant):
        Path("my_constant.py").write_text(f"N = {constant}\n")
        Path("my_helper.py").write_text(
            f"from my_constant import N\ndef helper(n):\n    return n {operator} N\n"
        )
        environment = {**os.environ, "NUMBA_CACHE_DIR": "cache"}
        return int(subprocess.check_output([sys.executable, "-B", "-c", script], env=environment))

    assert [result("+", 2), result("*", 2), result("*", 3)] == [12, 20, 30]
    assert list(Path("cache").rglob("*.nbc"))


def square(n):
    return n * n


def sum_of_squares(count):
    total = 0
    for n in range(1, count + 1):
        total += square(n)
    return total


def test_kernels_still_compile_if_numba_drops_its_private_options(monkeypatch):
    import numba.extending

    refused = []

    def without_private_options(decorator):
        def decorate(*arguments, **options):
            if "_nrt" in options:  # Under another name, numba itself refuses it when it compiles.
                refused.append(decorator)
                options["_dropped"] = options.pop("_nrt")
            return decorator(*arguments, **options)

        return decorate

    for module, name in ((numba, "njit"), (numba.extending, "register_jitable")):
        monkeypatch.setattr(module, name, without_private_options(getattr(module, name)))
    assert Kernel(sum_of_squares)(24, big=True) == 70**2
    assert len(set(refused)) == 2
