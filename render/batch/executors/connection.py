"""Connects to a Dask cluster, and checks that it runs our versions of Dask and of this program.

Tasks are pickled, and a pickle names the module of each function and class in it. Modules move
between versions, so another version cannot even unpickle a task. The checks here therefore send
nothing that names one of our modules. They compare `VERSION`, so it must change when modules move.

A worker that joins later is checked by each task that it is given. If it cannot unpickle the task,
it exits, and Dask gives the task to another worker.
"""

from __future__ import annotations

import logging
import time
import warnings
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import Any
from urllib.parse import urlsplit

from render.base.errors import RenderError, SceneError
from render.base.progress import listener
from render.version import VERSION

CONNECT_SECONDS = 4
# How long to wait for a worker to join a scheduler that has none.
_FIRST_WORKER_SECONDS = 8


def connect(address: str) -> Any:
    """Return a Dask client of the scheduler at `address`, once the cluster has been checked."""
    try:
        import distributed
    except ImportError:
        fix = 'install the cluster extra: in a checkout, run .venv/bin/pip install ".[cluster]"'
        raise SceneError("--scheduler needs Dask, which is not installed", fix) from None
    logging.disable()  # Dask and its libraries log tracebacks when a connection drops.
    if not _is_address(address):
        raise SceneError(f"{address} is not an address", "write it like tcp://HOST:8786")
    listener().progress(f"connecting to {address}", 0, 1)
    # Dask warns of any versions that differ. That is passed on only if our own checks find nothing.
    with warnings.catch_warnings(record=True) as caught:
        client = _checked_client(distributed.Client, address, version("distributed"))
    for warning in caught:
        warnings.warn(warning.message, stacklevel=1)
    return client


def _is_address(address: str) -> bool:
    """Return whether text has a host and a port, after any protocol."""
    try:
        parts = urlsplit(address if "://" in address else f"tcp://{address}")
        return parts.port is not None
    except ValueError:
        return False


def _checked_client(make_client: Any, address: str, dask_version: str) -> Any:
    """Connect to a scheduler, and refuse a cluster that runs other versions."""
    try:
        client = make_client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        fix = "check the address, and that dask scheduler is running there"
        raise RenderError(f"cannot reach a Dask scheduler at {address}", fix) from None
    except Exception:  # A much older Dask, or some other program, may fail in any way.
        cause = f"cannot reach a Dask scheduler at {address} that works with Dask {dask_version}"
        fix = f"check the address, or run this there: pip install distributed=={dask_version}"
        raise RenderError(cause, fix) from None
    try:
        _require_same_dask(client, address)
        _require_same_on_workers(client)
        _require_same_on_scheduler(client, address)
    except BaseException:
        client.close(timeout=CONNECT_SECONDS)
        raise
    return client


def _require_same_dask(client: Any, address: str) -> None:
    """Wait for a first worker, and refuse a scheduler or a worker with another version of Dask."""
    versions = client.get_versions()
    ours = versions["client"]["packages"]["distributed"]

    def require_same(who: str, installed: Mapping[str, Any]) -> None:
        theirs = installed["packages"]["distributed"]
        if theirs != ours:
            fix = f"install the same everywhere: pip install distributed=={ours}"
            raise RenderError(f"{who} has Dask {theirs}, and this machine has {ours}", fix)

    require_same(f"the scheduler at {address}", versions["scheduler"])
    deadline = time.monotonic() + _FIRST_WORKER_SECONDS
    while not versions["workers"]:
        if time.monotonic() > deadline:
            fix = f"start one, with Dask {ours}: dask worker {address}"
            raise RenderError(f"the scheduler at {address} has no workers", fix)
        time.sleep(0.1)
        versions = client.get_versions()
    for worker, installed in versions["workers"].items():
        require_same(f"the worker {worker}", installed)


def _require_same_on_workers(client: Any) -> None:
    """Refuse a cluster in which any worker has another version of this program, or none."""
    for worker, theirs in client.run(_version_reader()).items():
        require_version(worker, theirs, VERSION)


def _require_same_on_scheduler(client: Any, address: str) -> None:
    """Refuse a scheduler with another version of this program, since it unpickles tasks too."""
    theirs = client.run_on_scheduler(_version_reader())
    if theirs != VERSION:
        cause = f"the scheduler at {address} {_describe(theirs)}, and this is version {VERSION}"
        raise RenderError(cause, "install the same version on the scheduler")


def require_version(worker: str, worker_version: str, client_version: str) -> None:
    """Refuse a worker whose version of this program is not the client's."""
    if worker_version != client_version:
        problem = _describe(worker_version)
        cause = f"the worker {worker} {problem}, and this is version {client_version}"
        raise RenderError(cause, "install the same version on every worker")


def _version_reader() -> Callable[[], str]:
    """Return a function that gives the version of this program wherever it runs, or "none"."""

    # A nested function is pickled as its code, and not by its name, so any machine can run it. It
    # must use no global of this module.
    def installed_version() -> str:
        try:
            return str(__import__("render").__version__)
        except (ImportError, AttributeError):
            return "none"

    return installed_version


def _describe(theirs: str) -> str:
    return "does not have render" if theirs == "none" else f"has render version {theirs}"
