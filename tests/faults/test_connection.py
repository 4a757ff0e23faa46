"""Test connection faults: startup, outages, and lost, duplicated or malformed frames."""

import asyncio
import json
import time

import pytest

from tests.faults.checker import check_room, wait_until_terminal
from tests.faults.environment import run_scenarios, wait_until
from tests.faults.steps import ACKNOWLEDGEMENT, PEER_LOOKUP, RequestPause

pytestmark = pytest.mark.timeout(600)


async def check_invalid_key_exits_with_one_log_line(env):
    invalid_key = "band_local_a_wrong"
    process = await env.spawn_agent(variables={"BAND_API_KEY": invalid_key})
    assert await process.wait_for_exit() == 1
    [line] = process.log
    assert "rejected the API key" in line
    assert invalid_key not in line


async def check_key_rejected_on_reconnect_exits(env):
    process = await env.start_agent()
    env.faults.on_upgrade().respond(403)
    env.faults.drop_socket()
    assert await process.wait_for_exit() == 1
    assert "rejected the API key" in process.log[-1]


async def check_startup_during_outage(env):
    room = await env.create_room()
    await room.say("waiting: say first")
    await env.faults.down()
    process = await env.spawn_agent()
    await wait_until(lambda: process.log, "the outage to be logged")
    assert (await process.get_status())["connection"] == "connecting"
    await env.faults.up()
    await check_room(env, room)


async def check_outage_start_and_end_are_logged(env):
    room = await env.create_room()
    process = await env.start_agent()
    await check_room(env, room)
    offline_rule = env.block_socket()
    await wait_until(lambda: offline_rule.hits >= 4, "four connection attempts")
    agent_status = await process.get_status()
    assert (agent_status["connection"], agent_status["rooms"]) == ("reconnecting", 1)
    assert "503" in agent_status["last_error"]
    offline_rule.remove()
    await env.wait_until_joined()
    rejection_rule = env.faults.on_request(agent=env.bot_id, times=None).respond(503)
    await room.say("waiting: say first")
    await wait_until(lambda: rejection_rule.hits >= 5, "five request attempts")
    rejection_rule.remove()
    await wait_until_terminal(room)
    assert ["recovered after" in line for line in process.log] == [False, True, False, True]
    assert (await process.get_status())["connection"] == "connected"


async def check_reconnect_respects_retry_after(env):
    await env.start_agent()
    attempt_times = []

    async def record_time(request):
        attempt_times.append(time.monotonic())

    error_body = {"error": {"code": "too_many_requests", "retry_after": 2}}
    env.faults.on_upgrade().call(record_time).respond(429, error_body)
    env.faults.on_upgrade().call(record_time)
    env.faults.drop_socket()
    await wait_until(lambda: len(attempt_times) == 2, "the second connection attempt")
    assert attempt_times[1] - attempt_times[0] >= 2


async def check_duplicate_frame_starts_no_second_turn(env):
    room = await env.create_room()
    await env.start_agent()
    env.faults.on_push(times=None).repeat(3)
    message_ids = [await room.say(f"m{index}: think; say first") for index in range(5)]
    await check_room(env, room)
    assert [env.output_counts["turn", message_id] for message_id in message_ids] == [1] * 5


async def check_delayed_duplicate_frame_is_ignored(env):
    room, release_frame = await env.create_room(), asyncio.Event()
    await env.start_agent()
    env.faults.on_push().repeat().hold(release_frame)
    for index in range(80):
        await room.say(f"m{index}: say first")
    await wait_until_terminal(room)
    release_frame.set()
    await check_room(env, room)


async def check_delayed_frame_is_processed_on_arrival(env):
    room, release_frame = await env.create_room(), asyncio.Event()
    await env.start_agent()
    await room.say("earlier: say first")
    await wait_until_terminal(room)
    env.faults.on_push().hold(release_frame)
    await room.say("late: say first")
    await room.say("prompt: say first")
    await room.reply(2, timeout=90)
    release_frame.set()
    await check_room(env, room, order=["earlier", "prompt", "late"])


async def check_dropped_frames_are_recovered(env, **settings):
    room = await env.create_room()
    await env.start_agent(**settings)
    await room.say("earlier: say first")
    await wait_until_terminal(room)
    env.faults.on_push().drop()
    env.faults.on_push("room_added").drop()
    unsynced_room = await env.create_room()
    for affected_room in (room, unsynced_room):
        await affected_room.say("unpushed: say first")
    for affected_room in (room, unsynced_room):
        await check_room(env, affected_room)


async def check_resync_recovers_dropped_frames(env):
    await check_dropped_frames_are_recovered(env, idle_resync_seconds=2, idle_resync_max_seconds=2)


async def check_malformed_and_unknown_frames_are_ignored(env):
    room = await env.create_room()
    await env.start_agent()
    request_pause = RequestPause(PEER_LOOKUP.create_rule(env, room))
    await room.say("struck: say first; look; say second")
    await request_pause.wait_until_reached()
    upgrade_rule = env.faults.on_upgrade()
    topic = f"chat_room:{room.id}"
    malformed_frames = [[], [1, 2, 3, 4, 5], [None, None, topic, "message_created", None], {"a": 1}]
    for frame in ("", "{", "[" * 100_000, b"\xff\x00", *map(json.dumps, malformed_frames)):
        env.faults.send_raw(frame)
    env.faults.send_raw(json.dumps([None, None, "new:topic", "message_created", {}]))
    env.faults.push(topic, "an_event_of_the_future", {"id": "x"})
    for payload in ({}, {"id": 7}, {"id": "x", "inserted_at": "never"}, {"id": "x", "metadata": 1}):
        env.faults.push(topic, "message_created", payload)
    env.faults.push(f"room_participants:{room.id}", "participant_added", {})
    env.faults.push(f"agent_control:{env.bot_id}", "agent.control", {"mode": "dance"})
    request_pause.release()
    await check_room(env, room)
    assert upgrade_rule.hits == 0


async def check_room_changes_while_offline(env):
    removed_room, rejoined_room = await env.create_room(), await env.create_room()
    process = await env.start_agent()
    offline_rule = env.block_socket()
    await removed_room.remove("bot")
    await rejoined_room.remove("bot")
    await rejoined_room.add("bot")
    added_room = await env.create_room()
    for room in (rejoined_room, added_room):
        await room.say("waiting: say first")
    offline_rule.remove()
    for room in (rejoined_room, added_room):
        await check_room(env, room)
    assert (await process.get_status())["rooms"] == 2


async def check_removal_mid_turn_blocks_no_other_room(env):
    removed_room, other_room = await env.create_room(), await env.create_room()
    await removed_room.say("struck: look; say first")
    request_pause = RequestPause(PEER_LOOKUP.create_rule(env, removed_room))
    await env.start_agent()
    await request_pause.wait_until_reached()
    await removed_room.remove("bot")
    request_pause.release()
    await check_room(env, other_room)
    assert removed_room.replies == []


async def check_rejected_acknowledgement_does_not_block(env):
    room = await env.create_room()
    ACKNOWLEDGEMENT.create_rule(env, room, after=True).respond(422)
    await room.say("struck: say first")
    await env.start_agent()
    await check_room(env, room)


async def test_connection_recovers_from_faults(language):
    await run_scenarios(
        language,
        check_invalid_key_exits_with_one_log_line,
        check_key_rejected_on_reconnect_exits,
        check_startup_during_outage,
        check_outage_start_and_end_are_logged,
        check_reconnect_respects_retry_after,
        check_duplicate_frame_starts_no_second_turn,
        check_delayed_duplicate_frame_is_ignored,
        check_delayed_frame_is_processed_on_arrival,
        check_resync_recovers_dropped_frames,
        check_malformed_and_unknown_frames_are_ignored,
        check_room_changes_while_offline,
        check_removal_mid_turn_blocks_no_other_room,
        check_rejected_acknowledgement_does_not_block,
    )


async def check_heartbeat_timeout_within_twenty_seconds(env):
    process = await env.start_agent()
    env.faults.silence_socket()
    await wait_until(lambda: process.log, "the heartbeat timeout to be logged", timeout=20)
    assert "heartbeat" in process.log[0]


async def check_backlog_is_processed_within_five_seconds_of_outage(env):
    room = await env.create_room()
    await room.say("struck: look; say first")
    request_pause = RequestPause(PEER_LOOKUP.create_rule(env, room))
    await env.start_agent()
    await request_pause.wait_until_reached()
    await room.say("waiting: say first")
    await env.faults.down()
    await asyncio.sleep(30)  # The backoff reaches its maximum during this delay.
    await env.faults.up()
    await wait_until(lambda: len(room.replies) == 2, "the backlog", timeout=5)
    await check_room(env, room)


@pytest.mark.release
async def test_connection_recovers_in_time_with_default_settings(language):
    await run_scenarios(
        language,
        check_heartbeat_timeout_within_twenty_seconds,
        check_backlog_is_processed_within_five_seconds_of_outage,
        check_dropped_frames_are_recovered,
    )
