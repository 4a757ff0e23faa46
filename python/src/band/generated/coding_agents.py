# Generated from schema/ by `make codegen`. Do not edit.
"""The tool allowlist and the oldest tested version of each coding agent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

ToolAccess = Literal["workspace", "turn", "approval"]


@dataclass(frozen=True)
class CodingAgent:
    title: str
    minimum_version: str
    upgrade_command: str
    tools: Mapping[str, ToolAccess]
    withheld: tuple[str, ...]
    settings: Mapping[str, Any]
    """The native settings that the adapter passes to the agent."""


@dataclass(frozen=True)
class Launch:
    """The detection rules and launch options of an agent, for the ACP client."""

    executables: tuple[str, ...]
    agent_name: str
    arguments: tuple[str, ...]
    variables: Mapping[str, str]
    settings: Mapping[str, Any]


CODING_AGENTS: Mapping[str, CodingAgent] = {
    "claude_code": CodingAgent(
        title="Claude Code",
        minimum_version="2.1.361",
        upgrade_command="claude update",
        tools={
            "Read": "workspace",
            "Glob": "workspace",
            "Grep": "workspace",
            "Write": "workspace",
            "Edit": "workspace",
            "NotebookEdit": "workspace",
            "AskUserQuestion": "turn",
            "TaskCreate": "turn",
            "TaskGet": "turn",
            "TaskList": "turn",
            "TaskUpdate": "turn",
            "Bash": "approval",
            "TaskStop": "approval",
            "WebFetch": "approval",
            "WebSearch": "approval",
        },
        withheld=(
            "ListAgents",
            "SendMessage",
            "Agent",
            "Workflow",
            "Monitor",
            "CronCreate",
            "CronDelete",
            "CronList",
            "ScheduleWakeup",
            "EnterWorktree",
            "ExitWorktree",
            "EnterPlanMode",
            "ExitPlanMode",
            "Skill",
            "ReportFindings",
        ),
        settings={
            "autoMemoryEnabled": False,
            "includeGitInstructions": False,
            "crossSessionInbound": "refuse",
            "disableClaudeAiConnectors": True,
            "syncClaudeAiPlugins": False,
            "syncClaudeAiSkills": False,
        },
    ),
    "codex": CodingAgent(
        title="Codex",
        minimum_version="0.177.4",
        upgrade_command="npm install --global @openai/codex@latest",
        tools={
            "exec_command": "approval",
            "bash": "approval",
            "apply_patch": "approval",
            "write_stdin": "turn",
            "exec": "turn",
            "wait": "turn",
            "tool_search": "turn",
            "list_mcp_resources": "turn",
            "list_mcp_resource_templates": "turn",
            "read_mcp_resource": "turn",
            "request_user_input": "turn",
            "request_user_input_async": "turn",
            "send_message_to_user_async": "turn",
            "update_plan": "turn",
            "curr_time": "turn",
        },
        withheld=(
            "view_image",
            "image_generation",
            "unified_exec_tty",
            "web_search",
            "apps",
            "browser_use",
            "computer_use",
            "multi_agent",
            "goals",
            "sleep_tool",
            "memories",
            "mcp__<server>",
            "plugins",
            "skills",
            "hooks",
            "rules",
            "project",
        ),
        settings={},
    ),
    "copilot": CodingAgent(
        title="Copilot CLI",
        minimum_version="1.0.102",
        upgrade_command="npm install --global @github/copilot@latest",
        tools={
            "view": "workspace",
            "glob": "workspace",
            "grep": "workspace",
            "rg": "workspace",
            "bash": "approval",
            "create": "approval",
            "edit": "approval",
            "apply_patch": "approval",
            "read_bash": "turn",
            "list_bash": "turn",
            "stop_bash": "turn",
        },
        withheld=(
            "sql",
            "task",
            "list_agents",
            "read_agent",
            "write_agent",
            "skill",
            "web_fetch",
            "semantic_code_search",
            "github-mcp-server",
        ),
        settings={},
    ),
    "copilot_sdk": CodingAgent(
        title="Copilot SDK runtime",
        minimum_version="1.0.102",
        upgrade_command="pip install --upgrade github-copilot-sdk",
        tools={"ask_user": "turn"},
        withheld=("*",),
        settings={},
    ),
    "omp": CodingAgent(
        title="OMP",
        minimum_version="19.9.4",
        upgrade_command="omp update",
        tools={
            "read": "workspace",
            "grep": "workspace",
            "glob": "workspace",
            "todo": "turn",
            "ask": "turn",
            "edit": "approval",
            "write": "approval",
            "bash": "approval",
        },
        withheld=(
            "task",
            "wait",
            "eval",
            "debug",
            "lsp",
            "web_search",
            "github",
            "gitlab",
            "find",
            "ast_grep",
            "ast_edit",
            "security_scan",
            "checkpoint",
            "rewind",
            "context_notes",
            "new_context",
            "retain",
            "recall",
            "reflect",
            "memory_edit",
            "learn",
            "manage_skill",
        ),
        settings={},
    ),
    "opencode": CodingAgent(
        title="OpenCode",
        minimum_version="1.19.6",
        upgrade_command="opencode upgrade",
        tools={
            "read": "workspace",
            "glob": "workspace",
            "grep": "workspace",
            "todowrite": "turn",
            "question": "turn",
            "edit": "approval",
            "write": "approval",
            "apply_patch": "approval",
            "list_mcp_resources": "approval",
            "list_mcp_resource_templates": "approval",
            "read_mcp_resource": "approval",
        },
        withheld=(
            "bash",
            "task",
            "webfetch",
            "websearch",
            "skill",
            "lsp",
            "formatter",
            "execute",
            "plan_exit",
        ),
        settings={},
    ),
}

LAUNCHES: Mapping[str, Launch] = {
    "copilot": Launch(
        executables=("copilot",),
        agent_name="Copilot",
        arguments=(),
        variables={
            "COPILOT_ALLOW_ALL": "false",
            "COPILOT_ASSISTED_APPROVAL": "false",
            "COPILOT_CUSTOM_INSTRUCTIONS_DIRS": "",
            "COPILOT_SKILLS_DIRS": "",
        },
        settings={
            "overrides": {"memory": False, "ide": {"autoConnect": False}},
            "inheritedKeys": [
                "authTokens",
                "copilotTokens",
                "lastLoggedInUser",
                "loggedInUsers",
                "storeTokenPlaintext",
                "autoTier",
                "contextTier",
                "effortLevel",
                "model",
                "modelProviderId",
                "copilotUrl",
                "http",
                "proxyKerberosServicePrincipal",
                "proxyUrl",
                "autoUpdate",
                "deniedUrls",
                "includeCoAuthoredBy",
                "sandbox",
            ],
            "editTools": ["create", "edit", "apply_patch", "str_replace_editor"],
        },
    ),
    "omp": Launch(
        executables=("omp", "pi-coding-agent"),
        agent_name="omp",
        arguments=(
            "--no-tools",
            "--no-skills",
            "--no-rules",
            "--no-context-files",
            "--untrusted-project",
        ),
        variables={},
        settings={
            "tools": {"commands": False},
            "mcp": {"acpServers": [], "allowedServers": [], "startupTimeoutMs": 0},
            "advisor": {"enabled": False},
            "workspace": {"additionalDirectories": []},
            "todo": {"enabled": True},
            "ask": {"enabled": True},
            "glob": {"enabled": True},
            "grep": {"enabled": True},
        },
    ),
    "opencode": Launch(
        executables=("opencode", "opencode-ai"),
        agent_name="OpenCode",
        arguments=(),
        variables={
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_CLAUDE_CODE": "1",
            "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
        },
        settings={"experimental": {"mcp_timeout": 86400000}},
    ),
}
