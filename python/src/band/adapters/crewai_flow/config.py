"""Configuration of the CrewAI Flow adapter."""

from datetime import timedelta
from typing import Literal

from pydantic import Field

from band.converters.crewai_flow import JoinPolicy
from band.core.adapter_config import AdapterConfig


class CrewAIFlowAdapterConfig(AdapterConfig):
    """`sequential_chains` maps a peer to the peer that must be delegated to after it replies."""

    join_policy: JoinPolicy = "all"
    metadata_namespace: str | None = None
    max_delegation_rounds: int = Field(default=4, ge=1, le=20)
    max_run_age: timedelta = Field(default=timedelta(days=7), gt=timedelta(0))
    text_only_behavior: Literal["error_event", "fallback_send"] = "error_event"
    tagged_peer_policy: Literal["require_delegation_before_final", "off"] = (
        "require_delegation_before_final"
    )
    sequential_chains: dict[str, str] = Field(default_factory=dict)
    accept_agent_initiated: bool = False
