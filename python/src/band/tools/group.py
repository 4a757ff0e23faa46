"""Base classes and the decorator for platform tool methods."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import wraps
from typing import Any, Concatenate

from band.errors import BandApiError, BandToolError, RoomExecutionStoppedError
from band.generated import texts
from band.generated.platform import MessageReceipt
from band.generated.tools import TOOLS, ToolSpec
from band.platform.rest import AsyncRestClient
from band.platform.room import get_unsupported_capabilities
from band.platform.roster import Mention
from band.tools.arguments import parse_arguments
from band.tools.effects import TurnRecord
from band.tools.scope import ToolScope


class ToolGroup:
    """The base class for tools that require no room."""

    def __init__(self, rest: AsyncRestClient) -> None:
        self.rest = rest
        self.turn = TurnRecord()

    async def _execute_tool[Result](
        self, tool_spec: ToolSpec, operation: Callable[[], Awaitable[Result]]
    ) -> Result:
        result = await operation()
        self.turn.record(tool_spec.effect)
        return result


class RoomToolGroup(ToolGroup):
    """Tools bound to a room, and usually to a turn in it."""

    def __init__(self, scope: ToolScope) -> None:
        super().__init__(scope.room.rest)
        self.scope = scope
        self.room = scope.room

    async def _execute_tool[Result](
        self, tool_spec: ToolSpec, operation: Callable[[], Awaitable[Result]]
    ) -> Result:
        if tool_spec.capability and tool_spec.capability in get_unsupported_capabilities(
            self.room.profile
        ):
            raise BandToolError(texts.capability_not_served(capability=tool_spec.capability))
        await self.scope.wait_until_ready()
        try:
            return await super()._execute_tool(tool_spec, operation)
        except RoomExecutionStoppedError as error:
            self.scope.abort_turn(error)  # Abort the turn even if the handler catches the error.
            raise

    async def _send_to_room(
        self, mentions: Sequence[Mention], content: str, attachment_ids: Sequence[str] = ()
    ) -> MessageReceipt:
        roster = self.room.roster
        try:
            return await self.scope.send(
                content, await roster.resolve_mentions(mentions), attachment_ids
            )
        except BandApiError as error:
            if "mentioned_participant_not_in_room" in f"{error.code} {error}":
                # The roster is stale. After a refresh, `MentionError` lists the current handles.
                await roster.refresh()
                await roster.resolve_mentions(mentions)
            raise


def tool_method[Group: "ToolGroup", **Arguments, Result](
    method: Callable[Concatenate[Group, Arguments], Awaitable[Result]],
) -> Callable[Concatenate[Group, Arguments], Coroutine[Any, Any, Result]]:
    """Register a method as tool `band_<name>`, which validates arguments and records its effect."""
    tool_spec = TOOLS[f"band_{method.__name__}"]
    signature = inspect.signature(method)
    method.__doc__ = tool_spec.description

    @wraps(method)
    async def call_validated_method(
        self: Group, /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        parsed_arguments = parse_arguments(
            tool_spec, signature.bind(self, *args, **kwargs).arguments
        )
        run_method: Callable[..., Awaitable[Result]] = method
        return await self._execute_tool(
            tool_spec, lambda: run_method(self, **dict(parsed_arguments))
        )

    return call_validated_method
