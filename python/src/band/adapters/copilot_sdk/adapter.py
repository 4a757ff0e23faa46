"""Opens a Copilot session for each room."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import Any, Literal, Unpack

from copilot import CopilotClient, ProviderConfig, ToolSet
from copilot.session import UserInputHandler

from band.adapters.copilot_home import create_home, get_owner_home
from band.adapters.copilot_sdk.backend import PROVIDER, CopilotBackend
from band.converters.copilot_sdk import CopilotSDKHistoryConverter
from band.core.adapter_config import Secret
from band.core.features import Emit
from band.engines.approvals.requests import ApprovalMode, ApprovalRules
from band.engines.backend.adapter import BackendAdapter, BackendKwargs
from band.engines.backend.allowlist import BuiltinTools, check_version
from band.engines.backend.config import BackendConfig
from band.engines.backend.session import Session
from band.engines.processes import process_tree
from band.errors import BandConfigError, ConfigValueError
from band.generated.coding_agents import CODING_AGENTS
from band.protocol.held_secrets import hold_provider_key
from band.runtime.config import Seconds

logger = logging.getLogger(__name__)

# These features would run or read the owner's or a repository's files without approval.
_ISOLATION_OPTIONS = {
    "enable_config_discovery": False,
    "enable_file_hooks": False,
    "enable_host_git_operations": False,
    "enable_on_demand_instruction_discovery": False,
    "enable_session_store": False,
    "memory": {"enabled": False},
    "skip_custom_instructions": True,
}


class CopilotSDKAdapterConfig(BackendConfig):
    """By default, Copilot has only the Band tools and custom tools, and no shell or file tools."""

    model: str | None = None
    reasoning_effort: str | None = None
    github_token: Secret = None
    use_logged_in_user: bool | None = None
    base_directory: str | None = None
    """The directory in which Copilot stores its sessions and settings."""
    session_id_prefix: str | None = None
    builtin_tools: BuiltinTools = ()
    """Built-in Copilot tools to enable, such as `bash`, or `*` for all. Calls need approval."""
    approval_mode: ApprovalMode = "manual"
    turn_timeout_s: Seconds | None = 120.0

    def build_approval_rules(self) -> ApprovalRules:
        return replace(super().build_approval_rules(), mode=self.approval_mode)


class CopilotSDKAdapter(BackendAdapter[CopilotSDKAdapterConfig]):
    """Runs GitHub Copilot with one session per room."""

    CONFIG = CopilotSDKAdapterConfig
    NAME = "Copilot"
    PROVIDER = PROVIDER
    RESUME_KEY = CopilotSDKHistoryConverter.RESUME_KEY
    ANNOUNCES_CALLS = True
    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.THOUGHTS, Emit.USAGE})

    def __init__(
        self,
        config: CopilotSDKAdapterConfig | None = None,
        *,
        client: CopilotClient | None = None,
        client_factory: Callable[[], CopilotClient] | None = None,
        provider: ProviderConfig | None = None,
        ask_user: Literal["room"] | UserInputHandler | None = None,
        **options: Unpack[BackendKwargs],
    ) -> None:
        if client and client_factory:
            raise ConfigValueError("Pass either `client` or `client_factory`, not both.")
        if ask_user not in (None, "room") and not callable(ask_user):
            raise ConfigValueError('`ask_user` must be None, "room" or a callable.')
        super().__init__(config, **options)
        self._shared_client = client
        self._client_factory = client_factory
        self._provider_config = provider
        self._ask_user = ask_user
        if provider:
            hold_provider_key(provider.get("api_key"))
            hold_provider_key(provider.get("bearer_token"))

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        async with AsyncExitStack() as stack:
            if self._client_factory:
                self._shared_client = self._client_factory()
                stack.push_async_callback(self._close_with_timeout, self._shared_client.stop)
            if self._shared_client:
                await self._shared_client.start()
            if not self._provider_config:
                await self._check_login()
            yield

    @asynccontextmanager
    async def connect(
        self, session: Session, resume_id: str | None
    ) -> AsyncIterator[CopilotBackend]:
        async with (
            self._open_home(session) as home_directory,
            self._open_client(str(session.workspace)) as client,
        ):
            version = (await client.get_status()).version
            check_version(CODING_AGENTS["copilot_sdk"], version, provider=PROVIDER)
            backend = CopilotBackend(session, client)
            options = self._build_session_options(session, backend)
            options["config_directory"] = home_directory
            if resume_id:
                backend.conversation = await client.resume_session(resume_id, **options)
            else:
                session_id_prefix = (
                    self.config.session_id_prefix or f"band-{self.require_platform().agent_id}-"
                )
                id = f"{session_id_prefix}{session.room.id}-{token_hex(4)}"
                backend.conversation = await client.create_session(session_id=id, **options)
            try:
                yield backend
            finally:
                if backend.is_alive:
                    await self._close_with_timeout(backend.conversation.disconnect)

    @asynccontextmanager
    async def _open_home(self, session: Session) -> AsyncIterator[str | None]:
        """Yield a temporary `COPILOT_HOME`, or None for a shared client, whose home is unknown."""
        if self._shared_client:
            yield None
            return
        owner_home = self.config.base_directory or get_owner_home(self.build_environment())
        with TemporaryDirectory(
            prefix="band-copilot-", ignore_cleanup_errors=True
        ) as home_directory:
            create_home(Path(home_directory), session.workspace / owner_home, provider=PROVIDER)
            yield home_directory

    @asynccontextmanager
    async def _open_client(
        self, working_directory: str | None = None
    ) -> AsyncIterator[CopilotClient]:
        """Yield the shared client, or else a new client that is stopped on exit."""
        if self._shared_client:
            yield self._shared_client
            return
        async with process_tree(self.build_environment()) as environment:
            # Constructing the first client downloads the Copilot runtime.
            client = await asyncio.to_thread(
                CopilotClient,
                working_directory=working_directory,
                env=environment,
                github_token=self.config.github_token,
                use_logged_in_user=self.config.use_logged_in_user,
                base_directory=self.config.base_directory,
            )
            try:
                await client.start()
                yield client
            finally:
                await self._close_with_timeout(client.force_stop)

    async def _close_with_timeout(self, close_resource: Callable[[], Awaitable[None]]) -> None:
        try:
            await asyncio.wait_for(close_resource(), self.config.turn_settle_timeout_s)
        except Exception as error:
            logger.warning("Copilot did not close cleanly: %r", error)

    async def _check_login(self) -> None:
        async with asyncio.timeout(self.config.startup_timeout_s), self._open_client() as client:
            if not (await client.get_auth_status()).isAuthenticated:
                raise BandConfigError(
                    "Copilot is not logged in. Run `copilot login`, set `github_token`, "
                    "or pass `provider`."
                )

    def _build_session_options(self, session: Session, backend: CopilotBackend) -> dict[str, Any]:
        config = self.config
        builtin_tools = [*config.builtin_tools, *(["ask_user"] if self._ask_user else [])]
        should_check_edits = config.builtin_tools and config.approval_mode != "auto_accept"
        return {
            "model": config.model,
            "reasoning_effort": config.reasoning_effort,
            "provider": self._provider_config,
            "working_directory": str(session.workspace),
            "system_message": {
                "mode": "append" if config.builtin_tools else "replace",
                "content": self.instructions(config.custom_section),
            },
            "tools": backend.build_tools(),
            "available_tools": ToolSet().add_custom("*").add_builtin(builtin_tools),
            **_ISOLATION_OPTIONS,
            "enable_skills": not {"*", "skill"}.isdisjoint(builtin_tools),
            "hooks": {"on_pre_tool_use": backend.check_call} if should_check_edits else None,
            "on_event": backend.on_event,
            "on_permission_request": backend.on_permission_request,
            "on_user_input_request": backend.ask_question
            if self._ask_user == "room"
            else self._ask_user,
        }
