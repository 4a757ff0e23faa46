"""The execution context that the tools require from their caller."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from typing import Protocol

from band.errors import AskError, BandError
from band.generated import texts
from band.generated.platform import Attachment, Message, MessageReceipt, Participant
from band.platform.rest import Json
from band.platform.room import RoomClient
from band.platform.roster import Mention
from band.tools.calls import ToolCall, ToolResult

Interceptor = Callable[[Message], bool]
"""Called before a message or event is queued. Returning True consumes it, so no turn starts."""


class ExternalParticipants(Protocol):
    """Users who participate in a room from an external service, through a bridge."""

    last_sent_at: datetime | None
    """The time of the latest `send`, on the clock that timestamps the external messages."""

    def find_participant(self, mention: Mention) -> Participant | None: ...

    async def send(self, content: str, recipients: Sequence[Participant]) -> MessageReceipt: ...

    def report_tool_step(self, step: ToolCall | ToolResult) -> None:
        """Display the start (`ToolCall`) or the end (`ToolResult`) of a tool call."""


class ToolScope:
    """The context for tools outside a turn. In a turn, the runtime supplies a subclass."""

    def __init__(self, room: RoomClient) -> None:
        self.room = room
        self.external_participants: ExternalParticipants | None = None
        """If set, messages to external participants are routed to the bridge, not the room."""
        self.addressee_id: str | None = None
        """The recipient of the final text, if not the sender: the requester of delegated work."""
        self.already_sent: Sequence[str] = ()
        """The messages that a previous, interrupted attempt at this turn sent."""
        self.stored_state: dict[str, Json] = {}
        """For each reserved key, the metadata of the agent's newest task event that has it."""
        self.files: dict[str, Attachment] = {}
        """The files listed or sent so far, by id. A cache hit skips the history search."""

    async def wait_until_ready(self) -> None:
        """Return when tool calls are allowed. Raise if the turn has ended."""

    def count_call(self) -> None:
        """Count a model's tool call. Raise `LimitError` above the turn's limit."""

    def abort_turn(self, reason: BandError) -> None:
        """Abort the turn with `reason`, which cancels its running handler."""

    def pause_timeout(self) -> AbstractContextManager[None]:
        """Return a context manager that pauses the turn's timeout."""
        return nullcontext()

    def intercept(self, interceptor: Interceptor) -> AbstractContextManager[None]:
        """Return a context manager that passes incoming messages to `interceptor` first."""
        raise AskError(texts.ASK_OUTSIDE_TURN)

    def run_interceptors(self, message: Message) -> bool:
        """Pass an external `message` to the interceptors. Return whether one consumed it."""
        return False

    def post_event(self, kind: str, content: str, metadata: Json | None = None) -> None:
        """Post an event in the background, persisting it before the turn is acknowledged."""
        self.room.outbox.queue_event(kind, content, metadata)

    async def send(
        self, content: str, recipients: Sequence[Participant], attachment_ids: Sequence[str] = ()
    ) -> MessageReceipt:
        return await self.room.outbox.send(content, recipients, attachment_ids)

    async def ask(self, peer: Participant, question: str, timeout: float | None) -> str:
        raise AskError(texts.ASK_OUTSIDE_TURN)
