"""Initializes an ACP agent process, authenticates, and creates or loads its session."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from acp import AGENT_METHODS, PROTOCOL_VERSION, WIRE_VALIDATION_CONTEXT
from acp.schema import InitializeResponse, LoadSessionResponse, SessionConfigSelectGroup
from pydantic_core import to_jsonable_python

from band.adapters.acp_client.backend import AUTHENTICATION_REQUIRED, ACPBackend
from band.adapters.acp_client.config import ACPConfig, ACPConfigRequest, ConfigOption
from band.adapters.acp_client.recognition import find_agent_by_name
from band.engines.backend.allowlist import check_version
from band.engines.jsonrpc import Json, RpcError
from band.engines.mcp.http import Endpoint
from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import CODING_AGENTS, LAUNCHES
from band.generated.tools import MCP_SERVER_NAME
from band.generated.version import __version__

logger = logging.getLogger(__name__)


class SessionInitializer:
    def __init__(self, backend: ACPBackend) -> None:
        self._backend = backend
        self._adapter = backend.adapter
        self._config: ACPConfig = backend.adapter.config

    async def open_session(self, resume_id: str | None, endpoint: Endpoint) -> None:
        await self._initialize_connection()
        self._check_agent()
        if self._config.auth_method:
            await self._send_request("authenticate", methodId=self._config.auth_method)
        session_params = {
            "cwd": str(self._backend.session.workspace),
            "mcpServers": self._build_mcp_servers(endpoint),
        }
        session_response = await self._load_session(
            resume_id, session_params
        ) or await self._request_with_authentication("session_new", session_params)
        self._backend.session_id = session_response["sessionId"]
        await self._set_session_mode()
        await self._configure_session(_parse_options(session_response))

    async def _send_request(self, method: str, **params: object) -> Json:
        return await self._backend.child.request(AGENT_METHODS[method], params) or {}

    async def _initialize_connection(self) -> None:
        client_capabilities: Json = (
            {"elicitation": {"form": {}}} if self._config.use_unstable_protocol else {}
        )
        response = await self._send_request(
            "initialize",
            protocolVersion=PROTOCOL_VERSION,
            clientCapabilities=client_capabilities,
            clientInfo={"name": "band-sdk", "version": __version__},
        )
        self._agent = InitializeResponse.model_validate(response, context=WIRE_VALIDATION_CONTEXT)

    def _check_agent(self) -> None:
        """Reject a known agent that is outdated, or that was started without its allowlist."""
        agent_info, provider = self._agent.agent_info, self._adapter.PROVIDER
        if agent_info is None or (agent_id := find_agent_by_name(agent_info.name)) is None:
            return
        self._backend.is_recognized = agent_id == self._backend.AGENT_ID
        has_version = check_version(CODING_AGENTS[agent_id], agent_info.version, provider=provider)
        if has_version and not self._backend.is_recognized:
            raise self._create_unconfined_error(agent_id)

    async def _set_session_mode(self) -> None:
        """Set `SESSION_MODE`: a loaded session or a container may not use the launch settings."""
        backend = self._backend
        if not (backend.is_recognized and backend.AGENT_ID and backend.SESSION_MODE):
            return
        try:
            await self._send_request(
                "session_set_mode", sessionId=backend.session_id, modeId=backend.SESSION_MODE
            )
        except RpcError as error:
            raise self._create_unconfined_error(backend.AGENT_ID) from error

    def _create_unconfined_error(self, agent_id: str) -> TurnError:
        name, executable = CODING_AGENTS[agent_id].title, LAUNCHES[agent_id].executables[0]
        text = texts.acp_not_confined(name=name, executable=executable)
        return self._adapter.create_error(text, "backend_start")

    def _build_mcp_servers(self, endpoint: Endpoint) -> list[Any]:
        mcp_servers = list(to_jsonable_python(self._config.mcp_servers, exclude_none=True))
        if not self._config.inject_band_tools:
            return mcp_servers
        agent_capabilities = self._agent.agent_capabilities
        if not (
            agent_capabilities
            and agent_capabilities.mcp_capabilities
            and agent_capabilities.mcp_capabilities.http
        ):
            logger.warning(
                "%s does not support MCP over HTTP, so the Band tools are unavailable.",
                self._adapter.NAME,
            )
            return mcp_servers
        headers = [{"name": name, "value": value} for name, value in endpoint.headers.items()]
        band_server = {
            "type": "http",
            "name": MCP_SERVER_NAME,
            "url": endpoint.url,
            "headers": headers,
        }
        return [*mcp_servers, band_server]

    async def _load_session(self, session_id: str | None, session_params: Json) -> Json | None:
        capabilities = self._agent.agent_capabilities
        if not (session_id and capabilities and capabilities.load_session):
            return None
        try:
            response = await self._request_with_authentication(
                "session_load", {"sessionId": session_id, **session_params}
            )
        except RpcError as error:
            logger.warning("Session %s cannot be loaded: %s", session_id, error)
            return None
        return {**response, "sessionId": session_id}

    async def _request_with_authentication(self, method: str, params: Json) -> Json:
        try:
            return await self._send_request(method, **params)
        except RpcError as error:
            if error.code != AUTHENTICATION_REQUIRED:
                raise
        method_ids = [auth_method.id for auth_method in self._agent.auth_methods or ()]
        auth_methods = ", ".join(method_ids) or texts.ACP_NO_METHODS
        text = texts.acp_authentication_required(
            name=self._adapter.NAME, methods=auth_methods, setting="auth_method"
        )
        auth_error = self._adapter.create_error(text, "authentication_required")
        if not self._config.auth_method and len(method_ids) != 1:
            raise auth_error
        try:
            await self._send_request(
                "authenticate", methodId=self._config.auth_method or method_ids[0]
            )
        except RpcError as error:
            raise auth_error from error
        try:
            return await self._send_request(method, **params)
        except RpcError as error:
            raise auth_error if error.code == AUTHENTICATION_REQUIRED else error from None

    async def _configure_session(self, options: Sequence[ConfigOption]) -> None:
        requested_values: Mapping[str, str | bool | None] = self._adapter.get_session_options()
        if resolve_config := self._adapter.resolve_session_config:
            room_id, session_id = self._backend.session.room.id, self._backend.session_id
            requested_values = (
                await resolve_config(ACPConfigRequest(room_id, session_id, options)) or {}
            )
        for name, value in requested_values.items():
            if value is not None:  # Setting one option can change the values of other options.
                options = await self._set_option(name, value, options)

    async def _set_option(
        self, name: str, value: str | bool, options: Sequence[ConfigOption]
    ) -> Sequence[ConfigOption]:
        """Set the option whose ID, or else category, is `name`. Return the updated options."""
        id_matches = [
            candidate_option for candidate_option in options if candidate_option.id == name
        ]
        option = next(
            iter(
                id_matches
                or [
                    candidate_option
                    for candidate_option in options
                    if candidate_option.category == name
                ]
            ),
            None,
        )
        allowed_values = _list_option_values(option) if option else []
        if option is None or value not in allowed_values:
            text = texts.acp_option_not_offered(
                name=self._adapter.NAME, value=value, option=name, offered=allowed_values
            )
            raise self._adapter.create_error(text, "acp_session_config")
        if (
            (required_mode := self._backend.SESSION_MODE)
            and option.category == "mode"
            and value != required_mode
        ):
            text = texts.acp_mode_fixed(name=self._adapter.NAME, mode=required_mode)
            raise self._adapter.create_error(text, "acp_session_config")
        response = await self._send_request(
            "session_set_config_option",
            sessionId=self._backend.session_id,
            configId=option.id,
            value=value,
            **({"type": "boolean"} if isinstance(value, bool) else {}),
        )
        return _parse_options(response)


def _parse_options(response: Json) -> Sequence[ConfigOption]:
    session_response = LoadSessionResponse.model_validate(response, context=WIRE_VALIDATION_CONTEXT)
    return session_response.config_options or []


def _list_option_values(option: ConfigOption) -> list[str | bool]:
    if option.type == "boolean":
        return [True, False]
    option_groups = [
        entry.options if isinstance(entry, SessionConfigSelectGroup) else [entry]
        for entry in option.options
    ]
    return [choice.value for option_group in option_groups for choice in option_group]
