"""Adapter for OMP (oh-my-pi) over ACP."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, Self

from pydantic import model_validator

from band.adapters.acp_client.adapter import ACPAdapter
from band.adapters.acp_client.config import ACPConfig, Command
from band.adapters.acp_client.omp import OmpBackend
from band.core.adapter_config import ProviderKey
from band.engines.approvals.requests import ApprovalRules

_SKIPS_APPROVALS = re.compile(r"--yolo|--auto-approve|--approval-mode[= ](write|yolo)")


class OmpACPAdapterConfig(ACPConfig):
    command: Command = ("omp", "acp")
    approval_mode: Literal["always-ask", "yolo"] = "always-ask"
    api_key: ProviderKey = None
    """The API key of the provider in `model`, which has the form `provider/name`."""
    use_unstable_protocol: Literal[True] = True

    @model_validator(mode="after")
    def _check_command_and_model(self) -> Self:
        if _SKIPS_APPROVALS.search(" ".join(self.command)):
            raise ValueError('`command` must not turn approvals off. Set approval_mode="yolo".')
        if self.api_key and "/" not in (self.model or ""):
            raise ValueError("`api_key` requires `model` in the form provider/name.")
        return self

    def build_approval_rules(self) -> ApprovalRules:
        approval_rules = super().build_approval_rules()
        return (
            replace(approval_rules, mode="auto_accept")
            if self.approval_mode == "yolo"
            else approval_rules
        )

    def build_command(self, workspace: Path) -> Sequence[str]:
        return [*self.command, f"--model={self.model}"] if self.model else self.command

    def get_credentials(self) -> Mapping[str, str | None]:
        variable_prefix = (self.model or "").partition("/")[0].upper().replace("-", "_")
        return {
            f"{'GEMINI' if variable_prefix == 'GOOGLE' else variable_prefix}_API_KEY": self.api_key
        }


class OmpACPAdapter(ACPAdapter[OmpACPAdapterConfig]):
    """Runs one OMP process per room."""

    NAME = "OMP"
    BACKEND = OmpBackend
    CONFIG = OmpACPAdapterConfig

    def get_session_options(self) -> Mapping[str, str | None]:
        # The `--model` flag sets the model, so omit the session option.
        return {**super().get_session_options(), "model": None}
