"""An adapter's per-room state, which exists while the agent is in the room."""

from typing import TYPE_CHECKING, Any

from band.core.transcript import Transcript
from band.errors import BandToolError
from band.generated import texts
from band.protocol.messages import is_reserved_key
from band.protocol.redaction import redact
from band.tools.agent_tools import AgentTools
from band.tools.toolset import Toolset

if TYPE_CHECKING:
    from band.core.turn import Turn


class Room:
    def __init__(
        self,
        tools: AgentTools,
        toolset: Toolset,
        transcript: Transcript,
        converted_history: Any = None,
    ) -> None:
        self.id = tools.room_id
        self.toolset = toolset
        self.transcript = transcript
        """The conversation history, which each turn updates."""
        self.converted_history = converted_history
        """The output of a custom `history_converter`. If there is one, `transcript` omits the
        history."""
        self.active_turn: Turn | None = None
        self._client = tools.room
        self._resume_state = tools.scope.stored_state

    @property
    def turn(self) -> "Turn":
        """The active turn, for tool wrappers that are reused across turns."""
        if self.active_turn is None:
            raise BandToolError(texts.NO_TURN)
        return self.active_turn

    def remember(self, summary: str, **state: Any) -> None:
        """Store resume `state` in the room as a task event. Custom keys must start with `band_`."""
        if unreserved_keys := [key for key in state if not is_reserved_key(key)]:
            raise ValueError(
                f"State key {unreserved_keys[0]!r} is not reserved, so a model could forge it. "
                f"Rename it to band_{unreserved_keys[0]}."
            )
        self._resume_state.update(dict.fromkeys(state, state))
        post_event = self.active_turn.tools.scope.post_event if self.active_turn else None
        (post_event or self._client.outbox.queue_event)("task", redact(summary), state)

    def recall(self, key: str) -> dict[str, Any] | None:
        """Return the latest state stored with `key` in this agent's events, or None."""
        return self._resume_state.get(key)
