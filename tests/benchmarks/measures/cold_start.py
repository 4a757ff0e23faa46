"""Measure the time from process creation to a pending message's reply, with no network delay."""

from dataclasses import replace

from tests.benchmarks.environment import open_environment
from tests.benchmarks.measure import FLOOR, PYTHON, ROOT, Measure, Row

FIRST_REPLY = Row("Process start to first reply", target=2)
# Like the vendor's, this virtualenv omits development tools, some of which httpx would import.
CORE_PYTHON = str(ROOT / ".venv-core/bin/python")


async def run_trial(trial):
    implementation = trial.implementation
    if implementation in (PYTHON, FLOOR):
        implementation = replace(implementation, interpreter=CORE_PYTHON)
    async with open_environment() as environment:
        [room] = environment.create_rooms()
        environment.send_mention(room)
        await environment.launch_process(implementation, MESSAGES_WAITING=1)
        return {
            FIRST_REPLY: [(await environment.wait_for_replies() - environment.launched_at).wall]
        }


MEASURE = Measure(run_trial, rounds=9)
