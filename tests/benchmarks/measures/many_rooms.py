"""Measure the startup time of an agent that is in many rooms.

The agent is ready when it has joined every room and replied to a mention that is then sent in the
last room. This includes any work that an SDK defers until after joining.
"""

from tests.benchmarks.environment import ROUND_TRIP_SECONDS, open_environment
from tests.benchmarks.measure import Measure, Row

JOINED_ROW = Row("Start to listening in 500 rooms, 40 ms")
READY_ROW = Row("Start to ready, 500 rooms, 40 ms", target=12)


async def run_trial(trial):
    async with open_environment(ROUND_TRIP_SECONDS) as environment:
        room_ids = environment.create_rooms(trial.select_size(500, quick=30))
        await environment.launch_process(trial.implementation)
        joined_at = await environment.wait_until_joined(room_ids)
        environment.send_mention(room_ids[-1])
        ready_at = await environment.wait_for_replies()
        return {
            JOINED_ROW: [(joined_at - environment.started_at).wall],
            READY_ROW: [(ready_at - environment.started_at).wall],
        }


MEASURE = Measure(run_trial, rounds=2)
