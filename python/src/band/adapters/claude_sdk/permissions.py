"""Selects the Claude Code tools available in a room, and the calls that require approval."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from claude_agent_sdk.types import HookJSONOutput, ToolsPreset

from band.adapters.claude_sdk.config import ClaudePermissionMode, ClaudeSDKAdapterConfig
from band.engines.backend.allowlist import get_allowed_tools
from band.engines.backend.outside_content import is_in_workspace
from band.generated.coding_agents import CODING_AGENTS
from band.generated.tools import MCP_TOOL_PREFIX

CLAUDE_CODE = CODING_AGENTS["claude_code"]

_Decision = Literal["allow", "ask", "deny"]
_SELF_APPROVING_MODES = (ClaudePermissionMode.BYPASS_PERMISSIONS, ClaudePermissionMode.AUTO)


class ToolPolicy:
    def __init__(self, config: ClaudeSDKAdapterConfig, workspace: Path) -> None:
        self._config = config
        self._root_directories = [workspace, *(workspace / path for path in config.cli.add_dirs)]
        is_planning = config.permission_mode is ClaudePermissionMode.PLAN
        added_tools = [*config.builtin_tools, *(["ExitPlanMode"] if is_planning else [])]
        self._tools = get_allowed_tools(CLAUDE_CODE, added_tools)

    @property
    def offered_tools(self) -> list[str] | ToolsPreset:
        return {"type": "preset", "preset": "claude_code"} if "*" in self._tools else [*self._tools]

    async def on_pre_tool_use(self, event: Any, *context: object) -> HookJSONOutput:
        """Handle the `PreToolUse` hook, which also runs for calls that Claude Code auto-allows."""
        decision = self._decide_permission(event["tool_name"], event["tool_input"])
        if decision is None:
            return {}
        return {
            "hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}
        }

    def _decide_permission(self, tool: str, arguments: Mapping[str, Any]) -> _Decision | None:
        """Return None to defer to Claude Code, which requests permission for every MCP tool."""
        config = self._config
        if tool.startswith(MCP_TOOL_PREFIX):
            return "allow"
        if tool == "ToolSearch":
            return None
        if config.approvals:
            return "ask"
        # Returning "ask" would override the owner's permission mode and allow rules.
        is_delegated = config.permission_mode in _SELF_APPROVING_MODES or config.setting_sources
        if is_delegated or tool.startswith("mcp__"):
            return None
        match self._tools.get(tool):
            case "turn":
                return None
            # Claude Code skips permission requests for its own directories, some of which are
            # shared by all sessions.
            case "workspace" if all(map(self._is_inside, _get_paths(tool, arguments))):
                return None
        return "deny" if config.permission_mode is ClaudePermissionMode.DONT_ASK else "ask"

    def _is_inside(self, path: str) -> bool:
        return any(
            is_in_workspace(root_directory, path) for root_directory in self._root_directories
        )


def _get_paths(tool: str, arguments: Mapping[str, Any]) -> list[str]:
    path = arguments.get("file_path") or arguments.get("notebook_path") or arguments.get("path", "")
    return [path, os.path.join(path, arguments["pattern"])] if tool == "Glob" else [path]
