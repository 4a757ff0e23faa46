"""`Turn`: the handling of one message."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from band.core.call_order import CallOrder
from band.core.features import Emit
from band.core.room import Room
from band.core.transcript import Said, ToolUse, create_unknown_result
from band.core.types import PlatformMessage, TurnUsage
from band.errors import MentionError
from band.generated.tools import TurnEffect
from band.protocol.redaction import redact, redact_data
from band.protocol.truncation import is_visible
from band.tools.agent_tools import AgentTools
from band.tools.calls import ToolCall, ToolResult
from band.tools.chat import ASK_TIMEOUT_SECONDS, Mentions
from band.tools.toolset import Toolset


class Turn:
    """An adapter's API for one turn. Events are filtered by `emit` and posted in the background."""

    def __init__(
        self, message: PlatformMessage, room: Room, tools: AgentTools, emit: frozenset[Emit]
    ) -> None:
        self.message = message
        self.room = room
        self.tools = tools
        self.emit = emit
        self.toolset = Toolset([*room.toolset, *tools.extra_tools])
        self.usage = TurnUsage()
        """Token usage accumulated by the adapter and reported when the turn ends."""
        self._call_order = CallOrder()
        self._expected_ids: list[str] = []
        self._last_call_effect: TurnEffect | None = None

    @property
    def prompt(self) -> str:
        """This turn's incoming messages as one string, for a framework that stores its history."""
        entries = self.room.transcript.current
        return "\n".join(
            entry.attributed for entry in entries if isinstance(entry, Said) and not entry.own
        )

    @property
    def declined(self) -> bool:
        """Whether the model declined to reply, so that no further model call is needed."""
        return self.tools.turn.declined

    async def reply(self, text: str, to: Mentions = None) -> None:
        """Send `text`, mentioning `to` (default: the sender of `message`)."""
        if await self.tools.send_message(text, to or [self.message.sender_id]):
            self.room.transcript.add(Said(text, own=True))

    async def ask(
        self, peer: str, question: str, *, timeout: float | None = ASK_TIMEOUT_SECONDS
    ) -> str:
        return await self.tools.ask(peer, question, timeout=timeout)

    async def call(self, call: ToolCall) -> ToolResult:
        """Execute the tool `call`. A failure is returned as an error `ToolResult`, not raised."""
        return (await self.call_all([call]))[0]

    def expect_calls(self, calls: Iterable[ToolCall]) -> None:
        """Record the calls of one model response, in the model's order, for `call_in_order`."""
        calls = list(calls)
        self._expected_ids, self._last_call_effect = [call.id for call in calls], None
        known_calls = [call for call in calls if self.toolset.get(call.name)]
        self._call_order.record_expected_calls(
            [(call, self._is_read_only(call)) for call in known_calls]
        )

    async def call_in_order(self, call: ToolCall) -> ToolResult:
        """Execute `call` in `call_all`'s order, for a framework that schedules calls itself."""
        async with self._call_order.acquire(call, is_read_only=self._is_read_only(call)):
            result = await self.call(call)
            self.finish_call(call, self.tools.turn.last_effect)
            return result

    def finish_call(self, call: ToolCall, effect: TurnEffect | None) -> None:
        """Set `last_effect` from the response's last call, regardless of completion order."""
        if call.id in self._expected_ids:
            if call.id == self._expected_ids[-1]:
                self._last_call_effect = effect
            self.tools.turn.last_effect = self._last_call_effect or effect

    async def call_all(
        self, calls: Sequence[ToolCall], *, text: str = "", native: Any = None
    ) -> list[ToolResult]:
        """Execute one response's `calls`: read-only calls concurrently, others sequentially."""
        tool_results = [create_unknown_result(call) for call in calls]

        async def run_call(index: int) -> None:
            tool_results[index] = await self.toolset.call(calls[index], self.tools, self.report)

        def is_read_only(index: int) -> bool:
            return self._is_read_only(calls[index])

        try:
            for is_read_only_group, call_indexes in groupby(range(len(calls)), is_read_only):
                if is_read_only_group:
                    await asyncio.gather(*map(run_call, call_indexes))
                else:
                    for index in call_indexes:
                        await run_call(index)
        finally:  # Record a result for every call, even if the turn is interrupted.
            self.room.transcript.add(ToolUse(tuple(tool_results), text, native))
        return tool_results

    def report(self, step: ToolCall | ToolResult) -> None:
        """Post a tool call or result event for a tool that is not executed by `call`."""
        if Emit.TOOL_CALLS in self.emit:
            message_type = "tool_call" if isinstance(step, ToolCall) else "tool_result"
            self.tools.scope.post_event(message_type, step.to_event())

    def think(self, thought: str) -> None:
        if Emit.THOUGHTS in self.emit:
            self._post_event("thought", thought)

    def report_progress(self, summary: str, metadata: dict[str, Any] | None = None) -> None:
        if Emit.TASK_EVENTS in self.emit:
            self._post_event("task", summary, metadata)

    async def close(self, text: str | None) -> None:
        """Send the model's final `text`, unless the turn declined or its last call was a send."""
        if not text or not self.tools.turn.should_send_final_text:
            return
        try:
            await self.reply(text, [self.tools.scope.addressee_id or self.message.sender_id])
        except MentionError:  # The recipient is not a participant of the room.
            self._post_event("thought", text)
            self.room.transcript.add(Said(text, own=True))
            self.tools.turn.settle()

    def _is_read_only(self, call: ToolCall) -> bool:
        tool = self.toolset.get(call.name)
        return tool is not None and tool.is_read_only

    def _post_event(
        self, message_type: str, text: str, metadata: dict[str, Any] | None = None
    ) -> None:
        if is_visible(text):
            self.tools.scope.post_event(message_type, redact(text), redact_data(metadata))
