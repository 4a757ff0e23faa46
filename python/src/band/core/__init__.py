"""The base classes, protocols and types for implementing an adapter."""

from band.core.protocols import AgentToolsProtocol, FrameworkAdapter, HistoryConverter, Preprocessor
from band.core.room import Room
from band.core.room_adapter import Respond, RoomAdapter
from band.core.simple_adapter import SimpleAdapter
from band.core.turn import Turn
from band.core.types import AgentInput, HistoryProvider, PlatformMessage

__all__ = [
    "AgentInput",
    "AgentToolsProtocol",
    "FrameworkAdapter",
    "HistoryConverter",
    "HistoryProvider",
    "PlatformMessage",
    "Preprocessor",
    "Respond",
    "Room",
    "RoomAdapter",
    "SimpleAdapter",
    "Turn",
]
