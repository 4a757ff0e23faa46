"""Runs an ACP agent for each room."""

from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from typing import Any, ClassVar, Unpack

from band.adapters.acp_client.backend import ACPBackend
from band.adapters.acp_client.config import (
    ACPClientAdapterConfig,
    ACPConfig,
    ConfigResolver,
    PermissionResolver,
)
from band.adapters.acp_client.copilot import CopilotBackend
from band.adapters.acp_client.initialization import SessionInitializer
from band.adapters.acp_client.omp import OmpBackend
from band.adapters.acp_client.opencode import OpencodeBackend
from band.adapters.acp_client.recognition import find_agent_by_command
from band.converters.acp_client import ACPClientHistoryConverter
from band.core.features import Emit
from band.engines.backend.adapter import BackendAdapter, BackendKwargs
from band.engines.backend.session import Session
from band.engines.backend.workspaces import create_room_workspace_resolver
from band.engines.jsonrpc import spawn_json_rpc
from band.engines.mcp.http import serve_rooms
from band.errors import ConfigValueError
from band.platform.rest import drop_none_values


class ACPAdapter[Config: ACPConfig](BackendAdapter[Config]):
    """The base class of the generic ACP client and its presets."""

    NAME = "The ACP agent"
    PROVIDER = "acp"
    RESUME_KEY = ACPClientHistoryConverter.RESUME_KEY
    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.THOUGHTS, Emit.TASK_EVENTS})
    ALWAYS_NARRATES = True
    ANNOUNCES_CALLS = True
    BACKEND: ClassVar[type[ACPBackend]] = ACPBackend

    def __init__(
        self,
        config: Config | None = None,
        *,
        resolve_permission: PermissionResolver | None = None,
        resolve_session_config: ConfigResolver | None = None,
        **options: Unpack[BackendKwargs],
    ) -> None:
        if config and config.cwd:
            if options.get("workspace_for_room"):
                raise ConfigValueError("Pass either `cwd` or `workspace_for_room`, not both.")
            options["workspace_for_room"] = create_room_workspace_resolver(config.cwd)
        super().__init__(config, **options)
        if resolve_session_config and (self.config.model or self.config.reasoning_effort):
            raise ConfigValueError(
                "`model` and `reasoning_effort` conflict with `resolve_session_config`. Unset them."
            )
        self.resolve_permission = resolve_permission
        self.resolve_session_config = resolve_session_config

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        async with serve_rooms() as self._room_endpoints:
            yield

    @asynccontextmanager
    async def connect(self, session: Session, resume_id: str | None) -> AsyncIterator[ACPBackend]:
        backend = self.create_backend(session)
        with (
            self.provide_extra_environment() as extra_variables,
            backend.prepare_launch(
                self.config.build_command(session.workspace),
                self.build_environment(extra_variables),
            ) as (command, environment),
            self._room_endpoints.open(session) as mcp_endpoint,
        ):
            async with spawn_json_rpc(
                command,
                cwd=backend.working_directory,
                environment=environment,
                on_request=backend.on_request,
                on_notification=backend.on_notification,
            ) as backend.child:
                await SessionInitializer(backend).open_session(resume_id, mcp_endpoint)
                yield backend

    def create_backend(self, session: Session) -> ACPBackend:
        return self.BACKEND(self, session)

    @contextmanager
    def provide_extra_environment(self) -> Iterator[dict[str, str]]:
        """Yield the environment variables to add for one agent process."""
        yield drop_none_values(self.config.get_credentials()) | (self.config.env or {})

    def build_resume_state(self, session: Session, session_id: str) -> dict[str, Any]:
        return {self.RESUME_KEY: session_id, "acp_client_room_id": session.room.id}

    def get_session_options(self) -> Mapping[str, str | None]:
        """Return the configured value for each session option category."""
        return {"model": self.config.model, "thought_level": self.config.reasoning_effort}


class ACPClientAdapter(ACPAdapter[ACPClientAdapterConfig]):
    """Runs the ACP agent that `config.command` starts. Posts permission requests to the room."""

    CONFIG = ACPClientAdapterConfig

    def create_backend(self, session: Session) -> ACPBackend:
        backend_class_by_agent_id = {
            backend.AGENT_ID: backend for backend in (CopilotBackend, OpencodeBackend, OmpBackend)
        }
        agent_id = find_agent_by_command(self.config.command) or ""
        return backend_class_by_agent_id.get(agent_id, self.BACKEND)(self, session)
