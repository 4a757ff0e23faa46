"""Controls an agent that executes the tool calls that a measure sends it, one at a time.

The samples are the agent process's CPU time, so they exclude the server's.
"""

import asyncio
import json
import re
from collections import defaultdict
from contextlib import asynccontextmanager, closing
from pathlib import Path

from band.local.store import rooms
from tests.benchmarks.environment import TIMEOUT_SECONDS, open_environment
from tests.benchmarks.measure import PYTHON, TYPESCRIPT, VENDOR

SDKS = (VENDOR, PYTHON, TYPESCRIPT)
SCRIPT = Path(__file__).with_name("tool_agent")
MAX_LINE_BYTES = 2**24
PATTERNS = {
    "not ASCII": "Grüße, 世界! Привет 🙂 ",
    "many @ signs": "@a @@ b@c.de @[[x @you/ ",
    "one long word": "QmFuZA-_",
    "many small lines": "a\n",
}


def generate_text(size, pattern=None):
    """Return about `size` bytes of `pattern`, or of all `PATTERNS` if it is None."""
    pattern = pattern or "".join(PATTERNS.values())
    return (pattern * (size // len(pattern.encode()))).strip()


def read_memory_megabytes(environment, field):
    """Read `field` from the agent's /proc status: VmRSS (current) or VmHWM (peak)."""
    status_text = Path(f"/proc/{environment._process.pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status_text)[1]) * 1024 / 1e6


class StubAgent:
    def __init__(self, environment):
        self.environment = environment
        self.store = environment.platform._store
        self.cpu_times = defaultdict(list)
        """CPU milliseconds per call, keyed by tool name, or by "arrival" for a turn's start."""
        self.connections = asyncio.Queue()

    def create_peer(self, name):
        """Create an agent with the same owner, which makes it a peer."""
        return self.store.accounts.get(self.environment.platform.create_agent(name, "A peer").id)

    def create_room(self, members=()):
        """Create a room with the agent as admin and `members` as members."""
        accounts = self.store.accounts
        with self.store.transaction():
            user_account = accounts.get(self.environment.platform.user.id)
            room = rooms.create_room(self.store, user_account, "Room", None)["id"]
            rooms.add_member(self.store, room, accounts.get(self.environment.agent.id), "admin")
            for member in members:
                rooms.add_member(self.store, room, member, "member")
        return room

    @asynccontextmanager
    async def open_turn(self, room, text="Go"):
        """Mention the agent, and keep its turn open until the context exits."""
        await self.environment.wait_until_joined([room])
        await self.environment.wait_until_idle()
        self.environment.send_mention(room, text)
        async with asyncio.timeout(TIMEOUT_SECONDS):
            self._reader, self._writer = await self.connections.get()
            with closing(self._writer):
                assert (await self._read_report("arrival"))["value"] >= len(text) / 2
                yield

    async def try_call_tool(self, tool, copies=None, **arguments):
        """Call `tool`. With `copies`, the agent repeats `content` that many times, untimed."""
        command = {"name": f"band_{tool}", "arguments": arguments, "copies": copies}
        self._writer.write(f"{json.dumps(command)}\n".encode())
        return await self._read_report(tool)

    async def call_tool(self, tool, **arguments):
        call_report = await self.try_call_tool(tool, **arguments)
        assert call_report["ok"], (tool, call_report)
        return call_report["value"]

    async def _read_report(self, name):
        timing_report = json.loads(await self._reader.readline())
        self.cpu_times[name].append(timing_report["cpu"])
        return timing_report


@asynccontextmanager
async def open_stub_agent(implementation):
    async with open_environment() as environment:
        stub_agent = StubAgent(environment)
        server = await asyncio.start_server(
            lambda *streams: stub_agent.connections.put_nowait(streams),
            "127.0.0.1",
            limit=MAX_LINE_BYTES,
        )
        with closing(server):
            port = server.sockets[0].getsockname()[1]
            [room] = await environment.start_agent(implementation, script=SCRIPT, CONTROL_PORT=port)
            async with stub_agent.open_turn(room):
                await stub_agent.call_tool("send_message", content="Warming up.", mentions=["you"])
            stub_agent.cpu_times.clear()
            yield stub_agent
