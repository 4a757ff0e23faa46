"""Measure the latency that the A2A gateway adds to a request."""

from tests.benchmarks.bridge_environment import (
    BRIDGE_IMPLEMENTATIONS,
    measure_bridge_overhead,
    start_gateway,
)
from tests.benchmarks.environment import ROUND_TRIP_SECONDS, open_environment
from tests.benchmarks.measure import Measure, Row

NEW_ROW = Row("A2A gateway: delay added in a new context (40 ms)", target=2)
EXISTING_ROW = Row("A2A gateway: delay added in an existing context (40 ms)", target=2)


async def run_trial(trial):
    async with (
        open_environment(ROUND_TRIP_SECONDS) as environment,
        start_gateway(environment, trial.implementation) as send_message,
    ):
        await send_message("Warming up", "first")
        round_trip, samples_by_row = (
            await environment.measure_round_trip(),
            {NEW_ROW: [], EXISTING_ROW: []},
        )
        for index in range(trial.select_size(7, quick=3)):
            for row in samples_by_row:
                gateway_request = send_message("How are things?", f"context-{index}")
                samples_by_row[row].append(
                    await measure_bridge_overhead(environment, round_trip, gateway_request)
                )
        return samples_by_row


MEASURE = Measure(run_trial, implementations=BRIDGE_IMPLEMENTATIONS)
