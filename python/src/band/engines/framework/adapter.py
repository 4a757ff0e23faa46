"""Base class for adapters that pass the room's conversation to a framework on every turn."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, Unpack

from band.core.adapter_config import AdapterConfig
from band.core.room import Room
from band.core.room_adapter import Respond
from band.core.transcript import Said, is_exchange_start
from band.core.turn import Turn
from band.engines.context import AdapterOptions, ContextAdapter, ModelContext
from band.engines.framework.errors import convert_model_error
from band.engines.framework.run import Run
from band.errors import ConfigValueError, TurnError
from band.generated import texts
from band.generated.tools import TOOLS

RunFramework = Callable[[Run], Awaitable[str | None]]

# Maximum number of cached toolsets per adapter (for ordinary rooms, the contact hub and bridges).
CACHED_TOOLSETS = 8


class FrameworkRoomAdapter[Config: AdapterConfig](ContextAdapter[Config]):
    """Base class whose subclasses yield `self.create_responder(room, run)` from `join`."""

    def __init__(self, config: Config | None = None, **options: Unpack[AdapterOptions]) -> None:
        named_tools = [
            (self.get_native_tool_name(tool), tool)
            for tool in options.get("additional_tools") or ()
        ]
        options["additional_tools"] = [tool for name, tool in named_tools if not name]
        super().__init__(config, **options)
        self.native_tools: dict[str, Any] = {}
        """The additional tools that the framework runs itself, by name."""
        reserved_names = {*TOOLS, *(tool.name for tool in self.additional_tools)}
        for name, tool in named_tools:
            if name in reserved_names or name in self.native_tools:
                raise ConfigValueError(
                    f"Another tool is already called {name}. Rename it in `additional_tools`."
                )
            if name:
                self.native_tools[name] = tool

    def get_native_tool_name(self, tool: object) -> str | None:
        """Return the name of `tool` if it is a framework-native tool, otherwise None."""
        return None

    def create_responder(self, room: Room, run: RunFramework) -> Respond:
        """Return a callback that handles each turn with `run`, which returns the final text."""
        return partial(self._handle_turn, ModelContext(self, room), run)

    async def _handle_turn(
        self, context: ModelContext, run: RunFramework, turn: Turn
    ) -> str | None:
        with context.track_rejection(turn):
            while True:
                try:
                    return await self._run_attempt(context, run, turn)
                except TurnError as error:
                    if error.code != "context_too_long" or not context.truncate_history():
                        raise

    async def _run_attempt(
        self, context: ModelContext, run_framework: RunFramework, turn: Turn
    ) -> str | None:
        # A retried turn's transcript may end in a tool call whose signature is not stored.
        if not is_exchange_start(turn.room.transcript.current[-1]):
            turn.room.transcript.add(Said(texts.FRAMEWORK_RESUME))
        run = Run(turn, context.messages, context.rejected_id)
        try:
            with run.as_current():
                return await run_framework(run)
        except TurnError:
            raise
        except Exception as error:
            if run.model_error and (
                turn_error := convert_model_error(self.provider, run.model_error)
            ):
                raise turn_error from error
            raise
