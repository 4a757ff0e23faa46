"""Adapter for a CrewAI agent with a role, a goal and a backstory."""

from band.adapters.crewai.adapter import CrewAIAdapter, CrewAIAdapterConfig

__all__ = ["CrewAIAdapter", "CrewAIAdapterConfig"]
