"""Adapter for Gemini models, using the Google Gen AI SDK."""

import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any

import httpx
from pydantic import BaseModel, NonNegativeFloat, PositiveInt

from band.converters.gemini import GeminiJsonConverter, parse_usage
from band.engines.provider_errors import provider_error
from band.engines.tool_loop import Completion, FinishReason, Prompt, ToolLoopAdapter, ToolLoopConfig
from band.errors import ConfigValueError, require_extra
from band.protocol.held_secrets import hold_provider_key
from band.tools.calls import ToolCall
from band.tools.dialects import GEMINI
from band.tools.tool import Tool

with require_extra("gemini"):
    from google import genai
    from google.auth.exceptions import GoogleAuthError, TransportError
    from google.genai import errors, types

REQUEST_TIMEOUT_MILLISECONDS = 600_000

_RETRY_DELAY = re.compile(r"'retryDelay': '(\d+\.?\d*)s'")
# Unlisted finish reasons are content filters, and map to `REFUSAL`.
_FINISH_REASONS: dict[str | None, FinishReason] = {
    None: FinishReason.FINISHED,
    "STOP": FinishReason.FINISHED,
    "FINISH_REASON_UNSPECIFIED": FinishReason.FINISHED,
    "MAX_TOKENS": FinishReason.LENGTH,
    "CONTINUATION": FinishReason.LENGTH,
    "MALFORMED_FUNCTION_CALL": FinishReason.MALFORMED,
    "MALFORMED_RESPONSE": FinishReason.MALFORMED,
    "MISSING_THOUGHT_SIGNATURE": FinishReason.MALFORMED,
    "TOO_MANY_TOOL_CALLS": FinishReason.MALFORMED,
    "UNEXPECTED_TOOL_CALL": FinishReason.MALFORMED,
    "OTHER": FinishReason.MALFORMED,
}


class GeminiAdapterConfig(ToolLoopConfig):
    """`provider_key` defaults to `GOOGLE_API_KEY` or `GEMINI_API_KEY`. Optional on Vertex AI."""

    model: str = "gemini-3.8-flash"
    max_output_tokens: PositiveInt | None = None
    temperature: float | None = None
    max_tool_rounds: PositiveInt = 20
    retry_base_delay_s: NonNegativeFloat = 1.0
    max_history_messages: PositiveInt | None = 200


class GeminiAdapter(ToolLoopAdapter[GeminiAdapterConfig]):
    """Runs the tool loop with a Gemini model."""

    provider = "gemini"
    config_type = GeminiAdapterConfig
    converter = GeminiJsonConverter()
    length_setting = "max_output_tokens"

    @cached_property
    def client(self) -> genai.Client:
        """The SDK client, created lazily and closed on stop. Can be assigned before start."""
        config = self.config
        options = types.HttpOptions(
            base_url=config.base_url,
            timeout=REQUEST_TIMEOUT_MILLISECONDS,
            httpx_async_client=self._http,
            retry_options=types.HttpRetryOptions(
                attempts=config.max_retries + 1,
                initial_delay=config.retry_base_delay_s,
                jitter=config.retry_base_delay_s / 2,
            ),
        )
        for variable_name in "GOOGLE_API_KEY", "GEMINI_API_KEY":
            hold_provider_key(os.environ.get(variable_name))
        try:
            return genai.Client(api_key=config.provider_key, http_options=options)
        except ValueError as error:
            raise ConfigValueError(
                "Set `provider_key`, GEMINI_API_KEY or the Vertex AI variables "
                f"(GOOGLE_GENAI_USE_VERTEXAI, GOOGLE_CLOUD_PROJECT): {error}"
            ) from error

    @cached_property
    def _http(self) -> httpx.AsyncClient:
        """An explicit HTTP client, so the SDK does not select among three HTTP libraries."""
        return httpx.AsyncClient()

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        async with self._http, self.client.aio:
            yield
        del self.client, self._http

    def declare(self, tool: Tool) -> dict[str, Any]:
        schema = GEMINI.translate_schema(tool.parameters)
        return {"name": tool.name, "description": tool.description, "parametersJsonSchema": schema}

    async def complete(self, prompt: Prompt) -> Completion:
        # The SDK's conversion of `contents` is linear in the conversation length.
        # `extra_body` bypasses it.
        body: dict[str, Any] = {"contents": [_to_json(content) for content in prompt.messages]}
        if prompt.tools:
            body["tools"] = [{"functionDeclarations": prompt.tools}]
        generation_config = types.GenerateContentConfig(
            system_instruction=prompt.system,
            max_output_tokens=self.config.max_output_tokens,
            temperature=self.config.temperature,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            http_options=types.HttpOptions(extra_body=body),
        )
        try:
            response = await self.client.aio.models.generate_content(
                model=self.config.model, contents="", config=generation_config
            )
        except errors.APIError as error:
            delay_match = _RETRY_DELAY.search(str(error.details))
            retry_delay = float(delay_match[1]) if delay_match else None
            raise provider_error(self.provider, error.code, str(error), retry_delay) from error
        except (httpx.TransportError, TransportError) as error:
            raise provider_error(self.provider, None, repr(error)) from error
        except GoogleAuthError as error:
            raise provider_error(self.provider, 401, str(error)) from error
        return _parse_completion(response)


def _to_json(value: object) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", by_alias=True, exclude_none=True)
    return value


def _parse_completion(response: types.GenerateContentResponse) -> Completion:
    usage = parse_usage(response.usage_metadata)
    if response.prompt_feedback and response.prompt_feedback.block_reason:
        return Completion("", (), FinishReason.REFUSAL, usage)
    candidate = response.candidates[0] if response.candidates else types.Candidate()
    response_parts = (candidate.content.parts if candidate.content else None) or ()
    # The API can return empty parts but rejects them in requests.
    content_parts = [part for part in response_parts if part.text != "" or part.thought_signature]
    tool_calls = [
        _parse_tool_call(part.function_call) for part in content_parts if part.function_call
    ]
    return Completion(
        text="".join(part.text or "" for part in content_parts if not part.thought),
        calls=tool_calls,
        ending=_FINISH_REASONS.get(candidate.finish_reason, FinishReason.REFUSAL),
        usage=usage,
        native=[_to_json(part) for part in content_parts] if tool_calls else None,
    )


def _parse_tool_call(call: types.FunctionCall) -> ToolCall:
    name = call.name or ""
    return ToolCall(name, call.args, call.id) if call.id else ToolCall(name, call.args)
