"""Choosing one invocation for a message, when several may run and none has a socket.

A claim is not a lock, but the room orders its events. So each invocation posts a bid and reads the
room: the first bid holds the message until it expires. Only the platform's clock is consulted.
"""

import heapq
from dataclasses import replace
from datetime import datetime

from band.generated import texts
from band.generated.platform import Message
from band.protocol.delivery import Attempts
from band.protocol.exchange import ExchangeBudget
from band.protocol.messages import (
    Kind,
    get_message_metadata,
    get_recipient_ids,
    get_sent_time,
    parse_kind,
)
from band.protocol.queue import Job
from band.runtime.room_state import RoomState

LEASE_KEY = "band_lease"


def lease_name(job: Job) -> str:
    """An attempt that is put down in good order changes the name, and so ends its lease."""
    return f"{job.message.id}/{job.attempts.count - job.attempts.crash_count}"


async def take_lease(room: RoomState, job: Job, bidder: str, seconds: float) -> Job | float:
    """The job with its depth in the exchange, or the seconds left of another bidder's lease."""
    client, name = room.client, lease_name(job)
    bid = {"name": name, "bidder": bidder, "seconds": seconds}
    await client.outbox.send_event("task", texts.LEASE_ACQUIRED, {LEASE_KEY: bid})

    replay = _BudgetReplay(room.budget, client.agent_id, job.message.id)
    holder, expiry, latest = None, 0.0, 0.0
    async for row in client.log.iter_messages():
        replay.add(row)
        is_own_event = row.sender_id == client.agent_id and row.message_type == "task"
        seen = get_message_metadata(row).get(LEASE_KEY) if is_own_event else None
        if seen and seen["name"] == name:
            latest = get_sent_time(row).timestamp()
            if latest >= expiry or seen["bidder"] == holder:
                holder, expiry = seen["bidder"], latest + seen["seconds"]
    return replace(job, depth=replay.depth) if holder == bidder else expiry - latest


class _BudgetReplay:
    """Brings a new budget to where a process that had served the room all along would have it."""

    def __init__(self, budget: ExchangeBudget, agent_id: str, message_id: str) -> None:
        self._budget = budget
        self._agent_id = agent_id
        self._message_id = message_id
        self._waiting: list[tuple[datetime, str, int, Message]] = []
        self._people: set[str] = set()
        self._depth_of_turn = 0
        self.depth = 0

    def add(self, row: Message) -> None:
        while self._waiting and self._waiting[0][0] <= get_sent_time(row):
            _, _, self._depth_of_turn, message = heapq.heappop(self._waiting)
            if self._budget.consume_turn(message, self._depth_of_turn):
                self._budget.is_reported = True
        if row.sender_id != self._agent_id:
            self._arrive(row)
        elif row.message_type == "text" and self._could_feed_an_exchange(row):
            self._budget.record_send(self._depth_of_turn)

    def _arrive(self, message: Message) -> None:
        if message.sender_type == "User":
            self._people.add(message.sender_id)
        depth = self._budget.record_arrival(message)
        attempts = Attempts.from_message(message, self._agent_id)
        if message.id == self._message_id:
            self.depth = depth
        elif attempts.count:
            heapq.heappush(self._waiting, (attempts.first_claim, message.id, depth, message))

    def _could_feed_an_exchange(self, post: Message) -> bool:
        return parse_kind(post)[0] is Kind.PLAIN and not self._people.issuperset(
            get_recipient_ids(post)
        )
