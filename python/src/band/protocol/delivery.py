"""Chooses the delivery step for an inbox message from its stored attempts.

The worker maintains one invariant: it claims a room's next message only after the previous turn's
sends are persisted. Therefore only the most recently claimed message can be unfinished.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from enum import Enum, auto

from band.generated.limits import ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED
from band.generated.platform import Message
from band.protocol.messages import MIN_TIME, get_message_metadata, parse_time

# After this many crashes, a message's turn runs in isolation to identify the cause of a crash.
CRASHES_BEFORE_ISOLATION = 2
MAX_CRASHES = 5

_RESUMABLE_ERRORS = (ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED)


class Step(Enum):
    RUN = auto()
    RESUME = auto()
    GIVE_UP = auto()
    ACKNOWLEDGE = auto()
    SKIP = auto()


@dataclass(frozen=True, slots=True)
class Attempts:
    """A summary of one agent's attempts at one message."""

    count: int = 0
    is_open: bool = False
    is_terminal: bool = False
    """True if an attempt succeeded or failed permanently."""
    crash_count: int = 0
    """The number of interrupted attempts, including any that is still open."""
    first_claim: datetime = MIN_TIME
    last_claim: datetime = MIN_TIME
    """The time of the last claim, ignoring claims made after a terminal attempt."""
    is_tracked: bool = False
    """True if the message's `delivery_status` has an entry for this agent."""

    @classmethod
    def from_message(cls, message: Message, agent_id: str) -> "Attempts":
        delivery_status = (get_message_metadata(message).get("delivery_status") or {}).get(agent_id)
        attempts = (delivery_status or {}).get("attempts")
        if not attempts:
            return cls(is_tracked=delivery_status is not None)
        claim_times, crash_count, is_terminal = [], 0, False
        for attempt in sorted(attempts, key=lambda attempt: attempt["attempt_number"]):
            claim_times.append(parse_time(attempt.get("started_at")))
            is_open, error = attempt["status"] == "processing", attempt.get("error")
            crash_count += is_open or error == ATTEMPT_INTERRUPTED
            if is_terminal := not is_open and error not in _RESUMABLE_ERRORS:
                break
        return cls(
            count=len(attempts),
            is_open=any(attempt["status"] == "processing" for attempt in attempts),
            is_terminal=is_terminal,
            crash_count=crash_count,
            first_claim=claim_times[0],
            last_claim=claim_times[-1],
            is_tracked=True,
        )


def get_latest_claim_time(messages: Iterable[Message], agent_id: str) -> datetime:
    claim_times = (Attempts.from_message(message, agent_id).last_claim for message in messages)
    return max(claim_times, default=MIN_TIME)


def choose_step(attempts: Attempts, latest_room_claim: datetime) -> Step:
    if attempts.count == 0:
        return Step.RUN
    if attempts.is_terminal:
        return Step.ACKNOWLEDGE if attempts.is_open else Step.SKIP
    if attempts.is_open and attempts.last_claim < latest_room_claim:
        return Step.ACKNOWLEDGE
    return Step.GIVE_UP if attempts.crash_count >= MAX_CRASHES else Step.RESUME
