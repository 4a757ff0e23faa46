"""Rejects a server whose settings load files or run commands that bypass permission rules."""

import asyncio
from collections.abc import Collection
from pathlib import Path

from band.adapters.opencode.backend import PROVIDER
from band.adapters.opencode.permissions import is_denied
from band.adapters.opencode.server import Server
from band.adapters.opencode_confinement import (
    PROCESS_SETTINGS,
    is_in_enclosing_repository,
    is_repository_root,
)
from band.engines.backend.allowlist import check_version
from band.engines.jsonrpc import Json
from band.engines.processes import Environment
from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import CODING_AGENTS

# Paths that OpenCode loads from each ancestor of the workspace, up to the repository root.
_PROJECT_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    "CONTEXT.md",
    "opencode.json",
    "opencode.jsonc",
)


async def isolate_workspace(workspace: Path, environment: Environment, *, is_owned: bool) -> None:
    """Isolate `workspace` for a user-run server, whose environment the SDK cannot set.

    Make an enclosed `workspace` the root of a repository if `is_owned`, and otherwise raise.
    """
    if is_owned and _is_nested_in_project(workspace):
        process = await asyncio.create_subprocess_exec(
            *("git", "init", "--quiet"), cwd=workspace, env=environment
        )
        await process.wait()
    if _is_nested_in_project(workspace):
        raise TurnError(texts.OPENCODE_ENCLOSED, provider=PROVIDER, code="backend_start")


async def check_server_version(server: Server) -> None:
    health_response = (await server.get("/global/health", timeout=10)).raise_for_status().json()
    check_version(CODING_AGENTS[PROVIDER], health_response.get("version"), provider=PROVIDER)


async def check_settings(server: Server, agent: Json, tools: Collection[str]) -> None:
    # The system prompt lists skills by the agent's rules, and ignores the session's rules.
    if "skill" not in tools and not is_denied(agent["permission"], "skill"):
        skills = await server.send_request("GET", "/skill")
        if any(skill["location"] != "<built-in>" for skill in skills):
            message = texts.opencode_lists_skills(agent=agent["name"])
            raise TurnError(message, provider=PROVIDER, code="backend_start")
    server_settings = await server.send_request("GET", "/config")
    for name in PROCESS_SETTINGS:
        # An empty object enables all of OpenCode's defaults.
        if server_settings.get(name, False) is not False and name not in tools:
            message = texts.opencode_unsafe_setting(setting=name)
            raise TurnError(message, provider=PROVIDER, code="backend_start")


def _is_nested_in_project(workspace: Path) -> bool:
    if is_repository_root(workspace):
        return False
    project_file_paths = (
        directory / name for directory in workspace.parents for name in _PROJECT_FILES
    )
    return is_in_enclosing_repository(workspace) or any(
        path.exists() for path in project_file_paths
    )
