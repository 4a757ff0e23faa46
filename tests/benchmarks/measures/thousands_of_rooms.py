"""Measure an agent in 500 and 5,000 rooms, with no network delay. many_rooms.py defines "ready".

The vendor's SDK is measured in 500 rooms only, because 5,000 would dominate the run time.
"""

import asyncio

from tests.benchmarks.environment import open_environment
from tests.benchmarks.measure import VENDOR, Measure, Row
from tests.benchmarks.stub_agent import SDKS, read_memory_megabytes


async def wait_until_cpu_idle(environment):
    """Wait until the agent's CPU time stops rising: it may read inboxes after it is ready."""
    cpu_ms = None
    while cpu_ms != (cpu_ms := environment.get_agent_cpu_ms()):
        await asyncio.sleep(0.3)


async def measure_with_rooms(trial, room_count):
    async with open_environment() as environment:
        room_ids = environment.create_rooms(trial.select_size(room_count, quick=room_count // 50))
        await environment.launch_process(trial.implementation)
        await environment.wait_until_joined(room_ids)
        environment.send_mention(room_ids[-1])
        startup_time = await environment.wait_for_replies() - environment.started_at
        await wait_until_cpu_idle(environment)
        cpu_ms = environment.get_agent_cpu_ms()
        memory_mb = read_memory_megabytes(environment, "VmRSS")
        turn_timings = [
            await environment.time_turn(room) for room in room_ids[:: len(room_ids) // 10]
        ]
        target_ratio = 2 if room_count == 500 else None
        return {
            Row(f"Start to ready, {room_count:,} rooms", target_ratio): [startup_time.wall],
            Row(f"CPU until idle in {room_count:,} rooms", target_ratio): [cpu_ms],
            Row(f"Memory in {room_count:,} rooms", unit="MB"): [memory_mb],
            Row(f"First reply in one of {room_count:,} rooms"): [
                turn.wall for turn in turn_timings
            ],
        }


async def run_trial(trial):
    base_samples = await measure_with_rooms(trial, 500)
    return (
        base_samples
        if trial.implementation is VENDOR
        else base_samples | await measure_with_rooms(trial, 5000)
    )


MEASURE = Measure(run_trial, rounds=2, implementations=SDKS)
