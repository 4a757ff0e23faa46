"""The interfaces between an adapter and the runtime."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from band.core.types import AgentInput, HistoryConverter
from band.generated.platform import AgentProfile, Message
from band.platform.event import MessageEvent
from band.platform.rest import AsyncRestClient
from band.platform.room import RoomClient
from band.tools.agent_tools import AgentTools

__all__ = ["AgentToolsProtocol", "FrameworkAdapter", "HistoryConverter", "Host", "Preprocessor"]


AgentToolsProtocol = AgentTools
"""The type of a handler's `tools`. `band.testing.FakeAgentTools` is compatible with it."""


class FrameworkAdapter(Protocol):
    """The minimal adapter interface that `Agent` requires. `SimpleAdapter` implements it."""

    async def on_started(self, agent_name: str, agent_description: str) -> None: ...

    async def on_event(self, inp: AgentInput) -> None: ...

    async def on_cleanup(self, room_id: str) -> None: ...


class Preprocessor(Protocol):
    async def process(
        self, ctx: AgentInput, event: MessageEvent, agent_id: str
    ) -> AgentInput | None:
        """Return the input to pass to the adapter instead of `ctx`, or None to skip the message."""


class Watcher(Protocol):
    """Receives messages without running turns, for an adapter that only relays them."""

    def on_message_received(self, room_id: str, message: Message) -> None:
        """Handle a message for the agent, or a peer's event. Duplicates are possible."""

    def on_room_left(self, room_id: str) -> None:
        """Called when the agent leaves `room_id` or stops."""


class Host(Protocol):
    """The running agent's interface for adapters that submit messages from external systems."""

    @property
    def rest(self) -> AsyncRestClient: ...

    @property
    def profile(self) -> AgentProfile: ...

    def get_room(self, room_id: str) -> RoomClient:
        """Return a client for `room_id` for use outside a turn, joining the room if necessary."""

    def watch(self, watcher: Watcher) -> None:
        """Pass every incoming message to `watcher` and acknowledge it without starting a turn."""

    async def submit[Result](
        self,
        room_id: str,
        message: Message,
        handler: Callable[[AgentInput], Awaitable[Result]],
        *,
        is_new_room: bool = False,
    ) -> Result:
        """Run `handler` as a turn in `room_id`, for a `message` that is not in the inbox.

        Set `is_new_room` if the caller just created the room, to skip the turn's reads of it.
        """
