"""What a turn needs from a room's past, gathered in one pass and in bounded memory."""

from collections import deque
from dataclasses import dataclass, field

from band.generated.platform import Message
from band.platform.log import Cursor
from band.platform.rest import Json
from band.platform.room import RoomClient
from band.protocol.delivery import Step
from band.protocol.exchange import was_claimed_before
from band.protocol.messages import (
    get_message_metadata,
    get_recipient_ids,
    get_sent_time,
    is_reserved_key,
)
from band.protocol.queue import Job, RoomQueue

TAKEN_KEY = "band_taken"
"""Lists the messages that a finished turn took as answers, so that none starts a turn later."""

# Events are many and small, so they get more places in the window than messages do.
ROWS_PER_MESSAGE = 10
REMEMBERED_TAKEN_IDS = 10_000


@dataclass(frozen=True, slots=True)
class Post:
    """A message that a turn has sent, with the cursor of a page at or before it."""

    id: str
    content: str
    recipient_ids: frozenset[str]
    page: Cursor


@dataclass
class Past:
    recent: list[Message] = field(default_factory=list)
    posts_of_turn: list[Post] = field(default_factory=list)
    errors_of_turn: list[str] = field(default_factory=list)
    remembered: dict[str, Json] = field(default_factory=dict)
    taken_ids: frozenset[str] = frozenset()


async def read_past(
    room: RoomClient, job: Job, queue: RoomQueue, max_messages: int, start: Cursor
) -> Past:
    """Later incoming messages are left out; the agent's own posts never are."""
    past = Past()
    window: deque[Message] = deque(maxlen=max_messages * ROWS_PER_MESSAGE)
    taken: deque[str] = deque(maxlen=REMEMBERED_TAKEN_IDS)
    arrived = get_sent_time(job.message)
    waiting = {job.message.id, *(each.message.id for each in queue)}
    async for cursor, page in room.log.iter_pages(start):
        for row in page:
            if row.sender_id != room.agent_id:
                if row.id not in waiting and get_sent_time(row) <= arrived:
                    window.append(row)
                continue
            window.append(row)
            room.outbox.record_agent_post(row)
            if row.message_type == "task":
                state = get_message_metadata(row)
                past.remembered.update({key: state for key in state if is_reserved_key(key)})
                taken.extend(state.get(TAKEN_KEY, ()))
            elif row.message_type == "error" and _belongs_to(job, row):
                past.errors_of_turn.append(row.content)
            elif row.message_type == "text" and _belongs_to(job, row):
                post = Post(row.id, row.content, frozenset(get_recipient_ids(row)), cursor)
                past.posts_of_turn.append(post)
    rows = list(window)
    starts = [index for index, row in enumerate(rows) if row.message_type == "text"]
    past.recent = rows[starts[-max_messages] :] if len(starts) > max_messages else rows
    past.taken_ids = frozenset(taken)
    return past


async def follows_from_us(room: RoomClient, message: Message, depth: int) -> bool:
    """Whether any of our last `depth` messages can have led to `message`.

    If none has been taken up, its sender is handing out jobs, and we are only keeping pace.
    """
    arrived = get_sent_time(message)
    taken_up: deque[bool] = deque(maxlen=depth)
    async for row in room.log.iter_messages(room.log.recent_pages_cursor):
        if (
            row.sender_id == room.agent_id
            and row.message_type == "text"
            and get_sent_time(row) < arrived
        ):
            taken_up.append(was_claimed_before(row, arrived))
    return any(taken_up) or not taken_up


def _belongs_to(job: Job, post: Message) -> bool:
    return job.step is not Step.RUN and get_sent_time(post) >= job.attempts.first_claim
