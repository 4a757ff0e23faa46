"""The settings of the OpenCode adapter."""

from dataclasses import replace
from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from band.core.adapter_config import Secret
from band.engines.approvals.requests import ApprovalMode, ApprovalRules
from band.engines.backend.allowlist import BuiltinTools
from band.engines.backend.variables import VariablesConfig
from band.runtime.config import Seconds

ApprovalReply = Literal["once", "always", "reject"]
QuestionMode = Literal["manual", "auto_reject"]


class OpencodeAdapterConfig(VariablesConfig):
    """By default, OpenCode's actions require approval. Fields also read `OPENCODE_*`."""

    PREFIX: ClassVar[str] = "OPENCODE_"

    base_url: str = "http://127.0.0.1:4096"
    """The URL of a user-managed OpenCode server on the local host."""
    server_username: str = "opencode"
    server_password: Secret = None
    server_command: tuple[str, ...] | None = None
    """Starts a private server per room instead of `base_url`, e.g. `("opencode", "serve")`."""
    directory: str | None = None
    """One directory shared by all rooms, instead of a workspace per room."""
    workspace: str | None = None
    """The ID of an OpenCode workspace."""
    provider_id: str | None = None
    model_id: str | None = None
    agent: str | None = None
    variant: str | None = None
    builtin_tools: BuiltinTools = ()
    """Tools to add to the allowlist, such as `"webfetch"`, or `"docs_*"` for an MCP server's."""
    include_base_instructions: bool = True
    approval_mode: ApprovalMode = "manual"
    approval_timeout_reply: ApprovalReply = "reject"
    question_mode: QuestionMode = "manual"
    question_wait_timeout_s: Seconds = 300.0
    turn_timeout_s: Seconds | None = 300.0
    session_title_prefix: str = "Band"
    mcp_server_name: str = Field(default="band", pattern=r"^[A-Za-z0-9_-]{1,16}$")

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if bool(self.provider_id) != bool(self.model_id):
            raise ValueError("Set both `provider_id` and `model_id`, or neither.")
        return self

    def build_approval_rules(self) -> ApprovalRules:
        return replace(
            super().build_approval_rules(),
            mode=self.approval_mode,
            accepts_on_timeout=self.approval_timeout_reply != "reject",
            question_timeout_seconds=self.question_wait_timeout_s,
        )
