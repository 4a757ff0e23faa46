"""Adapter for a CrewAI Flow that decides whether to reply, delegate or wait for each message."""

from band.adapters.crewai_flow.adapter import CrewAIFlowAdapter
from band.adapters.crewai_flow.config import CrewAIFlowAdapterConfig
from band.adapters.crewai_flow.runtime import CrewAIFlowRuntime, get_current_flow_runtime
from band.adapters.crewai_flow.sources import (
    CrewAIFlowStateSource,
    HistoryCrewAIFlowStateSource,
    RestCrewAIFlowStateSource,
)

__all__ = [
    "CrewAIFlowAdapter",
    "CrewAIFlowAdapterConfig",
    "CrewAIFlowRuntime",
    "CrewAIFlowStateSource",
    "HistoryCrewAIFlowStateSource",
    "RestCrewAIFlowStateSource",
    "get_current_flow_runtime",
]
