"""Room commands such as `/approve` and `/status`, which are handled without the model."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager

from band.concurrency import Tasks
from band.core.turn import Turn
from band.core.types import PlatformMessage
from band.engines.approvals.flow import Approvals, try_send_notice
from band.errors import TurnError
from band.generated import texts
from band.generated.platform import Message
from band.protocol.mentions import get_mention_label
from band.protocol.messages import Kind, parse_kind
from band.protocol.redaction import redact

CommandHandler = Callable[[str], Awaitable[str]]
"""An adapter-specific command, for approvers only. Takes the argument and returns the reply."""

_DECISION_COMMANDS = ("/approve", "/approve-session", "/decline", "/answer")
_STATUS_COMMANDS = ("/approvals", "/status")
_OPTIONAL_REQUEST_ID = re.compile(r"(a-\d+)?", re.IGNORECASE)


class Commands:
    """Handles room commands. `aliases` maps an adapter's aliases, such as `always`, to commands."""

    def __init__(
        self,
        approvals: Approvals,
        get_status: Callable[[], str],
        command_handlers: Mapping[str, CommandHandler],
        aliases: Mapping[str, str],
    ) -> None:
        self._approvals = approvals
        self._get_status = get_status
        self._command_handlers = command_handlers
        self._command_by_name = {
            name: name for name in (*_DECISION_COMMANDS, *_STATUS_COMMANDS, *command_handlers)
        } | dict(aliases)
        names_by_length = sorted(self._command_by_name, key=len, reverse=True)
        command_pattern = "|".join(map(re.escape, names_by_length))
        self._pattern = re.compile(rf"({command_pattern})(?:\s+|$)", re.IGNORECASE | re.ASCII)
        self._lock = asyncio.Lock()

    async def handle_turn(self, turn: Turn) -> bool:
        """Execute the command in `turn.message`. Return False if the message is not a command."""
        command = self._parse_command(turn, turn.message)
        if command:
            await self._handle_command(turn, turn.message, *command)
            turn.tools.turn.settle()
        return command is not None

    @asynccontextmanager
    async def intercept_commands(self, turn: Turn) -> AsyncIterator[None]:
        """Handle commands immediately within this block, instead of queueing them behind `turn`."""
        room, command_tasks = turn.tools.room, Tasks()

        def intercept_command(raw_message: Message) -> bool:
            if raw_message.message_type != "text" or parse_kind(raw_message)[0] is not Kind.PLAIN:
                return False
            message = PlatformMessage.from_message(
                raw_message, room.id, room.agent_id, room.roster.labels
            )
            if command := self._parse_command(turn, message):
                command_tasks.spawn(self._handle_command(turn, message, *command))
            return command is not None

        try:
            with turn.tools.scope.intercept(intercept_command):
                yield
            await command_tasks.wait()
        finally:
            await command_tasks.cancel()

    def _parse_command(self, turn: Turn, message: PlatformMessage) -> tuple[str, str] | None:
        """Return the command name and argument. The command must be at the start of `message`."""
        text = message.content.removeprefix(message.leading_mentions[0]).strip()
        if agent := turn.tools.room.roster.get(turn.tools.agent_id):
            text = text.removesuffix(f"@{get_mention_label(agent)}").rstrip()
        if match := self._pattern.match(text):
            argument = text[match.end() :]
            # An alias without a slash could also be the start of a regular message.
            if text.startswith("/") or (
                self._approvals and _OPTIONAL_REQUEST_ID.fullmatch(argument)
            ):
                return self._command_by_name[match[1].lower()], argument
        if question_id := self._approvals.find_question_id(message):
            return "/answer", f"{question_id} {text}"
        return None

    async def _handle_command(
        self, turn: Turn, message: PlatformMessage, name: str, command_argument: str
    ) -> None:
        await turn.tools.scope.wait_until_ready()
        async with self._lock:
            if text := await self._run_command(message, name, command_argument):
                await try_send_notice(turn, text, [message.sender_id])

    async def _run_command(self, message: PlatformMessage, name: str, argument: str) -> str | None:
        if name in _DECISION_COMMANDS:
            return await self._approvals.apply_command(message, name, argument)
        if name in _STATUS_COMMANDS:
            return self._get_status() if name == "/status" else self._approvals.describe_pending()
        if message.sender_id not in self._approvals.approvers:
            return texts.APPROVAL_NOT_ALLOWED
        try:
            return await self._command_handlers[name](argument)
        except TurnError as error:
            return redact(str(error))
