"""Calls a CrewAI agent's `kickoff` once per turn."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import Any

from pydantic import PositiveInt

from band.adapters.crewai.bridge import current_dispatcher, run_in_thread, to_crewai_tool
from band.converters.crewai import CrewAIHistoryConverter
from band.core.adapter_config import AdapterConfig
from band.core.features import Emit
from band.core.room import Room
from band.core.room_adapter import Respond
from band.engines.framework.adapter import FrameworkRoomAdapter
from band.engines.framework.dispatcher import TurnDispatcher
from band.engines.framework.errors import convert_provider_errors
from band.engines.framework.run import Run
from band.errors import require_extra
from band.generated import texts
from band.protocol.escaping import escape_text
from band.protocol.speakers import sanitize_name

with require_extra("crewai"):
    from crewai import Agent
    from crewai.lite_agent_output import LiteAgentOutput
    from crewai.llms.base_llm import EmptyLLMResponseError


class CrewAIAdapterConfig(AdapterConfig):
    """`role` and `goal` default to the Band agent's name and description."""

    model: str = "gpt-6-luna"
    role: str | None = None
    goal: str | None = None
    backstory: str | None = None
    custom_section: str | None = None
    verbose: bool = False
    max_iter: PositiveInt = 20
    max_rpm: PositiveInt | None = None
    allow_delegation: bool = False


class CrewAIAdapter(FrameworkRoomAdapter[CrewAIAdapterConfig]):
    """Runs a CrewAI agent as a Band agent."""

    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS})

    provider = "crewai"
    config_type = CrewAIAdapterConfig
    converter = CrewAIHistoryConverter()

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        self._agent = await run_in_thread(self._build_agent)
        yield

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        yield self.create_responder(room, self._run_agent)

    async def _run_agent(self, run: Run) -> str | None:
        async with TurnDispatcher(run.turn) as dispatcher:
            with convert_provider_errors(self.provider):
                return await run_in_thread(partial(self._run_kickoff, dispatcher, run.messages))

    def _build_agent(self) -> Agent:
        config = self.config
        backstory = [config.backstory, self.instructions(config.custom_section)]
        return Agent(
            role=config.role or sanitize_name(self.agent_name),
            goal=config.goal or escape_text(self.agent_description) or texts.CREWAI_GOAL,
            backstory="\n\n".join(filter(None, backstory)),
            llm=config.model,
            verbose=config.verbose,
            max_iter=config.max_iter,
            max_rpm=config.max_rpm,
            allow_delegation=config.allow_delegation,
            cache=False,
        )

    def _run_kickoff(self, dispatcher: TurnDispatcher, messages: list[Any]) -> str | None:
        current_dispatcher.set(dispatcher)
        # The shallow copy shares the model client and rate limiter between rooms, but no run state.
        agent = self._agent.model_copy(
            update={"tools": list(map(to_crewai_tool, dispatcher.turn.toolset))}
        )
        try:
            output = agent.kickoff(messages)
        except EmptyLLMResponseError:  # CrewAI has already retried the empty response.
            return None
        # `kickoff` returns a coroutine only when called inside an event loop.
        assert isinstance(output, LiteAgentOutput)
        return output.raw
