"""Adapter for Claude models, using the Anthropic SDK."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property
from typing import Any

from pydantic import PositiveInt

from band.converters.anthropic import AnthropicHistoryConverter
from band.core.types import TurnUsage
from band.engines.provider_errors import provider_error
from band.engines.tool_loop import Completion, FinishReason, Prompt, ToolLoopAdapter, ToolLoopConfig
from band.errors import ConfigValueError, require_extra
from band.protocol.backoff import parse_retry_after
from band.protocol.held_secrets import hold_provider_key
from band.tools.calls import ToolCall
from band.tools.dialects import ANTHROPIC
from band.tools.tool import Tool

with require_extra("anthropic"):
    import anthropic
    from anthropic.types import CacheControlEphemeralParam, Message

_FINISH_REASONS: dict[str | None, FinishReason] = {
    "max_tokens": FinishReason.LENGTH,
    "refusal": FinishReason.REFUSAL,
    "model_context_window_exceeded": FinishReason.CONTEXT_FULL,
    "schema_enforcement_failed": FinishReason.MALFORMED,
    # Only server-side tools cause `pause_turn`, and the adapter declares none.
    "pause_turn": FinishReason.MALFORMED,
}


class AnthropicAdapterConfig(ToolLoopConfig):
    """`provider_key` defaults to `ANTHROPIC_API_KEY`, and `base_url` to `ANTHROPIC_BASE_URL`."""

    model: str = "claude-sonnet-5-5"
    max_tokens: PositiveInt = 4096
    prompt_caching: bool = True


class AnthropicAdapter(ToolLoopAdapter[AnthropicAdapterConfig]):
    """Runs the tool loop with a Claude model."""

    provider = "anthropic"
    config_type = AnthropicAdapterConfig
    converter = AnthropicHistoryConverter()

    @cached_property
    def client(self) -> anthropic.AsyncAnthropic:
        """The SDK client, created lazily and closed on stop. Can be assigned before start."""
        client = anthropic.AsyncAnthropic(
            api_key=self.config.provider_key,
            base_url=self.config.base_url,
            max_retries=self.config.max_retries,
        )
        if not (client.api_key or client.auth_token or client.credentials):
            raise ConfigValueError("Missing API key. Set `provider_key` or ANTHROPIC_API_KEY.")
        hold_provider_key(client.api_key)
        hold_provider_key(client.auth_token)
        return client

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        async with self.client:
            # Accessing `client.messages` runs a slow import, so do it before the first turn.
            self._messages = self.client.messages
            yield
        del self.client

    def declare(self, tool: Tool) -> dict[str, Any]:
        schema = ANTHROPIC.translate_schema(tool.parameters)
        return {"name": tool.name, "description": tool.description, "input_schema": schema}

    async def complete(self, prompt: Prompt) -> Completion:
        system_block: Any = {"type": "text", "text": prompt.system}
        cache_control: CacheControlEphemeralParam | anthropic.Omit = anthropic.omit
        if self.config.prompt_caching:
            # Set cache breakpoints on the shared tools and prompt, and on the conversation.
            cache_control = system_block["cache_control"] = CacheControlEphemeralParam(
                type="ephemeral"
            )
        try:
            message = await self._messages.create(
                model=self.config.model,
                max_tokens=self.config.max_tokens,
                system=[system_block],
                messages=prompt.messages,
                tools=prompt.tools or anthropic.omit,
                cache_control=cache_control,
                # Without an explicit `timeout`, the SDK rejects a large `max_tokens`.
                timeout=self.client.timeout,
            )
        except anthropic.APIStatusError as error:
            retry_delay = parse_retry_after(error.response.headers, time.time())
            raise provider_error(
                self.provider, error.status_code, str(error), retry_delay
            ) from error
        except anthropic.APIConnectionError as error:
            raise provider_error(self.provider, None, str(error)) from error
        return _parse_completion(message)


def _parse_completion(message: Message) -> Completion:
    # The API can return blank text blocks but rejects them in requests.
    content_blocks = [
        block for block in message.content if block.type != "text" or block.text.strip()
    ]
    tool_calls = [
        ToolCall(call.name, call.input, call.id)
        for call in content_blocks
        if call.type == "tool_use"
    ]
    usage = message.usage
    return Completion(
        text="".join(block.text for block in content_blocks if block.type == "text"),
        calls=tool_calls,
        ending=_FINISH_REASONS.get(message.stop_reason, FinishReason.FINISHED),
        usage=TurnUsage(
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_input_tokens or 0,
            usage.cache_creation_input_tokens or 0,
        ),
        native=[block.to_dict(exclude_none=True) for block in content_blocks]
        if tool_calls
        else None,
    )
