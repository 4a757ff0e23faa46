"""Run the CLI in a temporary directory, with no inherited `BAND_*` variables."""

import asyncio
import json
import os
import sys
from asyncio.subprocess import PIPE
from dataclasses import dataclass

import pytest

WAIT_SECONDS = 90
ECHO = """
from band import SimpleAdapter

class Echo(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        await tools.send_message(f"You said: {msg.text}", mentions=[msg.sender_id])
"""


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    def parse_json(self):
        assert self.code == 0, self.stderr
        return json.loads(self.stdout)

    def get_error(self):
        assert self.code == 1, self
        assert "Traceback" not in self.stderr
        return self.stderr


class Shell:
    def __init__(self, directory):
        self.directory = directory
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith("BAND_")
        }
        self.processes = []

    def write_file(self, name, text):
        (self.directory / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    def sign_in(self, lab):
        self.env["BAND_USER_API_KEY"] = lab.platform.user_api_key
        self.env["BAND_REST_URL"] = lab.platform.rest_url

    def save_agents(self, lab, *names, **urls):
        credentials_by_name = {
            name: {"agent_id": lab.account(name).id, "api_key": lab.account(name).api_key}
            for name in names
        }
        agent_config = {"rest_url": lab.platform.rest_url, **urls, **credentials_by_name}
        self.write_file("agent_config.yaml", json.dumps(agent_config))

    async def spawn_python(self, *arguments):
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            *arguments,
            cwd=self.directory,
            env=self.env,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE,
        )
        self.processes.append(process)
        return process

    async def spawn_band(self, *arguments):
        return await self.spawn_python("-m", "band.cli", *arguments)

    async def wait_for_exit(self, process, stdin_text=""):
        stdout, stderr = await asyncio.wait_for(
            process.communicate(stdin_text.encode()), WAIT_SECONDS
        )
        return Result(process.returncode, stdout.decode(), stderr.decode())

    async def run_band(self, *arguments, stdin_text=""):
        return await self.wait_for_exit(await self.spawn_band(*arguments), stdin_text)

    async def run_trigger(self, *arguments):
        script = "import sys, band.cli.trigger as t; sys.exit(t.main())"
        return await self.wait_for_exit(await self.spawn_python("-c", script, *arguments), "")

    async def read_until(self, stream, text):
        return (await asyncio.wait_for(stream.readuntil(text.encode()), WAIT_SECONDS)).decode()


@pytest.fixture
async def shell(tmp_path):
    shell = Shell(tmp_path)
    shell.write_file("echoing.py", ECHO)
    yield shell
    for process in reversed(shell.processes):
        if process.returncode is None:
            process.terminate()
        # Child processes may keep the pipes open after their parent exits.
        await shell.wait_for_exit(process)
