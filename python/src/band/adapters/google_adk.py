"""Adapter for Google's Agent Development Kit."""

import asyncio
import re
from base64 import b64decode
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from functools import lru_cache
from typing import Any

from pydantic import Field, PositiveInt

from band.converters.google_adk import GoogleADKHistoryConverter
from band.core.adapter_config import AdapterConfig
from band.core.room import Room
from band.core.room_adapter import Respond
from band.engines.framework.adapter import CACHED_TOOLSETS, FrameworkRoomAdapter
from band.engines.framework.run import Run, create_tool_call
from band.errors import TurnError, require_extra
from band.generated import texts
from band.tools.dialects import GEMINI
from band.tools.tool import Tool

with require_extra("google-adk"):
    from google.adk.agents import LlmAgent
    from google.adk.agents.callback_context import CallbackContext
    from google.adk.events import Event
    from google.adk.models import Gemini, LLMRegistry
    from google.adk.models.llm_request import LlmRequest
    from google.adk.models.llm_response import LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.adk.tools.base_tool import BaseTool
    from google.adk.tools.tool_context import ToolContext
    from google.genai import types

    from band.converters.gemini import parse_usage

_APP_NAME = "band"
_FAILURE_BY_ERROR_CODE = {
    "MAX_TOKENS": (texts.loop_length(setting="the model's own"), "length"),
    "MALFORMED_FUNCTION_CALL": (texts.LOOP_MALFORMED, "malformed"),
}


class GoogleADKAdapterConfig(AdapterConfig):
    """The API key is read from `GOOGLE_API_KEY` or `GEMINI_API_KEY`, except on Vertex AI."""

    model: str = "gemini-3.8-flash"
    system_prompt: str | None = None
    custom_section: str | None = None
    max_retries: int = Field(default=2, ge=0, le=10)
    max_history_messages: PositiveInt = 50
    max_transcript_chars: PositiveInt = 100_000


class GoogleADKAdapter(FrameworkRoomAdapter[GoogleADKAdapterConfig]):
    """Shares one agent and runner between all rooms, and creates a session for each turn."""

    provider = "google_adk"
    config_type = GoogleADKAdapterConfig
    converter = GoogleADKHistoryConverter()

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        self.max_transcript_characters = self.config.max_transcript_chars
        self.max_history_messages = self.config.max_history_messages
        self._model = await asyncio.to_thread(LLMRegistry.new_llm, self.config.model)
        if isinstance(self._model, Gemini):
            max_attempts = self.config.max_retries + 1
            self._model.retry_options = types.HttpRetryOptions(attempts=max_attempts)
        self._get_runner = lru_cache(CACHED_TOOLSETS)(self._build_runner)
        self._get_runner(tuple(self.toolset))
        if isinstance(self._model, Gemini):
            # Accessing `api_client` raises at startup if the API key is missing.
            async with self._model.api_client.aio:
                yield
        else:
            yield

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        yield self.create_responder(room, self._run_agent)

    def _build_runner(self, tools: tuple[Tool, ...]) -> InMemoryRunner:
        prompt = self.config.system_prompt or self.instructions(self.config.custom_section)
        agent = LlmAgent(
            name=_to_identifier(self.agent_name),
            model=self._model,
            # Pass a callable, because ADK interpolates `{name}` in a string `instruction`.
            instruction=lambda context: prompt,
            tools=[_BandTool(tool) for tool in tools],
            before_model_callback=_on_before_model,
        )
        return InMemoryRunner(agent, app_name=_APP_NAME)

    async def _run_agent(self, run: Run) -> str | None:
        runner, user_id = self._get_runner(run.tools), run.turn.room.id
        session_service = runner.session_service
        session = await session_service.create_session(app_name=_APP_NAME, user_id=user_id)
        events = runner.run_async(
            user_id=user_id, session_id=session.id, new_message=run.messages[-1]
        )
        last_event = None
        try:
            with run.capture_model_error():
                async with aclosing(events):
                    async for last_event in events:
                        run.turn.usage += parse_usage(last_event.usage_metadata)
                        run.turn.expect_calls(
                            create_tool_call(call.name or "", call.args, call.id)
                            for call in last_event.get_function_calls()
                        )
        finally:
            await session_service.delete_session(
                app_name=_APP_NAME, user_id=user_id, session_id=session.id
            )
        return self._get_final_text(last_event) if last_event else None

    def _get_final_text(self, event: Event) -> str | None:
        content_parts = (event.content.parts if event.content else None) or ()
        text = "".join(part.text or "" for part in content_parts if not part.thought)
        is_empty = event.finish_reason is types.FinishReason.STOP
        if event.error_code and not text and not is_empty:
            error_message, code = _FAILURE_BY_ERROR_CODE.get(
                event.error_code, (texts.LOOP_REFUSAL, "refusal")
            )
            raise TurnError(error_message, provider=self.provider, code=code)
        return text


class _BandTool(BaseTool):
    def __init__(self, tool: Tool) -> None:
        super().__init__(name=tool.name, description=tool.description)
        self._function_declaration = types.FunctionDeclaration(
            name=tool.name,
            description=tool.description,
            parameters_json_schema=GEMINI.translate_schema(tool.parameters),
        )

    def _get_declaration(self) -> types.FunctionDeclaration:
        return self._function_declaration

    async def run_async(self, *, args: dict[str, Any], tool_context: ToolContext) -> Any:
        result = await Run.get_current().call_tool(
            create_tool_call(self.name, args, tool_context.function_call_id)
        )
        response: dict[str, Any] = {"error" if result.is_error else "output": result.text}
        for index, image in enumerate(result.images):
            image_bytes = b64decode(image.base64)
            response[f"image_{index}"] = types.Part.from_bytes(
                data=image_bytes, mime_type=image.media_type
            )
        return response


def _on_before_model(
    callback_context: CallbackContext, llm_request: LlmRequest
) -> LlmResponse | None:
    run = Run.get_current()
    if run.should_end_without_reply():
        return LlmResponse(content=types.Content(role="model", parts=[types.Part(text="")]))
    # If earlier turns were session events, ADK would copy and filter them for every request.
    llm_request.contents[:0] = run.messages[:-1]
    return None


def _to_identifier(name: str) -> str:
    identifier = re.sub(r"\W", "_", name, flags=re.ASCII)
    return (
        identifier if identifier.isidentifier() and identifier != "user" else f"agent_{identifier}"
    )
