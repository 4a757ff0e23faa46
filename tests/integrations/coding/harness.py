"""Run a coding-agent adapter with an empty home directory, against the scripted model only."""

import asyncio
import json
import os
import re
import shutil
from pathlib import Path

import psutil
import pytest

from band.engines import watchdog
from band.testing import Call
from band.testing.suite import AdapterHarness

BIN_DIRECTORY = Path(__file__).parent / "node_modules" / ".bin"


class CodingHarness(AdapterHarness):
    """Subclasses define the hooks below and a `make_adapter` that applies `self.settings`."""

    settings: dict
    """Fields of `BackendConfig` that a test has set."""
    home: Path

    def prepare_environment(self):
        """Write the agent's config files under `self.home` and return its environment variables."""
        return {}

    def create_shell_call(self, command):
        """Return the tool call that runs `command`, which requires approval."""
        return Call("shell", command=command)

    def list_agent_processes(self):
        """Return the child processes of the agent, excluding watchdog processes."""
        return [
            process
            for process in list_children()
            if watchdog.__file__ not in get_command_line(process)
        ]

    @pytest.fixture(autouse=True)
    def _empty_home(self, _set_up, monkeypatch, tmp_path_factory):
        self.settings, self.home, self.monkeypatch = {}, self.tmp_path / "home", monkeypatch
        self.home.mkdir()
        path = f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}"
        for name in os.environ.keys() - self.model.env.keys() - {"PYTEST_CURRENT_TEST"}:
            monkeypatch.delenv(name)
        # Copilot extracts its package into the cache directory, which is slow, so tests share it.
        cache_directory = tmp_path_factory.getbasetemp() / "cache"
        base_variables = {
            "HOME": str(self.home),
            "PATH": path,
            "XDG_CACHE_HOME": str(cache_directory),
        }
        for name, value in (base_variables | self.prepare_environment()).items():
            monkeypatch.setenv(name, value)
        yield
        shutil.rmtree(self.home, ignore_errors=True)

    async def wait_for_request(self, room, number=1):
        """Wait for approval request or question `number` (1-based) and return its id and text."""

        def find_requests():
            request_matches = [
                re.match(r"(?:Approval|Question) (a-\d+)", text) for text in room.replies
            ]
            return [(match[1], match.string) for match in request_matches if match][number - 1 :]

        return (await room.until(find_requests, self.timeout))[0]

    async def run_approved_command(self, room, command, number=1):
        exchange = await self.send(room, self.create_shell_call(command), "Done.")
        id, _ = await self.wait_for_request(room, number)
        await room.say(f"/approve {id}")
        await self.settle(room)
        return exchange

    async def wait_for_reply(self, room, expected_text):
        await room.until(lambda: any(expected_text in text for text in room.replies), self.timeout)

    async def wait_for_exit(self, processes):
        """Poll until `processes` exit. There is no exit event for another process's child."""
        async with asyncio.timeout(self.timeout):
            while any(map(watchdog.is_running, processes)):
                await asyncio.sleep(0.02)


def get_command_line(process):
    """Return the command line of `process`, or an empty string if it has exited."""
    try:
        return " ".join(process.cmdline())
    except psutil.NoSuchProcess:
        return ""


def list_children(pid=None, *, recursive=False):
    return list(filter(watchdog.is_running, psutil.Process(pid).children(recursive=recursive)))


def write_files(directory, content_by_path):
    """Write each file under `directory`. Non-string content is serialized as JSON."""
    for path, content in content_by_path.items():
        (directory / path).parent.mkdir(parents=True, exist_ok=True)
        (directory / path).write_text(content if isinstance(content, str) else json.dumps(content))
