"""A Phoenix socket that reconnects and rejoins its topics automatically."""

import asyncio
import itertools
import logging
import time
from collections.abc import Callable
from typing import Any

import httpx
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import InvalidStatus, WebSocketException

from band.concurrency import wait_for_first
from band.config.connection import check_local_key
from band.config.urls import is_loopback
from band.errors import (
    AgentAlreadyRunningError,
    AuthenticationError,
    BandApiError,
    BandConnectionError,
    BandError,
)
from band.platform.outage import Outage
from band.platform.responses import KEY_REJECTED_MESSAGE, create_response_error
from band.platform.rest import USER_AGENT
from band.protocol.backoff import MAX_DELAY_SECONDS, generate_backoff_delays
from band.protocol.frames import Frame, decode_frame

logger = logging.getLogger(__name__)

# A dead connection is detected at the second heartbeat after its last frame: within 16 seconds.
HEARTBEAT_SECONDS = 8.0
OPEN_TIMEOUT_SECONDS = 10.0
REJOIN_SECONDS = 0.5
# The frame size limit exceeds the size of the largest message with every character escaped.
MAX_FRAME_BYTES = 8 * 1024 * 1024

JOINED, REJECTED, LOST = "phx_joined", "phx_refused", "phx_lost"
"""Synthetic events that are passed to the listener when a topic's state changes."""

Listener = Callable[[str, str, dict[str, Any]], None]


class _ConnectWithoutRedirects(connect):
    """Disables redirects, because `websockets` would forward `x-api-key` to any origin."""

    def process_redirect(self, exc: Exception) -> Exception:
        return exc


class PhoenixSocket:
    """Calls `listener(topic, event, payload)` in the order that frames arrive."""

    def __init__(
        self, url: str, api_key: str, listener: Listener, *, first_query: str = ""
    ) -> None:
        check_local_key(api_key, url)
        self._url = url
        self._first_query = first_query
        self._api_key = api_key
        self._listener = listener
        self._ref_counter = map(str, itertools.count(1))
        self._join_refs: dict[str, str | None] = {}
        self._joined_topics: set[str] = set()
        self._outgoing_frames: asyncio.Queue[Frame] | None = None
        self._has_received_frame = False
        self._has_connected = False
        self.outage = Outage("The platform's socket")

    @property
    def is_connected(self) -> bool:
        return self._outgoing_frames is not None

    def has_joined(self, topic: str) -> bool:
        return topic in self._joined_topics

    def join(self, topic: str) -> None:
        """Join `topic`, and rejoin it after each loss, until `leave` or an unauthorized reply."""
        if topic not in self._join_refs:
            self._send_join(topic)

    def leave(self, topic: str) -> None:
        self._joined_topics.discard(topic)
        if join_ref := self._join_refs.pop(topic, None):
            self._send_frame(Frame(join_ref, next(self._ref_counter), topic, "phx_leave", {}))

    def leave_all(self) -> None:
        for topic in list(self._join_refs):
            self.leave(topic)

    async def run(self) -> None:
        """Stay connected until cancelled. Raise only errors that are not retryable."""
        backoff_delays = generate_backoff_delays()
        while True:
            started_at, retry_after = time.monotonic(), 0.0
            try:
                await self._run_connection(await self._connect())
            except BandConnectionError as error:
                self.outage.begin(str(error))
                retry_after = error.retry_after or 0
            if time.monotonic() - started_at > MAX_DELAY_SECONDS:
                backoff_delays = generate_backoff_delays()
            await asyncio.sleep(next(backoff_delays) + retry_after)

    async def _connect(self) -> ClientConnection:
        try:
            return await _ConnectWithoutRedirects(
                self._url + ("" if self._has_connected else self._first_query),
                additional_headers={"x-api-key": self._api_key},
                user_agent_header=USER_AGENT,
                open_timeout=OPEN_TIMEOUT_SECONDS,
                proxy=None if is_loopback(httpx.URL(self._url).host) else True,
                close_timeout=1,
                ping_interval=None,
                compression=None,
                max_size=MAX_FRAME_BYTES,
                logger=_get_library_logger(),
            )
        except InvalidStatus as error:
            raise self._create_upgrade_error(error) from None
        except (OSError, EOFError, WebSocketException) as error:
            raise BandConnectionError(str(error) or type(error).__name__) from error

    def _create_upgrade_error(self, error: InvalidStatus) -> BandError:
        upgrade_response = error.response
        if upgrade_response.status_code in (401, 403):
            return AuthenticationError(KEY_REJECTED_MESSAGE)
        if upgrade_response.status_code == 409:
            return AgentAlreadyRunningError(
                "Another process is connected as this agent. Stop it, or use another `agent_id`."
            )
        headers = list(upgrade_response.headers.raw_items())
        response = httpx.Response(
            upgrade_response.status_code,
            headers=headers,
            content=bytes(upgrade_response.body or b""),
        )
        sdk_error = create_response_error(response, "")
        if not isinstance(sdk_error, BandApiError):
            return sdk_error
        if self._has_connected:  # After a successful connection, assume a transient proxy error.
            return BandConnectionError(str(sdk_error))
        return BandApiError(
            f"The WebSocket upgrade was rejected: {sdk_error}. Check ws_url.",
            status_code=sdk_error.status_code,
        )

    async def _run_connection(self, connection: ClientConnection) -> None:
        self._outgoing_frames = asyncio.Queue()
        self._has_connected = True
        for topic in list(self._join_refs):
            self._send_join(topic)
        io_loops = (
            self._read_frames(connection),
            _write_frames(self._outgoing_frames, connection),
            self._send_heartbeats(),
        )
        try:
            raise BandConnectionError(str(await wait_for_first(*io_loops, return_exceptions=True)))
        finally:
            self._outgoing_frames = None
            for topic in list(self._joined_topics):
                self._mark_topic_lost(topic)
            await connection.close()

    async def _read_frames(self, connection: ClientConnection) -> None:
        while True:
            frame = decode_frame(await connection.recv())
            self._has_received_frame = True
            self.outage.end()
            if frame is None:
                logger.warning("Ignored a malformed frame from the platform.")
            elif frame.topic in self._join_refs:
                self._handle_frame(frame)

    def _handle_frame(self, frame: Frame) -> None:
        topic, join_ref = frame.topic, self._join_refs[frame.topic]
        if frame.event == "phx_reply":
            if frame.ref == join_ref:
                self._handle_join_reply(topic, frame.payload)
        elif frame.event in ("phx_error", "phx_close"):
            if frame.join_ref in (join_ref, None):
                self._mark_topic_lost(topic)
                self._schedule_rejoin(topic)
        else:
            self._listener(topic, frame.event, frame.payload)

    def _handle_join_reply(self, topic: str, reply_payload: dict[str, Any]) -> None:
        match reply_payload:
            case {"status": "ok"}:
                self._joined_topics.add(topic)
                self._listener(topic, JOINED, {})
            case {"response": {"reason": "unauthorized"}}:
                del self._join_refs[topic]
                self._listener(topic, REJECTED, {})
            case _:
                self._schedule_rejoin(topic)

    async def _send_heartbeats(self) -> None:
        while True:
            self._has_received_frame = False
            self._send_frame(Frame(None, next(self._ref_counter), "phoenix", "heartbeat", {}))
            pending_joins = {
                topic: ref
                for topic, ref in self._join_refs.items()
                if topic not in self._joined_topics
            }
            await asyncio.sleep(HEARTBEAT_SECONDS)
            if not self._has_received_frame:
                # If a handler blocked the event loop, the heartbeat reply may be buffered.
                await asyncio.sleep(REJOIN_SECONDS)
            if not self._has_received_frame:
                timeout_seconds = HEARTBEAT_SECONDS + REJOIN_SECONDS
                raise BandConnectionError(
                    f"WebSocket heartbeat timed out after {timeout_seconds:g} s"
                )
            for topic, join_ref in pending_joins.items():
                self._rejoin_topic(topic, join_ref)

    def _mark_topic_lost(self, topic: str) -> None:
        if topic in self._joined_topics:
            self._joined_topics.remove(topic)
            self._listener(topic, LOST, {})

    def _schedule_rejoin(self, topic: str) -> None:
        event_loop = asyncio.get_running_loop()
        event_loop.call_later(REJOIN_SECONDS, self._rejoin_topic, topic, self._join_refs.get(topic))

    def _rejoin_topic(self, topic: str, failed_ref: str | None) -> None:
        if (
            failed_ref
            and self._join_refs.get(topic) == failed_ref
            and topic not in self._joined_topics
        ):
            self._send_join(topic)

    def _send_join(self, topic: str) -> None:
        join_ref = self._join_refs[topic] = next(self._ref_counter)
        self._send_frame(Frame(join_ref, join_ref, topic, "phx_join", {}))

    def _send_frame(self, frame: Frame) -> None:
        if self._outgoing_frames is not None:
            self._outgoing_frames.put_nowait(frame)


async def _write_frames(
    outgoing_frames: asyncio.Queue[Frame], connection: ClientConnection
) -> None:
    while True:
        await connection.send((await outgoing_frames.get()).encode())


def _get_library_logger() -> logging.Logger:
    """Return a WARNING logger: at DEBUG, websockets logs the headers, including the API key."""
    library_logger = logger.getChild("websockets")
    library_logger.setLevel(logging.WARNING)
    return library_logger
