"""The base of the coding-agent adapters.

An adapter implements `connect`, which starts the agent process and yields a `Backend`. The backend
translates between that process and the `Session`:

    text, thoughts, plans, usage, built-in tool calls      session.stream
    a call of a Band tool                                  session.call, or MCP with the session
    a request for permission                               session.approve
    a question for the user                                session.ask

Start the process with `spawn_json_rpc`, or inside `process_tree` if an SDK starts it.
"""

from abc import abstractmethod
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Unpack

from band.core.features import Emit, FeatureKwargs
from band.core.room import Room
from band.core.room_adapter import Respond, RoomAdapter
from band.core.types import HistoryConverter
from band.engines.approvals.commands import CommandHandler
from band.engines.backend.config import BackendConfig
from band.engines.backend.session import Session
from band.engines.backend.supervisor import Backend, ProcessPool
from band.engines.backend.workspaces import (
    WorkspaceResolver,
    Workspaces,
    create_room_workspace_resolver,
)
from band.engines.processes import Environment, build_child_environment
from band.errors import ConfigValueError, TurnError, require_extra
from band.tools.tool import CustomTool

with require_extra("coding"):
    from platformdirs import user_data_path


class BackendKwargs(FeatureKwargs, total=False):
    """The common keyword arguments of coding-agent adapters, for a subclass that adds more."""

    workspace_for_room: WorkspaceResolver | None
    history_converter: HistoryConverter[Any] | None
    additional_tools: Iterable[CustomTool] | None


class BackendAdapter[Config: BackendConfig](RoomAdapter):
    CONFIG: type[Config]
    """The config class. Its defaults are used when `config` is None."""
    NAME: ClassVar[str]
    """The coding agent's display name in room messages."""
    PROVIDER: ClassVar[str]
    """The `provider` of the adapter's `TurnError`s."""
    RESUME_KEY: ClassVar[str]
    """The task event key that holds the session's id."""
    SHARED_DIRECTORY_FIELD: ClassVar[str] = ""
    """The name of the config field, if any, that sets one working directory for all rooms."""
    COMMAND_ALIASES: ClassVar[Mapping[str, str]] = {}
    """Lowercase aliases of the room commands, such as `{"reject": "/decline"}`."""
    ALWAYS_NARRATES: ClassVar[bool] = False
    """Whether the text before a tool call is posted even without `Emit.THOUGHTS`."""
    ANNOUNCES_CALLS: ClassVar[bool] = False
    """Whether the backend reports each Band tool call to `session.announced_calls`."""

    def __init__(
        self,
        config: Config | None = None,
        *,
        workspace_for_room: WorkspaceResolver | None = None,
        history_converter: HistoryConverter[Any] | None = None,
        additional_tools: Iterable[CustomTool] | None = None,
        **features: Unpack[FeatureKwargs],
    ) -> None:
        super().__init__(
            additional_tools=additional_tools, history_converter=history_converter, **features
        )
        self.config = config or self.CONFIG.model_validate({})
        self._shared_directory: str | Path | None = getattr(
            config, self.SHARED_DIRECTORY_FIELD, None
        )
        if self._shared_directory and workspace_for_room:
            raise ConfigValueError(
                f"Pass either {self.SHARED_DIRECTORY_FIELD} or workspace_for_room, not both."
            )
        self._workspace_for_room = workspace_for_room
        self._workspaces = Workspaces()

    @abstractmethod
    def connect(
        self, session: Session, resume_id: str | None
    ) -> AbstractAsyncContextManager[Backend]:
        """Start the process in `session.workspace`, and resume `resume_id` or create a session.

        On an error other than `BandError`, `connect` is retried once with `resume_id=None`.
        """

    def build_resume_state(self, session: Session, session_id: str) -> dict[str, Any] | None:
        """Return the state to persist in the room for a restart, or None to persist nothing."""
        return {self.RESUME_KEY: session_id}

    def timestamp_resume_state(
        self, session: Session, state: dict[str, Any]
    ) -> dict[str, Any] | None:
        """Return `state` plus the room id and a timestamp, or None if task events are disabled."""
        if Emit.TASK_EVENTS not in self.features.emit:
            return None
        return state | {
            f"{self.PROVIDER}_room_id": session.room.id,
            f"{self.PROVIDER}_created_at": datetime.now(UTC).isoformat(),
        }

    def get_room_commands(self, session: Session) -> Mapping[str, CommandHandler]:
        """Return adapter-specific commands, such as `/model`. Only approvers may use them."""
        return {}

    def get_workspace(self, room_id: str) -> Path:
        """Return the room's directory. The default is separate from the agent's files and key."""
        if self._shared_directory:
            return Path(self._shared_directory).expanduser().resolve()
        workspace_root = user_data_path("band") / "workspaces" / self.require_platform().agent_id
        workspace_resolver = self._workspace_for_room or create_room_workspace_resolver(
            workspace_root
        )
        return self._workspaces.claim_directory(room_id, workspace_resolver)

    def build_environment(self, extra_variables: Mapping[str, str] | None = None) -> Environment:
        """Return the child's environment: `os.environ` minus Band keys, plus `extra_variables`."""
        return build_child_environment(extra_variables, api_key=self.require_platform().api_key)

    def create_error(self, message: str, code: str | None = None) -> TurnError:
        return TurnError(message, provider=self.PROVIDER, code=code)

    async def on_started(self, agent_name: str, agent_description: str) -> None:
        self._process_pool = ProcessPool(self.config.max_processes)
        await super().on_started(agent_name, agent_description)

    @asynccontextmanager
    async def join(self, room: Room) -> AsyncIterator[Respond]:
        owner_id = self.host.profile.owner_uuid if self.host else None
        session = Session(self, room, self.get_workspace(room.id), self._process_pool, owner_id)
        try:
            yield session.respond
        finally:
            await session.supervisor.close()
