"""Middleware for the agent that `LangGraphAdapter` builds from `llm`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from band.converters.langchain import to_tool_message
from band.core.transcript import ToolUse
from band.engines.framework.run import Run
from band.errors import TurnError, require_extra

with require_extra("langgraph"):
    from langchain.agents.middleware import AgentMiddleware, ModelRequest, ModelResponse
    from langchain_core.messages import BaseMessage, trim_messages
    from langgraph.errors import GraphBubbleUp
    from langgraph.prebuilt.tool_node import ToolCallRequest


class ToolErrorMiddleware(AgentMiddleware):
    """Returns tool errors to the model. By default, a tool exception ends the run."""

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Any]]
    ) -> Any:
        try:
            return await handler(request)
        except (GraphBubbleUp, TurnError):
            raise
        except Exception:
            # `ToolCallbackHandler` has already recorded a sanitized error result.
            for entry in Run.get_current().turn.room.transcript.current:
                if isinstance(entry, ToolUse) and entry.calls[0].id == request.tool_call["id"]:
                    return to_tool_message(entry.results[0])
            raise


class HistoryLimitMiddleware(AgentMiddleware):
    """Trims checkpointed history to the transcript's `max_characters` before each model call."""

    async def awrap_model_call(
        self, request: ModelRequest, handler: Callable[[ModelRequest], Awaitable[ModelResponse]]
    ) -> ModelResponse:
        max_characters = Run.get_current().turn.room.transcript.limit
        if _count_characters(request.messages) > max_characters:
            trimmed_messages: list[Any] = trim_messages(
                request.messages,
                max_tokens=max_characters,
                token_counter=_count_characters,
                start_on="human",
            )
            request = request.override(messages=trimmed_messages or request.messages)
        return await handler(request)


def _count_characters(messages: Sequence[BaseMessage]) -> int:
    return sum(
        len(message.text) + len(str(getattr(message, "tool_calls", ""))) for message in messages
    )
