"""Reaching a Dask cluster, and making sure that all of it runs the same versions as we do."""

from __future__ import annotations

import logging
import time
from collections.abc import Mapping
from typing import Any

from render.base.errors import RenderError, SceneError
from render.base.progress import listener
from render.version import VERSION

CONNECT_SECONDS = 4
_FIRST_WORKER_SECONDS = 8


def connected(address: str) -> Any:
    """A client of the scheduler."""
    try:
        import distributed
        from distributed.comm.addressing import get_address_host_port
    except ImportError:
        fix = 'install the cluster extra: in a checkout, run .venv/bin/pip install ".[cluster]"'
        raise SceneError("--scheduler needs Dask, which is not installed", fix) from None
    logging.disable()  # Dask and its libraries log tracebacks when a link drops
    try:
        get_address_host_port(address)
    except (ValueError, TypeError, NotImplementedError):
        raise SceneError(f"{address} is not an address", "write it like tcp://HOST:8786") from None
    listener().progress(f"connecting to {address}", 0, 1)
    connect: Any = distributed.Client
    try:
        _check_dask(address)
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except RenderError:
        raise
    except Exception:  # whatever answers there, if anything, fails in its own way
        fix = "check the address, and that dask scheduler is running there"
        raise RenderError(f"cannot reach a Dask scheduler at {address}", fix) from None
    try:
        _check_render(client)
    except BaseException:
        client.close(timeout=CONNECT_SECONDS)
        raise
    return client


def _check_dask(address: str) -> None:
    """By plain messages, which every version answers: a client of another version just breaks."""
    import asyncio

    import distributed
    from distributed.security import Security
    from distributed.versions import get_versions

    ours = get_versions()["packages"]["distributed"]
    same_dask = f"install the same everywhere: pip install distributed=={ours}"

    def require_same(who: str, versions: Mapping[str, Any]) -> None:
        theirs = versions["packages"]["distributed"]
        if theirs != ours:
            raise RenderError(f"{who} has Dask {theirs}, and this machine has {ours}", same_dask)

    async def ask() -> None:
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

    asyncio.run(asyncio.wait_for(ask(), 2 * (CONNECT_SECONDS + _FIRST_WORKER_SECONDS)))


def _check_render(client: Any) -> None:
    def installed() -> str:  # nested, so that it travels whole to a worker without render
        try:
            return str(__import__("render").__version__)
        except (ImportError, AttributeError):
            return "none"

    for worker, version in client.run(installed).items():
        require_version(worker, version, VERSION)


def require_version(worker: str, theirs: str, ours: str) -> None:
    if theirs != ours:
        has = "does not have render" if theirs == "none" else f"has render version {theirs}"
        fix = "install the same version on every worker"
        raise RenderError(f"the worker {worker} {has}, and this is version {ours}", fix)
