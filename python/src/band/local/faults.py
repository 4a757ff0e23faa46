"""Fault injection for tests. `Faults` is an in-process API with no HTTP endpoint."""

from collections.abc import Callable
from typing import Any, Literal

from band.local.network import Listener
from band.local.rules import JoinRule, PushRule, RequestRule, Rules
from band.local.sockets import Socket, Sockets
from band.local.wire import SOCKET_PATH, RequestRecord


class Faults:
    """Injects faults into the platform.

    Paths, topics and events are glob patterns. `agent` is an account id; None matches any account.
    """

    def __init__(self, rules: Rules, sockets: Sockets, listener: Listener) -> None:
        self._rules = rules
        self._sockets = sockets
        self._listener = listener

    def on_request(
        self,
        method: str = "*",
        path: str = "*",
        *,
        agent: str | None = None,
        times: int | None = 1,
        skip: int = 0,
        after: bool = False,
        where: Callable[[RequestRecord], bool] | None = None,
    ) -> RequestRule:
        """Intercept REST calls before the handler runs or, with `after`, after the commit."""
        rule = RequestRule(
            method=method.upper(),
            path=path,
            agent=agent,
            times=times,
            skip=skip,
            after=after,
            where=where,
        )
        return self._rules.add(rule)

    def on_upgrade(
        self, *, agent: str | None = None, times: int | None = 1, skip: int = 0
    ) -> RequestRule:
        """Intercept WebSocket upgrade requests."""
        return self.on_request("GET", SOCKET_PATH, agent=agent, times=times, skip=skip)

    def on_push(
        self,
        event: str = "message_created",
        topic: str = "*",
        *,
        agent: str | None = None,
        times: int | None = 1,
        skip: int = 0,
    ) -> PushRule:
        """Intercept outgoing frames. Pass `event="phx_reply"` to intercept replies."""
        rule = PushRule(event=event, topic=topic, agent=agent, times=times, skip=skip)
        return self._rules.add(rule)

    def refuse_join(
        self,
        topic: str = "*",
        reason: str = "join crashed",
        *,
        agent: str | None = None,
        times: int | None = 1,
        skip: int = 0,
    ) -> JoinRule:
        """Reject joins of `topic` with an error reply that contains `reason`."""
        rule = JoinRule(topic=topic, reason=reason, agent=agent, times=times, skip=skip)
        return self._rules.add(rule)

    def clear(self) -> None:
        """Remove all fault injection rules."""
        self._rules.clear()

    def drop_socket(self, agent: str | None = None, *, code: int | None = None) -> None:
        """Reset the socket's connection or, if `code` is set, close it with that close code."""
        for socket in self._get_open_sockets(agent):
            if code is None:
                socket.reset()
            else:
                socket.close(code)

    def silence_socket(self, agent: str | None = None) -> None:
        """Keep the socket open, but discard its traffic in both directions."""
        for socket in self._get_open_sockets(agent):
            socket.link.silence()

    def lose_channel(
        self,
        topic: str,
        *,
        agent: str | None = None,
        event: Literal["phx_error", "phx_close"] = "phx_error",
    ) -> None:
        """End the channel `topic` with `event`, and keep the socket open."""
        for socket in self._get_joined_sockets(topic, agent):
            socket.end_channel(topic, event)

    def push(self, topic: str, event: str, payload: Any, *, agent: str | None = None) -> None:
        """Push `event` with `payload` to the sockets that have joined `topic`."""
        for socket in self._get_joined_sockets(topic, agent):
            socket.push(topic, event, payload)

    def send_raw(self, frame: str | bytes, *, agent: str | None = None) -> None:
        """Send `frame` unchanged, as a text or binary frame."""
        for socket in self._get_open_sockets(agent):
            socket.send_raw(frame)

    async def down(self) -> None:
        """Close the port and reset every connection."""
        await self._listener.close()

    async def up(self) -> None:
        """Reopen the listener on the same port."""
        await self._listener.open()

    # These methods raise `LookupError` if no socket matches, or a test could pass vacuously.

    def _get_open_sockets(self, agent: str | None) -> list[Socket]:
        sockets = self._sockets.get_open_sockets(agent)
        if not sockets:
            raise LookupError(f"No open socket matches agent={agent!r}. Connect a client first.")
        return sockets

    def _get_joined_sockets(self, topic: str, agent: str | None) -> list[Socket]:
        sockets = [
            socket for socket in self._sockets.get_open_sockets(agent) if topic in socket.joins
        ]
        if not sockets:
            raise LookupError(f"No socket for agent={agent!r} has joined topic {topic!r}.")
        return sockets
