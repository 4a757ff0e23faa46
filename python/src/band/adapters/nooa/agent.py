"""Base class for NOOA agents. Model-generated code can access this module's names."""

from band.adapters.nooa.tools import RoomTools
from band.errors import require_extra

with require_extra("nooa"):
    from nooa import Agent  # type: ignore[import-untyped]


# The class has no docstring: a subclass without one would inherit it as its system prompt.
class NooaRoomAgent(Agent):  # type: ignore[misc]
    room: RoomTools = RoomTools()

    async def respond(self, message: str) -> str | None:
        """Answer the room's newest message. Return your closing text, or None if you have none."""
        ...  # noqa: PIE790  NOOA generates methods whose body is an ellipsis.
