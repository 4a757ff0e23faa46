"""Inject each socket, platform and process fault at each step of a turn."""

import asyncio
import signal
from functools import wraps

import pytest

from band.generated.limits import ATTEMPT_INTERRUPTED
from tests.faults.checker import check_room, get_attempts
from tests.faults.environment import run_concurrently, run_scenarios, wait_until
from tests.faults.steps import PausedTurns

pytestmark = pytest.mark.timeout(600)


def run_at_every_step(inject_fault):
    """Wrap `inject_fault`, which receives turns paused at every step and must release them."""

    @wraps(inject_fault)
    async def run_scenario(env):
        paused_turns = PausedTurns(env)
        await paused_turns.pause_all_turns()
        await inject_fault(env, paused_turns)
        await run_concurrently(
            {name: check_room(env, room) for name, room in paused_turns.rooms.items()}
        )

    return run_scenario


async def send_to_all_rooms(env):
    for room in env.lab.rooms:
        await room.say("meanwhile: say first")


@run_at_every_step
async def reset_socket(env, turns):
    env.faults.drop_socket()
    turns.release()
    await send_to_all_rooms(env)


@run_at_every_step
async def close_socket_and_reject_reconnects(env, turns):
    rejection_rule = env.faults.on_upgrade(times=None).respond(503)
    env.faults.drop_socket(code=1000)
    turns.release()
    await send_to_all_rooms(env)
    await wait_until(lambda: rejection_rule.hits >= 3, "three connection attempts")
    rejection_rule.remove()


@run_at_every_step
async def silence_socket(env, turns):
    env.faults.silence_socket()
    turns.release()
    await send_to_all_rooms(env)


@run_at_every_step
async def drop_all_channels(env, turns):
    env.faults.refuse_join("chat_room:*", times=len(turns.rooms) // 2)
    for room in env.lab.rooms:
        env.faults.lose_channel(f"chat_room:{room.id}")
    turns.release()
    await send_to_all_rooms(env)


@run_at_every_step
async def restart_platform(env, turns):
    await env.platform.restart()
    turns.release()


@run_at_every_step
async def stop_and_play_rooms(env, turns):
    for room in env.lab.rooms:
        await room.stop()
    turns.release()
    await send_to_all_rooms(env)
    for room in env.lab.rooms:
        await room.play()


@run_at_every_step
async def stop_and_play_rooms_while_offline(env, turns):
    offline_rule = env.block_socket()
    for room in env.lab.rooms:
        await room.stop()
    turns.release()
    await send_to_all_rooms(env)
    await wait_until(lambda: offline_rule.hits >= 3, "three connection attempts")
    for room in env.lab.rooms:
        await room.play()
    offline_rule.remove()


@run_at_every_step
async def kill_process(env, turns):
    await env.process.kill()
    turns.drop_request()
    await env.start_agent()


@run_at_every_step
async def terminate_process(env, turns):
    env.process.send_signal(signal.SIGTERM)
    turns.release()
    assert await env.process.wait_for_exit() == 0
    await env.start_agent()
    attempt_errors = {
        attempt.get("error")
        for room in env.lab.rooms
        for line in room.timeline.by("You")
        for attempt in get_attempts(line.metadata, env.bot_id)
    }
    assert ATTEMPT_INTERRUPTED not in attempt_errors


@run_at_every_step
async def start_overlapping_process(env, turns):
    old_process, new_process_joined = env.process, asyncio.Event()

    async def release_paused_requests(request):
        new_process_joined.set()
        turns.release()

    env.faults.on_request("GET", "*/agent/chats").call(release_paused_requests)
    await env.spawn_agent()
    assert await old_process.wait_for_exit() == 0
    await new_process_joined.wait()


async def test_turn_recovers_from_each_fault_at_each_step(language):
    await run_scenarios(
        language,
        reset_socket,
        close_socket_and_reject_reconnects,
        silence_socket,
        drop_all_channels,
        restart_platform,
        stop_and_play_rooms,
        stop_and_play_rooms_while_offline,
        kill_process,
        terminate_process,
        start_overlapping_process,
    )
