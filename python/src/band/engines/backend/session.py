"""One room's session with a coding agent, across turns, stops, crashes and restarts."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from band.core.room import Room
from band.core.transcript import Said
from band.core.turn import Turn
from band.engines.approvals.commands import Commands
from band.engines.approvals.flow import Approvals
from band.engines.approvals.requests import CANCELLED, Answers, ApprovalRequest, Decision, Question
from band.engines.backend.activity import Activity
from band.engines.backend.announced_calls import AnnouncedCalls
from band.engines.backend.history import format_history
from band.engines.backend.stream import Stream
from band.engines.backend.supervisor import Backend, ProcessPool, ProcessSupervisor
from band.errors import BandError, TurnError
from band.generated import texts
from band.tools.calls import ToolCall, ToolResult
from band.tools.toolset import Toolset

if TYPE_CHECKING:
    from band.engines.backend.adapter import BackendAdapter

logger = logging.getLogger(__name__)

MAX_PENDING_NOTICES = 20


class Session:
    """A backend's interface to its room. Between turns, all calls and requests are rejected.

    It is also the `ToolSource` to pass to the MCP server.
    """

    def __init__(
        self,
        adapter: "BackendAdapter[Any]",
        room: Room,
        workspace: Path,
        pool: ProcessPool,
        owner_id: str | None,
    ) -> None:
        self.room = room
        self.workspace = workspace
        self.supervisor = ProcessSupervisor(self._start_backend, pool, adapter.config)
        """`session.supervisor.acquire_backend()` accesses the backend outside a turn."""
        self.activity: Activity | None = None
        self.announced_calls = AnnouncedCalls(expects_announcements=adapter.ANNOUNCES_CALLS)
        self.is_new = True
        """True until the backend completes a turn in this session."""
        self.engine_tools = Toolset(())
        """Tools that replace the agent's own, such as the shell. A room's tool takes precedence."""
        self._adapter = adapter
        self._id: str | None = (room.recall(adapter.RESUME_KEY) or {}).get(adapter.RESUME_KEY)
        self._pending_notices: list[Said] = []
        self._approvals = Approvals(room, adapter.config.build_approval_rules(), owner_id)
        adapter_commands = adapter.get_room_commands(self)
        self._commands = Commands(
            self._approvals, self._format_status, adapter_commands, adapter.COMMAND_ALIASES
        )

    @property
    def toolset(self) -> Toolset:
        return Toolset([*self.engine_tools, *(self.room.active_turn or self.room).toolset])

    @property
    def stream(self) -> Stream:
        return self.activity.stream if self.activity else Stream(self.workspace)

    async def call(self, call: ToolCall) -> ToolResult:
        """Run a Band or custom tool. A failure is returned as an error result for the model."""
        if activity := self.activity:
            async with self.announced_calls.acquire_announced(call):
                if activity is self.activity:
                    if self.engine_tools.get(call.name) and not activity.turn.toolset.get(
                        call.name
                    ):
                        return await activity.call_engine_tool(self.engine_tools, call)
                    return await activity.call_tool(call)
        return ToolResult(call, texts.NO_TURN, is_error=True)

    async def approve(self, request: ApprovalRequest) -> Decision:
        return await self.activity.approve(request) if self.activity else CANCELLED

    async def ask(self, questions: Sequence[Question]) -> Answers | None:
        """Return the answers, or None if the questions are declined or time out."""
        return await self.activity.ask(questions) if self.activity and questions else None

    async def respond(self, turn: Turn) -> str | None:
        if await self._commands.handle_turn(turn):
            text_entries = [
                entry for entry in turn.room.transcript.current if isinstance(entry, Said)
            ]
            self._pending_notices = (self._pending_notices + text_entries[:-1])[
                -MAX_PENDING_NOTICES:
            ]
            return None
        async with (
            self._commands.intercept_commands(turn),
            self.supervisor.acquire_backend() as backend,
        ):
            # Await the message claim here, because built-in tools run without awaiting it.
            await turn.tools.scope.wait_until_ready()
            stream = Stream(self.workspace, turn, always_narrates=self._adapter.ALWAYS_NARRATES)
            timeout_seconds = self._adapter.config.turn_timeout_s
            activity = self.activity = Activity(turn, stream, self._approvals, timeout_seconds)
            try:
                with activity.clock:
                    await self._run_prompt(backend, self._build_prompt(turn))
            finally:
                self.activity = None
                self.announced_calls.clear()
                text = activity.get_final_text()
                await activity.close()
            self._save_session(backend)
            return text

    async def _run_prompt(self, backend: Backend, prompt: str) -> None:
        run_task = asyncio.create_task(backend.run(prompt))
        try:
            await asyncio.wait([run_task])
        except asyncio.CancelledError:
            self.supervisor.abort_turn(backend, run_task)
            raise
        try:
            run_task.result()
        except Exception as error:
            is_alive = backend.is_alive
            if not is_alive or not isinstance(error, TurnError):
                self.supervisor.stop()
            if is_alive or isinstance(error, TurnError):
                raise
            text = texts.backend_crashed(name=self._adapter.NAME)
            raise self._adapter.create_error(text, "backend_crashed") from error

    def _build_prompt(self, turn: Turn) -> str:
        if not self.is_new:
            return "\n".join(
                [*(notice.attributed for notice in self._pending_notices), turn.prompt]
            )
        converted_history = self.room.converted_history
        initial_history = str(getattr(converted_history, "text", converted_history) or "")
        recent_history = format_history(self.room.transcript.previous, self._adapter.agent_name)
        history_text = f"{initial_history}\n{recent_history}".strip()
        return (
            f"{texts.backend_history(history=history_text)}\n{turn.prompt}"
            if history_text
            else turn.prompt
        )

    def _save_session(self, backend: Backend) -> None:
        """Persist `backend.session_id` after a completed turn, once the session has the history."""
        self.is_new, self._pending_notices = False, []
        if backend.session_id != self._id:
            self._id = backend.session_id
            if resume_state := self._adapter.build_resume_state(self, self._id):
                event_summary = texts.backend_session_saved(name=self._adapter.NAME, id=self._id)
                self.room.remember(event_summary, **resume_state)

    def _format_status(self) -> str:
        idle_state = texts.BACKEND_READY if self.supervisor.is_started else texts.BACKEND_STOPPED
        return texts.backend_status(
            name=self._adapter.NAME,
            state=idle_state if self.supervisor.is_idle else texts.BACKEND_WORKING,
            mode=self._approvals.rules.mode,
            pending=len(self._approvals),
        )

    @asynccontextmanager
    async def _start_backend(self) -> AsyncIterator[Backend]:
        adapter, timeout_seconds = self._adapter, self._adapter.config.startup_timeout_s
        async with AsyncExitStack() as stack:
            try:
                async with asyncio.timeout(timeout_seconds):
                    backend = await self._connect_with_retry(stack)
            except TimeoutError as error:
                text = texts.backend_start_timed_out(
                    name=adapter.NAME, seconds=f"{timeout_seconds:g}", setting="startup_timeout_s"
                )
                raise adapter.create_error(text, "backend_start") from error
            except BandError:
                raise
            except Exception as error:
                raise adapter.create_error(
                    _format_start_error(adapter.NAME, error), "backend_start"
                ) from error
            self.is_new = backend.session_id != self._id
            yield backend

    async def _connect_with_retry(self, stack: AsyncExitStack) -> Backend:
        """Connect, retrying once with a new session: another process can block the first call."""
        try:
            return await stack.enter_async_context(self._adapter.connect(self, self._id))
        except BandError:
            raise
        except Exception as error:
            logger.warning("Backend failed to start; retrying with a new session: %r", error)
        return await stack.enter_async_context(self._adapter.connect(self, None))


def _format_start_error(name: str, error: Exception) -> str:
    if isinstance(error, FileNotFoundError | PermissionError) and error.filename:
        return texts.backend_not_found(name=name, program=Path(error.filename).name)
    return texts.backend_start_failed(name=name)
