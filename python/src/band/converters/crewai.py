"""Converts room history to messages for a CrewAI kickoff."""

from typing import Any

from band.converters.openai import render_function_call
from band.core.transcript import Entry, Said
from band.engines.rendering import MessageConverter

Json = dict[str, Any]
CrewAIMessages = list[Json]


class CrewAIHistoryConverter(MessageConverter[Json]):
    """Maps other senders to the `user` role. Includes the agent's messages and tool calls."""

    def render(self, entry: Entry) -> CrewAIMessages:
        match entry:
            case Said(own=True):
                return [{"role": "assistant", "content": entry.text}]
            case Said():
                return [{"role": "user", "content": entry.attributed}]
        tool_calls = [render_function_call(call) for call in entry.calls]
        return [{"role": "assistant", "content": None, "tool_calls": tool_calls}] + [
            {"role": "tool", "tool_call_id": call.id, "name": call.name, "content": result.text}
            for call, result in zip(entry.calls, entry.results, strict=True)
        ]
