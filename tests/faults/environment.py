"""Runs agent processes on a local platform, and runs scenarios concurrently."""

import asyncio
import json
import os
import signal
import sys
import time
from collections import Counter
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pytest

from band.testing.lab import Lab

AGENT_DIRECTORY = Path(__file__).parent
COMMANDS = {
    "python": [sys.executable, AGENT_DIRECTORY / "agent.py"],
    "typescript": ["node", "--expose-gc", AGENT_DIRECTORY / "agent.mjs"],
}
WAIT_SECONDS = 90.0
INITIAL_POLL_SECONDS, MAX_POLL_SECONDS = 0.05, 0.5


async def wait_until(condition, description, timeout=WAIT_SECONDS):
    """Poll `condition`, because `platform.until` renders every watched room after each request."""
    deadline, poll_interval = time.monotonic() + timeout, INITIAL_POLL_SECONDS
    while not (condition_result := condition()):
        assert time.monotonic() < deadline, (
            f"Timed out after {timeout:g} s waiting for {description}"
        )
        await asyncio.sleep(poll_interval)
        poll_interval = min(2 * poll_interval, MAX_POLL_SECONDS)
    return condition_result


started_scenarios = []
"""The names of the scenarios that the current test has run."""


async def run_concurrently(coroutines):
    """Await `coroutines`, a dict keyed by name, and raise all failures annotated with the name."""
    scenario_results = await asyncio.gather(*coroutines.values(), return_exceptions=True)
    failures = []
    for name, scenario_result in zip(coroutines, scenario_results, strict=True):
        if isinstance(scenario_result, BaseException):
            scenario_result.add_note(f"In: {name}")
            failures.append(scenario_result)
    if failures:
        raise BaseExceptionGroup(
            f"{len(failures)} of {len(coroutines)} coroutines failed", failures
        )


class AgentProcess:
    def __init__(self, child, env):
        self.log = []
        self._child = child
        self._env = env
        self._statuses = asyncio.Queue()
        self._read_tasks = asyncio.gather(self._read_output(), self._read_log())

    @property
    def is_alive(self):
        return self._child.returncode is None

    def send_signal(self, signal_number):
        # `Process.send_signal` reaps a child that has just exited, which loses its exit code.
        if self.is_alive:
            with suppress(ProcessLookupError):
                os.kill(self._child.pid, signal_number)

    async def wait_for_exit(self):
        await asyncio.wait_for(asyncio.shield(self._read_tasks), WAIT_SECONDS)
        return await self._child.wait()

    async def kill(self):
        self.send_signal(signal.SIGKILL)
        await self.wait_for_exit()

    async def get_status(self):
        """Return `agent.status` and `memory` in bytes: Node's heap after GC, or Python's RSS."""
        self.send_signal(signal.SIGUSR2)
        agent_status = await asyncio.wait_for(self._statuses.get(), WAIT_SECONDS)
        return {"memory": psutil.Process(self._child.pid).memory_info().rss, **agent_status}

    async def _read_output(self):
        async for line in self._child.stdout:
            line_type, _, payload = line.decode().strip().partition(" ")
            if line_type == "status":
                self._statuses.put_nowait(json.loads(payload))
            else:
                self._env.output_counts[line_type, payload] += 1

    async def _read_log(self):
        async for line in self._child.stderr:
            self.log.append(line.decode().rstrip())


class FaultEnvironment:
    """A local platform and its agent processes. The agent under test is named "bot"."""

    def __init__(self, language, lab, directory):
        self.language = language
        self.lab = lab
        self.platform = lab.platform
        self.faults = lab.platform.faults
        self.directory = directory
        self.bot_id = lab.register("bot").id
        self.processes = []
        self.output_counts = Counter()
        """The count of each printed ("turn", message id) and ("idle", room id)."""

    @property
    def process(self):
        return self.processes[-1]

    async def create_room(self, *peers):
        return await self.lab.room("bot", *peers)

    async def spawn_agent(self, name="bot", *, variables=None, **settings):
        child_process = await asyncio.create_subprocess_exec(
            *COMMANDS[self.language],
            cwd=self.directory,
            env={
                "PATH": os.environ["PATH"],
                "PYTHONWARNINGS": os.environ.get("PYTHONWARNINGS", ""),
                "FAULTS_SETTINGS": json.dumps(settings),
                **self.lab.environment(name),
                **(variables or {}),
            },
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
        self.processes.append(AgentProcess(child_process, self))
        return self.process

    async def start_agent(self, name="bot", **settings):
        """Spawn agent `name`, which must not be running, and wait until it joins its rooms."""
        agent_id = self.lab.account(name).id
        await wait_until(
            lambda: not self.platform.is_connected(agent_id), "the old socket to close"
        )
        process = await self.spawn_agent(name, **settings)
        await self.wait_until_joined(name)
        return process

    async def wait_until_joined(self, name="bot", rooms=None):
        agent_id = self.lab.account(name).id
        expected_topics = [
            f"agent_rooms:{agent_id}",
            *(f"chat_room:{joined_room.id}" for joined_room in rooms or self.lab.rooms),
        ]
        await wait_until(
            lambda: all(self.platform.has_joined(agent_id, topic) for topic in expected_topics),
            f"{name} to join",
        )

    def block_socket(self):
        """Close the WebSocket and reject reconnects until the returned fault rule is removed."""
        rejection_rule = self.faults.on_upgrade(agent=self.bot_id, times=None).respond(503)
        self.faults.drop_socket(self.bot_id)
        return rejection_rule


@asynccontextmanager
async def open_environment(language):
    with TemporaryDirectory() as directory:
        async with Lab() as lab:
            lab.client().timeout = (
                WAIT_SECONDS  # Concurrent scenarios run their local platforms in this process.
            )
            env = FaultEnvironment(language, lab, Path(directory))
            try:
                yield env
            except BaseException as error:
                for process in env.processes[-3:]:
                    error.add_note("\n".join(["An agent's log:", *process.log[-20:]]))
                raise
            finally:
                await asyncio.gather(*(process.kill() for process in env.processes))


async def run_scenarios(language, *scenarios):
    """Run `scenarios` concurrently, since they are mostly idle, each on a separate platform.

    If `FAULTS_ONLY` is set, only scenarios whose name contains its value run.
    """

    async def run_scenario(scenario):
        async with open_environment(language) as env:
            await scenario(env)

    name_filter = os.environ.get("FAULTS_ONLY", "")
    selected_scenarios = [scenario for scenario in scenarios if name_filter in scenario.__name__]
    if name_filter and not selected_scenarios:
        pytest.skip(f"No scenario of this test matches FAULTS_ONLY={name_filter!r}.")
    started_scenarios.extend(scenario.__name__ for scenario in selected_scenarios)
    await run_concurrently(
        {scenario.__name__: run_scenario(scenario) for scenario in selected_scenarios}
    )
