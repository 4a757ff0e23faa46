"""Measure the latency from a mention to its reply, with no network delay.

The net row subtracts all of the server's CPU time, including any that overlaps the agent's. That
favours an SDK that overlaps the two, so both rows are shown.
"""

from tests.benchmarks.environment import open_environment
from tests.benchmarks.measure import Measure, Row

WARM_UP_TURNS = 10
GROSS_ROW = Row("Mention to reply, no network delay")
NET_ROW = Row("The same, net of the server's own time", target=2)


async def run_trial(trial):
    async with open_environment() as environment:
        [room] = await environment.start_agent(trial.implementation)
        turn_timings = []
        for _ in range(WARM_UP_TURNS + trial.select_size(40, quick=5)):
            turn_timings.append(await environment.time_turn(room))
            await environment.wait_until_idle()
        del turn_timings[:WARM_UP_TURNS]
        return {
            GROSS_ROW: [turn.wall for turn in turn_timings],
            NET_ROW: [turn.wall - turn.server for turn in turn_timings],
        }


MEASURE = Measure(run_trial)
