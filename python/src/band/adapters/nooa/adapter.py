"""Runs one instance of the agent's class in each room."""

import asyncio
import keyword
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import lru_cache, partial
from typing import Any, Unpack

from band.adapters.nooa.agent import NooaRoomAgent
from band.adapters.nooa.tools import describe_tools
from band.converters.nooa import NooaHistoryConverter
from band.core.adapter_config import AdapterConfig
from band.core.features import Emit
from band.core.room import Room
from band.core.room_adapter import Respond
from band.core.transcript import Entry
from band.core.turn import Turn
from band.core.types import TurnUsage
from band.engines.context import AdapterOptions
from band.engines.framework.adapter import CACHED_TOOLSETS, FrameworkRoomAdapter
from band.engines.framework.run import Run
from band.errors import ConfigValueError, TurnError
from band.generated import texts

NextHandler = Callable[[Any], Awaitable[Any]]


class NooaAdapterConfig(AdapterConfig):
    """The model's code runs on this host, so only `allowed_senders` may start a turn."""

    custom_section: str | None = None
    allowed_senders: frozenset[str] | None = None
    """The IDs of the allowed senders. None allows only the agent's owner."""


class NooaAdapter(FrameworkRoomAdapter[NooaAdapterConfig]):
    """Runs `agent`, a `NooaRoomAgent` subclass whose constructor requires no arguments."""

    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.THOUGHTS, Emit.USAGE})

    provider = "nooa"
    config_type = NooaAdapterConfig
    converter = NooaHistoryConverter()

    def __init__(
        self,
        config: NooaAdapterConfig | None = None,
        *,
        agent: type[NooaRoomAgent],
        **options: Unpack[AdapterOptions],
    ) -> None:
        super().__init__(config, **options)
        if not (isinstance(agent, type) and issubclass(agent, NooaRoomAgent)):
            raise TypeError("`agent` must be a subclass of `NooaRoomAgent`, not an instance.")
        for name in (tool.name for tool in self.additional_tools):
            if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_"):
                raise ConfigValueError(
                    f"Tool name {name!r} in `additional_tools` must be a valid public method name."
                )
        self.agent = agent
        self._describe_tools = lru_cache(CACHED_TOOLSETS)(describe_tools)

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        # The constructor may block while it probes for a trace viewer.
        agent = await asyncio.to_thread(self.agent)
        agent.context_manager.set_static("band", self.instructions(self.config.custom_section))
        agent.event_manager.on("LLMComplete", _report_completion)
        agent.event_manager.intercept("llm_call", _intercept_model_call)
        agent.event_manager.intercept("execute_python", _authorize_code_execution)
        run_turn = self.create_responder(room, partial(self._run_agent, agent))

        rejected_entries: list[Entry] = []

        async def respond(turn: Turn) -> str | None:
            room.transcript.remove_entries(rejected_entries)
            rejected_entries.clear()
            if not self._is_sender_allowed(turn.message.sender_id):
                rejected_entries.extend(room.transcript.current)
                raise TurnError(
                    texts.NOOA_SENDER_NOT_ALLOWED, provider=self.provider, code="forbidden"
                )
            return await run_turn(turn)

        yield respond

    def _is_sender_allowed(self, sender_id: str) -> bool:
        if self.config.allowed_senders is not None:
            return sender_id in self.config.allowed_senders
        return self.host is not None and sender_id == self.host.profile.owner_uuid

    async def _run_agent(self, agent: NooaRoomAgent, run: Run) -> str | None:
        agent.event_manager.clear()  # The bounded transcript replaces earlier events.
        agent.context_manager.set_static("room_tools", self._describe_tools(run.tools))
        agent.context_manager.set_static("conversation", "\n".join(map(str, run.messages)))
        response = await agent.respond(run.turn.prompt)
        return response if isinstance(response, str) else None


def _report_completion(event: Any) -> None:
    turn = Run.get_current().turn
    turn.usage += TurnUsage(event.prompt_tokens, event.completion_tokens, event.cached_tokens)
    turn.think(event.reasoning_content)


async def _intercept_model_call(context: Any, call_next: NextHandler) -> Any:
    with Run.get_current().capture_model_error():
        return await call_next(context)


async def _authorize_code_execution(context: Any, call_next: NextHandler) -> Any:
    """Wait for the turn's claim and count the code execution toward the tool call limit."""
    turn_scope = Run.get_current().turn.tools.scope
    await turn_scope.wait_until_ready()
    turn_scope.count_call()
    return await call_next(context)
