"""Confines OpenCode to its workspace, both as a server and over ACP."""

import json
import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path

from band.engines.backend.outside_content import is_in_workspace
from band.engines.jsonrpc import Json
from band.engines.processes import Environment
from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import LAUNCHES, ToolAccess

GUARD_PERMISSIONS = ("external_directory", "doom_loop")
"""Permissions that are not tools. OpenCode requests them in addition to the tool permission."""
PROCESS_SETTINGS = ("lsp", "formatter")
"""Settings that make OpenCode run other executables without a permission request."""

_SHARED_PERMISSION_BY_TOOL = {
    "write": "edit",
    "apply_patch": "edit",
    "list_mcp_resources": "read",
    "list_mcp_resource_templates": "read",
    "read_mcp_resource": "read",
}
_ENV_FILE = re.compile(r"\.env(?!\.example$)(?:\.|$)")


def get_permission_actions(tools: Mapping[str, ToolAccess]) -> dict[str, str]:
    """Return the action for each permission of `tools`.

    Reads use `ask`, since OpenCode's own check of a path does not resolve symbolic links.
    """
    action_by_permission = {
        _SHARED_PERMISSION_BY_TOOL.get(name, name): "allow" if access_level == "turn" else "ask"
        for name, access_level in tools.items()
    }
    # OpenCode redirects a malformed call to `invalid`, which only returns the error.
    return action_by_permission | dict.fromkeys(GUARD_PERMISSIONS, "ask") | {"invalid": "allow"}


def is_workspace_read(workspace: Path, tool: str, arguments: Json) -> bool:
    """Return whether a call to `read`, `glob` or `grep` needs no approval."""
    path = arguments.get("filePath") if tool == "read" else arguments.get("path", ".")
    # OpenCode does not strip whitespace, so it resolves " link" and "link" to different paths.
    if not isinstance(path, str) or path != path.strip():
        return False
    return not _ENV_FILE.search(Path(path).name) and is_in_workspace(workspace, path)


def is_repository_root(directory: Path) -> bool:
    """Return whether the directory is a repository root. In a linked worktree, `.git` is a file."""
    return os.path.isfile(directory / ".git") or os.path.exists(directory / ".git/HEAD")


def is_in_enclosing_repository(workspace: Path) -> bool:
    """Return whether a repository encloses `workspace`. OpenCode would use it as its project."""
    return not is_repository_root(workspace) and any(map(is_repository_root, workspace.parents))


def confine_environment(
    environment: Environment, workspace: Path, tools: Collection[str], settings: Json
) -> Environment:
    """Return `environment` for an OpenCode process, with `settings` merged over the owner's."""
    launch_spec = LAUNCHES["opencode"]
    config = _parse_inline_config(environment.get("OPENCODE_CONFIG_CONTENT") or "{}")
    config |= {name: False for name in PROCESS_SETTINGS if name not in tools}
    config = _merge_settings(config, {**launch_spec.settings, **settings})
    if is_in_workspace(workspace, "AGENTS.md"):
        config["instructions"] = [*config.get("instructions", ()), str(workspace / "AGENTS.md")]
    environment_variables = {**launch_spec.variables, "OPENCODE_CONFIG_CONTENT": json.dumps(config)}
    if is_in_enclosing_repository(workspace):
        # An invalid `GIT_DIR` disables OpenCode's repository discovery.
        environment_variables["GIT_DIR"] = os.devnull
    return environment | environment_variables


def _merge_settings(base_settings: Json, overrides: Json) -> Json:
    merged_settings = dict(base_settings)
    for name, value in overrides.items():
        base_value = base_settings.get(name, {})
        if name == "permission" and isinstance(base_value, str):
            # OpenCode treats a string as shorthand for `{"*": action}`.
            base_value = {"*": base_value}
        are_objects = isinstance(base_value, dict) and isinstance(value, dict)
        merged_settings[name] = _merge_settings(base_value, value) if are_objects else value
    return merged_settings


def _parse_inline_config(text: str) -> Json:
    try:
        config = json.loads(text)
    except ValueError:
        config = None
    if not isinstance(config, dict):
        message = texts.OPENCODE_INVALID_INLINE_CONFIG
        raise TurnError(message, provider="opencode", code="backend_start")
    return config
