"""Measure the reply latency that the SDK adds to the handler's duration and one round trip."""

from tests.benchmarks.environment import ROUND_TRIP_SECONDS, open_environment
from tests.benchmarks.measure import Measure, Row

HANDLER_SECONDS = 0.1
ADDED_DELAY_ROW = Row("Delay added to a reply (40 ms, 100 ms handler)", target=20)


async def run_trial(trial):
    async with open_environment(ROUND_TRIP_SECONDS) as environment:
        [room] = await environment.start_agent(
            trial.implementation, HANDLER_SECONDS=HANDLER_SECONDS
        )
        await environment.time_turn(room)
        baseline_ms = await environment.measure_round_trip() + HANDLER_SECONDS * 1000
        delays_ms = []
        for _ in range(trial.select_size(7, quick=3)):
            await environment.wait_until_idle()
            delays_ms.append((await environment.time_turn(room)).wall - baseline_ms)
        return {ADDED_DELAY_ROW: delays_ms}


MEASURE = Measure(run_trial)
