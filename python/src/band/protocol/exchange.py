"""Agent-to-agent exchanges: depth and turn limits, handoff routing and answer matching."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from band.generated import texts
from band.generated.platform import Message
from band.protocol.delivery import Attempts
from band.protocol.messages import (
    MIN_TIME,
    Kind,
    get_recipient_ids,
    get_sent_time,
    is_addressed_to,
    parse_kind,
)

IDLE_RESET_TIMEOUT = timedelta(minutes=30)
MAX_OPEN_HANDOFFS = 1000


@dataclass(slots=True)
class ExchangeBudget:
    """Limits reply loops between agents without blocking a backlog of independent messages.

    An agent's message has the depth of the turn that made this agent's previous send, plus 1.
    """

    max_depth: int
    max_turns: int
    is_reported: bool = False
    _depth_of_last_send: int = 0
    _turn_count: int = 0
    _last_arrival: datetime = MIN_TIME

    def record_arrival(self, message: Message) -> int:
        if get_sent_time(message) - self._last_arrival > IDLE_RESET_TIMEOUT:
            self._reset()
        self._last_arrival = max(self._last_arrival, get_sent_time(message))
        return self._depth_of_last_send + 1 if _is_counted(message) else 0

    def record_send(self, depth: int) -> None:
        self._depth_of_last_send = depth

    def consume_turn(self, message: Message, depth: int) -> str | None:
        """Count a turn that is about to start. Return an error message if it exceeds a limit."""
        if message.sender_type == "User":
            self._reset()
        if not _is_counted(message):
            return None
        if depth > self.max_depth:
            return texts.exchange_too_deep(limit=self.max_depth)
        if self._turn_count >= self.max_turns:
            return texts.exchange_too_long(limit=self.max_turns)
        self._turn_count += 1
        return None

    def _reset(self) -> None:
        self._depth_of_last_send = self._turn_count = 0
        self.is_reported = False


def _is_counted(message: Message) -> bool:
    return message.sender_type == "Agent" and parse_kind(message)[0] is Kind.PLAIN


def was_claimed_before(post: Message, cutoff_time: datetime) -> bool:
    """Whether any recipient of `post` had claimed it by the time `cutoff_time`."""
    attempt_summaries = (Attempts.from_message(post, id) for id in get_recipient_ids(post))
    return any(
        attempts.count > 0 and attempts.first_claim <= cutoff_time for attempts in attempt_summaries
    )


class Handoffs:
    """Tracks work delegated to peers, so that a peer's result is routed to the requester."""

    def __init__(self) -> None:
        self._open_handoffs: deque[tuple[str, str]] = deque(maxlen=MAX_OPEN_HANDOFFS)

    def record_send(self, requester_id: str, agent_ids: Iterable[str]) -> None:
        self._open_handoffs.extend(
            (peer_id, requester_id) for peer_id in agent_ids if peer_id != requester_id
        )

    def resolve_addressee(self, message: Message) -> str:
        """Return the reply recipient's id for `message`, and close its sender's oldest handoff."""
        if parse_kind(message)[0] is not Kind.QUESTION:
            for peer_id, requester_id in self._open_handoffs:
                if peer_id == message.sender_id:
                    self._open_handoffs.remove((peer_id, requester_id))
                    return requester_id
        return message.sender_id


def is_answer_to(message: Message, question: Message, peer_id: str, peer_has_claimed: bool) -> bool:
    """Whether `message` is the peer's answer to `question`, or its notice that there is none.

    `peer_has_claimed` means that the peer claimed a previous message from this agent, so it is
    expected to claim `question` too.
    """
    if message.sender_id != peer_id or not is_addressed_to(message, question.sender_id):
        return False
    message_kind, content = parse_kind(message)
    if message_kind is Kind.QUESTION or get_sent_time(message) < get_sent_time(question):
        return False
    if message_kind is Kind.NOTICE and content.endswith(texts.ASK_REJECTED):
        return True
    would_claim = peer_has_claimed or Attempts.from_message(question, peer_id).is_tracked
    return is_sent_after_claim(
        message, question, would_claim=message.sender_type == "Agent" and would_claim
    )


def is_sent_after_claim(message: Message, question: Message, *, would_claim: bool) -> bool:
    """Whether the sender of `message` had claimed `question` before sending `message`.

    An agent's messages before its claim belong to a previous turn. Users never claim messages.
    """
    attempts = Attempts.from_message(question, message.sender_id)
    if attempts.count:
        return attempts.first_claim <= get_sent_time(message)
    return not would_claim and get_sent_time(question) <= get_sent_time(message)
