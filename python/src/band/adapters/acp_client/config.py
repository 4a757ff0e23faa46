"""The ACP client's configuration, and the argument types of its callbacks."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from acp.schema import PermissionOption, SessionConfigOptionBoolean, SessionConfigOptionSelect
from pydantic import BeforeValidator, Field

from band.engines.approvals.requests import ApprovalMode, ApprovalRules
from band.engines.backend.allowlist import BuiltinTools
from band.engines.backend.config import BackendConfig
from band.runtime.config import Seconds

Command = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda command: (command,) if isinstance(command, str) else command),
    Field(min_length=1),
]
"""An executable and its arguments. A string is the executable alone and is not split."""

ConfigOption = SessionConfigOptionSelect | SessionConfigOptionBoolean


class ACPConfig(BackendConfig):
    """The configuration that the generic ACP client and its presets share."""

    command: Command
    env: dict[str, str] | None = Field(default=None, repr=False)
    cwd: Path | None = None
    """The parent directory of the per-room workspaces."""
    mcp_servers: tuple[Any, ...] = Field(default=(), repr=False)
    builtin_tools: BuiltinTools = ()
    """Tool names to add to the agent's allowlist, if the agent has an allowlist."""
    inject_band_tools: bool = True
    auth_method: str | None = None
    model: str | None = None
    reasoning_effort: str | None = None
    use_unstable_protocol: bool = False
    """Advertise form elicitation. Forms are sent to the room as questions."""
    turn_timeout_s: Seconds | None = 300.0

    def build_command(self, workspace: Path) -> Sequence[str]:
        return self.command

    def get_credentials(self) -> Mapping[str, str | None]:
        """Return credential environment variables for the agent process. `env` overrides them."""
        return {}


class ACPClientAdapterConfig(ACPConfig):
    approval_mode: ApprovalMode = "manual"

    def build_approval_rules(self) -> ApprovalRules:
        return replace(super().build_approval_rules(), mode=self.approval_mode)


@dataclass(frozen=True)
class ACPToolCall:
    tool_call_id: str
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class ACPPermissionRequest:
    room_id: str
    session_id: str
    tool_call: ACPToolCall
    options: Sequence[PermissionOption]


@dataclass(frozen=True)
class ACPConfigRequest:
    room_id: str
    session_id: str
    config_options: Sequence[ConfigOption]


PermissionResolver = Callable[[ACPPermissionRequest], Awaitable[str | None]]
"""Replaces approval in the room. Returns the ID of an offered option, or None to deny."""
ConfigResolver = Callable[[ACPConfigRequest], Awaitable[Mapping[str, str | bool] | None]]
"""A callback that returns the value to set for each session option ID."""
