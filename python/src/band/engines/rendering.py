"""Convert transcript entries to a provider's message format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from operator import is_
from typing import Any

from band.core.transcript import Entry, Said, is_exchange_start, parse_history
from band.generated import texts


class MessageConverter[Message](ABC):
    """A history converter whose subclasses implement `render` for a single entry."""

    def __init__(self, agent_name: str = "") -> None:
        self.agent_name = agent_name

    def set_agent_name(self, name: str) -> None:
        self.agent_name = name

    @abstractmethod
    def render(self, entry: Entry) -> list[Message]:
        """Return the provider messages for `entry`."""

    def merge(self, first: Message, second: Message) -> Message | None:
        """Merge adjacent messages if the provider requires it; otherwise return None."""
        return None

    def convert(self, raw: list[dict[str, Any]]) -> list[Message]:
        return TranscriptRenderer(self).render_entries(parse_history(raw, self.agent_name))


class TranscriptRenderer[Message]:
    """Caches a room's rendered messages while its transcript is only appended to."""

    def __init__(self, converter: MessageConverter[Message]) -> None:
        self._converter = converter
        self._entries: list[Entry] = []
        self._messages: list[Message] = []

    def render_entries(self, transcript: Iterable[Entry]) -> list[Message]:
        entries = list(transcript)
        if len(entries) < len(self._entries) or not all(map(is_, entries, self._entries)):
            self._entries, self._messages = [], []
        for entry in entries[len(self._entries) :]:
            # Providers require the first message to have the `user` role.
            if not self._messages and not is_exchange_start(entry):
                self._append_entry(Said(texts.LOOP_HISTORY_INTRO))
            self._append_entry(entry)
        self._entries = entries
        return list(self._messages)

    def _append_entry(self, entry: Entry) -> None:
        for message in self._converter.render(entry):
            if self._messages and (
                merged_message := self._converter.merge(self._messages[-1], message)
            ):
                self._messages[-1] = merged_message
            else:
                self._messages.append(message)
