"""Base class for bridges that forward requests to peers and run no turns."""

import asyncio
import logging
import math
from collections.abc import Sequence
from typing import Any, ClassVar, Unpack

from band.core.features import FeatureKwargs
from band.core.protocols import Host
from band.core.simple_adapter import SimpleAdapter
from band.core.types import PlatformMessage
from band.errors import AskTimeoutError, BandError
from band.generated import texts
from band.generated.platform import Message, Peer
from band.integrations.binding import Bindings
from band.integrations.conversation import Conversation, PeerFailedError
from band.platform.rest import AsyncRestClient, Json
from band.platform.room import RoomClient
from band.protocol.redaction import redact_data
from band.tools.chat import AgentFailure, build_failure_event

logger = logging.getLogger(__name__)


class RelayAdapter(SimpleAdapter[Any]):
    """Stores the bindings, the peer list and a `Conversation` for each active room."""

    PROVIDER: ClassVar[str]
    """The bridge identifier used in room titles and failure metadata."""
    KEY_FIELDS: ClassVar[Sequence[str]]
    ROOM_FIELD: ClassVar[str]

    bindings: Bindings

    def __init__(
        self, rest_client: AsyncRestClient | None, **features: Unpack[FeatureKwargs]
    ) -> None:
        super().__init__(**features)
        self.peers: list[Peer] = []
        self._rest_client = rest_client
        self._conversations_by_room_id: dict[str, Conversation] = {}
        self._refresh_lock = asyncio.Lock()
        self._listed_at = -math.inf

    @property
    def judges_turns(self) -> bool:
        return False

    @property
    def rest(self) -> AsyncRestClient:
        return self._rest_client or self.require_host().rest

    def require_host(self) -> Host:
        if self.host is None:
            raise BandError("The bridge's agent has not started. Call agent.start() first.")
        return self.host

    async def on_started(self, agent_name: str, agent_description: str) -> None:
        await super().on_started(agent_name, agent_description)
        host = self.require_host()
        host.watch(self)
        self.bindings = Bindings(host, self.PROVIDER, self.KEY_FIELDS, self.ROOM_FIELD, self.rest)
        self.add_cleanup(self.bindings.close)
        await asyncio.gather(self.bindings.load(), self.refresh_peers())

    async def on_message(self, *message: object, **context: object) -> None:
        """Unused: `on_message_received` receives messages without waiting for a turn."""

    def on_message_received(self, room_id: str, message: Message) -> None:
        conversation = self._conversations_by_room_id.get(room_id)
        if conversation and not conversation.receive_message(message):
            self.on_unsolicited(conversation.convert_message(message))

    def on_unsolicited(self, message: PlatformMessage) -> None:
        """Handle a message in a conversation that has no pending request."""

    def on_room_left(self, room_id: str) -> None:
        self.bindings.remove(room_id)
        if conversation := self._conversations_by_room_id.pop(room_id, None):
            conversation.end()

    def get_conversation(self, room_id: str) -> Conversation:
        if room_id not in self._conversations_by_room_id:
            room = self.require_host().get_room(room_id)
            if self._rest_client:
                room = RoomClient(self._rest_client, room.profile, room_id)
            self._conversations_by_room_id[room_id] = Conversation(room)
        return self._conversations_by_room_id[room_id]

    async def refresh_peers(self) -> list[Peer]:
        """Reload the peer list. Concurrent callers share one request."""
        get_loop_time = asyncio.get_running_loop().time
        requested_at = get_loop_time()
        async with self._refresh_lock:
            if self._listed_at <= requested_at:
                started_at, rows = get_loop_time(), await self.rest.list_all("/agent/peers")
                self.peers, self._listed_at = [Peer.model_validate(row) for row in rows], started_at
        return self.peers

    def serialize_error(self, error: Exception) -> Json:
        """Return `error` for external clients: `provider`, `code`, `message` and `detail`."""
        if isinstance(error, BandError):
            message = str(error)
        else:
            logger.error("A request to the %s bridge failed", self.PROVIDER, exc_info=error)
            message = texts.turn_crashed(error=type(error).__name__)
        code = "timeout" if isinstance(error, AskTimeoutError) else type(error).__name__
        failure: Json = build_failure_event(AgentFailure(self.PROVIDER, message, code))[1][
            "failure"
        ]
        if isinstance(error, PeerFailedError) and error.failure:
            return {**failure, **redact_data(error.failure), "message": failure["message"]}
        return failure
