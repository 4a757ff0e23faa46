"""`Lab`: a local platform and its running agents, scoped to one test."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, Self

from band.core.protocols import FrameworkAdapter
from band.core.simple_adapter import SimpleAdapter
from band.core.types import PlatformMessage
from band.local import LocalAccount, LocalPlatform
from band.platform.human import HumanClient
from band.runtime.agent import Agent
from band.runtime.config import AgentConfig
from band.testing.room import LabRoom
from band.tools.agent_tools import AgentTools

Handler = Callable[[PlatformMessage, AgentTools], Awaitable[object]]


class HandlerAdapter(SimpleAdapter[object]):
    """Adapts an `async (message, tools)` function. A returned string is sent as the reply."""

    def __init__(self, handler: Handler) -> None:
        super().__init__()
        self._handler = handler

    async def on_message(
        self, msg: PlatformMessage, tools: AgentTools, *context: object, **room_options: object
    ) -> None:
        if isinstance(reply := await self._handler(msg, tools), str):
            await tools.send_message(reply, [msg.sender_id])


class Lab:
    """The `lab` fixture, and an async context manager that accepts `LocalPlatform` options."""

    def __init__(self, **platform_options: Any) -> None:
        self.platform = LocalPlatform(**platform_options)
        self.accounts: dict[str, LocalAccount] = {}
        self.agents: dict[str, Agent] = {}
        self.agent_names: set[str] = set()
        self.rooms: list[LabRoom] = []
        self._client_by_account: dict[str, HumanClient] = {}

    async def __aenter__(self) -> Self:
        await self.platform.start()
        self.accounts[self.platform.user.name] = self.platform.user
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        try:
            self.platform.faults.clear()
            await asyncio.gather(*(agent.stop() for agent in self.agents.values()))
        finally:
            await asyncio.gather(*(client.close() for client in self._client_by_account.values()))
            await self.platform.stop()

    async def room(self, *names: str, **adapters: FrameworkAdapter | Handler) -> LabRoom:
        """Create a room with the accounts in `names`, and start an agent for each of `adapters`."""
        member_names = [*names, *adapters]
        member_ids = [(self.accounts.get(name) or self.register(name)).id for name in member_names]
        room = LabRoom(self, (await self.client().create_room(members=member_ids)).id, member_names)
        self.rooms.append(room)
        await asyncio.gather(*(self.start(name, adapter) for name, adapter in adapters.items()))
        return room

    def register(
        self, name: str, description: str = "", *, owner: LocalAccount | None = None
    ) -> LocalAccount:
        """Create an agent account without starting the agent."""
        self.agent_names.add(name)
        self.accounts[name] = self.platform.create_agent(name, description, owner=owner)
        return self.accounts[name]

    def person(self, name: str) -> LocalAccount:
        """Create another user. The default user is named "You" and owns the agents."""
        self.accounts[name] = self.platform.create_user(name)
        return self.accounts[name]

    async def start(self, name: str, adapter: FrameworkAdapter | Handler, **options: Any) -> Agent:
        """Start agent `name` with `Agent.create` options. If it is running, stop it first."""
        account = self.accounts.get(name) or self.register(name)
        if name in self.agents:
            await self.agents[name].stop()
        # Local API keys change on every run, so each run would leave a stale lock file.
        options.setdefault("config", AgentConfig(single_instance=False))
        agent = self.agents[name] = Agent.create(
            adapter if hasattr(adapter, "on_event") else HandlerAdapter(adapter),  # type: ignore[arg-type]
            account.id,
            account.api_key,
            ws_url=self.platform.ws_url,
            rest_url=self.platform.rest_url,
            **options,
        )
        await agent.start()
        return agent

    def account(self, name: str) -> LocalAccount:
        if name not in self.accounts:
            raise LookupError(f"Unknown account {name!r}. Accounts: {', '.join(self.accounts)}.")
        return self.accounts[name]

    def client(self, person: LocalAccount | None = None) -> HumanClient:
        """Return the Human API client of `person`, or of the default user."""
        person = person or self.platform.user
        if person.id not in self._client_by_account:
            self._client_by_account[person.id] = HumanClient(person.api_key, self.platform.rest_url)
        return self._client_by_account[person.id]

    def environment(self, name: str) -> dict[str, str]:
        """Return the environment variables that connect a child process as the agent `name`."""
        return {
            "BAND_AGENT_ID": self.account(name).id,
            "BAND_API_KEY": self.account(name).api_key,
            "BAND_REST_URL": self.platform.rest_url,
            "BAND_WS_URL": self.platform.ws_url,
        }
