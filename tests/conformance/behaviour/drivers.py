"""Runs each SDK's driver as a child process that is reused across all cases."""

import asyncio
import json
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path

from tests.conformance.arguments.drivers import CHECKOUT, LANGUAGES, build_process_env

DRIVER_DIRECTORY = Path(__file__).parent
MAX_LINE_BYTES = 2**26


class Driver:
    def __init__(self, command):
        self.command = command
        self.process = None
        self.reports = defaultdict(list)
        """The driver's unsolicited reports, keyed by kind."""
        self._ids = count(1)
        self._pending_responses = {}
        self._changed = asyncio.Event()

    async def prepare_case(self):
        """Clear `reports`, and start a new process if the previous case closed the driver."""
        self.reports.clear()
        if self.process is None:
            self.process = await asyncio.create_subprocess_exec(
                *self.command,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env=build_process_env(CHECKOUT),
                limit=MAX_LINE_BYTES,
            )
            self._read_task = asyncio.create_task(self._read_lines(self.process.stdout))

    def send(self, command, /, **arguments):
        """Send `command`, and return a future for `{"value": ...}` or `{"error": ...}`."""
        command_id = next(self._ids)
        response = self._pending_responses[command_id] = asyncio.get_running_loop().create_future()
        line = json.dumps({"id": command_id, "command": command, **arguments})
        self.process.stdin.write(f"{line}\n".encode())
        return response

    async def wait_for_change(self):
        if self._read_task.done():
            raise ChildProcessError("The driver process exited. See stderr for the error.")
        await self._changed.wait()

    async def close(self):
        if process := self.process:
            self.process = None
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()
            await self._read_task

    async def _read_lines(self, lines):
        try:
            async for line in lines:
                self._handle_line(json.loads(line))
                self._notify_change()
        finally:
            self._notify_change()

    def _notify_change(self):
        self._changed.set()
        self._changed = asyncio.Event()

    def _handle_line(self, line):
        if "id" in line:
            self._pending_responses.pop(line.pop("id")).set_result(line)
        else:
            [(report_type, report)] = line.items()
            self.reports[report_type].append(report)


@asynccontextmanager
async def start_drivers(directory, languages=LANGUAGES):
    """Yield a driver per language. `directory` receives the build output."""
    drivers = {
        language: Driver(LANGUAGES[language](DRIVER_DIRECTORY, CHECKOUT, directory))
        for language in languages
    }
    try:
        yield drivers
    finally:
        for driver in drivers.values():
            await driver.close()
