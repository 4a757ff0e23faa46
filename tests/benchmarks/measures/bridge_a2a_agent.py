"""Measure the latency that `A2AAdapter` adds to one round trip and a direct A2A request."""

from statistics import median

import httpx

from tests.benchmarks.bridge_environment import (
    BRIDGE,
    BRIDGE_IMPLEMENTATIONS,
    use_bridge_interpreter,
)
from tests.benchmarks.environment import ROUND_TRIP_SECONDS, Timestamp, open_environment
from tests.benchmarks.measure import Measure, Row
from tests.bridges.remote import Remote

NEW_ROW = Row("A2A adapter: delay added in a new room (40 ms)", target=2)
EXISTING_ROW = Row("A2A adapter: delay added in a room in use (40 ms)", target=2)


async def time_direct_call(remote_agent):
    """Return the median duration of a direct request to `remote_agent`, in milliseconds."""
    message = {"messageId": "1", "role": "ROLE_USER", "parts": [{"text": "How are things?"}]}
    request = {"jsonrpc": "2.0", "id": 1, "method": "SendStreamingMessage"}
    durations_ms = []
    async with httpx.AsyncClient(headers={"A2A-Version": "1.0"}, trust_env=False) as http_client:
        for _ in range(7):
            start_time = Timestamp.now()
            response = await http_client.post(
                f"{remote_agent.url}/rpc", json=request | {"params": {"message": message}}
            )
            durations_ms.append((Timestamp.now() - start_time).wall)
            if "TASK_STATE_COMPLETED" not in response.text:
                raise RuntimeError(f"Expected TASK_STATE_COMPLETED, got {response.text!r}.")
    return median(durations_ms)


async def run_trial(trial):
    remote_agent = Remote()
    async with remote_agent.exit_stack, open_environment(ROUND_TRIP_SECONDS) as environment:
        await remote_agent.serve()
        warm_up_room, *room_ids = await environment.start_agent(
            use_bridge_interpreter(trial.implementation),
            1 + trial.select_size(7, quick=3),
            script=BRIDGE,
            BRIDGE="a2a_agent",
            REMOTE_URL=remote_agent.url,
        )
        await environment.time_turn(warm_up_room)
        baseline_ms = await environment.measure_round_trip() + await time_direct_call(remote_agent)
        samples_by_row = {NEW_ROW: [], EXISTING_ROW: []}
        for room in room_ids:
            for row in samples_by_row:
                await environment.wait_until_idle()
                samples_by_row[row].append((await environment.time_turn(room)).wall - baseline_ms)
        return samples_by_row


MEASURE = Measure(run_trial, implementations=BRIDGE_IMPLEMENTATIONS)
