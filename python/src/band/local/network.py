"""The TCP listener, and the simulated network latency of each connection."""

import asyncio
import socket
import struct
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, cast

from starlette.types import ASGIApp
from uvicorn import Config
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol
from uvicorn.server import ServerState

HOST = "127.0.0.1"
KEEP_ALIVE_SECONDS = 300
MAX_FRAME_BYTES = 64 * 1024
HANDSHAKE_ROUND_TRIPS = 2  # Connection setup takes one round trip for TCP and one for TLS 1.3.

Data = bytes | bytearray | memoryview


class DelayLine:
    """One direction of a connection: runs callbacks after `delay` seconds, in FIFO order."""

    def __init__(self, delay: float, initial_delay: float = 0) -> None:
        self._loop = asyncio.get_running_loop()
        self._delay_seconds = delay
        self._opens_at = self._loop.time() + initial_delay
        self._callbacks: deque[Callable[[], None]] = deque()

    def schedule_callback(self, callback: Callable[[], None]) -> None:
        if not self._delay_seconds:
            callback()
            return
        # Timers with equal deadlines fire in any order, so each timer runs the oldest callback.
        self._callbacks.append(callback)
        deadline = max(self._loop.time(), self._opens_at) + self._delay_seconds
        self._loop.call_at(deadline, lambda: self._callbacks.popleft()())


class Link(asyncio.Protocol, asyncio.Transport):
    """A connection proxy: a `Protocol` for the event loop and a `Transport` for uvicorn."""

    _transport: asyncio.Transport
    _protocol: asyncio.Protocol

    def __init__(self, links: set["Link"], round_trip: float) -> None:
        self._links = links
        self._inbound_delay_line = DelayLine(round_trip / 2, HANDSHAKE_ROUND_TRIPS * round_trip)
        self._outbound_delay_line = DelayLine(round_trip / 2)
        self._is_closing = False
        self._is_silenced = False
        self._write_buffer: list[Data] | None = None
        self.lost = asyncio.Event()
        self.loss_delivered = asyncio.Event()  # Set when uvicorn receives `connection_lost`.

    def reset(self) -> None:
        """Abort the connection immediately with a TCP reset."""
        self._is_closing = True
        if not self.lost.is_set():
            no_linger = struct.pack("ii", 1, 0)
            self.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
            self._transport.abort()

    def silence(self) -> None:
        """Discard all further traffic in both directions, without closing the connection."""
        self._is_silenced = True

    @contextmanager
    def coalesce_writes(self) -> Iterator[None]:
        """Coalesce the writes in the block, so the client receives headers and body in one read."""
        self._write_buffer = []
        try:
            yield
        finally:
            self._flush_write_buffer()

    def _flush_write_buffer(self) -> None:
        buffered_writes, self._write_buffer = self._write_buffer, None
        if buffered_writes:
            self.write(b"".join(buffered_writes))

    # `asyncio.Protocol` methods, called by the event loop.

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._links.add(self)
        self._protocol.connection_made(self)

    def data_received(self, data: bytes) -> None:
        def deliver_data() -> None:
            if not self._is_closing:
                self._protocol.data_received(data)

        if not self._is_silenced:
            self._inbound_delay_line.schedule_callback(deliver_data)

    def connection_lost(self, exc: Exception | None) -> None:
        def deliver_disconnect() -> None:
            self._is_closing = True
            self._protocol.connection_lost(None)
            self.loss_delivered.set()

        self._links.discard(self)
        self.lost.set()
        self._inbound_delay_line.schedule_callback(deliver_disconnect)

    def pause_writing(self) -> None:
        self._protocol.pause_writing()

    def resume_writing(self) -> None:
        self._protocol.resume_writing()

    # `asyncio.Transport` methods, called by uvicorn.

    def write(self, data: Data) -> None:
        def deliver_data() -> None:
            if not self._transport.is_closing():
                self._transport.write(data)

        if self._write_buffer is not None:
            self._write_buffer.append(data)
        elif not self._is_silenced:
            self._outbound_delay_line.schedule_callback(deliver_data)

    def close(self) -> None:
        self._flush_write_buffer()
        self._is_closing = True
        if not self._is_silenced:
            self._outbound_delay_line.schedule_callback(self._transport.close)

    def abort(self) -> None:
        self.reset()

    def is_closing(self) -> bool:
        return self._is_closing

    def pause_reading(self) -> None:
        self._transport.pause_reading()

    def resume_reading(self) -> None:
        self._transport.resume_reading()

    def set_protocol(self, protocol: asyncio.BaseProtocol) -> None:
        self._protocol = cast(asyncio.Protocol, protocol)

    def get_extra_info(self, name: str, default: Any = None) -> Any:
        return self._transport.get_extra_info(name, default)


class Listener:
    """Serves an ASGI application on the loopback interface.

    It uses uvicorn's protocol classes directly. `uvicorn.Server` is unsuitable for a test's event
    loop: it installs signal handlers, exits if the port is in use and sleeps during shutdown.
    """

    def __init__(self, application: ASGIApp, port: int, round_trip: float) -> None:
        self.port = port
        self._round_trip = round_trip
        self._links: set[Link] = set()
        self._server_state = ServerState()
        self._server: asyncio.Server | None = None
        self._config = Config(
            application,
            interface="asgi3",
            http="httptools",
            ws="websockets-sansio",
            ws_max_size=MAX_FRAME_BYTES,
            ws_ping_interval=None,
            ws_per_message_deflate=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            lifespan="off",
            proxy_headers=False,
            log_config=None,
        )

    async def open(self) -> None:
        if self._server is None:
            # asyncio sets TCP_NODELAY on accepted connections if it created the listening socket.
            loop = asyncio.get_running_loop()
            self._server = await loop.create_server(
                self._create_link, HOST, self.port, backlog=2048
            )
            self.port = self._server.sockets[0].getsockname()[1]

    async def close(self) -> None:
        """Close the port, reset every connection and cancel the in-flight requests."""
        if self._server is None:
            return
        server, self._server = self._server, None
        server.close()
        # A newly accepted connection takes two event loop iterations to appear in `_links`.
        for _ in range(2):
            await asyncio.sleep(0)
        links = list(self._links)
        for link in links:
            link.reset()
        for link in links:
            await link.lost.wait()
        # Exclude the current task: a fault hook may call `close` from inside a request.
        request_tasks = self._server_state.tasks - {asyncio.current_task()}
        for task in request_tasks:
            task.cancel()
        await asyncio.gather(*request_tasks, return_exceptions=True)

    def _create_link(self) -> Link:
        link = Link(self._links, self._round_trip)
        protocol = HttpToolsProtocol(self._config, self._server_state, app_state={"link": link})
        protocol.access_log = False
        link.set_protocol(protocol)
        return link
