"""Measure the time from agent start to the last reply, with a message backlog in one room."""

from tests.benchmarks.environment import ROUND_TRIP_SECONDS, open_environment
from tests.benchmarks.measure import Measure, Row

BACKLOG_ROW = Row("200 waiting messages in one room, 40 ms", target=3, unit="s")


async def run_trial(trial):
    async with open_environment(ROUND_TRIP_SECONDS) as environment:
        async with trial.cpu_lock:
            [room] = environment.create_rooms()
            for _ in range(trial.select_size(200, quick=10)):
                environment.send_mention(room)
            await environment.launch_process(trial.implementation, MESSAGES_WAITING=1)
            await environment.wait_until(lambda: environment.replies)
        return {
            BACKLOG_ROW: [
                (await environment.wait_for_replies() - environment.started_at).wall / 1000
            ]
        }


MEASURE = Measure(run_trial, rounds=2, is_concurrent=True)
