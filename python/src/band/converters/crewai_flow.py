"""State of a room's CrewAI Flow runs, stored in the agent's task events."""

import logging
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

logger = logging.getLogger(__name__)

MAX_INACTIVE_RUNS = 50

JoinPolicy = Literal["all", "first"]
Status = Literal[
    "observed",
    "delegated_pending",
    "waiting",
    "reply_recorded",
    "reply_ambiguous",
    "finalized",
    "failed",
]


class Requester(BaseModel):
    id: str
    name: str | None
    type: str


class Peer(BaseModel):
    participant_id: str
    handle: str | None
    normalized_key: str


class Delegation(BaseModel):
    delegation_id: str
    target: Peer
    status: Literal["pending", "replied"] = "pending"
    ref: str | None = None
    """Tag that distinguishes the reply from the same peer's replies to other delegations."""
    delegation_message_id: str | None = None
    reply_message_id: str | None = None


class Synthesis(BaseModel):
    source_message_id: str
    content: str


class Failure(BaseModel):
    code: str
    message: str


class Run(BaseModel):
    """State of one request. Each event stores a full snapshot, so the newest is authoritative."""

    schema_version: Literal[1] = 1
    room_id: str
    run_id: str
    parent_message_id: str
    last_message_id: str | None = None
    started_at: datetime
    requester: Requester
    status: Status = "observed"
    join_policy: JoinPolicy = "all"
    sequential_chains: dict[str, str] = {}
    tagged_peer_keys: list[str] = []
    delegations: list[Delegation] = []
    delegation_rounds: int = 0
    buffered_syntheses: list[Synthesis] = []
    final_message_id: str | None = None
    error: Failure | None = None

    @property
    def is_finished(self) -> bool:
        return self.status in ("finalized", "failed")

    @property
    def pending(self) -> list[Delegation]:
        return [delegation for delegation in self.delegations if delegation.status == "pending"]


class CrewAIFlowSessionState(BaseModel):
    """A room's runs with pending delegations, plus the most recent inactive runs."""

    runs: dict[str, Run] = {}

    def add(self, run: Run) -> None:
        self.runs.pop(run.run_id, None)
        self.runs[run.run_id] = run
        inactive_run_ids = [
            id
            for id, stored_run in self.runs.items()
            if stored_run.is_finished or not stored_run.pending
        ]
        for id in inactive_run_ids[:-MAX_INACTIVE_RUNS]:
            del self.runs[id]


class CrewAIFlowStateConverter:
    """Rebuilds the runs from task events, ignoring events from other senders."""

    def __init__(self, agent_name: str = "", *, metadata_namespace: str = "crewai_flow") -> None:
        self.agent_name = agent_name
        self.metadata_namespace = metadata_namespace

    def set_agent_name(self, name: str) -> None:
        self.agent_name = name

    def convert(self, raw: Iterable[Mapping[str, Any]]) -> CrewAIFlowSessionState:
        session_state = CrewAIFlowSessionState()
        for history_item in raw:
            is_own = history_item.get("is_own", history_item.get("sender_name") == self.agent_name)
            run_snapshot = (history_item.get("metadata") or {}).get(self.metadata_namespace)
            if is_own and run_snapshot and history_item.get("message_type") == "task":
                try:
                    session_state.add(Run.model_validate(run_snapshot))
                except ValidationError:
                    logger.warning(
                        "Event %s has invalid flow state and is ignored.", history_item.get("id")
                    )
        return session_state
