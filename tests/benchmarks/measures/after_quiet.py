"""Measure reply latency after an idle period, during which the connection may have closed.

The vendor's SDK polls at random intervals, so in some rounds its connection is still open.
"""

import asyncio

from tests.benchmarks.environment import ROUND_TRIP_SECONDS, open_environment
from tests.benchmarks.measure import Measure, Row

ROW_BY_IDLE_SECONDS = {
    idle_seconds: Row(f"Reply after {idle_seconds} s of quiet, 40 ms", target=2.4)
    for idle_seconds in (8, 60)
}


async def run_trial(trial):
    async with open_environment(ROUND_TRIP_SECONDS) as environment:
        async with trial.cpu_lock:
            [room] = await environment.start_agent(trial.implementation)
            await environment.time_turn(room)
        delays_by_row = {}
        for idle_seconds, row in ROW_BY_IDLE_SECONDS.items():
            await asyncio.sleep(trial.select_size(idle_seconds, quick=1))
            async with trial.cpu_lock:
                delays_by_row[row] = [(await environment.time_turn(room)).wall]
        return delays_by_row


MEASURE = Measure(run_trial, rounds=5, is_concurrent=True)
