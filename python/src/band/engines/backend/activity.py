"""Tracks a coding agent's tool calls and requests, and cancels them when the turn ends."""

import asyncio
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from typing import Any

from band.concurrency import Tasks
from band.core.turn import Turn
from band.engines.approvals.flow import Approvals
from band.engines.approvals.requests import CANCELLED, Answers, ApprovalRequest, Decision, Question
from band.engines.backend.outside_content import list_outside_links
from band.engines.backend.stream import Stream
from band.engines.mcp.sources import TurnTools
from band.errors import BandError, LimitError
from band.generated import texts
from band.protocol.truncation import to_json
from band.runtime.clock import TurnClock
from band.tools.calls import ToolCall, ToolResult
from band.tools.toolset import Toolset


class Activity:
    def __init__(
        self, turn: Turn, stream: Stream, approvals: Approvals, timeout_seconds: float | None
    ) -> None:
        self.turn = turn
        self.stream = stream
        self.clock = TurnClock(timeout_seconds, self._on_timeout)
        self._timeout_seconds = timeout_seconds
        self._approvals = approvals
        self._tasks = Tasks()
        self._send_tasks: dict[str, asyncio.Task[ToolResult]] = {}
        self._last_decision: Decision | None = None

    async def call_tool(self, call: ToolCall) -> ToolResult:
        turn_over_result = ToolResult(call, texts.TURN_CANCELLED, is_error=True)
        return await self._run_until_turn_ends(self._call_deduplicated(call), turn_over_result)

    async def call_engine_tool(self, toolset: Toolset, call: ToolCall) -> ToolResult:
        self.stream.end_text()
        turn_over_result = ToolResult(call, texts.TURN_CANCELLED, is_error=True)
        return await self._run_until_turn_ends(
            toolset.call(call, self.turn.tools, self.turn.report), turn_over_result
        )

    async def approve(self, request: ApprovalRequest) -> Decision:
        request_details, workspace = request.detail, self.stream.workspace
        if not isinstance(request_details, str) and (
            outside_links := list_outside_links(workspace, request_details)
        ):
            request = replace(
                request, detail={**request_details, texts.APPROVAL_OUTSIDE_LINKS: outside_links}
            )
        return await self.wait_for_user(self._approvals.approve(self.turn, request), CANCELLED)

    async def ask(self, questions: Sequence[Question]) -> Answers | None:
        return await self.wait_for_user(self._approvals.ask(self.turn, questions), None)

    async def wait_for_user[Result](
        self, operation: Coroutine[Any, Any, Result], default: Result
    ) -> Result:
        """Run `operation` with the turn's clocks paused. Return `default` if the turn ends."""
        self.stream.end_text()
        with self.clock.paused(), self.turn.tools.scope.pause_timeout():
            result = await self._run_until_turn_ends(operation, default)
        if isinstance(result, Decision):
            self._last_decision = result
        return result

    def get_final_text(self) -> str:
        """Return the final text. It may be empty after a declined request."""
        text, last_decision = self.stream.close(), self._last_decision
        if (
            text
            or self.turn.tools.turn.complete
            or last_decision is None
            or last_decision.is_approved
        ):
            return text
        return texts.backend_stopped_after_rejection(reason=last_decision.reason)

    async def close(self) -> None:
        await self._tasks.cancel()

    async def _call_deduplicated(self, call: ToolCall) -> ToolResult:
        """Run identical `band_send_message` calls once: agents cancel and retry slow calls."""
        if call.name != "band_send_message":
            return await self._execute_tool_call(call)
        arguments_json = to_json(call.arguments)
        if arguments_json not in self._send_tasks:
            self._send_tasks[arguments_json] = self._tasks.start(self._execute_tool_call(call))
        result = await asyncio.shield(self._send_tasks[arguments_json])
        if result.is_error:
            self._send_tasks.pop(arguments_json, None)
        return replace(result, call=call)

    async def _execute_tool_call(self, call: ToolCall) -> ToolResult:
        self.stream.end_text()
        try:
            return await TurnTools(self.turn.room).call(call)
        except BandError as error:
            return ToolResult(call, str(error), is_error=True)

    async def _run_until_turn_ends[Result](
        self, operation: Coroutine[Any, Any, Result], default: Result
    ) -> Result:
        task = self._tasks.start(operation)
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        return default if task.cancelled() else task.result()

    def _on_timeout(self) -> None:
        text = texts.backend_timed_out(
            seconds=f"{self._timeout_seconds:g}", setting="turn_timeout_s"
        )
        self.turn.tools.scope.abort_turn(LimitError(text, code="timeout"))
