"""Adapter for Letta agents, whose memory persists across conversations."""

from band.adapters.letta.adapter import LettaAdapter
from band.adapters.letta.config import LettaAdapterConfig

__all__ = ["LettaAdapter", "LettaAdapterConfig"]
