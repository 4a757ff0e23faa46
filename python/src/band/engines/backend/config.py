"""The base configuration of all coding-agent adapters."""

from pydantic import PositiveInt

from band.core.adapter_config import AdapterConfig
from band.engines.approvals.requests import ApprovalRules
from band.runtime.config import Seconds


class BackendConfig(AdapterConfig):
    custom_section: str | None = ""
    turn_timeout_s: Seconds | None = 1800.0
    """The turn timeout, excluding time spent waiting for an approval or an answer."""
    turn_settle_timeout_s: Seconds = 5.0
    """The grace period for an interrupted process to end its turn before termination."""
    startup_timeout_s: Seconds = 60.0
    idle_timeout_s: Seconds | None = 300.0
    """A room's idle process is stopped after this timeout, and resumed by the next message."""
    max_processes: PositiveInt = 8
    """The maximum process count. At the limit, an idle process is stopped or the room waits."""
    authorized_senders: frozenset[str] | None = None
    """The sender ids that may approve and change settings. None means the agent's owner."""
    approval_wait_timeout_s: Seconds = 300.0

    def build_approval_rules(self) -> ApprovalRules:
        """Return the approval rules. Override it with `dataclasses.replace` to add fields."""
        return ApprovalRules(
            approvers=self.authorized_senders,
            timeout_seconds=self.approval_wait_timeout_s,
            question_timeout_seconds=self.approval_wait_timeout_s,
        )
