"""Test handlers that raise, hang, wait for a peer or crash the process."""

import asyncio
import signal

import pytest

from tests.faults.checker import check_room, is_terminal, wait_until_terminal
from tests.faults.environment import open_environment, run_scenarios, wait_until
from tests.faults.steps import (
    CLAIM,
    FIRST_REPLY,
    LONG_TIMEOUT_SETTINGS,
    PEER_LOOKUP,
    RequestPause,
    Step,
)

pytestmark = pytest.mark.timeout(600)


async def check_failed_turn_is_not_retried_after_restart(env):
    room = await env.create_room()
    message_id = await room.say("broken: say first; raise")
    await env.start_agent()
    await wait_until_terminal(room)
    await env.process.kill()
    await env.start_agent()
    await check_room(env, room)
    assert env.output_counts["turn", message_id] == 1


async def check_hung_handler_times_out(env):
    room = await env.create_room()
    await room.say("hung: say first; sleep 3600")
    await env.start_agent(max_cycle_seconds=5)
    await check_room(env, room, overrides={"hung": (["hung first"], True)})
    assert "max_cycle_seconds" in room.errors[0]


async def check_tool_loop_hits_call_limit(env):
    room = await env.create_room()
    await room.say("looping: spin")
    await env.start_agent()
    await check_room(env, room)
    assert "max_tool_calls" in room.errors[0]


async def check_blocking_handler_replies_once(env, seconds=2):
    room = await env.create_room()
    await room.say("earlier: say first")
    await env.start_agent()
    await wait_until_terminal(room)
    await room.say(f"frozen: freeze {seconds}; say first")
    await room.say("next: say first")
    await check_room(env, room)


async def check_interrupt_cancels_only_current_turn(env):
    room_by_step = {step: await env.create_room() for step in (CLAIM, FIRST_REPLY, PEER_LOOKUP)}
    request_pauses = [
        RequestPause(step.create_rule(env, room)) for step, room in room_by_step.items()
    ]
    for room in room_by_step.values():
        await room.say("struck: say first; look; sleep 3600")
        await room.say("next: say first")
    await env.start_agent(**LONG_TIMEOUT_SETTINGS)
    for request_pause in request_pauses:
        await request_pause.wait_until_reached()
    await room_by_step[PEER_LOOKUP].interrupt()
    await room_by_step[PEER_LOOKUP].reply(2, timeout=90)
    for request_pause in request_pauses:
        request_pause.release()
    for step, room in room_by_step.items():
        expected_replies = [] if step is CLAIM else ["struck first"]
        await check_room(env, room, overrides={"struck": (expected_replies, False)})


async def check_missed_stop_pauses_handler_that_catches_errors(env):
    room = await env.create_room()
    await room.say("struck: look; try first")
    request_pause = RequestPause(PEER_LOOKUP.create_rule(env, room))
    # On a slow turn, the working indicator's request would detect the stop before the reply does.
    await env.start_agent(enable_working_state=False)
    await request_pause.wait_until_reached()
    env.faults.on_push("agent.control").drop()
    await room.stop()
    reply_rule = FIRST_REPLY.create_rule(env, room, after=True)
    request_pause.release()
    await wait_until(lambda: reply_rule.hits, "the rejected reply")
    await room.play()
    await check_room(env, room)


async def check_provider_outage_pauses_room(env, attempt_count=4):
    room, outage_file = await env.create_room(), env.directory / "provider-down"
    outage_file.touch()
    message_id = await room.say("struck: say first; model; say second")
    await room.say("next: model; say first")
    await env.start_agent()
    await wait_until(
        lambda: env.output_counts["turn", message_id] >= attempt_count,
        f"{attempt_count} attempts",
        timeout=240,
    )
    assert room.replies == ["struck first"]
    outage_file.unlink()
    await check_room(env, room, notice_count=1)


async def check_poison_message_fails_at_crash_limit(env):
    room, other_room = await env.create_room(), await env.create_room()
    message_id = await room.say("poison: say first; sleep 0.5; die")
    await room.say("next: say first")
    await other_room.say("innocent: say first; sleep 2; say second")

    def has_terminal_status():
        return is_terminal(room.timeline[0].metadata, env.bot_id)

    while not has_terminal_status():
        assert len(env.processes) < 6
        process = await env.spawn_agent()
        await wait_until(
            lambda child=process: has_terminal_status() or not child.is_alive,
            "a crash or a terminal status",
        )
    await check_room(env, room)
    await check_room(env, other_room)
    assert env.output_counts["turn", message_id] == 5


async def check_shutdowns_are_not_counted_as_crashes(env):
    room = await env.create_room()
    await room.say("struck: say first; look; say second")
    for _ in range(6):
        request_pause = RequestPause(PEER_LOOKUP.create_rule(env, room))
        process = await env.start_agent(shutdown_seconds=0.01)
        await request_pause.wait_until_reached()
        process.send_signal(signal.SIGTERM)
        assert await process.wait_for_exit() == 0
        request_pause.drop_request()
    await env.start_agent()
    await check_room(env, room)


async def test_hung_synchronous_tool_blocks_neither_room_nor_shutdown():
    """Only Python runs synchronous tools in threads."""
    async with open_environment("python") as env:
        room = await env.create_room()
        await room.say("stuck: block")
        process = await env.start_agent(max_cycle_seconds=3)
        await check_room(env, room)
        process.send_signal(signal.SIGTERM)
        assert await process.wait_for_exit() == 0


ASK_SCRIPT = "struck: ask worker 2 look, say done"
ASK_STEPS = [
    Step("the question", "POST", "*/messages"),
    Step("the read of the answer", "GET", "*/context", skip=1),
    Step("the report of the answer", "POST", "*/messages", skip=1),
    Step("the second question", "POST", "*/messages", skip=2),
    Step("the record of the answers", "POST", "*/events"),
    Step("the acknowledgement", "POST", "*/processed"),
    Step("an answer's claim", "POST", "*/processing", skip=1),
    Step("an answer's acknowledgement", "POST", "*/processed", skip=2),
]


async def check_ask_results(env, room):
    await check_room(env, room)
    worker_timeline = room.timeline.by("worker")
    assert worker_timeline.texts == ["job0 done", "job1 done"], room.timeline


async def check_asker_killed_at_every_step(env):
    request_pauses = []
    for step in ASK_STEPS:
        for is_after_persist in (False, True):
            room = await env.create_room("worker")
            request_pauses.append(RequestPause(step.create_rule(env, room, after=is_after_persist)))
            await room.say(ASK_SCRIPT)
    await env.start_agent("worker")
    await env.start_agent(**LONG_TIMEOUT_SETTINGS)
    for request_pause in request_pauses:
        await request_pause.wait_until_reached()
    await env.process.kill()
    for request_pause in request_pauses:
        request_pause.drop_request()
    await env.start_agent()
    for room in env.lab.rooms:
        await check_ask_results(env, room)


async def check_answer_sent_while_asker_is_offline(env):
    room = await env.create_room("worker")
    await room.say(ASK_SCRIPT)
    await env.start_agent()
    await room.reply(timeout=90)
    offline_rule = env.block_socket()
    await env.start_agent("worker")
    await room.reply(2, timeout=90)
    offline_rule.remove()
    await check_ask_results(env, room)


async def check_peer_killed_after_answering(env):
    room = await env.create_room("worker")
    await room.say(ASK_SCRIPT)
    worker_id = env.lab.account("worker").id
    answer_pause = RequestPause(
        env.faults.on_request("POST", "*/messages", agent=worker_id, after=True)
    )
    await env.start_agent()
    worker_process = await env.start_agent("worker")
    await answer_pause.wait_until_reached()
    await worker_process.kill()
    answer_pause.drop_request()
    await env.start_agent("worker")
    await check_ask_results(env, room)


async def check_peer_failure_is_reported_to_asker(env):
    room = await env.create_room("worker")
    await room.say("struck: ask worker 1 raise")
    await asyncio.gather(env.start_agent(), env.start_agent("worker"))
    await check_room(env, room, overrides={"struck": ([], True)})


async def test_handler_faults_do_not_lose_duplicate_or_block_messages(language):
    await run_scenarios(
        language,
        check_failed_turn_is_not_retried_after_restart,
        check_hung_handler_times_out,
        check_tool_loop_hits_call_limit,
        check_blocking_handler_replies_once,
        check_interrupt_cancels_only_current_turn,
        check_missed_stop_pauses_handler_that_catches_errors,
        check_provider_outage_pauses_room,
        check_poison_message_fails_at_crash_limit,
        check_shutdowns_are_not_counted_as_crashes,
        check_asker_killed_at_every_step,
        check_answer_sent_while_asker_is_offline,
        check_peer_killed_after_answering,
        check_peer_failure_is_reported_to_asker,
    )


async def check_long_provider_outage(env):
    await check_provider_outage_pauses_room(env, attempt_count=60)


async def check_process_blocked_until_socket_drops(env):
    await check_blocking_handler_replies_once(env, seconds=50)


@pytest.mark.release
async def test_recovers_from_long_handler_faults(language):
    await run_scenarios(
        language, check_long_provider_outage, check_process_blocked_until_socket_drops
    )
