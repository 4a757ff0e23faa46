"""Checks the delivery guarantees: a room must contain exactly what its scripts specify."""

import asyncio

from band.generated.limits import ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED
from tests.faults.environment import MAX_POLL_SECONDS, wait_until

RESUMABLE_ERRORS = (ATTEMPT_INTERRUPTED, ATTEMPT_PAUSED)
FAILING_STEPS = {"raise", "die", "spin", "block"}


def get_attempts(metadata, agent_id):
    return metadata["delivery_status"].get(agent_id, {}).get("attempts", [])


def is_terminal(metadata, agent_id):
    last_attempt = (get_attempts(metadata, agent_id) or [{"status": "unclaimed"}])[-1]
    return (
        last_attempt["status"] in ("success", "failed")
        and last_attempt.get("error") not in RESUMABLE_ERRORS
    )


def get_expected_outcome(text):
    """Return the replies that the script in `text` sends, and whether it then fails."""
    message_label, _, script = text.partition(": ")
    expected_replies = []
    for name, *arguments in map(str.split, script.split("; ")):
        if name in FAILING_STEPS:
            return expected_replies, True
        if name in ("say", "try"):
            expected_replies.append(f"{message_label} {arguments[0]}")
        if name == "ask":
            expected_replies += [
                f"{message_label} job{job_index} {arguments[-1]}"
                for job_index in range(int(arguments[1]))
            ]
    return expected_replies, False


async def wait_until_terminal(room):
    """Wait until every message has a terminal status. The timeout resets on any progress."""
    lab, pending_messages, previous_pending = room.lab, None, None
    agent_ids = {lab.account(name).id for name in lab.agent_names}

    def has_progressed():
        nonlocal pending_messages
        pending_messages = [
            (row["id"], mention["id"])
            # Query directly, because reading `room.timeline` is slower.
            for row in lab.platform.messages(room.id)
            for mention in row["metadata"].get("mentions", ())
            if mention["id"] in agent_ids and not is_terminal(row["metadata"], mention["id"])
        ]
        return pending_messages != previous_pending

    try:
        while previous_pending != []:
            await wait_until(has_progressed, "every message to reach a terminal status")
            if previous_pending := pending_messages:
                await asyncio.sleep(MAX_POLL_SECONDS)
    except AssertionError as error:
        error.add_note(str(room.timeline)[-3000:])
        raise


async def check_room(env, room, *, order=None, overrides=None, notice_count=0):
    """Wait for terminal statuses, check that `room` processes one more message, and verify it."""
    await wait_until_terminal(room)
    await room.say("last: say word")
    await wait_until_terminal(room)
    verify_room(env, room, order=order, overrides=overrides, notice_count=notice_count)


def verify_room(env, room, *, order=None, overrides=None, notice_count=0):
    """Assert that each message has its replies once, in order, and each failure one error event.

    `order` lists the labels expected first, if that differs from the send order. `overrides` maps a
    label to its replies and whether it fails. `notice_count` is the number of error events that
    belong to no failed message.
    """
    timeline = room.timeline
    request_by_label = {
        line.text.partition(": ")[0]: line for line in timeline.by("You").of_kind("text")
    }
    thought_texts = timeline.by("bot").of_kind("thought").texts
    expected, failure_count = [], 0
    for message_label in dict.fromkeys([*(order or ()), *request_by_label]):
        line = request_by_label[message_label]
        expected_replies, should_fail = (overrides or {}).get(
            message_label
        ) or get_expected_outcome(line.text)
        expected += expected_replies
        failure_count += should_fail
        expected_state = "failed" if should_fail else "processed"
        assert line.delivery == {"bot": expected_state}, (
            f"{message_label} is not {expected_state}:\n{timeline}"
        )
        if "think" in line.text:  # A retried handler posts duplicate events.
            run_count = env.output_counts["turn", line.id]
            assert 1 <= thought_texts.count(message_label) <= run_count, (
                f"{message_label} ran {run_count} times:\n{timeline}"
            )
    expected_replies = [line.text for line in timeline.by("bot") if "You" in line.to]
    assert expected_replies == expected, f"Expected {expected}:\n{timeline}"
    error_events = timeline.by("bot").of_kind("error")
    assert len(error_events) == failure_count + notice_count, (
        f"Expected {failure_count + notice_count} errors:\n{timeline}"
    )
