"""Runs a Parlant agent on an adapter-managed or user-provided server."""

from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any, Unpack

from pydantic import PositiveFloat

from band.adapters.parlant.server import running_parlant_server
from band.adapters.parlant.session import (
    Session,
    record_call_order,
    record_failure,
    skip_message_after_reply,
)
from band.adapters.parlant.tools import to_parlant_tool
from band.converters.parlant import ParlantHistoryConverter
from band.core.adapter_config import AdapterConfig
from band.core.prompt import render_system_prompt
from band.core.room import Room
from band.core.room_adapter import Respond
from band.engines.context import AdapterOptions
from band.engines.framework.adapter import FrameworkRoomAdapter
from band.engines.framework.errors import convert_provider_errors, enforce_timeout
from band.engines.framework.run import Run
from band.errors import ConfigValueError, require_extra

with require_extra("parlant"):
    import parlant.sdk as parlant


class ParlantAdapterConfig(AdapterConfig):
    """`name` and `description` default to the Band agent's name and description."""

    name: str | None = None
    description: str | None = None
    system_prompt: str | None = None
    custom_section: str | None = None
    response_timeout: PositiveFloat = 300.0
    response_poll: PositiveFloat = 30.0
    """Unused: the adapter awaits the engine instead of polling it."""


class ParlantAdapter(FrameworkRoomAdapter[ParlantAdapterConfig]):
    """Runs an agent with Parlant guidelines. The model can call tools only through guidelines."""

    SUPPORTED_EMIT = frozenset()

    provider = "parlant"
    config_type = ParlantAdapterConfig
    converter = ParlantHistoryConverter()

    def __init__(
        self,
        config: ParlantAdapterConfig | None = None,
        *,
        nlp_service: Callable[..., parlant.NLPService] | None = None,
        server_options: Mapping[str, Any] | None = None,
        server: parlant.Server | None = None,
        parlant_agent: parlant.Agent | None = None,
        configure: Callable[[parlant.Server, parlant.Agent], Awaitable[object]] | None = None,
        **options: Unpack[AdapterOptions],
    ) -> None:
        super().__init__(config, **options)
        config = self.config
        if parlant_agent and not server:
            raise ConfigValueError(
                "`parlant_agent` requires `server`. Pass the server that hosts the agent."
            )
        if server and (nlp_service or server_options):
            raise ConfigValueError(
                "`nlp_service` and `server_options` cannot be combined with `server`. "
                "Set them when you create the server."
            )
        if parlant_agent and (config.system_prompt or config.custom_section):
            raise ConfigValueError(
                "`system_prompt` and `custom_section` cannot be combined with `parlant_agent`. "
                "Add the text to the agent's `description`."
            )
        self._server, self._agent, self._configure = server, parlant_agent, configure
        self._server_options = dict(server_options or {})
        if nlp_service:
            self._server_options["nlp_service"] = nlp_service
        self._guidelines: list[dict[str, Any]] = []
        self._has_started = False

    @property
    def server(self) -> parlant.Server:
        if self._server is None:
            raise RuntimeError("`server` is unavailable until the agent starts.")
        return self._server

    @property
    def parlant_agent(self) -> parlant.Agent:
        if self._agent is None:
            raise RuntimeError("`parlant_agent` is unavailable until the agent starts.")
        return self._agent

    @property
    def tools(self) -> list[parlant.ToolEntry]:
        """The platform tools and custom tools, for use in guidelines and journeys."""
        return [to_parlant_tool(tool) for tool in self.toolset]

    @property
    def judges_turns(self) -> bool:
        return False

    def add_guideline(
        self,
        condition: str | None = None,
        action: str | None = None,
        *,
        tools: Iterable[Any] | None = None,
        **options: Any,
    ) -> None:
        """Add a guideline before the agent starts. `tools` defaults to all tools."""
        if self._has_started:
            raise RuntimeError(
                "Call `add_guideline` before the agent starts, or create guidelines in `configure`."
            )
        tool_options = {} if tools is None else {"tools": list(tools)}
        self._guidelines.append(
            {"condition": condition, "action": action, **tool_options, **options}
        )

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        if self._server:
            if not self._has_started:  # A user-provided server is configured only once.
                await self._configure_server(self._server)
            yield
            return
        try:
            async with running_parlant_server(setup=self._configure_server, **self._server_options):
                yield
        finally:
            self._server = self._agent = None

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        session = Session(self.server, self.parlant_agent, room)

        async def process_run(run: Run) -> str:
            async with enforce_timeout(
                self.provider, "response_timeout", self.config.response_timeout
            ):
                with convert_provider_errors(self.provider):
                    return await session.run(run.turn, run.messages)

        try:
            yield self.create_responder(room, process_run)
        finally:
            await session.close()

    async def _configure_server(self, server: parlant.Server) -> None:
        self._server, self._has_started = server, True
        engine_hooks = server.container[parlant.EngineHooks]
        if record_failure not in engine_hooks.on_error:
            engine_hooks.on_error.insert(0, record_failure)
            engine_hooks.on_generating_messages.insert(0, skip_message_after_reply)
            record_call_order(server)
        agent = self._agent = self._agent or await self._create_agent(server)
        tools = self.tools
        for guideline in self._guidelines:
            await agent.create_guideline(**{"tools": tools, **guideline})
        if self._configure:
            await self._configure(server, agent)

    async def _create_agent(self, server: parlant.Server) -> parlant.Agent:
        config = self.config
        name = config.name or self.agent_name
        prompt = config.system_prompt or render_system_prompt(
            name,
            config.description or self.agent_description,
            config.custom_section,
            features=self.features,
        )
        # The default policy generates a preamble message, which is never sent to the room.
        performance_policy = parlant.NullPerceivedPerformancePolicy()
        return await server.create_agent(
            name, prompt, perceived_performance_policy=performance_policy
        )
