"""A JSON-RPC client for a child process, with newline-delimited messages on stdin and stdout."""

import asyncio
import itertools
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, cast

from band.concurrency import Tasks, wait_for_first
from band.engines.processes import Environment, process_tree
from band.protocol.redaction import redact

logger = logging.getLogger(__name__)

MAX_LINE_BYTES = 64 * 1024 * 1024
MAX_STDERR_BYTES = 4096
# A descendant can hold the pipe open, so output is read for only this long after the child exits.
DRAIN_SECONDS = 0.25
EXIT_GRACE_SECONDS = 1.0

METHOD_NOT_FOUND = -32601
INTERNAL_ERROR = -32603

_STDIN_FD, _STDOUT_FD = 0, 1

Json = dict[str, Any]
RequestHandler = Callable[[str, Json], Awaitable[object]]
"""Handles a request's method and parameters. Returns the result or raises `RpcError`."""
NotificationHandler = Callable[[str, Json], None]
"""Called for each notification in order, before `request` returns any later response."""


class RpcError(Exception):
    """A JSON-RPC error response, received from the child or sent to it."""

    def __init__(self, code: int, message: str, data: object = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data


class JsonRpcChild(asyncio.SubprocessProtocol):
    """Created by `spawn_json_rpc`. After the child exits, requests raise `ConnectionError`."""

    def __init__(self, on_request: RequestHandler, on_notification: NotificationHandler) -> None:
        self._on_request = on_request
        self._on_notification = on_notification
        self._request_ids = itertools.count(1)
        self._response_futures: dict[int, asyncio.Future[Any]] = {}
        self._handler_tasks = Tasks()
        self._line = bytearray()
        self._stderr_tail = b""
        self._has_exited = False
        self._disconnect_future: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    @property
    def is_alive(self) -> bool:
        return not self._has_exited and not self._disconnect_future.done()

    async def request(self, method: str, params: object = None) -> Any:
        id = next(self._request_ids)
        response = self._response_futures[id] = asyncio.get_running_loop().create_future()
        try:
            self._write_message({"id": id, "method": method, "params": params or {}})
            return await self.wait_for_result(response)
        finally:
            del self._response_futures[id]

    def notify(self, method: str, params: object = None) -> None:
        self._write_message({"method": method, "params": params or {}})

    async def wait_for_result(self, future: asyncio.Future[Any]) -> Any:
        """Return the result of `future`, or raise `ConnectionError` if the child exits first."""
        await wait_for_first(future, self._disconnect_future, return_exceptions=True)
        if future.done():
            return future.result()
        stderr_tail = redact(self._stderr_tail.decode(errors="replace"))
        raise ConnectionError(f"The child process exited. Tail of its stderr: {stderr_tail}")

    async def close(self) -> None:
        """Close stdin, which signals the child to save its state and exit."""
        self._stdin_transport.close()
        await self._handler_tasks.cancel()
        await asyncio.wait([self._disconnect_future], timeout=EXIT_GRACE_SECONDS)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        stdin_transport = cast(asyncio.SubprocessTransport, transport).get_pipe_transport(_STDIN_FD)
        self._stdin_transport = cast(asyncio.WriteTransport, stdin_transport)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd != _STDOUT_FD:
            self._stderr_tail = (self._stderr_tail + data)[-MAX_STDERR_BYTES:]
        elif not self._disconnect_future.done():
            *line_tails, partial_line = data.split(b"\n")
            for line_tail in line_tails:
                line, self._line = self._line + line_tail, bytearray()
                self._dispatch_line(line)
            self._line += partial_line
            if len(self._line) > MAX_LINE_BYTES:
                logger.error("A child process wrote a line of over %d bytes.", MAX_LINE_BYTES)
                self._mark_disconnected()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == _STDOUT_FD:
            self._mark_disconnected()

    def process_exited(self) -> None:
        self._has_exited = True
        asyncio.get_running_loop().call_later(DRAIN_SECONDS, self._mark_disconnected)

    def _mark_disconnected(self) -> None:
        if not self._disconnect_future.done():
            self._disconnect_future.set_result(None)

    def _write_message(self, message: Json) -> None:
        if not self._stdin_transport.is_closing():
            self._stdin_transport.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def _dispatch_line(self, line: bytearray) -> None:
        try:
            message = json.loads(line.decode(errors="replace"))
        except (ValueError, RecursionError):
            message = None
        match message:
            case {"method": str(method), "id": int(id) | str(id)}:
                self._handler_tasks.spawn(
                    self._handle_request(id, method, message.get("params") or {})
                )
            case {"method": str(method)}:
                try:
                    self._on_notification(method, message.get("params") or {})
                except Exception:
                    logger.exception(
                        "Failed to handle a %s notification from a child process", method
                    )
            case {"id": int(id)} if (
                id in self._response_futures and not self._response_futures[id].done()
            ):
                _resolve_response(self._response_futures[id], message)
            case _:
                skipped_line = redact(line[:MAX_STDERR_BYTES].decode(errors="replace"))
                logger.debug("Skipped a line from a child process: %s", skipped_line)

    async def _handle_request(self, id: int | str, method: str, params: Json) -> None:
        try:
            self._write_message({"id": id, "result": await self._on_request(method, params)})
        except RpcError as error:
            self._write_message({"id": id, "error": {"code": error.code, "message": str(error)}})
        except Exception as error:
            logger.exception("Failed to handle a %s request from a child process", method)
            error_object = {"code": INTERNAL_ERROR, "message": type(error).__name__}
            self._write_message({"id": id, "error": error_object})


def _resolve_response(response: asyncio.Future[Any], message: Json) -> None:
    match message.get("error"):
        case None:
            response.set_result(message.get("result"))
        case {"code": int(code), "message": str(text), **extra_fields}:
            response.set_exception(RpcError(code, text, extra_fields.get("data")))
        case malformed_error:
            response.set_exception(RpcError(INTERNAL_ERROR, str(malformed_error)))


@asynccontextmanager
async def spawn_json_rpc(
    command: Sequence[str],
    *,
    cwd: Path,
    environment: Environment,
    on_request: RequestHandler,
    on_notification: NotificationHandler,
) -> AsyncIterator[JsonRpcChild]:
    """Run `command` within this block, and terminate its process tree on exit."""
    transport = None
    try:
        async with process_tree(environment) as marked_environment:
            transport, rpc_child = await asyncio.get_running_loop().subprocess_exec(
                lambda: JsonRpcChild(on_request, on_notification),
                *command,
                cwd=cwd,
                env={**marked_environment, "PWD": str(cwd)},
                # Ctrl+C must reach only the parent process, which may finish its turn first.
                start_new_session=True,
            )
            try:
                yield rpc_child
            finally:
                await rpc_child.close()
    finally:
        if transport:
            transport.close()
