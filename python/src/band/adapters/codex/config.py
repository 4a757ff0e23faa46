"""The settings of the Codex adapter."""

import re
import shlex
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, Field, PositiveInt, field_validator
from pydantic.alias_generators import to_snake

from band.engines.approvals.requests import ApprovalMode, ApprovalRules
from band.engines.backend.allowlist import BuiltinTools
from band.engines.backend.variables import VariablesConfig

Sandbox = Literal["read-only", "workspace-write", "danger-full-access", "external-sandbox"]

# Tools that grant a participant no additional access when commands run without approval.
_ADDED_WITHOUT_APPROVAL = ("view_image", "image_generation", "unified_exec_tty", "rules")


def _split_command(command: object) -> object:
    if not isinstance(command, str):
        return command
    if re.match(r"""\s*\[\s*["']""", command):
        raise ValueError(
            "`codex_command` or CODEX_COMMAND must be a shell command or a valid JSON array."
        )
    return shlex.split(command)


Command = Annotated[
    tuple[str, ...] | None,
    BeforeValidator(_split_command, json_schema_input_type=str | tuple[str, ...] | None),
]


class CodexAdapterConfig(VariablesConfig):
    """By default, commands and edits require approval. Fields also read `CODEX_*` variables."""

    PREFIX: ClassVar[str] = "CODEX_"

    model: str | None = None
    reasoning_effort: str | None = None
    reasoning_summary: Literal["auto", "concise", "detailed", "none"] | None = None
    personality: Literal["friendly", "pragmatic", "none"] = "pragmatic"
    system_prompt: str | None = None
    """Replaces the agent's identity and `custom_section`. The room rules are still appended."""
    include_base_instructions: bool = True
    approval_policy: Literal["untrusted", "on-request", "never"] = "untrusted"
    """The default policy always requests approval, because the sandbox can read every file."""
    approval_mode: ApprovalMode = "manual"
    approval_text_notifications: bool = True
    """Whether to post automatic approval decisions to the room."""
    approval_timeout_decision: Literal["accept", "decline"] = "decline"
    max_pending_approvals_per_room: PositiveInt = 50
    sandbox: Sandbox | None = "workspace-write"
    """If None, the value from Codex's settings applies."""
    sandbox_policy: dict[str, Any] | None = None
    """Codex's `SandboxPolicy`. It overrides `sandbox`."""
    builtin_tools: BuiltinTools = ()
    """Features and `mcp__<server>` names to allow. They keep their values in Codex's settings."""
    codex_command: Command = None
    codex_env: dict[str, str] | None = Field(default=None, repr=False)
    transport: Literal["stdio"] = "stdio"

    @field_validator("sandbox", mode="before")
    @classmethod
    def _normalize_sandbox(cls, mode: object) -> object:
        return to_snake(mode).replace("_", "-") if isinstance(mode, str) else mode

    def build_approval_rules(self) -> ApprovalRules:
        return replace(
            super().build_approval_rules(),
            mode=self.approval_mode,
            accepts_on_timeout=self.approval_timeout_decision == "accept",
            announces_automatic=self.approval_text_notifications,
            max_pending=self.max_pending_approvals_per_room,
        )

    def get_added_tools(self) -> set[str]:
        if self.approval_policy == "untrusted" and self.approval_mode != "auto_accept":
            return {*self.builtin_tools}
        return {*self.builtin_tools, *_ADDED_WITHOUT_APPROVAL}

    def build_thread_options(self) -> dict[str, Any]:
        return {
            "personality": self.personality,
            "approvalPolicy": self.approval_policy,
            # Override `approvalsReviewer`, which Codex's settings could set to a model.
            "approvalsReviewer": "user",
            "sandbox": None if self.sandbox == "external-sandbox" else self.sandbox,
        }

    def build_turn_options(self) -> dict[str, Any]:
        external_policy = (
            {"type": "externalSandbox"} if self.sandbox == "external-sandbox" else None
        )
        return {
            "effort": self.reasoning_effort,
            "summary": self.reasoning_summary,
            "sandboxPolicy": self.sandbox_policy or external_policy,
        }
