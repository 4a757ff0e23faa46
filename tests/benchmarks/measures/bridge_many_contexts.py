"""Measure concurrent A2A gateway contexts. A lost or misrouted response fails the round."""

import asyncio

from tests.benchmarks.bridge_environment import BRIDGE_IMPLEMENTATIONS, start_gateway
from tests.benchmarks.environment import ROUND_TRIP_SECONDS, Timestamp, open_environment
from tests.benchmarks.measure import Measure, Row

TOTAL_TIME_ROW = Row("A2A gateway: 200 new contexts at once, all answered (40 ms)")


async def run_trial(trial):
    async with (
        open_environment(ROUND_TRIP_SECONDS) as environment,
        start_gateway(environment, trial.implementation) as send_message,
    ):
        await send_message("Warming up", "first")
        await environment.wait_until_idle()
        rooms = []

        async def record_room(request):
            rooms.append(request.path.split("/")[-2])

        environment.platform.faults.on_request("POST", "*/participants", times=None).call(
            record_room
        )
        prompts = [f"Question {index}." for index in range(trial.select_size(200, quick=20))]
        start_time = Timestamp.now()
        responses = await asyncio.gather(*(send_message(text, text) for text in prompts))
        elapsed_time = Timestamp.now() - start_time

        # The peer's reply ends with the id of the message that it replies to.
        content_by_id = {
            row["id"]: row["content"]
            for room in rooms
            for row in environment.platform.messages(room)
        }
        for prompt, response in zip(prompts, responses, strict=True):
            if not response or not content_by_id[response.split()[-1]].endswith(prompt):
                raise RuntimeError(f"Missing or misrouted response to {prompt!r}: {response!r}.")
        return {TOTAL_TIME_ROW: [elapsed_time.wall]}


MEASURE = Measure(run_trial, implementations=BRIDGE_IMPLEMENTATIONS)
