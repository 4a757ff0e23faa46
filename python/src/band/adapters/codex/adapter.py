"""Runs a Codex app-server for each room."""

import json
import logging
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from functools import partial
from hashlib import sha256
from typing import Any, cast

from band.adapters.codex.allowlist import (
    AGENT,
    Inventory,
    build_overrides,
    check_builtin_tools,
    load_inventory,
)
from band.adapters.codex.config import CodexAdapterConfig
from band.adapters.codex.requests import RequestHandler
from band.adapters.codex.shell import run_in_sandbox
from band.adapters.codex.thread import PROVIDER, CodexThread, get_selected_model
from band.converters.codex import CodexHistoryConverter
from band.core.features import Emit
from band.engines.approvals.commands import CommandHandler
from band.engines.backend.adapter import BackendAdapter
from band.engines.backend.allowlist import check_version
from band.engines.backend.session import Session
from band.engines.backend.shell import create_delegating_shell_tool
from band.engines.jsonrpc import Json, JsonRpcChild, spawn_json_rpc
from band.generated import texts
from band.generated.version import __version__
from band.tools.toolset import Toolset

logger = logging.getLogger(__name__)

COMMAND = ("codex", "app-server", "--listen", "stdio://")
SETUP_KEY = "band_codex_setup"

# `item/completed` repeats the full content of these delta notifications.
_DISABLED_NOTIFICATIONS = [
    "item/agentMessage/delta",
    "item/commandExecution/outputDelta",
    "item/reasoning/summaryTextDelta",
    "item/reasoning/textDelta",
]


class CodexAdapter(BackendAdapter[CodexAdapterConfig]):
    """Runs OpenAI Codex with one process, one thread and one workspace per room."""

    CONFIG = CodexAdapterConfig
    NAME = "Codex"
    PROVIDER = PROVIDER
    RESUME_KEY = CodexHistoryConverter.RESUME_KEY
    SUPPORTED_EMIT = frozenset(Emit)

    @asynccontextmanager
    async def connect(self, session: Session, resume_id: str | None) -> AsyncIterator[CodexThread]:
        thread = CodexThread(session, self.config)
        request_handler = RequestHandler(session, thread.calls)
        async with spawn_json_rpc(
            self.config.codex_command or COMMAND,
            cwd=session.workspace,
            environment=self.build_environment(self.config.codex_env),
            on_request=request_handler.on_request,
            on_notification=thread.on_notification,
        ) as thread.child:
            client = {"name": "band_codex_adapter", "version": __version__}
            client_capabilities = {
                # `dynamicTools` requires the `experimentalApi` capability.
                "experimentalApi": True,
                "optOutNotificationMethods": _DISABLED_NOTIFICATIONS,
            }
            initialize_response = await thread.child.request(
                "initialize", {"clientInfo": client, "capabilities": client_capabilities}
            )
            thread.child.notify("initialized")
            inventory = await self._inspect_server(thread.child, initialize_response, session)
            added_tools = self.config.get_added_tools()
            overrides = build_overrides(inventory, session.workspace, added_tools)
            session.engine_tools = Toolset(())
            if inventory.has_rules and "rules" not in added_tools:
                run_command = partial(run_in_sandbox, thread)
                shell_tool = create_delegating_shell_tool(
                    request_handler.request_approval, run_command
                )
                session.engine_tools = Toolset([shell_tool])
                overrides["features.shell_tool"] = False
            thread_response = await thread.child.request(
                *self._build_thread_request(session, resume_id, overrides)
            )
            thread.session_id = thread_response["thread"]["id"]
            turn_policy = self.config.build_turn_options()["sandboxPolicy"]
            thread.sandbox_policy = turn_policy or thread_response.get("sandbox")
            yield thread

    def build_resume_state(self, session: Session, session_id: str) -> dict[str, Any] | None:
        setup_hash = _hash_setup(self._build_thread_setup(session))
        return self.timestamp_resume_state(
            session, {self.RESUME_KEY: session_id, SETUP_KEY: setup_hash}
        )

    def get_room_commands(self, session: Session) -> Mapping[str, CommandHandler]:
        return {
            "/model": partial(self._handle_model_command, session),
            "/models": lambda argument: self._handle_model_command(session, argument or "list"),
        }

    async def _inspect_server(
        self, child: JsonRpcChild, initialize_response: Json | None, session: Session
    ) -> Inventory:
        # `userAgent` is `<client>/<Codex's version> (<operating system and its version>) ...`.
        server_product = (initialize_response or {}).get("userAgent", "").partition(" ")[0]
        if (
            not check_version(AGENT, server_product, provider=PROVIDER)
            and self.config.codex_command
        ):
            logger.warning("codex_command reports no version, so its tools are not restricted.")
            return Inventory({})
        inventory = await load_inventory(child, session.workspace)
        check_builtin_tools(inventory, self.config.builtin_tools)
        return inventory

    def _build_thread_request(
        self, session: Session, resume_id: str | None, config_overrides: Json
    ) -> tuple[str, Json]:
        options = self.config.build_thread_options() | {
            "config": config_overrides,
            "cwd": str(session.workspace),
            "model": get_selected_model(session, self.config),
        }
        thread_setup, saved_state = (
            self._build_thread_setup(session),
            session.room.recall(self.RESUME_KEY),
        )
        if resume_id and (
            saved_state is None or saved_state.get(SETUP_KEY) == _hash_setup(thread_setup)
        ):
            return "thread/resume", options | {"threadId": resume_id, "excludeTurns": True}
        return "thread/start", options | thread_setup

    def _build_thread_setup(self, session: Session) -> Json:
        """Return the parameters fixed at `thread/start`. Changing them requires a new thread."""
        config = self.config
        instructions = self.instructions(
            config.custom_section, include_base_instructions=config.include_base_instructions
        )
        if config.system_prompt:
            instructions = f"{config.system_prompt}\n\n{texts.PROMPT_RULES}"
        tools = [
            {
                "type": "function",
                "name": tool.name,
                "description": tool.description,
                "inputSchema": tool.parameters,
            }
            for tool in session.toolset
        ]
        return {"developerInstructions": instructions, "dynamicTools": tools}

    async def _handle_model_command(self, session: Session, argument: str) -> str:
        if not argument:
            current_model = get_selected_model(session, self.config)
            return texts.codex_model(model=current_model or texts.CODEX_DEFAULT_MODEL)
        async with session.supervisor.acquire_backend() as thread:
            model_ids = await cast(CodexThread, thread).list_models()
        if argument.lower() in ("list", "ls"):
            return texts.codex_models(models=", ".join(model_ids))
        # An unknown model name would block the room, because the next turn would retry that model.
        if argument not in model_ids:
            return texts.codex_model_unknown(models=", ".join(model_ids))
        reply_text = texts.codex_model_selected(model=argument)
        session.room.remember(reply_text, band_codex_model=argument)
        return reply_text


def _hash_setup(thread_setup: Json) -> str:
    return sha256(json.dumps(thread_setup, sort_keys=True).encode()).hexdigest()[:16]
