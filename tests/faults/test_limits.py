"""Test that limits stop agent loops, allow legitimate workloads, and bound memory."""

import asyncio

import pytest

from band import AsyncRestClient
from band.protocol.queue import MAX_WAITING_MESSAGES
from tests.faults.checker import check_room, wait_until_terminal
from tests.faults.environment import open_environment, run_scenarios, wait_until
from tests.faults.steps import LONG_TIMEOUT_SETTINGS, PEER_LOOKUP, RequestPause

pytestmark = pytest.mark.timeout(600)

JOB_COUNT = 100


async def start_agents_in_room(env, *peers):
    room = await env.create_room(*peers)
    await asyncio.gather(*(env.start_agent(name) for name in ("bot", *peers)))
    return room


async def check_loop_terminates(env, *peers):
    room = await start_agents_in_room(env, *peers)
    await room.say(f"thanks: relay {' '.join(peers)} bot")
    await wait_until_terminal(room)
    [notice] = room.errors
    assert "max_agent_depth" in notice
    assert len(room.replies) <= 51 * (len(peers) + 1)
    for name in ("bot", *peers):
        await room.say("person: say first", to=name)
    await wait_until_terminal(room)
    assert room.replies[-len(peers) - 1 :] == ["person first"] * (len(peers) + 1)


async def check_two_agent_loop_terminates(env):
    await check_loop_terminates(env, "second")


async def check_three_agent_loop_terminates(env):
    await check_loop_terminates(env, "second", "third")


async def check_all_jobs_are_reported(room, job):
    await room.say(f"plan: hand worker {JOB_COUNT} {job}")
    await wait_until_terminal(room)
    assert room.errors == []
    report_texts = [line.text for line in room.timeline if "You" in line.to]
    assert report_texts == [f"got job{index} done" for index in range(JOB_COUNT)]


async def check_burst_of_jobs_completes(env):
    await check_all_jobs_are_reported(await start_agents_in_room(env, "worker"), "say done")


async def check_jobs_with_slow_results_complete(env):
    await check_all_jobs_are_reported(
        await start_agents_in_room(env, "worker"), "sleep 0.05, say done"
    )


async def check_jobs_interleaved_with_results_complete(env):
    room = await start_agents_in_room(env, "worker")
    worker_id = env.lab.account("worker").id
    reply_rule = env.faults.on_request(
        "POST", "*/messages", agent=worker_id, after=True, times=None
    )
    failure_rule = env.faults.on_request("POST", "*/failed", agent=worker_id, times=None)

    async def wait_for_worker(request):
        await env.platform.until(
            lambda: reply_rule.hits + failure_rule.hits >= job_rule.hits - 1, 90
        )

    job_rule = env.faults.on_request("POST", "*/messages", agent=env.bot_id, times=JOB_COUNT)
    job_rule.call(wait_for_worker)
    await check_all_jobs_are_reported(room, "say done")


async def check_jobs_sent_with_ask_complete(env):
    room = await start_agents_in_room(env, "worker")
    await room.say(f"plan: ask worker {JOB_COUNT} say done")
    await check_room(env, room)
    assert room.errors == []


async def check_queue_overflow_stays_in_inbox(env):
    room = await env.create_room()
    request_pause = RequestPause(PEER_LOOKUP.create_rule(env, room))
    await room.say("struck: look; say first")
    process = await env.start_agent(**LONG_TIMEOUT_SETTINGS)
    await request_pause.wait_until_reached()
    for index in range(MAX_WAITING_MESSAGES + 100):
        await room.say(f"m{index}: say first")
    assert 0 < (await process.get_status())["queue_depth"] <= MAX_WAITING_MESSAGES
    request_pause.release()
    await check_room(env, room)


async def check_unfinished_turn_resumes_before_large_backlog(env):
    room = await env.create_room()
    await room.say("earlier: say first")
    await env.start_agent(idle_resync_seconds=3600)
    await wait_until_terminal(room)
    dropped_count = MAX_WAITING_MESSAGES + 100
    env.faults.on_push(times=dropped_count).drop()
    for index in range(dropped_count):
        await room.say(f"m{index}: say first")
    request_pause = RequestPause(PEER_LOOKUP.create_rule(env, room))
    await room.say("struck: say first; look; say second")
    await request_pause.wait_until_reached()
    await env.process.kill()
    request_pause.drop_request()
    await env.start_agent()
    await check_room(env, room, order=["earlier", "struck"])


async def check_idle_room_is_released_and_rebuilt(env):
    room = await env.create_room()
    await room.say("before: say remembered")
    await env.start_agent(idle_release_seconds=0.5)
    await wait_until(lambda: env.output_counts["idle", room.id], "the release")
    await room.say("after: recall")
    await check_room(env, room, overrides={"after": (["after remembered"], False)})


async def create_long_room(env, message_count, padding=""):
    room = await env.create_room()
    user_mention = {"id": env.platform.user.id}
    async with AsyncRestClient(env.lab.account("bot").api_key, env.platform.rest_url) as bot_client:
        for index in range(message_count):
            message = {"content": f"{padding} {index + 1}", "mentions": [user_mention]}
            await bot_client.post(f"/agent/chats/{room.id}/messages", {"message": message})
    return room


async def measure_first_turn_memory(env, room, count):
    """Return memory usage during a first turn. Assert that the turn receives the newest message."""
    request_pause = RequestPause(PEER_LOOKUP.create_rule(env, room))
    await room.say("first: look; recall")
    await request_pause.wait_until_reached()
    memory_bytes = (await env.process.get_status())["memory"]
    request_pause.release()
    await wait_until_terminal(room)
    assert room.replies[count:] == [f"first {count}"]
    return memory_bytes


async def check_first_turn_loads_newest_history_page(env):
    room = await create_long_room(env, 250)
    await env.start_agent()
    await measure_first_turn_memory(env, room, 250)


async def test_limits_stop_loops_allow_jobs_and_bound_memory(language):
    await run_scenarios(
        language,
        check_two_agent_loop_terminates,
        check_three_agent_loop_terminates,
        check_burst_of_jobs_completes,
        check_jobs_with_slow_results_complete,
        check_jobs_interleaved_with_results_complete,
        check_jobs_sent_with_ask_complete,
        check_queue_overflow_stays_in_inbox,
        check_unfinished_turn_resumes_before_large_backlog,
        check_idle_room_is_released_and_rebuilt,
        check_first_turn_loads_newest_history_page,
    )


@pytest.mark.release
async def test_first_turn_memory_is_independent_of_room_size(language):
    padding = "x" * 4000
    async with open_environment(language) as env:
        room_by_message_count = {
            count: await create_long_room(env, count, padding) for count in (1500, 10_000)
        }
        await env.start_agent()
        small_room_bytes, large_room_bytes = [
            await measure_first_turn_memory(
                env, room_by_message_count[message_count], message_count
            )
            for message_count in room_by_message_count
        ]
    # Retaining all message text of the larger room would use five times this memory limit.
    assert large_room_bytes - small_room_bytes < 8_000_000
