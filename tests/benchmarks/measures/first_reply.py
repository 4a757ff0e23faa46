"""Measure the latency of a room's first turn, which loads the history and the roster."""

from tests.benchmarks.environment import ROUND_TRIP_SECONDS, open_environment
from tests.benchmarks.measure import Measure, Row

FIRST_REPLY_ROW = Row("First reply in a room, 40 ms", target=2.5)


async def run_trial(trial):
    async with open_environment(ROUND_TRIP_SECONDS) as environment:
        delays_ms = []
        for room in await environment.start_agent(
            trial.implementation, trial.select_size(5, quick=3)
        ):
            delays_ms.append((await environment.time_turn(room)).wall)
            await environment.wait_until_idle()
        return {FIRST_REPLY_ROW: delays_ms}


MEASURE = Measure(run_trial)
