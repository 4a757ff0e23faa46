"""Putting a question to a participant and waiting for the answer."""

import asyncio
from contextlib import nullcontext
from typing import TYPE_CHECKING

from band.core.types import PlatformMessage
from band.errors import AskError, AskTimeoutError
from band.generated import texts
from band.generated.platform import Message, Participant
from band.protocol.delivery import Attempts
from band.protocol.exchange import is_answer_to
from band.protocol.mentions import get_mention_label
from band.protocol.messages import Kind, parse_kind
from band.runtime.history import Post

if TYPE_CHECKING:
    from band.runtime.attempt import Attempt


async def ask(attempt: "Attempt", peer: Participant, question: str, timeout: float | None) -> str:
    """One question is open per peer; more wait their turn, and their time starts when sent."""
    is_person, name = peer.type == "User", f"@{get_mention_label(peer)}"
    has_spoken = asyncio.Event()

    def watch(message: Message) -> bool:
        if message.sender_id != peer.id or message.message_type != "text":
            return False
        if parse_kind(message)[0] is not Kind.QUESTION:
            has_spoken.set()
            return False
        # Each would wait for the other until one timed out.
        attempt.state.context.background.spawn(
            attempt.post(Kind.NOTICE, texts.ASK_REJECTED, [peer])
        )
        return True

    async with attempt.asking[peer.id]:
        with attempt.intercept(watch), attempt.pause_timeout() if is_person else nullcontext():
            earlier = {post.id for post in attempt.ledger.posts}
            asked, _ = await attempt.post(
                Kind.PLAIN if is_person else Kind.QUESTION, question, [peer]
            )
            if asked.id in earlier:  # The answer may have come while the turn was down.
                has_spoken.set()
            try:
                async with asyncio.timeout(timeout):
                    answer = await _wait_for_answer(attempt, asked, peer, has_spoken)
            except TimeoutError:
                raise AskTimeoutError(
                    texts.ask_timed_out(peer=name, seconds=f"{timeout:g}")
                ) from None
            attempt.take(answer)

    room = attempt.room
    text = PlatformMessage.from_message(answer, room.id, room.agent_id, room.roster.labels).text
    if parse_kind(answer)[0] is Kind.NOTICE:
        raise AskError(texts.ask_failed(peer=name, reason=text))
    return text


async def _wait_for_answer(
    attempt: "Attempt", asked: Post, peer: Participant, has_spoken: asyncio.Event
) -> Message:
    """The room is read, because only it shows what the peer said after taking up the question."""
    while True:
        await has_spoken.wait()
        has_spoken.clear()
        question, answer, has_claimed = None, None, False
        async for row in attempt.room.log.iter_messages(asked.page):
            if row.id == asked.id:
                question = row
            elif question is None:
                has_claimed |= Attempts.from_message(row, peer.id).count > 0
            elif answer is None and is_answer_to(row, question, peer.id, has_claimed):
                answer = row
        if answer:
            return answer
