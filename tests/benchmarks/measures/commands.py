"""Measure the duration of `band --help`, `band init`, `band dev` startup, and a two-agent test."""

import asyncio
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from band.testing import Lab
from tests.benchmarks.measure import FLOOR, PYTHON, ROOT, Measure, Row

HELP_ROW = Row("band --help, against the bare interpreter (the floor)", target=0.1, baseline=FLOOR)
INIT_ROW = Row("band init")
READY_ROW = Row("band dev, start to ready")
TEST_ROW = Row("A test of two agents, once the platform is up")

BAND = Path(sys.executable).with_name("band")


def get_elapsed_ms(start_time):
    return (time.perf_counter() - start_time) * 1000


async def time_command(*command):
    start_time = time.perf_counter()
    process = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.DEVNULL)
    assert await process.wait() == 0
    return get_elapsed_ms(start_time)


async def time_init():
    with TemporaryDirectory() as directory:
        return await time_command(BAND, "init", directory, f"--sdk={ROOT}")


async def time_dev_startup():
    with TemporaryDirectory() as directory:
        start_time = time.perf_counter()
        process = await asyncio.create_subprocess_exec(
            BAND, "dev", "--port=0", "--json", cwd=directory, stdout=asyncio.subprocess.PIPE
        )
        try:
            assert b"rest_url" in await process.stdout.readline()
            return get_elapsed_ms(start_time)
        finally:
            process.terminate()
            await process.wait()


async def time_two_agent_test():
    async def review_draft(message, tools):
        return "Fine"

    async def request_review(message, tools):
        return await tools.ask("reviewer", message.text)

    async with Lab() as lab:
        start_time = time.perf_counter()
        await lab.start("reviewer", review_draft)
        room = await lab.room(lead=request_review)
        assert await room.ask("My draft") == "Fine"
    return get_elapsed_ms(start_time)


async def run_trial(trial):
    if trial.implementation is FLOOR:
        return {HELP_ROW: [await time_command(sys.executable, "-c", "pass")]}
    return {
        HELP_ROW: [await time_command(BAND, "--help")],
        INIT_ROW: [await time_init()],
        READY_ROW: [await time_dev_startup()],
        TEST_ROW: [await time_two_agent_test()],
    }


MEASURE = Measure(run_trial, rounds=7, implementations=(PYTHON, FLOOR))
