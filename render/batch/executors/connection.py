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
from collections.abc import Callable, Mapping
from typing import Any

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
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        fix = 'install the cluster extra: in a checkout, run .venv/bin/pip install ".[cluster]"'
        raise SceneError("--scheduler needs Dask, which is not installed", fix) from None
    logging.disable()  # Dask and its libraries log tracebacks when a connection drops.
    try:
        get_address_host_port(address)
    except (ValueError, TypeError, NotImplementedError):
        raise SceneError(f"{address} is not an address", "write it like tcp://HOST:8786") from None
    listener().progress(f"connecting to {address}", 0, 1)
    make_client: Any = distributed.Client
    try:
        _require_same_dask(address)
        client = make_client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except RenderError:
        raise
    except Exception:  # Whatever is listening at that address may fail in any way.
        fix = "check the address, and that dask scheduler is running there"
        raise RenderError(f"cannot reach a Dask scheduler at {address}", fix) from None
    try:
        _require_same_on_workers(client)
        _require_same_on_scheduler(client, address)
    except BaseException:
        client.close(timeout=CONNECT_SECONDS)
        raise
    return client


def _require_same_dask(address: str) -> None:
    """Wait for a first worker, and refuse a scheduler or a worker with another version of Dask.

    This uses plain messages, which every version answers. A `Client` of another version would break
    without saying why.
    """
    import asyncio

    import distributed
    from distributed.security import Security
    from distributed.versions import get_versions

    ours = get_versions()["packages"]["distributed"]

    def require_same(who: str, versions: Mapping[str, Any]) -> None:
        theirs = versions["packages"]["distributed"]
        if theirs != ours:
            fix = f"install the same everywhere: pip install distributed=={ours}"
            raise RenderError(f"{who} has Dask {theirs}, and this machine has {ours}", fix)

    async def ask_everyone() -> None:
        security: Any = Security
        rpc: Any = distributed.rpc
        arguments = security().get_connection_args("client")
        async with rpc(address, timeout=CONNECT_SECONDS, connection_args=arguments) as scheduler:
            require_same(f"the scheduler at {address}", await scheduler.versions())
            deadline = time.monotonic() + _FIRST_WORKER_SECONDS
            question = {"msg": {"op": "versions"}, "on_error": "ignore"}
            while not (workers := await scheduler.broadcast(**question)):
                if time.monotonic() > deadline:
                    fix = f"start one, with Dask {ours}: dask worker {address}"
                    raise RenderError(f"the scheduler at {address} has no workers", fix)
                await asyncio.sleep(0.1)
            for worker, versions in workers.items():
                require_same(f"the worker {worker}", versions)

    asyncio.run(asyncio.wait_for(ask_everyone(), 2 * (CONNECT_SECONDS + _FIRST_WORKER_SECONDS)))


def _require_same_on_workers(client: Any) -> None:
    """Refuse a cluster in which any worker has another version of this program, or none."""
    for worker, version in client.run(_version_reader()).items():
        require_version(worker, version, VERSION)


def _require_same_on_scheduler(client: Any, address: str) -> None:
    """Refuse a scheduler with another version of this program, since it unpickles tasks too."""
    version = client.run_on_scheduler(_version_reader())
    if version != VERSION:
        cause = f"the scheduler at {address} {_describe(version)}, and this is version {VERSION}"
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


def _describe(version: str) -> str:
    return "does not have render" if version == "none" else f"has render version {version}"
