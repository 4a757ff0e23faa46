"""Identifies an agent in schema/coding_agents from its command or `initialize` response."""

import re
from collections.abc import Sequence

from band.generated.coding_agents import LAUNCHES

# Arguments that can precede the agent's executable: runners, options and variable assignments.
_RUNNER_ARGUMENT = re.compile(r"env|node|npx|npm|pnpm|yarn|bun|bunx|exec|dlx|x|run")
_NAME_SUFFIX = re.compile(r"@[^@]*$|\.(?:exe|cmd|js)$")


def find_agent_by_command(command: Sequence[str]) -> str | None:
    for argument in command:
        name = _NAME_SUFFIX.sub("", re.split(r"[/\\]", argument)[-1].lower())
        if not (argument.startswith("-") or "=" in argument or _RUNNER_ARGUMENT.fullmatch(name)):
            return next(
                (id for id, launch_spec in LAUNCHES.items() if name in launch_spec.executables),
                None,
            )
    return None


def find_agent_by_name(name: str) -> str | None:
    """Return the ID of the agent whose `agentInfo.name` is `name`, or None."""
    agent_ids = (
        id for id, launch_spec in LAUNCHES.items() if launch_spec.agent_name.lower() == name.lower()
    )
    return next(agent_ids, None)
