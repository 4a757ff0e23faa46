"""Runs an in-process Parlant server on a loopback address."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from band.concurrency import wait_for_first
from band.config.urls import is_loopback
from band.errors import BandConfigError, ConfigValueError, require_extra

with require_extra("parlant"):
    import parlant.bin.server as parlant_program
    import parlant.sdk as parlant
    from parlant.core.background_tasks import BackgroundTaskService

    from band.engines.listener import LOOPBACK, serve_app

START_TIMEOUT_SECONDS = 120.0

_stop_event: ContextVar[asyncio.Event] = ContextVar("stop")
_original_serve_app = parlant_program.serve_app


class ServerPorts(NamedTuple):
    port: int
    tool_service_port: int


def reserve_server_ports(host: str | None = None) -> ServerPorts:
    """Return two currently free ports. Parlant's fixed defaults conflict between servers."""
    host = host or LOOPBACK
    address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with (
        socket.create_server((host, 0), family=address_family) as api_socket,
        socket.create_server((LOOPBACK, 0)) as tool_socket,
    ):
        return ServerPorts(api_socket.getsockname()[1], tool_socket.getsockname()[1])


async def _serve_app(container: Any, app: Any, host: str, port: int) -> None:
    """Replace Parlant's listener, which captures signals, cannot stop and allows any origin."""
    if stop_event := _stop_event.get(None):
        async with serve_app(app, host=host, port=port):
            await stop_event.wait()
        # Cancel the background tasks, or `__aexit__` would block on them.
        await container[BackgroundTaskService].cancel_all()
    else:
        await _original_serve_app(container, app, host, port)


parlant_program.serve_app = _serve_app


@asynccontextmanager
async def running_parlant_server(
    *, setup: Callable[[parlant.Server], Awaitable[object]] | None = None, **server_options: Any
) -> AsyncIterator[parlant.Server]:
    """A server that is ready within this block. The options are those of Parlant's `Server`.

    Create agents and guidelines in `setup`: Parlant evaluates them once, before it serves.
    """
    host = server_options.setdefault("host", LOOPBACK)
    if not is_loopback(host):
        raise ConfigValueError(
            f"`host` must be a loopback address, got {host!r}: the server has no authentication. "
            "For remote access, pass a `server` that has an authorization policy."
        )
    server = parlant.Server(**reserve_server_ports(host)._asdict() | server_options)
    stop_event = asyncio.Event()

    async def run_server() -> None:
        _stop_event.set(stop_event)
        try:
            async with server:  # Parlant starts serving in `__aexit__`.
                if setup:
                    await setup(server)
        except SystemExit as error:
            raise BandConfigError(
                "The Parlant server did not start. See its console output for the cause."
            ) from error

    server_task = asyncio.create_task(run_server())
    try:
        await wait_for_first(server_task, server.ready.wait(), asyncio.sleep(START_TIMEOUT_SECONDS))
        if not server.ready.is_set() and not server_task.done():
            raise BandConfigError(
                f"Parlant was not ready after {START_TIMEOUT_SECONDS:g} seconds. "
                "See its console output for the cause."
            )
        yield server
    finally:
        stop_event.set()
        if not server.ready.is_set():
            server_task.cancel()
        await asyncio.wait([server_task])
