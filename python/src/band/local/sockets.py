"""The Phoenix socket (protocol version 2). Channels only push: every write is a REST call."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from band.local import topics
from band.local.markdown import add_content_html
from band.local.network import Link
from band.local.rules import Rules
from band.local.store import Account, Store
from band.local.wire import (
    ApiError,
    Json,
    create_forbidden_error,
    decode_json,
    encode_json,
    generate_id,
)

IDLE_TIMEOUT_SECONDS = 45
MAX_QUEUED_FRAMES = 50_000

# Browsers can set only the subprotocol header, and an API key in the URL would be logged.
PHOENIX_SUBPROTOCOL = "phoenix"
KEY_SUBPROTOCOL = "bearer."

NORMAL_CLOSE = 1000
MALFORMED_FRAME = 1007
WRONG_VERSION = 1011


class Socket:
    """A client's WebSocket connection and its joined topics."""

    def __init__(self, websocket: WebSocket, account: Account, store: Store, rules: Rules) -> None:
        self.id = generate_id()
        self.account = account
        self.account_id = account.id
        self.is_agent = account.is_agent
        self.link: Link = websocket.state.link
        self.joins: dict[str, object] = {}  # Maps each joined topic to its `join_ref`.
        self._include_html = websocket.query_params.get("include") == "html"
        self._websocket = websocket
        self._store = store
        self._rules = rules
        # An `int` item is a close code, and ends the write loop.
        self._outbox: asyncio.Queue[str | bytes | int] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()
        self.is_open = True

    async def run(self) -> None:
        self._spawn_task(self._write_frames)
        try:
            await self._read_frames()
        finally:
            self._leave_all_topics()
            for task in self._tasks:
                task.cancel()

    def push(self, topic: str, event: str, payload: Json) -> None:
        if self._include_html and event == "message_created":
            payload = add_content_html(payload)
        self._send_frame(self.joins.get(topic), None, topic, event, payload)

    def send_raw(self, frame: str | bytes) -> None:
        if self._outbox.qsize() >= MAX_QUEUED_FRAMES:
            self.reset()
        else:
            self._outbox.put_nowait(frame)

    def end_channel(self, topic: str, event: str) -> None:
        join_ref = self.joins.pop(topic)
        self._store.hub.unsubscribe(topic, self)
        self._send_frame(join_ref, join_ref, topic, event, {})

    def close(self, code: int = NORMAL_CLOSE) -> None:
        self._leave_all_topics()
        self._outbox.put_nowait(code)

    def reset(self) -> None:
        self._leave_all_topics()
        self.link.reset()

    def supersede(self) -> None:
        topic = f"agent_control:{self.account_id}"
        if topic in self.joins:
            payload = {
                "reason": "session.already_connected",
                "message": "Another connection of this agent has replaced this one.",
                "correlation_id": generate_id(),
                "retryable": False,
                "target_socket_id": self.id,
            }
            self.push(topic, "supersede", payload)
        self.close()

    async def _read_frames(self) -> None:
        while True:
            try:
                async with asyncio.timeout(IDLE_TIMEOUT_SECONDS):
                    message = await self._websocket.receive()
            except TimeoutError:
                self.close()
                continue
            if message["type"] == "websocket.disconnect":
                return
            if self.is_open:
                self._handle_frame(message.get("text") or "")
                self._store.hub.notify_change()

    async def _write_frames(self) -> None:
        # Starlette raises RuntimeError for a send after the client's close.
        with suppress(WebSocketDisconnect, RuntimeError):
            while not isinstance(frame := await self._outbox.get(), int):
                frame_type = "text" if isinstance(frame, str) else "bytes"
                await self._websocket.send({"type": "websocket.send", frame_type: frame})
            await self._websocket.close(frame)

    def _handle_frame(self, text: str) -> None:
        try:
            frame = decode_json(text)
        except ValueError:
            frame = None
        match frame:
            case [join_ref, message_ref, "phoenix", "heartbeat", _]:
                self._send_reply(join_ref, message_ref, "phoenix", "ok", {})
            case [join_ref, message_ref, str(topic), "phx_join", _]:
                self._join_topic(join_ref, message_ref, topic)
            case [join_ref, message_ref, str(topic), "phx_leave", _]:
                self._send_reply(join_ref, message_ref, topic, "ok", {})
                if topic in self.joins and join_ref in (None, self.joins[topic]):
                    self.end_channel(topic, "phx_close")
            case [join_ref, message_ref, str(topic), str(), _]:
                reason = "unknown event" if topic in self.joins else "unmatched topic"
                self._send_reply(join_ref, message_ref, topic, "error", {"reason": reason})
            case _:
                self.close(MALFORMED_FRAME)

    def _join_topic(self, join_ref: object, message_ref: object, topic: str) -> None:
        if topic in self.joins:
            self.end_channel(topic, "phx_close")
        try:
            if rule := self._rules.match_join(self.account_id, topic):
                raise create_forbidden_error(rule.reason)
            response = topics.authorize_join(self._store, self.account, topic)
        except ApiError as error:
            self._send_reply(join_ref, message_ref, topic, "error", {"reason": str(error)})
            return
        self.joins[topic] = join_ref
        self._store.hub.subscribe(topic, self)
        self._send_reply(join_ref, message_ref, topic, "ok", response)

    def _send_reply(
        self, join_ref: object, message_ref: object, topic: str, status: str, body: Json
    ) -> None:
        self._send_frame(
            join_ref, message_ref, topic, "phx_reply", {"status": status, "response": body}
        )

    def _send_frame(
        self, join_ref: object, message_ref: object, topic: str, event: str, payload: Json
    ) -> None:
        frame = encode_json([join_ref, message_ref, topic, event, payload])
        rule = self._rules.match_push(self.account_id, topic, event)
        if rule is None:
            self.send_raw(frame)
            return
        for copy_index in range(rule.copies):
            is_original = copy_index == 0 and rule.copies > 1
            if rule.wait is None or is_original:
                self.send_raw(frame)
            else:
                self._schedule_delayed_frame(rule.wait, frame)

    def _schedule_delayed_frame(
        self, wait_for_release: Callable[[], Awaitable[object]], frame: str
    ) -> None:
        async def send_delayed_frame() -> None:
            await wait_for_release()
            self.send_raw(frame)

        self._spawn_task(send_delayed_frame)

    def _spawn_task(self, coroutine_function: Callable[[], Awaitable[None]]) -> None:
        task = asyncio.ensure_future(coroutine_function())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _leave_all_topics(self) -> None:
        self.is_open = False
        for topic in self.joins:
            self._store.hub.unsubscribe(topic, self)
        self.joins.clear()


def _get_subprotocol_key(websocket: WebSocket) -> str:
    subprotocols: list[str] = websocket.scope["subprotocols"]
    key_subprotocols = (
        subprotocol for subprotocol in subprotocols if subprotocol.startswith(KEY_SUBPROTOCOL)
    )
    return next(key_subprotocols, "").removeprefix(KEY_SUBPROTOCOL)


class Sockets:
    """The registry of open sockets: at most one per agent, any number per user."""

    def __init__(self, store: Store, rules: Rules) -> None:
        self._store = store
        self._rules = rules
        self._by_account: dict[str, set[Socket]] = {}
        store.on_account_deleted = self._close_sockets

    def get_open_sockets(self, account_id: str | None) -> list[Socket]:
        """Return the open sockets of `account_id`, or of all accounts if it is None."""
        account_ids = list(self._by_account) if account_id is None else [account_id]
        return [
            socket
            for lookup_id in account_ids
            for socket in self._by_account.get(lookup_id, ())
            if socket.is_open
        ]

    def authenticate_socket(self, websocket: WebSocket) -> Account | None:
        """Return the socket's account. An owner's key with `agent_id` connects as that agent."""
        headers, query = websocket.headers, websocket.query_params
        token = headers.get("x-auth-token") or query.get("token")
        api_key = (
            token
            or headers.get("x-api-key")
            or query.get("api_key")
            or _get_subprotocol_key(websocket)
        )
        account = self._store.accounts.find_by_key(api_key)
        agent_id = query.get("agent_id")
        if account is None or agent_id in (None, account.id):
            return account
        agent = self._store.accounts.find(agent_id or "")
        return agent if agent and agent.owner_id == account.id else None

    async def serve_socket(self, websocket: WebSocket, account: Account | None) -> None:
        if account is None:
            raise create_forbidden_error(
                "The API key is invalid, or is not authorized for agent_id"
            )
        on_conflict = websocket.query_params.get("on_conflict", "supersede")
        if on_conflict not in ("supersede", "reject"):
            raise ApiError(400, "invalid_on_conflict", "on_conflict must be supersede or reject")
        if account.is_agent and on_conflict == "reject" and self.get_open_sockets(account.id):
            raise ApiError(
                409,
                "connection_conflict",
                "The agent is already connected and on_conflict is reject",
            )

        is_offered = PHOENIX_SUBPROTOCOL in websocket.scope["subprotocols"]
        await websocket.accept(PHOENIX_SUBPROTOCOL if is_offered else None)
        if websocket.query_params.get("vsn") != "2.0.0":
            await websocket.close(WRONG_VERSION, "vsn=2.0.0 is required")
            return
        if account.is_agent:
            for previous_socket in self.get_open_sockets(account.id):
                previous_socket.supersede()

        socket = Socket(websocket, account, self._store, self._rules)
        account_sockets = self._by_account.setdefault(account.id, set())
        account_sockets.add(socket)
        self._update_presence(account)
        try:
            await socket.run()
        finally:
            account_sockets.discard(socket)
            self._update_presence(account)

    def _update_presence(self, account: Account) -> None:
        topics.set_presence(self._store, account, online=bool(self.get_open_sockets(account.id)))
        self._store.hub.notify_change()

    def _close_sockets(self, account_id: str) -> None:
        for socket in self.get_open_sockets(account_id):
            socket.close()
