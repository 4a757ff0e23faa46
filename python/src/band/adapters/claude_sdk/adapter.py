"""Runs Claude Code for each room."""

import asyncio
import json
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from uuid import uuid4

import claude_agent_sdk as claude

from band.adapters.claude_sdk.backend import NAME, PROVIDER, ClaudeBackend
from band.adapters.claude_sdk.config import ClaudeSDKAdapterConfig
from band.adapters.claude_sdk.permissions import CLAUDE_CODE, ToolPolicy
from band.converters.claude_sdk import ClaudeSDKHistoryConverter
from band.core.features import Emit
from band.engines.backend.adapter import BackendAdapter
from band.engines.backend.session import Session
from band.engines.jsonrpc import MAX_LINE_BYTES
from band.engines.mcp.server import build_server
from band.engines.processes import process_tree, to_environment_overrides
from band.generated.tools import MCP_SERVER_NAME
from band.protocol.redaction import redact

logger = logging.getLogger(__name__)

_BUNDLED_CLAUDE_CODE = replace(CLAUDE_CODE, upgrade_command="pip install -U claude-agent-sdk")


class ClaudeSDKAdapter(BackendAdapter[ClaudeSDKAdapterConfig]):
    """Runs Claude Code with one process and one workspace per room."""

    CONFIG = ClaudeSDKAdapterConfig
    NAME = NAME
    PROVIDER = PROVIDER
    RESUME_KEY = ClaudeSDKHistoryConverter.RESUME_KEY
    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.THOUGHTS, Emit.USAGE})
    SHARED_DIRECTORY_FIELD = "cwd"

    @asynccontextmanager
    async def connect(
        self, session: Session, resume_id: str | None
    ) -> AsyncIterator[ClaudeBackend]:
        agent = CLAUDE_CODE if self.config.cli.cli_path else _BUNDLED_CLAUDE_CODE
        backend = ClaudeBackend(session, resume_id or str(uuid4()), agent)
        options = self._build_options(session, backend)
        options.resume, options.session_id = resume_id, None if resume_id else backend.session_id
        # With an inherited task list ID, all rooms and the owner would share one todo list.
        environment_variables = {
            "CLAUDE_CODE_TASK_LIST_ID": backend.session_id,
            **self.config.cli.env,
        }
        async with process_tree(self.build_environment(environment_variables)) as environment:
            # With tool search enabled, the model must search for a Band tool before calling it.
            options.env = to_environment_overrides({"ENABLE_TOOL_SEARCH": "false", **environment})
            async with claude.ClaudeSDKClient(options) as backend.client:
                backend.check_version(await backend.client.get_server_info() or {})
                backend.read_task = asyncio.create_task(backend.read_messages())
                try:
                    yield backend
                finally:
                    backend.read_task.cancel()
                    await asyncio.gather(backend.read_task, return_exceptions=True)

    def _build_options(self, session: Session, backend: ClaudeBackend) -> claude.ClaudeAgentOptions:
        config, cli_options = self.config, self.config.cli
        tools = build_server(lambda context: session)
        instructions = self.instructions(config.custom_section)
        tool_policy = ToolPolicy(config, session.workspace)
        return claude.ClaudeAgentOptions(
            tools=tool_policy.offered_tools,
            settings=json.dumps(CLAUDE_CODE.settings),
            system_prompt={"type": "preset", "preset": "claude_code", "append": instructions},
            # Prevent `@/etc/passwd` in a participant's message from attaching that file.
            verbatim_prompts=True,
            mcp_servers={
                MCP_SERVER_NAME: {"type": "sdk", "name": MCP_SERVER_NAME, "instance": tools}
            },
            strict_mcp_config=not config.setting_sources,
            setting_sources=list(config.setting_sources),
            permission_mode=config.permission_mode.value,
            can_use_tool=backend.on_permission_request,
            hooks={"PreToolUse": [claude.HookMatcher(hooks=[tool_policy.on_pre_tool_use])]},
            cwd=session.workspace,
            model=config.model,
            fallback_model=config.fallback_model,
            max_thinking_tokens=config.max_thinking_tokens,
            effort=config.effort,
            cli_path=cli_options.cli_path,
            add_dirs=list(cli_options.add_dirs),
            plugins=[{"type": "local", "path": path} for path in cli_options.plugin_dirs],
            extra_args=dict(cli_options.extra_args),
            max_buffer_size=MAX_LINE_BYTES,
            stderr=lambda line: logger.warning("%s: %s", NAME, redact(line)),
        )
