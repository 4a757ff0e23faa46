"""Forward unsolicited room activity to the editor."""

from typing import TYPE_CHECKING

from band.core.types import PlatformMessage

if TYPE_CHECKING:
    from band.integrations.acp.server_adapter import BandACPServerAdapter


class ACPPushHandler:
    """Sends the editor the messages posted to a session's room between prompts."""

    def __init__(self, adapter: "BandACPServerAdapter") -> None:
        self._adapter = adapter

    async def handle_push_event(self, msg: PlatformMessage, room_id: str) -> None:
        if session_id := self._adapter.get_session_for_room(room_id):
            await self._adapter.forward_message(session_id, msg)
