"""The settings of the Claude Code adapter."""

import re
from dataclasses import replace
from enum import StrEnum
from typing import Literal, Self

from claude_agent_sdk.types import EffortLevel, SettingSource
from pydantic import DirectoryPath, Field, PositiveInt, field_validator, model_validator

from band.core.adapter_config import AdapterConfig
from band.engines.approvals.requests import ApprovalMode, ApprovalRules
from band.engines.backend.allowlist import BuiltinTools
from band.engines.backend.config import BackendConfig
from band.runtime.config import Seconds

_FLAG_NAME = re.compile(r"[A-Za-z][\w-]*")
_RESERVED_FLAG = re.compile(
    "model|tools|permission|prompt|setting|mcp|session|resume|continue|format", re.IGNORECASE
)


class ClaudePermissionMode(StrEnum):
    DEFAULT = "default"
    ACCEPT_EDITS = "acceptEdits"
    PLAN = "plan"
    BYPASS_PERMISSIONS = "bypassPermissions"
    DONT_ASK = "dontAsk"
    AUTO = "auto"


class ClaudeApprovalOptions(AdapterConfig):
    """Approval settings. If set, all built-in tools require approval, including read tools."""

    mode: ApprovalMode
    text_notifications: bool = True
    """Whether to post automatic approval decisions to the room."""
    wait_timeout_s: Seconds = 300.0
    timeout_decision: Literal["accept", "decline"] = "decline"
    max_pending_per_room: PositiveInt = 50
    authorized_senders: frozenset[str] | None = None


class ClaudeCLIOptions(AdapterConfig):
    cli_path: str | None = None
    plugin_dirs: tuple[str, ...] = ()
    add_dirs: tuple[str, ...] = ()
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    extra_args: dict[str, str | None] = Field(default_factory=dict)

    @field_validator("extra_args")
    @classmethod
    def _check_flags(cls, flags: dict[str, str | None]) -> dict[str, str | None]:
        for flag in flags:
            if not _FLAG_NAME.fullmatch(flag):
                raise ValueError(
                    "Each `extra_args` key must be a flag name without leading dashes."
                )
            if _RESERVED_FLAG.search(flag):
                raise ValueError(
                    f"`extra_args` cannot set --{flag}. Use the adapter config instead."
                )
        return flags


class ClaudeSDKAdapterConfig(BackendConfig):
    """By default, only operations outside the workspace request approval in the room."""

    model: str | None = None
    fallback_model: str | None = None
    permission_mode: ClaudePermissionMode = ClaudePermissionMode.ACCEPT_EDITS
    builtin_tools: BuiltinTools = ()
    """Built-in Claude Code tools to add to the allowlist, or `*` for all. Calls need approval."""
    cwd: DirectoryPath | None = None
    """One directory shared by all rooms, instead of a workspace per room."""
    approvals: ClaudeApprovalOptions | None = None
    max_thinking_tokens: PositiveInt | None = None
    effort: EffortLevel | None = None
    setting_sources: tuple[SettingSource, ...] = ()
    cli: ClaudeCLIOptions = ClaudeCLIOptions()

    @model_validator(mode="after")
    def _check_approvals(self) -> Self:
        if self.approvals and self.permission_mode is ClaudePermissionMode.DONT_ASK:
            raise ValueError('`approvals` cannot be combined with permission_mode="dontAsk".')
        return self

    def build_approval_rules(self) -> ApprovalRules:
        approval_rules, approval_options = super().build_approval_rules(), self.approvals
        if approval_options is None:
            return approval_rules
        authorized_senders = approval_options.authorized_senders
        return replace(
            approval_rules,
            mode=approval_options.mode,
            approvers=approval_rules.approvers
            if authorized_senders is None
            else authorized_senders,
            timeout_seconds=approval_options.wait_timeout_s,
            accepts_on_timeout=approval_options.timeout_decision == "accept",
            announces_automatic=approval_options.text_notifications,
            max_pending=approval_options.max_pending_per_room,
        )
