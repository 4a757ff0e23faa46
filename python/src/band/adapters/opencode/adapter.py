"""Opens an OpenCode session for each room."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from hashlib import sha256
from typing import Any, ClassVar

import httpx2

from band.adapters.opencode.backend import PROVIDER, OpencodeBackend
from band.adapters.opencode.checks import check_server_version, check_settings, isolate_workspace
from band.adapters.opencode.config import OpencodeAdapterConfig
from band.adapters.opencode.permissions import build_session_rules, is_denied
from band.adapters.opencode.server import Server, run_private_server
from band.adapters.opencode_confinement import confine_environment
from band.converters.opencode import OpencodeHistoryConverter
from band.core.features import Emit
from band.engines.backend.adapter import BackendAdapter
from band.engines.backend.allowlist import get_allowed_tools
from band.engines.backend.session import Session
from band.engines.backend.shell import create_shell_tool
from band.engines.jsonrpc import Json
from band.engines.mcp.http import Endpoint, serve_rooms
from band.errors import BandConnectionError
from band.generated import texts
from band.generated.coding_agents import CODING_AGENTS
from band.tools.toolset import Toolset

# A Band tool may wait for a peer's reply, so only the turn's timeouts should limit it.
TOOL_TIMEOUT_MILLISECONDS = 24 * 60 * 60 * 1000

_DENY_SKILL: Json = {"permission": {"skill": "deny"}}
_NO_SKILLS = _DENY_SKILL | {"agent": {"build": _DENY_SKILL}}


class OpencodeAdapter(BackendAdapter[OpencodeAdapterConfig]):
    """Runs OpenCode with one session and one workspace per room."""

    CONFIG = OpencodeAdapterConfig
    NAME = "OpenCode"
    PROVIDER = PROVIDER
    RESUME_KEY = OpencodeHistoryConverter.RESUME_KEY
    ANNOUNCES_CALLS = True
    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.TASK_EVENTS, Emit.USAGE})
    SHARED_DIRECTORY_FIELD = "directory"
    COMMAND_ALIASES: ClassVar[Mapping[str, str]] = {
        "approve": "/approve",
        "always": "/approve-session",
        "/always": "/approve-session",
        "reject": "/decline",
        "/reject": "/decline",
    }

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        if not self.config.server_command:
            await self._check_health()
        async with serve_rooms() as self._room_endpoints:
            yield

    @asynccontextmanager
    async def connect(
        self, session: Session, resume_id: str | None
    ) -> AsyncIterator[OpencodeBackend]:
        config, name, workspace = self.config, self._get_mcp_server_name(session), session.workspace
        tools = get_allowed_tools(CODING_AGENTS[PROVIDER], config.builtin_tools)
        environment = self.build_environment()
        async with AsyncExitStack() as stack:
            endpoint = stack.enter_context(self._room_endpoints.open(session))
            url, credentials = config.base_url, self._credentials
            if config.server_command:
                skill_settings = {} if "skill" in tools else _NO_SKILLS
                confined_environment = confine_environment(
                    environment, workspace, tools, skill_settings
                )
                url, credentials = await stack.enter_async_context(
                    run_private_server(config.server_command, workspace, confined_environment)
                )
            else:
                is_owned = not (config.directory or self._workspace_for_room)
                await isolate_workspace(workspace, environment, is_owned=is_owned)
            server = await stack.enter_async_context(
                Server(url, credentials, directory=str(workspace), workspace=config.workspace)
            )
            await check_server_version(server)
            agent = await self._select_agent(server)
            await check_settings(server, agent, tools)
            rules = build_session_rules(agent["permission"], tools, name)
            shell_tool = create_shell_tool(session, environment)
            has_shell = shell_tool.name not in tools and not is_denied(
                agent["permission"], shell_tool.name
            )
            session.engine_tools = Toolset([shell_tool] if has_shell else [])
            id = await self._open_session(server, session, resume_id, rules)
            if not config.server_command:
                stack.push_async_callback(self._release_session, server, id, name)
            await self._add_tools(server, name, endpoint)
            options = self._build_prompt_options(agent)
            backend = OpencodeBackend(session, server, id, name, options, agent["permission"])
            backend.accepts_questions = config.question_mode == "manual"
            await stack.enter_async_context(backend.subscribe_events())
            yield backend

    def build_resume_state(self, session: Session, session_id: str) -> dict[str, Any] | None:
        resume_state = {
            self.RESUME_KEY: session_id,
            "opencode_mcp_server_name": self._get_mcp_server_name(session),
        }
        return self.timestamp_resume_state(session, resume_state)

    @property
    def _credentials(self) -> tuple[str, str] | None:
        password = self.config.server_password
        return (self.config.server_username, password) if password else None

    def _get_mcp_server_name(self, session: Session) -> str:
        """Return a unique MCP server name: rooms that share a directory share its MCP servers."""
        agent_room_key = f"{self.require_platform().agent_id} {session.room.id}"
        return f"{self.config.mcp_server_name}_{sha256(agent_room_key.encode()).hexdigest()[:8]}"

    async def _check_health(self) -> None:
        try:
            async with Server(self.config.base_url, self._credentials) as server:
                await check_server_version(server)
        except httpx2.HTTPError as error:
            raise BandConnectionError(
                f"Cannot connect to OpenCode at base_url ({type(error).__name__}). Run `opencode"
                ' serve` and set its server_password, or set server_command=("opencode", "serve").'
            ) from error

    async def _select_agent(self, server: Server) -> Json:
        agents: list[Json] = await server.send_request(
            "GET", "/agent"
        )  # The default agent is first.
        primary_agents = [
            candidate_agent
            for candidate_agent in agents
            if candidate_agent["mode"] != "subagent" and not candidate_agent.get("hidden")
        ]
        for agent in primary_agents:
            if self.config.agent in (None, agent["name"]):
                return agent
        agent_names = ", ".join(candidate_agent["name"] for candidate_agent in primary_agents)
        raise self.create_error(texts.opencode_no_agent(agents=agent_names), "backend_start")

    async def _open_session(
        self, server: Server, session: Session, resume_id: str | None, permission_rules: list[Json]
    ) -> str:
        if resume_id:
            response = await server.get(f"/session/{resume_id}")
            saved_session = (
                {} if response.status_code == 404 else response.raise_for_status().json()
            )
            if saved_session.get("directory") == str(session.workspace):
                # Abort any turn that a killed agent process left running in the session.
                await server.send_request("POST", f"/session/{resume_id}/abort")
                if (
                    saved_session.get("permission", [])[-len(permission_rules) :]
                    != permission_rules
                ):
                    await server.send_request(
                        "PATCH", f"/session/{resume_id}", {"permission": permission_rules}
                    )
                return resume_id
        session_title = (
            f"{self.config.session_title_prefix}: {self.agent_name} in {session.room.id}"
        )
        created_session = await server.send_request(
            "POST", "/session", {"title": session_title, "permission": permission_rules}
        )
        return str(created_session["id"])

    async def _add_tools(self, server: Server, name: str, endpoint: Endpoint) -> None:
        server_config = {
            "type": "remote",
            "url": endpoint.url,
            "headers": endpoint.headers,
            "oauth": False,
            "timeout": TOOL_TIMEOUT_MILLISECONDS,
        }
        status_by_server_name = await server.send_request(
            "POST", "/mcp", {"name": name, "config": server_config}
        )
        if status_by_server_name[name]["status"] != "connected":
            raise self.create_error(texts.OPENCODE_NO_TOOLS, "backend_start")

    async def _release_session(self, server: Server, session_id: str, name: str) -> None:
        """Abort the session and disconnect the Band tools, because the user's server persists."""
        is_shareable = self.config.directory or self._workspace_for_room
        release_path = f"/mcp/{name}/disconnect" if is_shareable else "/instance/dispose"
        with suppress(httpx2.HTTPError):
            for path in f"/session/{session_id}/abort", release_path:
                await server.post(path, timeout=self.config.turn_settle_timeout_s)

    def _build_prompt_options(self, agent: Json) -> Json:
        config = self.config
        model = {"providerID": config.provider_id, "modelID": config.model_id}
        return {
            "agent": agent["name"],
            "model": model if config.model_id else None,
            "variant": config.variant,
            "system": self.instructions(
                config.custom_section, include_base_instructions=config.include_base_instructions
            ),
        }
