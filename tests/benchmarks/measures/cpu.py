"""Measure the agent's CPU time per turn, in one room and in 100 concurrently active rooms."""

from tests.benchmarks.environment import open_environment
from tests.benchmarks.measure import Measure, Row

ONE_ROOM = Row("Agent CPU per turn, 1 room", target=2.5)
MANY_ROOMS = Row("Agent CPU per turn, 100 rooms", target=3)


async def measure_cpu_per_turn(implementation, room_count, batch_count):
    async with open_environment() as environment:
        room_ids = await environment.start_agent(implementation, room_count)

        async def run_batches(batch_count):
            for _ in range(batch_count):
                for room in room_ids:
                    environment.send_mention(room)
                await environment.wait_for_replies()
            await environment.wait_until_idle()
            return environment.get_agent_cpu_ms()

        warm_up_cpu_ms = await run_batches(max(batch_count // 10, 1))
        return (await run_batches(batch_count) - warm_up_cpu_ms) / (batch_count * room_count)


async def run_trial(trial):
    return {
        ONE_ROOM: [
            await measure_cpu_per_turn(trial.implementation, 1, trial.select_size(150, quick=30))
        ],
        MANY_ROOMS: [
            await measure_cpu_per_turn(trial.implementation, trial.select_size(100, quick=20), 2)
        ],
    }


MEASURE = Measure(run_trial)
