"""Call a model and run its tool calls until it returns a final response."""

from abc import abstractmethod
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Unpack

from pydantic import NonNegativeInt, PositiveInt

from band.core.adapter_config import AdapterConfig, ProviderKey
from band.core.room import Room
from band.core.room_adapter import Respond
from band.core.transcript import MAX_TRANSCRIPT_CHARACTERS, Said
from band.core.turn import Turn
from band.core.types import TurnUsage
from band.engines.context import AdapterOptions, ContextAdapter, ModelContext
from band.errors import LimitError, TurnError
from band.generated import texts
from band.generated.tools import TurnEffect
from band.protocol.truncation import is_visible
from band.tools.calls import ToolCall, ToolResult
from band.tools.tool import Tool
from band.tracing import start_span


class ToolLoopConfig(AdapterConfig):
    """Base config of the model adapters."""

    model: str
    provider_key: ProviderKey = None
    base_url: str | None = None
    system_prompt: str | None = None
    custom_section: str = ""
    include_base_instructions: bool = True
    max_tool_rounds: PositiveInt = 50
    max_retries: NonNegativeInt = 2
    max_transcript_chars: PositiveInt = MAX_TRANSCRIPT_CHARACTERS
    max_history_messages: PositiveInt | None = None


class FinishReason(StrEnum):
    """Why generation stopped. Tool calls run only if the reason is `FINISHED`."""

    FINISHED = "finished"
    LENGTH = "length"
    MALFORMED = "malformed"
    REFUSAL = "refusal"
    CONTEXT_FULL = "context_too_long"


@dataclass(frozen=True)
class Prompt:
    """A model request, with `messages` and `tools` in the provider's format."""

    system: str
    messages: list[Any]
    tools: list[Any]


@dataclass(frozen=True)
class Completion:
    """A model response. `native` is stored on the `ToolUse` entry that `render` receives."""

    text: str
    calls: Sequence[ToolCall]
    ending: FinishReason
    usage: TurnUsage
    native: Any = None


class ToolLoopAdapter[Config: ToolLoopConfig](ContextAdapter[Config]):
    """Base class for model adapters. Subclasses define `converter`, `declare` and `complete`."""

    length_setting: ClassVar[str] = "max_tokens"

    def __init__(self, config: Config | None = None, **options: Unpack[AdapterOptions]) -> None:
        super().__init__(config, **options)
        self.max_transcript_characters = self.config.max_transcript_chars
        self.max_history_messages = self.config.max_history_messages

    @abstractmethod
    def declare(self, tool: Tool) -> Any:
        """Return the declaration of `tool` in the provider's format."""

    @abstractmethod
    async def complete(self, prompt: Prompt) -> Completion:
        """Call the model once. On failure, raise the error that `provider_error` returns."""

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        yield _ToolLoop(self, room).respond


class _ToolLoop:
    """Runs the tool loop for one room."""

    def __init__(self, adapter: ToolLoopAdapter[Any], room: Room) -> None:
        config: ToolLoopConfig = adapter.config
        self._adapter = adapter
        self._config = config
        self._transcript = room.transcript
        self._context = ModelContext(adapter, room)
        self._declarations_by_tool = {tool: adapter.declare(tool) for tool in room.toolset}
        self._system_prompt = config.system_prompt or adapter.instructions(
            config.custom_section, include_base_instructions=config.include_base_instructions
        )

    async def respond(self, turn: Turn) -> str | None:
        with self._context.track_rejection(turn):
            return await self._run_loop(turn)

    async def _run_loop(self, turn: Turn) -> str | None:
        can_retry = True
        for _ in range(self._config.max_tool_rounds):
            completion = await self._request_completion(turn)
            if completion.ending is FinishReason.REFUSAL:
                raise self._create_error(texts.LOOP_REFUSAL, completion.ending)
            if completion.calls and completion.ending is FinishReason.FINISHED:
                results = await turn.call_all(
                    completion.calls, text=completion.text, native=completion.native
                )
                if _has_declined_reply(turn, results):
                    return None
            elif text := self._get_final_text(completion):
                return text
            elif completion.ending is FinishReason.FINISHED and (
                turn.tools.turn.replied or not can_retry
            ):
                return None
            else:
                self._add_correction(completion.ending, can_retry)
                can_retry = False
        text = texts.loop_too_many_rounds(limit=self._config.max_tool_rounds)
        raise LimitError(text, provider=self._adapter.provider, code="max_tool_rounds")

    def _get_final_text(self, completion: Completion) -> str | None:
        if (
            completion.calls
            or completion.ending is FinishReason.MALFORMED
            or not is_visible(completion.text)
        ):
            return None
        if completion.ending is FinishReason.LENGTH:
            truncation_notice = texts.loop_truncation_notice(setting=self._adapter.length_setting)
            return f"{completion.text}\n\n{truncation_notice}"
        return completion.text

    def _add_correction(self, finish_reason: FinishReason, can_retry: bool) -> None:
        """Add a correction to the transcript, since an identical request would fail again."""
        length_error_text = texts.loop_length(setting=self._adapter.length_setting)
        correction_text, error_text = {
            FinishReason.FINISHED: (texts.LOOP_WAS_EMPTY, texts.MISSING_REPLY),
            FinishReason.LENGTH: (texts.LOOP_WAS_TRUNCATED, length_error_text),
            FinishReason.MALFORMED: (texts.LOOP_WAS_MALFORMED, texts.LOOP_MALFORMED),
        }[finish_reason]
        if not can_retry:
            raise self._create_error(error_text, finish_reason)
        self._transcript.add(Said(correction_text))

    async def _request_completion(self, turn: Turn) -> Completion:
        """Call the model, truncating history and retrying while the context is too long."""
        while True:
            try:
                completion = await self._call_model(turn)
            except TurnError as error:
                if error.code != FinishReason.CONTEXT_FULL:
                    raise
            else:
                turn.usage += completion.usage
                if completion.ending is not FinishReason.CONTEXT_FULL:
                    return completion
            if not self._context.truncate_history():
                raise self._create_error(texts.PROVIDER_CONTEXT_TOO_LONG, FinishReason.CONTEXT_FULL)

    async def _call_model(self, turn: Turn) -> Completion:
        adapter, model = self._adapter, self._config.model
        tools = [
            self._declarations_by_tool.get(tool) or adapter.declare(tool) for tool in turn.toolset
        ]
        span_attributes = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": adapter.provider,
            "gen_ai.request.model": model,
        }
        with start_span(f"chat {model}", span_attributes):
            return await adapter.complete(
                Prompt(self._system_prompt, self._context.messages, tools)
            )

    def _create_error(self, text: str, finish_reason: FinishReason) -> TurnError:
        return TurnError(text, provider=self._adapter.provider, code=finish_reason.value)


def _has_declined_reply(turn: Turn, tool_results: Sequence[ToolResult]) -> bool:
    """Return whether `band_no_reply` was called and no call in `results` failed."""
    tools = [turn.toolset.get(result.call.name) for result in tool_results]
    has_declined = any(tool and tool.effect is TurnEffect.DECLINE for tool in tools)
    return has_declined and not any(result.is_error for result in tool_results)
