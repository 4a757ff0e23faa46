"""Batches a coding agent's streamed output into room events."""

import asyncio
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from band.core.turn import Turn
from band.core.types import TurnUsage
from band.engines.backend.outside_content import hide_outside_output
from band.errors import LimitError
from band.generated import texts
from band.generated.limits import MAX_EVENT_CHARACTERS
from band.generated.tools import TurnEffect
from band.protocol.redaction import redact
from band.protocol.truncation import is_visible, truncate_middle
from band.tools.calls import ToolCall, ToolResult

FIRST_FLUSH_SECONDS = 1.0
# The flush interval grows by this factor, so 30 minutes of streaming causes 55 flushes.
FLUSH_GROWTH = 1.1

_PLAN_MARKS = {"completed": "x", "in_progress": "~"}


class Stream:
    """Buffers streamed updates of any size. It drops them if `turn` is None or after `close`."""

    def __init__(
        self, workspace: Path, turn: Turn | None = None, *, always_narrates: bool = False
    ) -> None:
        self.workspace = workspace
        self._turn = turn
        self._always_narrates = always_narrates
        self._text_chunks: list[str] = []
        self._thought_chunks: list[str] = []
        self._pending_plan: str | None = None
        self._flush_timer: asyncio.TimerHandle | None = None
        self._flush_interval_seconds = FIRST_FLUSH_SECONDS

    def append_text(self, text: str) -> None:
        """Append model text. The text after the last tool call is the turn's final text."""
        if self._turn:
            self._text_chunks.append(text)

    def append_thought(self, text: str) -> None:
        if self._turn:
            self._thought_chunks.append(text)
            self._schedule_flush()

    def set_plan(self, text: str) -> None:
        """Set the complete current plan, replacing any plan that has not been posted yet."""
        if self._turn:
            self._pending_plan = text
            self._schedule_flush()

    def set_plan_entries(self, entries: Iterable[Mapping[str, str]]) -> None:
        """Set the plan from `entries`, which each have a `content` and a `status`."""
        lines = [
            texts.acp_plan_entry(
                mark=_PLAN_MARKS.get(entry.get("status", ""), " "), content=entry.get("content")
            )
            for entry in entries
        ]
        self.set_plan("\n".join(lines))

    def add_usage(self, usage: TurnUsage) -> None:
        if self._turn:
            self._turn.usage += usage

    def end_text(self) -> None:
        """Post the buffered text as a thought. Call this method before a tool call."""
        if not self._turn:
            return
        self._flush_events(self._turn)
        text, self._text_chunks = _join_event_text(self._text_chunks), []
        if self._always_narrates and is_visible(text):
            self._turn.tools.scope.post_event("thought", redact(text))
        else:
            self._turn.think(text)

    def report_tool_call(self, call: ToolCall) -> None:
        """Report a built-in tool call. Band tool calls are reported by the turn."""
        if not self._turn:
            return
        self.end_text()
        # Reset `last_effect` so that the model's final text is sent.
        self._turn.tools.turn.last_effect = TurnEffect.OBSERVE
        with suppress(LimitError):  # `count_call` aborts the turn before it raises.
            self._turn.tools.scope.count_call()
            self._turn.report(call)

    def report_tool_result(self, result: ToolResult, paths: Iterable[str] = ()) -> None:
        """Report `result`. `paths` lists accessed files that are not in its path arguments."""
        if self._turn:
            self._turn.report(hide_outside_output(self.workspace, result, paths))

    def close(self) -> str:
        """Flush the buffered events, and return the final text."""
        if self._turn:
            self._flush_events(self._turn)
            self._turn = None
        if self._flush_timer:
            self._flush_timer.cancel()
        return "".join(self._text_chunks).strip()

    def _schedule_flush(self) -> None:
        if self._flush_timer is None:
            self._flush_timer = asyncio.get_running_loop().call_later(
                self._flush_interval_seconds, self._flush_lines
            )
            self._flush_interval_seconds *= FLUSH_GROWTH

    def _flush_lines(self) -> None:
        """Flush complete lines only, because redaction would not match a partial secret."""
        assert self._turn is not None
        lines, _, partial_line = "".join(self._thought_chunks).rpartition("\n")
        self._flush_timer, self._thought_chunks = None, [lines]
        self._flush_events(self._turn)
        self._thought_chunks = [partial_line]

    def _flush_events(self, turn: Turn) -> None:
        turn.think(_join_event_text(self._thought_chunks))
        turn.report_progress(self._pending_plan or "")
        self._thought_chunks, self._pending_plan = [], None


def _join_event_text(chunks: list[str]) -> str:
    """Join `chunks` and truncate the text, because redacting a long text is slow.

    A secret split by this truncation is removed by the later one to `MAX_EVENT_CHARACTERS`.
    """
    return truncate_middle("".join(chunks).strip(), 4 * MAX_EVENT_CHARACTERS)
