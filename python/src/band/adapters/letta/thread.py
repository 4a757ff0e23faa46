"""One room's conversation with a Letta agent. SDK tools are passed as Letta client tools."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from band.core.transcript import create_unknown_result
from band.core.turn import Turn
from band.core.types import TurnUsage
from band.engines.provider_errors import provider_error
from band.errors import TurnError, require_extra
from band.generated import texts
from band.generated.tools import TurnEffect
from band.platform.rest import Json
from band.tools.calls import ToolCall, ToolResult
from band.tools.dialects import OPENAI

with require_extra("letta"):
    import httpx
    import letta_client as letta

DEFAULT_CONVERSATION = "default"
CANCEL_TIMEOUT_SECONDS = 3.0

# A stream error has a Letta error type, and its text often includes the provider's status code.
_QUOTED_STATUS = re.compile(r"Error code: (\d{3})")
_HTTP_STATUS_BY_ERROR_TYPE = {
    "llm_timeout": 504,
    "llm_rate_limit": 429,
    "llm_authentication": 401,
    "llm_error": 502,
}
_USAGE_FIELDS = ("prompt_tokens", "completion_tokens", "cached_input_tokens", "cache_write_tokens")
_SUCCESS_STOP_REASONS = {"end_turn", "requires_approval", "no_tool_call", "tool_rule"}


@contextmanager
def translate_letta_errors() -> Iterator[None]:
    """Convert Letta status and connection errors to provider errors."""
    try:
        yield
    except letta.APIStatusError as error:
        raise provider_error("letta", error.status_code, str(error)) from error
    except (letta.APIConnectionError, httpx.TransportError) as error:
        raise provider_error("letta", None, str(error)) from error


class _ConflictError(Exception):
    """A Letta 409 error that is delivered inside a stream."""


@dataclass
class _Response:
    text: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    native_calls: dict[str, ToolCall] = field(default_factory=dict)
    stop_reason: str | None = None
    error: Json | None = None


@dataclass
class Thread:
    client: letta.AsyncLetta
    agent_id: str
    conversation_id: str = DEFAULT_CONVERSATION
    is_new: bool = False
    """True until Letta has stored the first message, which includes the room's history."""

    async def run(self, turn: Turn, prompt: str) -> str:
        """Send `prompt`, run the requested tools until the run ends, and return the final text."""
        try:
            try:
                response = await self._send_messages(turn, [_build_user_message(prompt)])
            except (letta.ConflictError, _ConflictError) as conflict:
                # After an interrupt or crash, Letta rejects input until pending calls have results.
                if not (pending_calls := await self._fetch_pending_calls()):
                    raise provider_error("letta", 409, str(conflict)) from conflict
                unknown_results = [create_unknown_result(call) for call in pending_calls]
                response = await self._send_messages(
                    turn, [_build_approval_message(unknown_results), _build_user_message(prompt)]
                )
            while response.calls:
                response = await self._send_messages(
                    turn, [_build_approval_message(await turn.call_all(response.calls))]
                )
        except asyncio.CancelledError:
            with suppress(letta.APIError):  # Letta rejects `cancel` if the run has already ended.
                await self.client.conversations.cancel(
                    **self._conversation_params, timeout=CANCEL_TIMEOUT_SECONDS
                )
            raise
        return "\n\n".join(response.text)

    async def consolidate_memory(self) -> None:
        await self.client.agents.messages.create(self.agent_id, input=texts.LETTA_CONSOLIDATE)

    @property
    def _conversation_params(self) -> Json:
        if self.conversation_id == DEFAULT_CONVERSATION:
            return {"conversation_id": self.conversation_id, "agent_id": self.agent_id}
        return {"conversation_id": self.conversation_id}

    async def _fetch_pending_calls(self) -> list[ToolCall]:
        page = await self.client.conversations.messages.list(
            **self._conversation_params, order="desc", limit=5
        )
        approval_requests = [
            message for message in page.items if message.message_type == "approval_request_message"
        ]
        return _parse_tool_calls(approval_requests[0].to_dict()) if approval_requests else []

    async def _send_messages(self, turn: Turn, messages: list[Any]) -> _Response:
        tools: list[Any] = [
            {
                "name": tool.name,
                "description": tool.description,
                "parameters": OPENAI.translate_schema(tool.parameters),
            }
            for tool in turn.toolset
        ]
        response = _Response()
        async with self.client.conversations.messages.with_streaming_response.create(
            **self._conversation_params,
            messages=messages,
            # `extra_body` skips the client's traversal of every tool schema on the event loop.
            extra_body={"client_tools": tools},
        ) as stream:
            async for message in _iter_events(stream.iter_bytes()):
                _handle_stream_message(message, response, turn)
        if error := response.error:
            # A model often returns an empty response after it sends its reply with a tool.
            if error["error_type"] == "llm_empty_response":
                return _Response()
            error_text = f"{error.get('message')} {error.get('detail')}"
            if error_text.startswith("CONFLICT"):
                raise _ConflictError(error_text)
            status_match = _QUOTED_STATUS.search(error_text)
            status = (
                int(status_match[1])
                if status_match
                else _HTTP_STATUS_BY_ERROR_TYPE.get(error["error_type"], 400)
            )
            raise provider_error("letta", status, error_text)
        if response.stop_reason is None:
            raise provider_error(
                "letta", None, "The response stream ended without a `stop_reason`."
            )
        self.is_new = False
        if response.stop_reason not in _SUCCESS_STOP_REASONS:
            text = texts.letta_stopped(reason=response.stop_reason)
            raise TurnError(text, provider="letta", code=response.stop_reason)
        return response


async def _iter_events(chunks: AsyncIterator[bytes]) -> AsyncIterator[Json]:
    """Yield events until end of stream, unlike Letta's client, which disconnects at `[DONE]`.

    The server records the run after that marker, and an aborted connection cannot be reused.
    """
    remaining_bytes = b""
    async for chunk in chunks:
        *lines, remaining_bytes = (remaining_bytes + chunk).split(b"\n")
        for line in lines:
            if line.startswith(b"data: {"):
                yield json.loads(line.removeprefix(b"data: "))


def _handle_stream_message(message: Json, response: _Response, turn: Turn) -> None:
    match message.get("message_type"):
        case "assistant_message":
            response.text.append(_extract_text(message["content"]))
        case "approval_request_message":
            response.calls += _parse_tool_calls(message)
        case "tool_call_message":
            response.text.clear()  # Text before a tool call is not the final text.
            for call in _parse_tool_calls(message):
                turn.tools.scope.count_call()
                turn.tools.turn.last_effect = TurnEffect.OBSERVE
                turn.report(response.native_calls.setdefault(call.id, call))
        case "tool_return_message":
            for tool_return in message.get("tool_returns") or [message]:
                if native_call := response.native_calls.pop(tool_return["tool_call_id"], None):
                    output, is_error = (
                        _extract_text(tool_return["tool_return"]),
                        tool_return["status"] == "error",
                    )
                    turn.report(ToolResult.from_value(native_call, output, is_error=is_error))
        case "stop_reason":
            response.stop_reason = message["stop_reason"]
        case "error_message":
            response.error = message
        case "usage_statistics":
            turn.usage += TurnUsage(*(message.get(name) or 0 for name in _USAGE_FIELDS))


def _extract_text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    return "".join(content_part.get("text", "") for content_part in content)


def _parse_tool_calls(message: Json) -> list[ToolCall]:
    calls = message.get("tool_calls") or [message["tool_call"]]
    return [ToolCall(call["name"], call["arguments"], call["tool_call_id"]) for call in calls]


def _build_user_message(text: str) -> Json:
    return {"role": "user", "content": text}


def _build_approval_message(tool_results: Sequence[ToolResult]) -> Json:
    tool_returns = [
        {
            "type": "tool",
            "tool_call_id": result.call.id,
            "status": "error" if result.is_error else "success",
            "tool_return": result.text,
        }
        for result in tool_results
    ]
    return {"type": "approval", "approvals": tool_returns}
