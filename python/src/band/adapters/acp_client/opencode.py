"""The ACP backend for OpenCode."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from pydantic_core import to_jsonable_python

from band.adapters.acp_client.allowlisted import AllowlistedBackend
from band.adapters.acp_client.calls import AgentCall, find_band_tool
from band.adapters.opencode_confinement import (
    confine_environment,
    get_permission_actions,
    is_workspace_read,
)
from band.engines.backend.outside_content import is_in_workspace
from band.engines.backend.shell import SHELL_TOOL_NAME, create_shell_tool
from band.engines.jsonrpc import Json
from band.engines.processes import Environment
from band.generated.tools import MCP_SERVER_NAME
from band.tools.toolset import Toolset

# A request can arrive before the update that contains the tool call's arguments.
CALL_TIMEOUT_SECONDS = 2.0


class OpencodeBackend(AllowlistedBackend):
    AGENT_ID = "opencode"
    # The rules of a custom OpenCode agent follow the owner's rules, and the last match applies.
    SESSION_MODE = "band-room"

    @contextmanager
    def prepare_launch(
        self, command: Sequence[str], environment: Environment
    ) -> Iterator[tuple[Sequence[str], Environment]]:
        session = self.session
        if SHELL_TOOL_NAME not in self.tools:
            session.engine_tools = Toolset([create_shell_tool(session, environment)])
        mcp_servers = to_jsonable_python(self.adapter.config.mcp_servers)
        mcp_tools = [
            *(f"{MCP_SERVER_NAME}_{tool.name}" for tool in session.toolset),
            *(re.sub(r"[^A-Za-z0-9_-]", "_", server["name"]) + "_*" for server in mcp_servers),
        ]
        permission_rules = {
            "*": "deny",
            **dict.fromkeys(mcp_tools, "allow"),
            **get_permission_actions(self.tools),
            # The `question` tool sends no ACP request, so a call would block forever.
            "question": "deny",
        }
        agent = {"mode": "primary", "permission": permission_rules}
        opencode_settings = {
            "agent": {self.SESSION_MODE: agent},
            "default_agent": self.SESSION_MODE,
        }
        yield (
            command,
            confine_environment(environment, session.workspace, self.tools, opencode_settings),
        )

    def is_band_call(self, call: AgentCall) -> bool:
        """OpenCode titles an MCP call with the tool name, so the arguments are not checked."""
        is_mcp_call = call.fields.get("kind") == "other" and not call.paths
        return is_mcp_call and find_band_tool(call.name, self.session.toolset) is not None

    async def is_workspace_read(self, call: AgentCall) -> bool:
        return is_workspace_read(self.session.workspace, call.name, call.arguments)

    async def get_requested_call(self, update: Json) -> AgentCall:
        """Keep the model's arguments, because `update` omits the path or quotes the file."""
        with suppress(TimeoutError):
            async with asyncio.timeout(CALL_TIMEOUT_SECONDS):
                while not (
                    (call := self.open_calls.get(update["toolCallId"])) and call.has_started
                ):
                    self.call_updated.clear()
                    await self.call_updated.wait()
            # For a file outside the workspace, the diff would reveal which of the model's lines
            # the file contains.
            content = [
                content_item
                for content_item in update.get("content") or ()
                if is_in_workspace(self.session.workspace, content_item.get("path", "."))
            ]
            call.apply_update({"locations": update.get("locations") or None, "content": content})
            return call
        # The request title can be a search pattern, which must not be used as a tool name.
        return AgentCall.from_update(
            update | {"name": f"{update.get('kind')} request"}, self.session.workspace
        )
