"""The participants of a room."""

from collections.abc import Iterable, Mapping
from typing import Any

from band.errors import BandApiError, MentionError
from band.generated import texts
from band.generated.platform import Participant, Peer
from band.platform.rest import AsyncRestClient
from band.protocol import mentions

Mention = str | Mapping[str, Any]


class Roster:
    """A cached list of participants, updated by platform events and by the agent's own changes."""

    def __init__(self, rest: AsyncRestClient, room_path: str, agent_id: str) -> None:
        self._rest_client = rest
        self._path = f"{room_path}/participants"
        self._agent_id = agent_id
        self._by_id: dict[str, Participant] = {}
        self._directory: mentions.Directory[Participant] | None = None
        self._change_count = 0
        self.is_current = False

    @property
    def participants(self) -> list[Participant]:
        return list(self._by_id.values())

    @property
    def labels(self) -> dict[str, str]:
        return {
            id: mentions.get_mention_label(participant) for id, participant in self._by_id.items()
        }

    @property
    def available_handles(self) -> str:
        return mentions.list_handles(
            participant for participant in self.participants if participant.id != self._agent_id
        )

    def get(self, id: str) -> Participant | None:
        return self._by_id.get(id)

    def add(self, participant: Participant) -> None:
        self._by_id[participant.id] = participant
        self._directory = None
        self._change_count += 1

    def remove(self, id: str) -> None:
        self._by_id.pop(id, None)
        self._directory = None
        self._change_count += 1

    def clear(self) -> None:
        self._by_id, self._directory, self.is_current = {}, None, False

    async def refresh(self) -> list[Participant]:
        change_count = self._change_count
        rows = (await self._rest_client.get(self._path))["data"]
        self._by_id = {row["id"]: Participant.model_validate(row) for row in rows}
        self._directory = None
        # A change pushed during the request may be missing from the response.
        self.is_current = change_count == self._change_count
        return self.participants

    async def add_peer(
        self, peer: Peer | Participant, role: str = "member"
    ) -> tuple[Participant, bool]:
        """Add `peer` to the room. Return the participant, and whether this call added it."""
        if existing_participant := self.get(peer.id):
            return existing_participant, False
        body = {"participant": {"participant_id": peer.id, "role": role}}
        try:
            await self._rest_client.post(self._path, body, repeatable=True)
        except BandApiError:
            # Another client added the peer, or an earlier attempt did and its response was lost.
            if existing_participant := await self.find_participant(peer.id):
                return existing_participant, False
            raise
        new_participant = Participant(
            id=peer.id, name=peer.name, handle=peer.handle, type=peer.type, role=role
        )
        self.add(new_participant)
        return new_participant, True

    async def find_participant(self, name: str) -> Participant | None:
        """Return the participant that `name` identifies. On a miss, refresh the roster once."""
        self._directory = self._directory or mentions.Directory(self.participants)
        return self._directory.find(name) or mentions.find_participant(name, await self.refresh())

    async def resolve_mentions(self, requested_mentions: Iterable[Mention]) -> list[Participant]:
        """Resolve mentions to unique participants, excluding the agent. Raises `MentionError`."""
        recipients_by_id: dict[str, Participant] = {}
        for mention in requested_mentions:
            participant = await self._resolve_mention(mention)
            if participant.id != self._agent_id:
                recipients_by_id[participant.id] = participant
        if not recipients_by_id:
            raise MentionError(texts.mention_required(handles=self.available_handles))
        return list(recipients_by_id.values())

    async def _resolve_mention(self, mention: Mention) -> Participant:
        if isinstance(mention, Mapping):
            if id := mention.get("id"):
                return self.get(id) or Participant(id=id, handle=mention.get("handle"))
            mention = mention.get("handle") or mention.get("name") or ""
        if participant := await self.find_participant(str(mention)):
            return participant
        raise MentionError(texts.mention_unknown(name=mention, handles=self.available_handles))
