"""Tools for messages, events, participants and rooms."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from band.errors import BandApiError, MentionError
from band.generated import texts
from band.generated.inputs import EventType, ParticipantRole
from band.generated.platform import EventReceipt, MessageReceipt, Participant, Peer, PeerPage
from band.generated.tools import TOOLS
from band.platform.rest import Json, drop_none_values
from band.platform.roster import Mention
from band.protocol.mentions import find_participant
from band.protocol.redaction import redact_data
from band.protocol.truncation import is_visible, truncate_middle
from band.tools.arguments import parse_arguments
from band.tools.group import RoomToolGroup, tool_method

logger = logging.getLogger(__name__)

ASK_TIMEOUT_SECONDS = 300.0
MAX_FAILURE_CHARACTERS = 2000

Mentions = Mention | Sequence[Mention] | None


@dataclass(frozen=True)
class AgentFailure:
    """The cause of a failed turn, which is posted to the room as an `error` event."""

    provider: str
    message: str
    code: str | None = None
    detail: object = None


class ChatTools(RoomToolGroup):
    async def send_message(self, content: str, mentions: Mentions = None) -> MessageReceipt | None:
        """Send the turn's reply, mentioning at least one participant. Blank text sends nothing."""
        if not is_visible(content):
            return None
        tool_spec = TOOLS["band_send_message"]
        return await self._execute_tool(tool_spec, lambda: self._send_message(content, mentions))

    async def send_notice(self, content: str, mentions: Mentions = None) -> MessageReceipt | None:
        """Send a message that does not count as the turn's reply."""
        return await self._send_message(content, mentions) if is_visible(content) else None

    async def send_event(
        self, content: str, message_type: EventType | str, metadata: Json | None = None
    ) -> EventReceipt | None:
        """Post an event, which is visible to users but not to agents. Blank text posts nothing."""
        if not is_visible(content):
            return None
        tool_spec = TOOLS["band_send_event"]
        arguments = {"content": content, "message_type": message_type, "metadata": metadata}
        parse_arguments(tool_spec, arguments)
        outbox = self.room.outbox
        return await self._execute_tool(
            tool_spec, lambda: outbox.send_event(message_type, content, metadata)
        )

    async def send_failure(self, failure: AgentFailure) -> EventReceipt | Json | None:
        """Post `failure` as an `error` event. On an API error, return `{"ok": False, "error"}`."""
        await self.scope.wait_until_ready()
        try:
            receipt = await self.room.outbox.send_event("error", *build_failure_event(failure))
        except BandApiError as error:
            return {"ok": False, "error": str(error)}
        self.turn.failure_reported = True
        return receipt

    @tool_method
    async def no_reply(self, reason: str | None = None) -> Json:
        logger.debug("No reply in room %s: %s", self.room.id, reason)
        return {"status": "no_reply"}

    async def add_participant(
        self,
        name: str | None = None,
        role: ParticipantRole = "member",
        *,
        identifier: str | None = None,
    ) -> Json:
        """Add a peer to the room by handle, name or id."""
        tool_spec = TOOLS["band_add_participant"]
        parsed_arguments = parse_arguments(
            tool_spec, {"name": name, "identifier": identifier, "role": role}
        )
        return await self._execute_tool(
            tool_spec, lambda: self._add_participant(**dict(parsed_arguments))
        )

    async def remove_participant(
        self, name: str | None = None, *, identifier: str | None = None
    ) -> Json:
        """Remove a participant by handle, name or id."""
        tool_spec = TOOLS["band_remove_participant"]
        parsed_arguments = parse_arguments(tool_spec, {"name": name, "identifier": identifier})
        return await self._execute_tool(
            tool_spec, lambda: self._remove_participant(**dict(parsed_arguments))
        )

    @tool_method
    async def lookup_peers(self, page: int = 1, page_size: int = 50) -> PeerPage:
        return PeerPage.model_validate(
            await self.rest.get(
                "/agent/peers", not_in_chat=self.room.id, page=page, page_size=page_size
            )
        )

    @tool_method
    async def get_participants(self) -> list[Participant]:
        return await self.room.roster.refresh()

    @tool_method
    async def create_chatroom(self, task_id: str | None = None) -> str:
        room = await self.rest.post(
            "/agent/chats", {"chat": drop_none_values({"task_id": task_id})}
        )
        return str(room["id"])

    async def ask(
        self, peer: str, question: str, *, timeout: float | None = ASK_TIMEOUT_SECONDS
    ) -> str:
        """Send `question` to `peer`, adding the peer to the room if needed, and return the answer.

        Raises `AskError` if the peer's turn fails, and `AskTimeoutError` after `timeout` seconds.
        """
        parse_arguments(TOOLS["band_send_message"], {"content": question, "mentions": [peer]})
        await self.scope.wait_until_ready()
        existing_participant = find_participant(peer, self.room.roster.participants)
        id = (
            existing_participant.id
            if existing_participant
            else (await self._add_participant(peer, "member"))["id"]
        )
        [participant] = await self.room.roster.resolve_mentions([id])
        return await self.scope.ask(participant, question, timeout)

    async def _send_message(self, content: str, mentions: Mentions) -> MessageReceipt:
        mention_list, external_participants = (
            to_mention_list(mentions),
            self.scope.external_participants,
        )
        external_recipients = {
            participant.id: participant
            for mention in mention_list
            if external_participants
            and (participant := external_participants.find_participant(mention))
        }
        if not external_participants or not external_recipients:
            return await self._send_to_room(mention_list, content)
        await self.scope.wait_until_ready()
        room_mentions = [
            mention
            for mention in mention_list
            if not external_participants.find_participant(mention)
        ]
        room_receipt = await self._send_to_room(room_mentions, content) if room_mentions else None
        external_receipt = await external_participants.send(
            content, list(external_recipients.values())
        )
        return room_receipt or external_receipt

    async def _add_participant(self, name: str, role: str) -> Json:
        roster = self.room.roster
        if participant := find_participant(name, await roster.refresh()):
            return _build_membership(participant, "already_in_room")
        rows = await self.rest.list_all("/agent/peers")
        peer = find_participant(name, [Peer.model_validate(row) for row in rows])
        if peer is None:
            raise MentionError(texts.peer_unknown(name=name))
        participant, is_new = await roster.add_peer(peer, role)
        return _build_membership(participant, "added" if is_new else "already_in_room")

    async def _remove_participant(self, name: str) -> Json:
        roster = self.room.roster
        participant = find_participant(name, await roster.refresh())
        if participant is None:
            available_handles = roster.available_handles
            raise MentionError(texts.participant_unknown(name=name, handles=available_handles))
        await self.rest.write("DELETE", f"{self.room.path}/participants/{participant.id}")
        roster.remove(participant.id)
        return {"id": participant.id, "name": participant.name, "status": "removed"}


def to_mention_list(mentions: Mentions) -> list[Mention]:
    if isinstance(mentions, Sequence) and not isinstance(mentions, str):
        return list(mentions)
    return [mentions] if mentions else []


def build_failure_event(failure: AgentFailure) -> tuple[str, Json]:
    """Build the content and metadata of an `error` event, redacted and truncated."""
    failure_fields: dict[str, Any] = redact_data(
        {
            "provider": failure.provider,
            "code": failure.code,
            "message": failure.message if is_visible(failure.message) else texts.TURN_FAILED,
            "detail": failure.detail,
        }
    )
    failure_fields["message"] = truncate_middle(failure_fields["message"], MAX_FAILURE_CHARACTERS)
    if len(detail_text := str(failure_fields["detail"])) > MAX_FAILURE_CHARACTERS:
        failure_fields["detail"] = truncate_middle(detail_text, MAX_FAILURE_CHARACTERS)
    return failure_fields["message"], {"failure": failure_fields}


def _build_membership(participant: Participant, status: str) -> Json:
    return {
        "id": participant.id,
        "name": participant.name,
        "role": participant.role,
        "status": status,
    }
