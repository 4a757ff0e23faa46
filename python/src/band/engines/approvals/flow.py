"""Posts approval requests and questions to a room, and authorizes the replies."""

import asyncio
import itertools
import logging
import re
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from band.core.room import Room
from band.core.transcript import Said
from band.core.turn import Turn
from band.core.types import PlatformMessage
from band.engines.approvals.requests import (
    Answers,
    ApprovalRequest,
    ApprovalRules,
    Decision,
    Question,
    parse_answers,
    render_questions,
)
from band.errors import BandError
from band.generated import texts
from band.generated.limits import MAX_MESSAGE_BYTES
from band.protocol.messages import Kind, get_sent_time
from band.protocol.speakers import quote_name

logger = logging.getLogger(__name__)

MAX_SESSION_APPROVALS = 100

_REQUEST_ID = re.compile(r"\ba-(\d{1,9})\b")


@dataclass
class _PendingRequest:
    id: str
    request: ApprovalRequest
    questions: Sequence[Question]
    answerers: frozenset[str]
    answers: Answers | None = None
    posted_at: datetime | None = None
    has_posted: asyncio.Event = field(default_factory=asyncio.Event)
    decision: asyncio.Future[Decision] = field(default_factory=asyncio.Future)

    def is_posted_before(self, message: PlatformMessage) -> bool:
        return self.posted_at is not None and self.posted_at < message.created_at


async def try_send_notice(turn: Turn, text: str, recipient_ids: Iterable[str]) -> None:
    """Send `text` as a notice to `recipient_ids`. A failure is logged and the turn continues."""
    recipient_ids = list(recipient_ids)
    recipients = map(turn.tools.room.roster.get, recipient_ids)
    if all(recipient and recipient.type == "Agent" for recipient in recipients):
        text = Kind.NOTICE.add_marker(text)  # The marker prevents an agent turn.
    try:
        await turn.tools.send_notice(text, [{"id": id} for id in recipient_ids])
    except BandError as error:
        logger.warning("Failed to send a notice in room %s: %s", turn.room.id, error)


class Approvals:
    """One room's pending requests. They are stored in memory, and cancelled with their turn."""

    def __init__(self, room: Room, rules: ApprovalRules, owner_id: str | None) -> None:
        self.rules = rules
        owner_ids = frozenset([owner_id] if owner_id else [])
        self.approvers = owner_ids if rules.approvers is None else rules.approvers
        self._pending_by_id: dict[str, _PendingRequest] = {}
        self._approved_for_session: deque[ApprovalRequest] = deque(maxlen=MAX_SESSION_APPROVALS)
        # Resume the id sequence, so that request ids are not reused after a restart.
        agent_texts = [
            entry.text for entry in room.transcript if isinstance(entry, Said) and entry.own
        ]
        used_numbers = [
            int(request_number)
            for text in agent_texts
            for request_number in _REQUEST_ID.findall(text)
        ]
        self._request_numbers = itertools.count(max(used_numbers, default=0) + 1)

    def __len__(self) -> int:
        return len(self._pending_by_id)

    async def approve(self, turn: Turn, request: ApprovalRequest) -> Decision:
        if request in self._approved_for_session:
            return Decision("approved", texts.APPROVAL_REPEATED)
        if (mode := request.mode or self.rules.mode) != "manual":
            return await self._decide_automatically(turn, request, mode)
        if len(request.text) > MAX_MESSAGE_BYTES:
            return await self._decline_request(
                turn, texts.approval_undeliverable(tool=request.label)
            )
        approvers = await self._list_reachable_approvers(turn)
        if not approvers:
            return await self._decline_request(turn, texts.approval_no_approver(tool=request.label))
        pending_request = self._add_request(request, (), self.approvers)
        timeout_seconds = self.rules.timeout_seconds
        return await self._request_decision(
            turn,
            pending_request,
            request.render(pending_request.id, timeout_seconds),
            approvers,
            timeout_seconds,
        )

    async def ask(self, turn: Turn, questions: Sequence[Question]) -> Answers | None:
        """Prompt the turn's sender. Return the sender's or an approver's answer, or None."""
        sender_id = turn.message.sender_id
        request = ApprovalRequest(texts.QUESTION_TOOL, "")
        pending_request = self._add_request(request, questions, self.approvers | {sender_id})
        timeout_seconds = self.rules.question_timeout_seconds
        text = render_questions(questions, pending_request.id, timeout_seconds)
        await self._request_decision(turn, pending_request, text, [sender_id], timeout_seconds)
        return pending_request.answers

    def describe_pending(self) -> str:
        return (
            texts.approval_pending(requests=self._pending_summary)
            if self
            else texts.APPROVAL_NONE_PENDING
        )

    def find_question_id(self, message: PlatformMessage) -> str | None:
        """Return the id of the oldest pending question that `message` can answer, or None."""
        for pending_request in self._pending_by_id.values():
            is_after_request = (
                pending_request.posted_at is None or pending_request.is_posted_before(message)
            )
            if (
                pending_request.questions
                and message.sender_id in pending_request.answerers
                and is_after_request
            ):
                return pending_request.id
        return None

    async def apply_command(
        self, message: PlatformMessage, command: str, argument: str
    ) -> str | None:
        """Apply `command` to a pending request. Return the error text if it is rejected."""
        if not self._pending_by_id:
            return texts.APPROVAL_NONE_PENDING
        pending_request, remaining_text = self._find_request(argument)
        if message.sender_id not in (
            pending_request.answerers if pending_request else self.approvers
        ):
            return texts.APPROVAL_NOT_ALLOWED
        if pending_request is None:
            return texts.approval_id_required(requests=self._pending_summary)
        await pending_request.has_posted.wait()
        if pending_request.id not in self._pending_by_id:
            return self.describe_pending()
        if not pending_request.is_posted_before(message):
            return texts.approval_too_early(id=pending_request.id)
        if pending_request.questions and command != "/decline":
            return self._apply_answers(
                pending_request, remaining_text if command == "/answer" else ""
            )
        return self._apply_decision(pending_request, message, command, remaining_text)

    @property
    def _pending_summary(self) -> str:
        return ", ".join(
            texts.approval_pending_entry(id=pending_request.id, tool=pending_request.request.label)
            for pending_request in self._pending_by_id.values()
        )

    def _find_request(self, argument: str) -> tuple[_PendingRequest | None, str]:
        """Parse `argument` into a request (default: the only pending one) and trailing text."""
        if match := _REQUEST_ID.match(argument.lower()):
            return self._pending_by_id.get(match[0]), argument[match.end() :].strip()
        single_request = (
            next(iter(self._pending_by_id.values())) if len(self._pending_by_id) == 1 else None
        )
        return single_request, argument

    def _apply_answers(self, pending_request: _PendingRequest, text: str) -> str | None:
        pending_request.answers = parse_answers(pending_request.questions, text)
        if pending_request.answers is None:
            return texts.question_invalid_answer(id=pending_request.id)
        self._resolve_request(pending_request, Decision("approved", ""))
        return None

    def _apply_decision(
        self,
        pending_request: _PendingRequest,
        message: PlatformMessage,
        command: str,
        remaining_text: str,
    ) -> str | None:
        id, name, options = (
            pending_request.id,
            quote_name(message.sender_name or message.sender_id),
            pending_request.request.options,
        )
        selected_option = (
            remaining_text if command == "/approve" and remaining_text in options else None
        )
        if command == "/decline" or (selected_option and not options[selected_option]):
            reason = texts.approval_declined(id=id, name=name)
            self._resolve_request(
                pending_request, Decision("declined", reason, message.sender_id, selected_option)
            )
            return None
        # Trailing text, as in "/approve if it is safe", makes the approval invalid.
        if command == "/answer" or (remaining_text and not selected_option):
            return texts.approval_id_required(requests=self._pending_summary)
        reason = texts.approval_approved(id=id, name=name)
        if command == "/approve-session":
            self._approved_for_session.append(pending_request.request)
            reason = texts.approval_approved_for_session(id=id, name=name)
        self._resolve_request(
            pending_request, Decision("approved", reason, message.sender_id, selected_option)
        )
        return None

    def _add_request(
        self, request: ApprovalRequest, questions: Sequence[Question], answerers: frozenset[str]
    ) -> _PendingRequest:
        if len(self._pending_by_id) >= (max_pending := self.rules.max_pending):
            oldest_request = next(iter(self._pending_by_id.values()))
            reason = texts.approval_evicted(id=oldest_request.id, limit=max_pending)
            self._resolve_request(oldest_request, Decision("declined", reason))
        id = f"a-{next(self._request_numbers)}"
        self._pending_by_id[id] = _PendingRequest(id, request, questions, answerers)
        return self._pending_by_id[id]

    def _resolve_request(self, pending_request: _PendingRequest, decision: Decision) -> None:
        if self._pending_by_id.pop(pending_request.id, None):
            pending_request.decision.set_result(decision)

    async def _request_decision(
        self,
        turn: Turn,
        pending_request: _PendingRequest,
        text: str,
        recipient_ids: Sequence[str],
        timeout_seconds: float,
    ) -> Decision:
        try:
            pending_request.posted_at = await _post_request(turn, text, recipient_ids)
            pending_request.has_posted.set()
            await asyncio.wait([pending_request.decision], timeout=timeout_seconds)
            self._resolve_request(
                pending_request, self._create_timeout_decision(pending_request, timeout_seconds)
            )
        except BandError as error:
            logger.warning("Failed to post approval request %s: %s", pending_request.id, error)
            reason = texts.approval_undeliverable(tool=pending_request.request.label)
            self._resolve_request(pending_request, Decision("declined", reason))
        finally:
            self._pending_by_id.pop(pending_request.id, None)
            pending_request.has_posted.set()
        decision = pending_request.decision.result()
        await try_send_notice(
            turn, decision.reason, [decision.approver_id] if decision.approver_id else recipient_ids
        )
        return decision

    def _create_timeout_decision(
        self, pending_request: _PendingRequest, timeout_seconds: float
    ) -> Decision:
        text_arguments = {"id": pending_request.id, "seconds": f"{timeout_seconds:g}"}
        if self.rules.accepts_on_timeout and not pending_request.questions:
            return Decision("approved", texts.approval_timed_out_accepted(**text_arguments))
        return Decision("timed_out", texts.approval_timed_out(**text_arguments))

    async def _decide_automatically(
        self, turn: Turn, request: ApprovalRequest, approval_mode: str
    ) -> Decision:
        if approval_mode == "auto_accept":
            decision = Decision("approved", texts.approval_auto_accepted(tool=request.label))
        else:
            decision = Decision("declined", texts.approval_auto_declined(tool=request.label))
        # An agent that is waiting for a reply would interpret a notice as a failure.
        if self.rules.announces_automatic and turn.message.sender_type != "Agent":
            await try_send_notice(turn, decision.reason, [turn.message.sender_id])
        return decision

    async def _decline_request(self, turn: Turn, reason: str) -> Decision:
        await try_send_notice(turn, reason, [turn.message.sender_id])
        return Decision("declined", reason)

    async def _list_reachable_approvers(self, turn: Turn) -> list[str]:
        """Return the approvers who are room participants or a bridge's external participants."""
        roster = turn.tools.room.roster
        if not roster.is_current:
            with suppress(BandError):
                await roster.refresh()
        external_participants = turn.tools.scope.external_participants
        return sorted(
            id
            for id in self.approvers
            if roster.get(id)
            or (external_participants and external_participants.find_participant(id))
        )


async def _post_request(turn: Turn, text: str, recipient_ids: Sequence[str]) -> datetime:
    """Post the request `text`, and return its timestamp on the same clock as the replies."""
    message_log = turn.tools.room.log
    page_cursor = message_log.last_page_cursor
    send_receipt = await turn.tools.send_notice(text, [{"id": id} for id in recipient_ids])
    # A request sent only through a bridge is not in `message_log`, so use `last_sent_at`.
    external_participants = turn.tools.scope.external_participants
    sent_at = (external_participants and external_participants.last_sent_at) or datetime.now(UTC)
    async for row in message_log.iter_messages(page_cursor):
        if send_receipt and row.id == send_receipt.id:
            sent_at = get_sent_time(row)
    return sent_at
