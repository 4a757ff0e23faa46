"""The thread configuration that restricts Codex to its allowlist.

Codex has no allowlist option. It does list its features, MCP servers and skills, so each one that
is not known to be safe is disabled, including any that a newer version adds.
"""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from band.adapters.codex.thread import PROVIDER
from band.engines.jsonrpc import Json, JsonRpcChild
from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import CODING_AGENTS

AGENT = CODING_AGENTS["codex"]
MCP_PREFIX = "mcp__"

_SAFE_FEATURES = {
    # Feature flags that enable the allowlisted tools.
    "code_mode",
    "code_mode_host",
    "code_mode_host_output_truncation",
    "code_mode_interrupt",
    "code_mode_only",
    "command_sessions_world_state",
    "default_mode_request_user_input",
    "defer_async_user_messaging",
    "instant_interrupt",
    "shell_snapshot",
    "shell_tool",
    "unified_exec",
    # Feature flags that configure approvals and the sandbox.
    "credential_masking",
    "network_proxy",
    "prefer_mxc",
    "tool_call_mcp_elicitation",
    "untrusted_as_tool_output",
    "use_legacy_landlock",
    "windows_sandbox_service",
    "write_stdin_approval",
    # Feature flags that configure authentication, the provider and the model request format.
    "api_key_cyber_access_programs",
    "api_key_model_discovery",
    "compaction_image_budget",
    "concurrent_reasoning_summaries",
    "content_item_kinds",
    "deferred_tool_world_state",
    "enable_request_compression",
    "fast_mode",
    "incremental_exec_tools",
    "incremental_tools",
    "incremental_tools_legacy",
    "incremental_tools_legacy_gcp",
    "mcp_oauth_refresh_coordination",
    "reasoning_effort_override",
    "respect_system_proxy",
    "retain_client_tool_outputs",
    "secret_auth_storage",
    "system_proxy_fallback",
    "ultrafast_mode",
    "unbounded_connection_retries",
    "unified_image_budget",
    "use_agent_identity",
}
# The overrides that disable each name in `AGENT.withheld`, in addition to its feature flag.
_OVERRIDES_BY_WITHHELD_TOOL: dict[str, Json] = {
    "hooks": {"notify": []},
    "image_generation": {"features.image_generation": False},
    "multi_agent": {"agents.enabled": False},
    "notes": {"tools.notes.enabled": False},
    "project": {"project_root_markers": []},
    "skills": {"skills.include_instructions": False, "cloud.skills.enabled": False},
    "view_image": {"features.view_image": False},
    "web_search": {"web_search": "disabled"},
}


@dataclass(frozen=True)
class Inventory:
    """The features, MCP servers and skills of a Codex process. Empty for an unknown agent."""

    is_enabled_by_feature: dict[str, bool]
    mcp_servers: dict[str, Json] = field(default_factory=dict)
    """Each server's command-line definition, by name. A thread's `mcp_servers` replaces it."""
    skill_paths: Collection[str] = ()
    has_rules: bool = False


async def load_inventory(child: JsonRpcChild, workspace: Path) -> Inventory:
    working_directory = str(workspace)
    features, settings, skills_response = await asyncio.gather(
        _list_features(child),
        child.request("config/read", {"cwd": working_directory, "includeLayers": True}),
        child.request("skills/list", {"cwds": [working_directory]}),
    )
    config_paths = filter(None, (layer["name"].get("file") for layer in settings["layers"]))
    return Inventory(
        {
            feature["name"]: feature["enabled"]
            for feature in features
            if feature["stage"] != "removed"
        },
        _list_mcp_servers(settings),
        [skill["path"] for entry in skills_response["data"] for skill in entry["skills"]],
        any(
            any(Path(config_path).with_name("rules").glob("*.rules"))
            for config_path in config_paths
        ),
    )


def check_builtin_tools(inventory: Inventory, feature_names: Collection[str]) -> None:
    mcp_server_names = [MCP_PREFIX + name for name in inventory.mcp_servers]
    valid_names = [
        *(name for name in AGENT.withheld if not name.startswith(MCP_PREFIX)),
        *mcp_server_names,
    ]
    if unknown_names := set(feature_names).difference(
        valid_names, AGENT.tools, _OVERRIDES_BY_WITHHELD_TOOL, inventory.is_enabled_by_feature
    ):
        message = texts.codex_unknown_tools(
            names=", ".join(sorted(unknown_names)), known=", ".join(valid_names)
        )
        raise TurnError(message, provider=PROVIDER, code="backend_start")


def build_overrides(inventory: Inventory, workspace: Path, added_tools: Collection[str]) -> Json:
    """Build the thread's `config`. Names in `added_tools` keep Codex's configured values."""
    config_overrides: Json = {
        f"features.{name}": False
        for name, is_enabled in inventory.is_enabled_by_feature.items()
        if is_enabled and name not in _SAFE_FEATURES and name not in added_tools
    }
    for name, tool_overrides in _OVERRIDES_BY_WITHHELD_TOOL.items():
        if name not in added_tools:
            config_overrides |= tool_overrides
    config_overrides["mcp_servers"] = {
        name: server_definition
        if MCP_PREFIX + name in added_tools
        else server_definition | {"enabled": False}
        for name, server_definition in inventory.mcp_servers.items()
    }
    if "skills" not in added_tools:
        # Codex loads even an unlisted skill when a message contains `$name`.
        skill_paths = inventory.skill_paths
        config_overrides["skills.config"] = [
            {"path": path, "enabled": False} for path in skill_paths
        ]
    if "project" not in added_tools:
        # Set `trust_level`, or Codex persists "trusted". AGENTS.md is loaded only if trusted.
        trust_level = "untrusted" if (workspace / ".codex").exists() else "trusted"
        config_overrides["projects"] = {str(workspace): {"trust_level": trust_level}}
    return config_overrides


async def _list_features(child: JsonRpcChild) -> list[Json]:
    features, cursor = [], None
    while True:
        page = await child.request("experimentalFeature/list", {"cursor": cursor})
        features += page["data"]
        if not (cursor := page.get("nextCursor")):
            return features


def _list_mcp_servers(settings: Json) -> dict[str, Json]:
    """List MCP servers outside the project layer. Without that layer, overrides are invalid."""
    servers: dict[str, Json] = {}
    for config_layer in settings["layers"]:
        layer_servers = config_layer["config"].get("mcp_servers") or {}
        if config_layer["name"]["type"] == "sessionFlags":
            servers |= layer_servers
        elif config_layer["name"]["type"] != "project":
            servers = {name: {} for name in layer_servers} | servers
    return servers
