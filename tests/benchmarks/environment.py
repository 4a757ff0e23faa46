"""A local platform and one agent in a child process, with timestamps taken at the server."""

import asyncio
import os
import statistics
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import psutil
from websockets.asyncio.client import connect

from band.concurrency import wait_for_first
from band.local import LocalPlatform, RequestRecord
from band.local.store import messages, rooms
from tests.benchmarks.measure import Implementation

AGENT_SCRIPT = Path(__file__).with_name("agent")
ROUND_TRIP_SECONDS = 0.040
TIMEOUT_SECONDS = 240
# Round trips to wait for the inbox reads and working reports that follow startup or a turn.
IDLE_ROUND_TRIPS = 3


@dataclass(frozen=True)
class Timestamp:
    """The wall-clock time and the server's CPU time, in milliseconds."""

    wall: float
    server: float

    @classmethod
    def now(cls) -> "Timestamp":
        return cls(time.perf_counter() * 1000, time.process_time() * 1000)

    def __sub__(self, other: "Timestamp") -> "Timestamp":
        return Timestamp(self.wall - other.wall, self.server - other.server)


class BenchmarkEnvironment:
    """Writes user messages directly to the store, so the samples exclude a user's client."""

    launched_at: Timestamp
    """The timestamp of the agent process's creation."""
    started_at: Timestamp
    """The timestamp of the process's first output line, printed just before the agent starts."""

    def __init__(
        self, platform: LocalPlatform, round_trip: float, exit_stack: AsyncExitStack
    ) -> None:
        self.platform = platform
        self.agent = platform.create_agent("Bench", "Answers every message")
        self.replies: list[Timestamp] = []
        self._round_trip = round_trip
        self._exit_stack = exit_stack
        self._store = platform._store
        self._user = self._store.accounts.get(platform.user.id)
        self._sent_count = self._acknowledged_count = 0
        platform.faults.on_request("POST", "*/messages", times=None).call(self._on_reply)
        platform.faults.on_request("POST", "*/processed", times=None, after=True).call(self._on_ack)

    def create_rooms(self, room_count: int = 1) -> list[str]:
        with self._store.transaction():
            room_ids = [
                rooms.create_room(self._store, self._user, "Room", None)["id"]
                for _ in range(room_count)
            ]
            for room in room_ids:
                rooms.add_member(
                    self._store, room, self._store.accounts.get(self.agent.id), "member"
                )
        return room_ids

    def send_mention(self, room: str, text: str = "How are things?") -> Timestamp:
        """Post a message that mentions the agent. The push occurs at the caller's next `await`."""
        agent_mention = SimpleNamespace(id=self.agent.id, handle=None, kind="mention")
        with self._store.transaction():
            sender = rooms.find_member(self._store, room, self._user)
            messages.post_text(self._store, sender, text, [agent_mention], [])
        self._sent_count += 1
        return Timestamp.now()

    async def launch_process(
        self, implementation: Implementation, script: Path = AGENT_SCRIPT, **variables: object
    ) -> None:
        """Start the agent's process, with `variables` in its environment."""
        home_directory = self._exit_stack.enter_context(TemporaryDirectory())
        process_env = {
            "PATH": os.environ["PATH"],
            "HOME": home_directory,
            "TMPDIR": home_directory,
            "BAND_REST_URL": self.platform.rest_url,
            "BAND_WS_URL": self.platform.ws_url,
            "BAND_AGENT_ID": self.agent.id,
            "BAND_API_KEY": self.agent.api_key,
            **{name: str(value) for name, value in variables.items()},
        }
        self.launched_at = Timestamp.now()
        self._process = await asyncio.create_subprocess_exec(
            *implementation.build_command(script),
            env=process_env,
            cwd=home_directory,
            stdout=asyncio.subprocess.PIPE,
        )
        self._exit_task = asyncio.create_task(self._process.wait())
        self._exit_stack.push_async_callback(self._kill_process)
        await self._process.stdout.readline()
        self.started_at = Timestamp.now()
        # Drain stdout, or a framework that prints would fill the pipe and block.
        self._drain_task = asyncio.create_task(self._process.stdout.read())

    async def wait_until(self, condition) -> None:
        """Wait until `condition()` is true. Raise `RuntimeError` if the agent's process exits."""
        wait_task = asyncio.create_task(self.platform.until(condition, TIMEOUT_SECONDS))
        try:
            await wait_for_first(wait_task, self._exit_task)
            if not wait_task.done():
                raise RuntimeError(f"The agent exited with code {self._process.returncode}.")
            wait_task.result()
        finally:
            wait_task.cancel()

    async def wait_until_joined(self, room_ids: Sequence[str]) -> Timestamp:
        """Wait until the agent has joined the channel of every room in `room_ids`."""
        unjoined_ids = list(room_ids)

        def has_joined_all_rooms() -> bool:
            while unjoined_ids and self.platform.has_joined(
                self.agent.id, f"chat_room:{unjoined_ids[-1]}"
            ):
                unjoined_ids.pop()
            return not unjoined_ids

        await self.wait_until(has_joined_all_rooms)
        return Timestamp.now()

    async def wait_for_replies(self) -> Timestamp:
        """Wait until every message is acknowledged, and return the last reply's timestamp."""
        await self.wait_until(lambda: self._acknowledged_count >= self._sent_count)
        if len(self.replies) != self._sent_count:
            raise RuntimeError(f"Expected {self._sent_count} replies, got {len(self.replies)}.")
        return self.replies[-1]

    async def time_turn(self, room: str, text: str = "How are things?") -> Timestamp:
        """Return the time from the server pushing a mention to the server receiving the reply."""
        sent_at = self.send_mention(room, text)
        return await self.wait_for_replies() - sent_at

    async def wait_until_idle(self) -> None:
        """Wait until the agent has stopped making requests."""
        last_request = object()
        while last_request is not (last_request := self.platform.requests[-1]):
            await asyncio.sleep(0.01 + IDLE_ROUND_TRIPS * self._round_trip)

    async def start_agent(
        self, implementation: Implementation, room_count: int = 1, **options: object
    ) -> list[str]:
        """Create `room_count` rooms, launch the agent, and wait until it is idle in all of them."""
        room_ids = self.create_rooms(room_count)
        await self.launch_process(implementation, **options)
        await self.wait_until_joined(room_ids)
        await asyncio.sleep(0.3)
        await self.wait_until_idle()
        return room_ids

    def get_agent_cpu_ms(self) -> float:
        """Return the CPU time of the agent's process in milliseconds."""
        cpu_times = psutil.Process(self._process.pid).cpu_times()
        return (cpu_times.user + cpu_times.system) * 1000

    async def measure_round_trip(self) -> float:
        """Return the round trip in ms. Timers round up, so it exceeds the configured value."""
        headers = {"x-api-key": self.platform.user_api_key}
        url = f"{self.platform.ws_url}?vsn=2.0.0"
        async with connect(url, additional_headers=headers, proxy=None) as socket:
            return statistics.median([await (await socket.ping()) * 1000 for _ in range(7)])

    async def _on_reply(self, request: RequestRecord) -> None:
        self.replies.append(Timestamp.now())

    async def _on_ack(self, request: RequestRecord) -> None:
        self._acknowledged_count += 1

    async def _kill_process(self) -> None:
        if self._process.returncode is None:
            self._process.kill()
        await self._exit_task


@asynccontextmanager
async def open_environment(round_trip: float = 0) -> AsyncIterator[BenchmarkEnvironment]:
    async with LocalPlatform(round_trip=round_trip) as platform, AsyncExitStack() as exit_stack:
        yield BenchmarkEnvironment(platform, round_trip, exit_stack)
