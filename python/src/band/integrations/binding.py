"""Bind an external conversation to a room, and find that room after a restart.

The platform cannot search events, so a bound room's title ends with a digest of the conversation
key. Titles can be forged, so a match is valid only if the room has this agent's binding event.
"""

import asyncio
import hashlib
import re
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakValueDictionary

from band.concurrency import Tasks
from band.core.protocols import Host
from band.errors import BandApiError, UnknownOutcomeError
from band.platform.outbox import PERSIST_DELAY_SECONDS
from band.platform.rest import AsyncRestClient, Json
from band.platform.room import RoomClient
from band.protocol.messages import get_message_metadata, is_reserved_key
from band.protocol.redaction import redact
from band.protocol.truncation import to_json

MAX_TITLE_CHARACTERS = 120
# The binding cache's size. The least recently used binding is evicted, and reloaded on demand.
MAX_CACHED_BINDINGS = 10_000
DIGEST_CHARACTERS = 20

Key = Sequence[str]
"""A conversation's identifier: one value for each of the `key_fields`."""


@dataclass(frozen=True, slots=True)
class Binding:
    room_id: str
    state: Json
    """The binding event's metadata: the key fields and any additional fields."""


class Bindings:
    """The bindings of one bridge. Call `load` when the agent starts.

    Room titles contain `title_tag`. The binding event stores the key under `key_fields` and
    the room id under `room_field`.
    """

    def __init__(
        self,
        host: Host,
        title_tag: str,
        key_fields: Sequence[str],
        room_field: str,
        rest: AsyncRestClient | None = None,
    ) -> None:
        if unreserved_fields := [field for field in key_fields if not is_reserved_key(field)]:
            raise ValueError(
                f"`key_fields` entry {unreserved_fields[0]!r} is forgeable. Prefix it with `band_`."
            )
        self._host = host
        self._rest_client = rest or host.rest
        self._title_tag = title_tag
        self._key_fields = key_fields
        self._room_field = room_field
        self._title_suffix_pattern = re.compile(
            rf"\[{re.escape(title_tag)} ([0-9a-f]{{{DIGEST_CHARACTERS}}})\]$"
        )
        self._digests_by_room_id: dict[str, str] = {}
        self._room_ids_by_digest: dict[str, list[str]] = {}
        self._verified_bindings: OrderedDict[str, Binding] = OrderedDict()
        self._locks_by_digest: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._creation_tasks = Tasks()

    @property
    def room_ids(self) -> list[str]:
        """Ids of rooms with a binding title, oldest first. `get_for_room` verifies a binding."""
        return list(self._digests_by_room_id)

    async def load(self) -> None:
        """Index the titles of the agent's rooms."""
        rooms = await self._rest_client.list_all("/agent/chats")
        for room in sorted(rooms, key=lambda room: room.get("inserted_at") or ""):
            if match := self._title_suffix_pattern.search(room.get("title") or ""):
                self._index_room(room["id"], match[1])

    async def close(self) -> None:
        """Cancel pending room creations."""
        await self._creation_tasks.cancel()

    async def find(self, key: Key) -> Binding | None:
        for room_id in list(self._room_ids_by_digest.get(_compute_digest(key), ())):
            if binding := await self.get_for_room(room_id):
                return binding
        return None

    async def bind_room(
        self, key: Key, title: str, state: Mapping[str, object] | None = None
    ) -> tuple[Binding, bool]:
        """Return the binding for `key`, and whether this call created its room.

        `title` and `state` apply only to a new room. Calls with the same `key` are serialized.
        """
        # Room creation continues if the caller is cancelled, so every room is indexed.
        return await self._creation_tasks.finish(
            self._get_or_create_binding(key, title, state or {})
        )

    async def get_for_room(self, room_id: str) -> Binding | None:
        """Return the binding of `room_id`, or None. Skip the REST call if it is not indexed."""
        if room_id not in self._digests_by_room_id:
            return None
        binding = self._verified_bindings.get(room_id) or await self._load_binding(
            room_id, self._digests_by_room_id[room_id]
        )
        if binding is None or room_id not in self._digests_by_room_id:
            return None
        self._cache_binding(binding)
        return binding

    def remove(self, room_id: str) -> None:
        """Remove the binding of `room_id`, so that the next `bind_room` creates a new room."""
        self._verified_bindings.pop(room_id, None)
        if digest := self._digests_by_room_id.pop(room_id, None):
            self._room_ids_by_digest[digest].remove(room_id)
            if not self._room_ids_by_digest[digest]:
                del self._room_ids_by_digest[digest]

    async def _get_or_create_binding(
        self, key: Key, title: str, state: Mapping[str, object]
    ) -> tuple[Binding, bool]:
        digest = _compute_digest(key)
        async with self._locks_by_digest.setdefault(digest, asyncio.Lock()):
            if binding := await self.find(key):
                return binding, False
            title_suffix = f" [{self._title_tag} {digest}]"
            title = " ".join(redact(title).replace("\0", " ").split())
            title = title[: MAX_TITLE_CHARACTERS - len(title_suffix)] + title_suffix
            room_id = await self._create_room(title.strip(), digest)
            key_metadata = dict(zip(self._key_fields, key, strict=True))
            binding = Binding(room_id, {**state, **key_metadata, self._room_field: room_id})
            self._host.get_room(room_id).outbox.queue_event("task", title, binding.state)
            self._index_room(room_id, digest)
            self._cache_binding(binding)
            return binding, True

    async def _create_room(self, title: str, digest: str) -> str:
        while True:
            try:
                return str(
                    (await self._rest_client.post("/agent/chats", {"chat": {"title": title}}))["id"]
                )
            except UnknownOutcomeError:
                await asyncio.sleep(PERSIST_DELAY_SECONDS)
            await self.load()
            for room_id in list(self._room_ids_by_digest.get(digest, ())):
                # Only this agent can create a room whose sole member and owner is this agent.
                members = await self._create_room_client(room_id).roster.refresh()
                if [(member.id, member.role) for member in members] == [
                    (self._host.profile.id, "owner")
                ]:
                    return room_id

    async def _load_binding(self, room_id: str, digest: str) -> Binding | None:
        try:
            async for row in self._create_room_client(room_id).log.iter_messages():
                if row.message_type == "task" and row.sender_id == self._host.profile.id:
                    state = get_message_metadata(row)
                    if _compute_digest([state.get(field) for field in self._key_fields]) == digest:
                        return Binding(room_id, state)
        except BandApiError as error:
            if error.status_code != 404:
                raise
            self.remove(room_id)
        return None

    def _create_room_client(self, room_id: str) -> RoomClient:
        return RoomClient(self._rest_client, self._host.profile, room_id)

    def _index_room(self, room_id: str, digest: str) -> None:
        if room_id not in self._digests_by_room_id:
            self._digests_by_room_id[room_id] = digest
            self._room_ids_by_digest.setdefault(digest, []).append(room_id)

    def _cache_binding(self, binding: Binding) -> None:
        self._verified_bindings[binding.room_id] = binding
        self._verified_bindings.move_to_end(binding.room_id)
        if len(self._verified_bindings) > MAX_CACHED_BINDINGS:
            self._verified_bindings.popitem(last=False)


def _compute_digest(conversation_key: Sequence[object]) -> str:
    encoded_key = to_json(list(conversation_key)).encode(errors="replace")
    return hashlib.sha256(encoded_key).hexdigest()[:DIGEST_CHARACTERS]
