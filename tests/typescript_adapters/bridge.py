"""Runs the Python adapter suite against TypeScript adapters, in one shared Node process.

The processes exchange JSON Lines: commands and their responses, and tool calls and their results.
To add an adapter, add a factory to `ADAPTERS` in adapters.mjs and subclass `OnTypeScript`.
"""

import asyncio
import json
import shutil
import subprocess
import threading
from pathlib import Path
from queue import Queue
from types import SimpleNamespace

import pytest
from pydantic.alias_generators import to_camel

from band.core.features import Capability, Emit
from band.errors import BandConfigError
from band.testing.suite import AdapterHarness
from band.tools.tool import to_tool

# Resolve `node` at import, because some tests clear `PATH`.
NODE = shutil.which("node")
COMMAND_TIMEOUT_SECONDS = 100


class Bridge:
    def __init__(self):
        self.tools = {}
        self._responses = Queue()
        self._process = subprocess.Popen(
            [NODE, Path(__file__).with_name("bridge.mjs")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        self.pid = self._process.pid
        self._reader_thread = threading.Thread(target=self._read_messages, daemon=True)
        self._reader_thread.start()

    async def send_command(self, command, **fields):
        self._write_message({"command": command, **fields})
        response = await asyncio.to_thread(self._responses.get, timeout=COMMAND_TIMEOUT_SECONDS)
        if "error" in response:
            raise (BandConfigError if response.get("isConfigError") else RuntimeError)(
                response["error"]
            )
        return response["value"]

    def close(self):
        with self._process:
            self._process.kill()
            self._reader_thread.join()

    def _write_message(self, message):
        self._process.stdin.write(json.dumps(message) + "\n")
        self._process.stdin.flush()

    def _read_messages(self):
        for message in map(json.loads, self._process.stdout):
            if "tool" in message:
                threading.Thread(target=self._run_tool, kwargs=message, daemon=True).start()
            else:
                self._responses.put(message)
        self._responses.put({"error": "The Node process running bridge.mjs exited."})

    def _run_tool(self, tool, input, id):
        try:
            self._write_message({"id": id, "value": asyncio.run(self.tools[tool].run(None, input))})
        except Exception as error:
            self._write_message(
                {"id": id, "error": {"name": type(error).__name__, "message": str(error)}}
            )


class OnTypeScript(AdapterHarness):
    """A harness whose `start` accepts the Python keywords and TypeScript options in snake_case."""

    adapter_name: str
    """A key of `ADAPTERS` in adapters.mjs."""

    @pytest.fixture(autouse=True)
    async def _stop_agent_after_test(self, bridge, _set_up):
        self.bridge = bridge
        yield
        await bridge.send_command("stop")

    async def start(self, *, additional_tools=(), capabilities=(), **options):
        capability_names = [capabilities] if isinstance(capabilities, str) else list(capabilities)
        self.bridge.tools = {tool.name: tool for tool in map(to_tool, additional_tools)}
        # The suite expects the Python defaults. Retries would only slow down the failure tests.
        default_options = {
            "enable_execution_reporting": True,
            "include_memory_tools": "memory" in capability_names,
            "max_retries": 0,
        }
        if "Bot" not in self.lab.accounts:
            self.lab.register("Bot")
        environment = self.lab.environment("Bot")
        emit_kinds = await self.bridge.send_command(
            "start",
            adapter=self.adapter_name,
            url=self.model.url,
            options={to_camel(name): value for name, value in (default_options | options).items()},
            tools=[
                {"name": name, "description": tool.description, "parameters": tool.parameters}
                for name, tool in self.bridge.tools.items()
            ],
            capabilities=dict.fromkeys(Capability, False) | dict.fromkeys(capability_names, True),
            credentials={
                to_camel(name.removeprefix("BAND_").lower()): value
                for name, value in environment.items()
            },
        )
        self.adapter = SimpleNamespace(
            SUPPORTED_EMIT=frozenset(map(Emit, emit_kinds)),
            SUPPORTED_CAPABILITIES=frozenset(Capability),
        )
