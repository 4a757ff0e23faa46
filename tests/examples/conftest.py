import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE, STDOUT
from pathlib import Path

import pytest


class Terminal:
    """Runs commands in `directory`, with the virtual environment on PATH and minimal variables."""

    def __init__(self, directory):
        self.directory = directory
        self.environment = {
            "HOME": str(directory),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PYTHONWARNINGS": os.environ["PYTHONWARNINGS"],
            "npm_config_update_notifier": "false",
        }
        self.processes = []

    def save_agent(self, lab, name):
        account = lab.account(name)
        config = {
            "rest_url": lab.platform.rest_url,
            "ws_url": lab.platform.ws_url,
            name: {"agent_id": account.id, "api_key": account.api_key},
        }
        (self.directory / "agent_config.yaml").write_text(json.dumps(config))

    async def start(self, command, errors=STDOUT):
        process = await asyncio.create_subprocess_shell(
            f"exec {command}", cwd=self.directory, env=self.environment, stdout=PIPE, stderr=errors
        )
        self.processes.append(process)
        return process

    async def run(self, command):
        """Run `command`, assert that it exits with 0 and return its stdout."""
        process = await self.start(command, errors=PIPE)
        stdout, stderr = await process.communicate()
        assert process.returncode == 0, f"{command}\n{stdout.decode()}{stderr.decode()}"
        return stdout.decode()

    async def read_token_after(self, process, text):
        """Wait until `process` prints `text`, and return the next whitespace-delimited token."""
        await process.stdout.readuntil(text.encode())
        return (await process.stdout.readline()).decode().split()[0]

    async def stop(self, process):
        if process.returncode is None:
            process.terminate()
        await process.communicate()
        return process.returncode


@pytest.fixture
async def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    for process in reversed(terminal.processes):
        await terminal.stop(process)
