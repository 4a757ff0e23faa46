"""Formats a room's history as one string, for a new session."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from band.core.transcript import Entry, Said, join_messages, parse_history
from band.generated import texts
from band.protocol.speakers import sanitize_name

MAX_HISTORY_CHARACTERS = 60_000


def format_history(entries: Iterable[Entry], agent_name: str) -> str:
    """Format the messages in `entries`, including the agent's, as one string."""
    name = sanitize_name(agent_name) or texts.SPEAKER_SELF
    messages: list[Said] = []
    for entry in entries:
        if isinstance(entry, Said):
            messages.append(replace(entry, speaker=name) if entry.own else entry)
        else:
            messages += [
                Said(result.call.argument_map.get("content", ""), name)
                for result in entry.results
                if result.call.name == "band_send_message" and not result.is_error
            ]
    return join_messages(messages, MAX_HISTORY_CHARACTERS)


@dataclass(frozen=True)
class SessionState:
    text: str = ""
    """The room history that is sent to a new session."""
    session_id: str | None = None


class SessionHistoryConverter:
    """Base class of the coding agents' history converters. A subclass sets `RESUME_KEY`."""

    RESUME_KEY: ClassVar[str]

    def __init__(self, agent_name: str = "") -> None:
        self.agent_name = agent_name

    def set_agent_name(self, name: str) -> None:
        self.agent_name = name

    def convert(self, raw: list[dict[str, Any]]) -> SessionState:
        session_id = None
        for history_item in raw:
            is_own = history_item.get("is_own", history_item.get("sender_name") == self.agent_name)
            if is_own and history_item.get("message_type") == "task":
                session_id = (history_item.get("metadata") or {}).get(self.RESUME_KEY, session_id)
        entries = parse_history(raw, self.agent_name)
        return SessionState(format_history(entries, self.agent_name), session_id)
