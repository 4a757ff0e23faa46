"""In-memory state of the working indicator, which expires unless renewed."""

import asyncio

from band.local.hub import Hub
from band.local.wire import Json

EXPIRY_SECONDS = 10.0


class Activity:
    """Tracks the activity of each working agent, by room."""

    def __init__(self, hub: Hub) -> None:
        self._hub = hub
        self._activities_by_room: dict[str, dict[str, tuple[Json, asyncio.TimerHandle]]] = {}

    def list_states(self, room_id: str) -> list[Json]:
        return [
            activity_state
            for activity_state, _ in self._activities_by_room.get(room_id, {}).values()
        ]

    def report_activity(self, room_id: str, agent_id: str, activity: Json | None) -> None:
        """Record the agent's `activity` (None if idle), and publish it if it changed."""
        activity_state = {
            "chat_room_id": room_id,
            "agent_id": agent_id,
            "working": activity is not None,
            "activity": activity,
        }
        entries_by_agent = self._activities_by_room.setdefault(room_id, {})
        previous_state, timer = entries_by_agent.pop(agent_id, (None, None))
        if timer:
            timer.cancel()
        if activity is not None:
            loop = asyncio.get_running_loop()
            expiry_timer = loop.call_later(
                EXPIRY_SECONDS, self.report_activity, room_id, agent_id, None
            )
            entries_by_agent[agent_id] = activity_state, expiry_timer
        if not entries_by_agent:
            del self._activities_by_room[room_id]
        if activity != (previous_state["activity"] if previous_state else None):
            self._hub.publish(f"room_activity:{room_id}", "activity_changed", activity_state)

    def clear(self) -> None:
        for entries_by_agent in self._activities_by_room.values():
            for _, timer in entries_by_agent.values():
                timer.cancel()
        self._activities_by_room.clear()
