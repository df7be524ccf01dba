"""Cores and memory are measured truly, and a job that cannot fit is refused early."""

import os
import re
from pathlib import Path

import pytest

import render
from render.base import limits, resources
from tests.support.helpers import (
    not_on_windows,
    save,
)


@not_on_windows
@pytest.mark.parametrize(("quota", "expected"), [("max 100000", 6), ("250000 100000", 3)])
def test_the_default_jobs_respect_affinity_and_a_containers_quota(quota, expected, monkeypatch):
    save(quota, "cgroup/cpu.max")
    monkeypatch.setattr(resources, "_CGROUP", Path("cgroup"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(6)), raising=False)
    assert resources.cores() == expected


MILLION = {"simulation": {"choose": "manhattan", "limit": 1_000_000}}


@pytest.fixture
def cgroups(monkeypatch):
    monkeypatch.setattr(resources, "_CGROUP", Path("cgroup"))
    monkeypatch.setattr(resources, "_OWN_CGROUPS", Path("own"), raising=False)

    def write(membership, numbers):
        save(membership, "own")
        for name, text in numbers.items():
            save(str(text), f"cgroup/{name}")

    return write


@pytest.mark.parametrize(
    ("membership", "numbers"),
    [
        ("0::/", {"memory.max": 10**9, "memory.current": 9 * 10**8}),
        (
            "0::/a/b",
            {"a/b/memory.max": "max", "a/memory.max": 10**9, "a/memory.current": 9 * 10**8},
        ),
        (
            "0::/a",
            {
                "a/memory.max": 10**9,
                "a/memory.current": 10**9,
                "a/memory.stat": "anon 1\ninactive_file 100000000",
            },
        ),
        (
            "4:memory:/a",
            {"memory/a/memory.limit_in_bytes": 10**9, "memory/a/memory.usage_in_bytes": 9 * 10**8},
        ),
    ],
)
def test_free_memory_is_a_groups_limit_less_its_use(cgroups, membership, numbers):
    cgroups(membership, numbers)
    with pytest.raises(render.RenderError, match="and 100 MB is free"):
        render.frame(render.load("wavy"), 9000)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scene", "name"),
    [
        (MILLION, "a.pdf"),
        (
            {
                "simulation": {"choose": "manhattan", "limit": 200_000},
                "layers": [{"width": {"at": "along"}}],
            },
            "a.png",
        ),
        ({"simulation": {"kind": "factions"}, "layers": ["labels"]}, "a.svg"),
        (
            {"simulation": {"kind": "factions", "board": {"size": 1501}}, "layers": ["dots"]},
            "a.png",
        ),
    ],
)
@pytest.mark.long
def test_what_would_not_fit_is_refused_before_it_is_drawn(cgroups, scene, name):
    # Each of these peaks at over 600 MB.
    cgroups("0::/", {"memory.max": 350_000_000})
    with pytest.raises(render.RenderError, match="needs about"):
        render.write(render.load({**scene, "canvas": {"margin": 0}}), name, size=500)
    assert not Path(name).exists()


@pytest.mark.slow
def test_a_game_that_cannot_finish_says_so_early_with_a_limit_that_works(monkeypatch):
    monkeypatch.setattr(limits, "OTHER_SQUARES", limits.Limit(300_000_000, "squares"))
    queens = [{"name": name, "piece": "queen"} for name in "ab"]
    scene = render.load({"simulation": {"factions": queens, "limit": 1e6}})
    with pytest.warns(UserWarning) as caught, pytest.raises(render.RenderError) as failure:
        render.write(scene, "a.json")
    about, limit = re.search(r"about ([\d,]+): .* limit: (\d+)", str(caught[0].message)).groups()
    lasted = re.search(r"after ([\d,]+) pieces", str(failure.value))[1]
    assert int(about.replace(",", "")) == pytest.approx(int(lasted.replace(",", "")), rel=0.15)
    assert render.simulate(scene.set({"simulation.limit": limit})).facts["stop"] == "limit"
