"""The allowlist of a coding agent's built-in tools, and its minimum version check."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import StringConstraints

from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import CodingAgent, ToolAccess

# Tool names exclude commas and spaces, which delimit them in a command-line argument.
BuiltinTools = tuple[Annotated[str, StringConstraints(pattern=r"^[\w*][\w*.:/-]*$")], ...]
"""The type of `builtin_tools`: names of the agent's own tools to add to its allowlist."""

_VERSION_PATTERN = re.compile(r"(?<![0-9])([0-9]{1,9})\.([0-9]{1,9})\.([0-9]{1,9})")


def get_allowed_tools(agent: CodingAgent, builtin_tools: Iterable[str]) -> dict[str, ToolAccess]:
    """Return the allowlist plus `builtin_tools`. A tool not on the list requires approval."""
    added_tools: dict[str, ToolAccess] = {
        name: "approval" for name in builtin_tools if name not in agent.tools
    }
    return {**agent.tools, **added_tools}


def check_version(agent: CodingAgent, version_text: str | None, *, provider: str) -> bool:
    """Raise `TurnError` if the first `x.y.z` in `version_text` is below `agent.minimum_version`.

    Return False if `version_text` has no version: the executable is then an unknown agent.
    """
    match = _VERSION_PATTERN.search(version_text or "")
    if match is None:
        return False
    if [*map(int, match.groups())] < [*map(int, agent.minimum_version.split("."))]:
        message = texts.backend_outdated(
            name=agent.title,
            version=match[0],
            minimum=agent.minimum_version,
            command=agent.upgrade_command,
        )
        raise TurnError(message, provider=provider, code="backend_start")
    return True
