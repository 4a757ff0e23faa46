"""Adapter for NVIDIA's Object Oriented Agents, whose model responds with Python code."""

from band.adapters.nooa.adapter import NooaAdapter, NooaAdapterConfig
from band.adapters.nooa.agent import NooaRoomAgent
from band.adapters.nooa.tools import RoomTools

__all__ = ["NooaAdapter", "NooaAdapterConfig", "NooaRoomAgent", "RoomTools"]
