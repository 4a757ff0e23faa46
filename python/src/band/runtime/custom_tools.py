"""The documented home of the custom tool helpers."""

from band.tools.effects import declares_turn_effect
from band.tools.tool import CustomToolDef

__all__ = ["CustomToolDef", "declares_turn_effect"]
