"""`LocalPlatform`: an in-process server that runs on the caller's event loop."""

import asyncio
import errno
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from band.errors import BandConfigError, ConfigValueError
from band.local.application import Application
from band.local.faults import Faults
from band.local.network import HOST, Listener
from band.local.rules import Rules
from band.local.sockets import Sockets
from band.local.store import FEATURES, Account, Store, deliveries, messages, rooms
from band.local.store.accounts import generate_key
from band.local.wire import SOCKET_PATH, Json, RequestRecord

USER_KEY_FILE = "user_api_key"


@dataclass(frozen=True)
class LocalAccount:
    """A user or agent account on the local platform, with its API key."""

    id: str
    name: str
    handle: str
    api_key: str = field(repr=False)


class LocalPlatform:
    """A Band platform on loopback. Use it with `async with`, or `start()` and `stop()`.

    Args:
        data_dir: The data directory. None stores all data in memory.
        port: The TCP port. 0 selects a free port.
        features: Flags to override, such as `{"ff_room_tasks": False}`. All are on by default.
        deliver_events: Also push each agent's events to the other agents in the room.
        round_trip: Simulated round-trip time in seconds. A new connection adds two round trips.
        max_requests: The maximum number of recent REST calls stored in `requests`.
    """

    user: LocalAccount
    """The default user, named "You"."""

    requests: list[RequestRecord]
    """The latest REST calls, in order of arrival."""

    faults: Faults

    def __init__(
        self,
        data_dir: str | os.PathLike[str] | None = None,
        port: int = 0,
        features: Mapping[str, bool] | None = None,
        deliver_events: bool = False,
        *,
        round_trip: float = 0,
        max_requests: int = 10_000,
    ) -> None:
        if unknown_features := set(features or ()) - set(FEATURES):
            raise ConfigValueError(
                f"Unknown feature {', '.join(sorted(unknown_features))} in `features`. "
                f"Valid names: {', '.join(FEATURES)}."
            )
        if not 0 <= port <= 65535:
            raise ConfigValueError(f"`port` must be from 0 to 65535, not {port}.")
        if round_trip < 0:
            raise ConfigValueError(f"`round_trip` must be 0 or more seconds, not {round_trip}.")
        self.port = port
        self._data_dir = None if data_dir is None else Path(data_dir)
        self._features = {**dict.fromkeys(FEATURES, True), **(features or {})}
        self._deliver_events = deliver_events
        self._round_trip = round_trip
        self._max_requests = max_requests
        self._is_running = False

    @property
    def rest_url(self) -> str:
        return f"http://{HOST}:{self.port}"

    @property
    def ws_url(self) -> str:
        return f"ws://{HOST}:{self.port}{SOCKET_PATH}"

    @property
    def user_api_key(self) -> str:
        return self.user.api_key

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.stop()

    async def start(self) -> None:
        """Open the database and start the listener."""
        if self._is_running:
            return
        self._store = Store(self._data_dir, self._features, deliver_events=self._deliver_events)
        try:
            self.user = self._load_default_user()
            await self._start_listener()
        except BaseException:
            self._store.close()
            raise
        self._is_running = True

    async def stop(self) -> None:
        """Reset every connection and close the database."""
        if self._is_running:
            self._is_running = False
            await self._listener.close()
            self._store.close()

    async def restart(self) -> None:
        """Reset every connection, then listen on the same port with the same data."""
        await self._listener.close()
        self._store.activity.clear()
        await self._listener.open()

    def page_url(self, room_id: str | None = None) -> str:
        """Return a single-use sign-in URL for the default user, which opens `room_id` if set."""
        url = f"{self.rest_url}/#ticket={self._page.issue_ticket(self.user_api_key)}"
        return f"{url}&room={room_id}" if room_id else url

    def create_user(self, name: str) -> LocalAccount:
        """Create an additional user account."""
        api_key = generate_key("User")
        return _to_local_account(self._store.accounts.create(name, api_key), api_key)

    def create_agent(
        self, name: str, description: str = "", *, owner: LocalAccount | None = None
    ) -> LocalAccount:
        """Register an agent. `owner` defaults to the default user."""
        api_key = generate_key("Agent")
        accounts = self._store.accounts
        agent = accounts.create(name, api_key, accounts.get((owner or self.user).id), description)
        return _to_local_account(agent, api_key)

    def delete_room(self, room_id: str) -> None:
        """Delete the room `room_id` for all participants. The REST API has no equivalent."""
        with self._store.transaction():
            rooms.delete_room(self._store, room_id)

    def messages(self, room_id: str, after: str | None = None) -> list[Json]:
        """Return a room's messages and events, oldest first, optionally after the id `after`."""
        return messages.list_all_messages(self._store, room_id, after)

    def has_finished(self, agent_id: str, room_id: str) -> bool:
        """Return whether all messages to `agent_id` in `room_id` are `processed` or `failed`."""
        return deliveries.has_finished(self._store, agent_id, room_id)

    def is_connected(self, account_id: str) -> bool:
        """Return whether `account_id` has an open socket."""
        return bool(self._sockets.get_open_sockets(account_id))

    def has_joined(self, account_id: str, topic: str) -> bool:
        """Return whether `account_id` is subscribed to `topic`, such as `chat_room:<id>`."""
        return self._store.hub.has_joined(account_id, topic)

    async def until[Result](
        self, predicate: Callable[[], Result], timeout: float | None = 30
    ) -> Result:
        """Return `predicate()` once truthy, evaluating it after each request, frame and fault."""
        async with asyncio.timeout(timeout):
            while not (result := predicate()):
                await self._store.hub.wait_for_change()
        return result

    async def _start_listener(self) -> None:
        rules = Rules()
        self._sockets = Sockets(self._store, rules)
        application = Application(self._store, rules, self._sockets, self._max_requests)
        self._listener = Listener(application, self.port, self._round_trip)
        self._page = application.page
        self.requests = application.requests
        self.faults = Faults(rules, self._sockets, self._listener)
        try:
            await self._listener.open()
        except OSError as error:
            reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
            raise BandConfigError(
                f"Cannot listen on port {self.port}: {reason}. "
                "Set `port` to another value, or to 0 to select a free port."
            ) from error
        self.port = self._listener.port

    def _load_default_user(self) -> LocalAccount:
        api_key = generate_key("User") if self._data_dir is None else _load_user_key(self._data_dir)
        accounts = self._store.accounts
        user = accounts.find_by_handle("you") or accounts.create("You", api_key)
        if accounts.find_by_key(api_key) is None:
            accounts.replace_key(user, api_key)
        return _to_local_account(user, api_key)


def _load_user_key(data_dir: Path) -> str:
    """Read or create the default user's API key. Deleting the key file rotates the key."""
    path = data_dir / USER_KEY_FILE
    path.touch(mode=0o600)
    path.chmod(0o600)
    if not (api_key := path.read_text().strip()):
        api_key = generate_key("User")
        path.write_text(f"{api_key}\n")
    return api_key


def _to_local_account(account: Account, api_key: str) -> LocalAccount:
    return LocalAccount(account.id, account.name, account.handle, api_key)
