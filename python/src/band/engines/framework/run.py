"""State of one framework run within a turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from band.core.transcript import ToolUse, sanitize_tool_name
from band.core.turn import Turn
from band.errors import BandToolError
from band.generated import texts
from band.generated.tools import TurnEffect
from band.tools.calls import ToolCall, ToolResult
from band.tools.effects import get_declared_effect
from band.tools.toolset import build_failure_result

_current_run: ContextVar["Run"] = ContextVar("current_run")


class Run:
    """Per-run interface to the turn, used by a framework's tools and hooks."""

    def __init__(self, turn: Turn, messages: list[Any], rejected_id: str | None = None) -> None:
        self.turn = turn
        self.messages = messages
        """The conversation in the framework's format. The last message has the user role."""
        self.rejected_id = rejected_id
        """ID of the previous turn's message if the provider rejected it. `messages` omits it."""
        self.tools = tuple(turn.toolset)
        """The available tools, as a tuple that can be used as a cache key."""
        self.model_error: BaseException | None = None
        """The latest model call's exception. Other exceptions are not provider errors."""
        self._has_new_failure = False
        self._is_finished = False

    @contextmanager
    def as_current(self) -> Iterator[None]:
        token = _current_run.set(self)
        try:
            yield
        finally:
            self._is_finished = True
            _current_run.reset(token)

    @staticmethod
    def get_current() -> "Run":
        """Return the current task's run, for tool wrappers that all rooms share."""
        current_run = _current_run.get(None)
        if current_run is None or current_run._is_finished:
            raise BandToolError(texts.NO_TURN)
        return current_run

    @contextmanager
    def capture_model_error(self) -> Iterator[None]:
        """Store an exception raised in this block in `model_error`, and re-raise it."""
        self.model_error = None
        try:
            yield
        except Exception as error:
            self.model_error = error
            raise

    async def call_tool(self, call: ToolCall) -> ToolResult:
        """Run an SDK tool in the order that was passed to `turn.expect_calls`."""
        result = await self.turn.call_in_order(call)
        self._has_new_failure |= result.is_error
        return result

    def should_end_without_reply(self) -> bool:
        """Return True if the turn declined to reply and no tool failed since the last check.

        Call once after each round of tool calls. The model must receive a failed call's result.
        """
        has_failure, self._has_new_failure = self._has_new_failure, False
        return self.turn.declined and not has_failure

    async def authorize_native_call(self, call: ToolCall) -> None:
        """Call before a framework-native tool runs. Raises if the call is not allowed."""
        await self.turn.tools.scope.wait_until_ready()
        self.begin_native_call(call)

    def begin_native_call(self, call: ToolCall) -> None:
        """Synchronous `authorize_native_call`, without the wait for `scope.wait_until_ready`."""
        self.turn.tools.scope.count_call()
        self.turn.report(call)
        self.turn.tools.turn.last_effect = TurnEffect.OBSERVE

    def end_native_call(
        self, call: ToolCall, outcome: object, function: object = None, *, is_error: bool = False
    ) -> ToolResult:
        """Report and record a native tool's result or exception. `function` declares its effect."""
        if isinstance(outcome, Exception):
            result = build_failure_result(call, outcome)
        else:
            result = ToolResult.from_value(call, outcome, is_error=is_error)
        self.turn.report(result)
        self.turn.room.transcript.add(ToolUse((result,)))
        self._has_new_failure |= result.is_error
        turn_effect = TurnEffect.OBSERVE if result.is_error else get_declared_effect(function)
        if not result.is_error:
            self.turn.tools.turn.record(turn_effect)
        self.turn.finish_call(call, turn_effect)
        return result


def create_tool_call(name: str, arguments: object, id: str | None) -> ToolCall:
    """Return a `ToolCall` with `name` sanitized so that any provider accepts it on replay."""
    name = sanitize_tool_name(name)
    return ToolCall(name, arguments, id) if id else ToolCall(name, arguments)
