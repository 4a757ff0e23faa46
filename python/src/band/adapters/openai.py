"""Adapter for OpenAI and other Chat Completions servers, using the OpenAI SDK."""

import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, PositiveInt

from band.converters.openai import OpenAIHistoryConverter
from band.core.types import TurnUsage
from band.engines.provider_errors import provider_error
from band.engines.tool_loop import Completion, FinishReason, Prompt, ToolLoopAdapter, ToolLoopConfig
from band.errors import ConfigValueError, require_extra
from band.protocol.backoff import parse_retry_after
from band.protocol.held_secrets import hold_provider_key
from band.tools.calls import ToolCall
from band.tools.dialects import OPENAI, to_openai_strict
from band.tools.tool import Tool

with require_extra("openai"):
    import openai
    from openai.types import CompletionUsage
    from openai.types.chat import ChatCompletion, ChatCompletionMessageFunctionToolCall

_FINISH_REASONS = {"length": FinishReason.LENGTH, "content_filter": FinishReason.REFUSAL}


class OpenAIAdapterConfig(ToolLoopConfig):
    """`provider_key` defaults to `OPENAI_API_KEY`, unless `base_url` names another server."""

    model: str = "gpt-6-luna"
    max_tokens: PositiveInt | None = None
    temperature: float | None = None
    strict_tools: bool | None = None
    """Defaults to True for OpenAI and False for other servers."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)


class OpenAIAdapter(ToolLoopAdapter[OpenAIAdapterConfig]):
    """Runs the tool loop with a Chat Completions server, such as OpenAI, Ollama or vLLM."""

    provider = "openai"
    config_type = OpenAIAdapterConfig
    converter = OpenAIHistoryConverter()

    @cached_property
    def client(self) -> openai.AsyncOpenAI:
        """The SDK client, created lazily and closed on stop. Can be assigned before start."""
        config = self.config
        base_url = config.base_url or os.environ.get("OPENAI_BASE_URL") or None
        api_key = config.provider_key
        if _is_openai(config.base_url):  # Never send `OPENAI_API_KEY` to a custom `base_url`.
            api_key = api_key or os.environ.get("OPENAI_API_KEY")
        if not api_key and _is_openai(base_url):
            raise ConfigValueError(
                "Missing API key. Set `provider_key` or OPENAI_API_KEY, "
                "or set `base_url` to a server that requires no key."
            )
        hold_provider_key(api_key)
        return openai.AsyncOpenAI(
            api_key=api_key or "none", base_url=base_url, max_retries=config.max_retries
        )

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        async with self.client:
            # Accessing `chat.completions` runs a slow import, so do it before the first turn.
            self._completions = self.client.chat.completions
            self._is_hosted = _is_openai(str(self.client.base_url))
            yield
        del self.client

    def declare(self, tool: Tool) -> dict[str, Any]:
        function_definition: dict[str, Any] = {"name": tool.name, "description": tool.description}
        is_strict = self.config.strict_tools
        if is_strict is None:
            is_strict = self._is_hosted
        if is_strict and (schema := to_openai_strict(tool.parameters)):
            function_definition |= {"parameters": schema, "strict": True}
        else:
            function_definition["parameters"] = OPENAI.translate_schema(tool.parameters)
        return {"type": "function", "function": function_definition}

    async def complete(self, prompt: Prompt) -> Completion:
        config = self.config
        body = {
            "messages": [{"role": "system", "content": prompt.system}, *prompt.messages],
            "tools": prompt.tools or None,
            "temperature": config.temperature,
            # OpenAI's reasoning models reject `max_tokens`, but Ollama supports only `max_tokens`.
            "max_completion_tokens" if self._is_hosted else "max_tokens": config.max_tokens,
        }
        request_body = {
            field_name: value for field_name, value in body.items() if value is not None
        }
        try:
            # The SDK's argument validation is linear in the conversation length.
            # `extra_body` bypasses it.
            response = await self._completions.create(
                model=config.model, messages=[], extra_body=request_body | config.extra_body
            )
        except openai.APIStatusError as error:
            retry_delay = parse_retry_after(error.response.headers, time.time())
            error_text = f"{error} ({error.type}, {error.code})"
            raise provider_error(
                self.provider, error.status_code, error_text, retry_delay
            ) from error
        except openai.APIConnectionError as error:
            raise provider_error(self.provider, None, str(error)) from error
        if not response.choices:  # Gateways report upstream errors with HTTP 200.
            raise provider_error(self.provider, 502, response.to_json(indent=None))
        return _parse_completion(response)


def _is_openai(base_url: str | None) -> bool:
    return base_url is None or (urlsplit(base_url).hostname or "").endswith(".openai.com")


def _parse_completion(response: ChatCompletion) -> Completion:
    choice = response.choices[0]
    message = choice.message
    finish_reason = _FINISH_REASONS.get(choice.finish_reason, FinishReason.FINISHED)
    return Completion(
        text=message.content or "",
        calls=[
            _parse_tool_call(call) for call in message.tool_calls or () if call.type != "custom"
        ],
        ending=FinishReason.REFUSAL if message.refusal else finish_reason,
        usage=_parse_usage(response.usage) if response.usage else TurnUsage(),
        # Other servers require extra fields, such as `reasoning_content`, to be sent back.
        native=message.model_extra,
    )


def _parse_tool_call(call: ChatCompletionMessageFunctionToolCall) -> ToolCall:
    name, arguments = call.function.name, call.function.arguments
    return ToolCall(name, arguments, call.id) if call.id else ToolCall(name, arguments)


def _parse_usage(usage: CompletionUsage) -> TurnUsage:
    prompt_details = usage.prompt_tokens_details
    cache_counts = (
        (prompt_details.cached_tokens, prompt_details.cache_write_tokens) if prompt_details else ()
    )
    token_counts = (usage.prompt_tokens, usage.completion_tokens, *cache_counts)
    return TurnUsage(*(token_count or 0 for token_count in token_counts))
