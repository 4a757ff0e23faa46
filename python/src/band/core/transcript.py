"""A room's conversation history as typed entries, with parsing, repair and a size limit."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Any

from band.generated import texts
from band.protocol.speakers import SpeakerDirectory, format_message, quote_value
from band.protocol.truncation import to_json, truncate_middle
from band.tools.calls import ToolCall, ToolResult
from band.tools.replay import explain_masks

MAX_TRANSCRIPT_CHARACTERS = 200_000
_MIN_TRANSCRIPT_CHARACTERS = 2000
_OMISSION_NOTICE_CHARACTERS = 100
# Estimated characters of roles, ids and JSON keys that a request adds per message and per call.
_MESSAGE_OVERHEAD = 50
_CALL_OVERHEAD = 250
_MAX_CALL_ID_CHARACTERS = 40  # OpenAI rejects longer tool call ids.
_INVALID_NAME_CHARACTER = re.compile(r"[^A-Za-z0-9_-]")


@dataclass(frozen=True, slots=True)
class Said:
    """A text entry from a participant, the system or, if `own` is true, this agent."""

    text: str
    speaker: str = texts.SYSTEM_SPEAKER
    own: bool = False
    code_labels: tuple[str, ...] = field(default=(), compare=False)

    @property
    def attributed(self) -> str:
        return format_message(self.speaker, self.text, self.code_labels)

    @property
    def size(self) -> int:
        return len(self.text) + len(self.speaker) + _MESSAGE_OVERHEAD


@dataclass(frozen=True, slots=True)
class ToolUse:
    """A model response with tool calls. Each result references its call, so none is orphaned."""

    results: tuple[ToolResult, ...]
    text: str = ""
    native: Any = field(default=None, compare=False)
    """The provider's original response, including signatures, to resend in later requests."""

    @property
    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(result.call for result in self.results)

    @property
    def size(self) -> int:
        # A base64 image uses far fewer tokens than text of the same length.
        image_size = sum(
            len(image.base64) // 50 for result in self.results for image in result.images
        )
        call_size = len(self.text) + sum(len(to_json(call.arguments)) for call in self.calls)
        native_size = len(str(self.native)) if self.native else 0  # Includes reasoning blocks.
        result_size = sum(len(result.text) + _CALL_OVERHEAD for result in self.results)
        return max(call_size, native_size) + result_size + image_size


Entry = Said | ToolUse


def create_unknown_result(call: ToolCall) -> ToolResult:
    return ToolResult(call, texts.OUTCOME_UNKNOWN, is_error=True)


def parse_text_item(
    item: Mapping[str, Any], agent_name: str = "", speakers: SpeakerDirectory | None = None
) -> Said:
    """Convert a raw history `item` to `Said`. `speakers` supplies a missing `sender_label`."""
    speaker = item.get("sender_label") or (speakers or SpeakerDirectory()).get_label(
        item.get("sender_id") or "", item.get("sender_name"), item.get("sender_type") or ""
    )
    text = item.get("text") or item.get("content") or ""
    if attachments := item.get("attachments"):
        attachment_entries = [
            texts.attachment_entry(
                name=quote_value(attachment.get("name") or ""), id=attachment["id"]
            )
            for attachment in attachments
        ]
        text += "\n" + texts.attachments(files=", ".join(attachment_entries))
    return Said(text, speaker, _is_own_item(item, agent_name), tuple(item.get("code_labels") or ()))


def _is_own_item(item: Mapping[str, Any], agent_name: str) -> bool:
    """Use the runtime's `is_own`. For a manually built `item`, compare its role and name."""
    has_agent_name = item.get("role") == "assistant" and item.get("sender_name") == agent_name
    return bool(item.get("is_own", has_agent_name))


def _is_foreign_event(item: Mapping[str, Any], agent_name: str) -> bool:
    if "is_own" in item:
        return not item["is_own"]
    return bool(agent_name) and item.get("sender_name") not in (None, "", agent_name)


def _index_speakers(
    history_items: Iterable[Mapping[str, Any]], agent_name: str
) -> SpeakerDirectory:
    speaker_directory = SpeakerDirectory()
    speaker_directory.add(texts.SPEAKER_SELF, agent_name)
    for history_item in history_items:
        speaker_directory.add(history_item.get("sender_id") or "", history_item.get("sender_name"))
    return speaker_directory


def parse_history(raw: Iterable[Mapping[str, Any]], agent_name: str = "") -> list[Entry]:
    """Parse `HistoryProvider.raw`. Drop orphaned tool results and add missing ones as errors."""
    entries: list[Entry] = []
    pending_calls: dict[str, tuple[int, ToolCall]] = {}
    used_ids: set[str] = set()
    items = list(raw)
    speakers = _index_speakers(items, agent_name)
    for item in items:
        message_type = item.get("message_type", "text")
        if (
            message_type == "text"
            and (text_entry := parse_text_item(item, agent_name, speakers)).text.strip()
        ):
            entries.append(text_entry)
        if _is_foreign_event(item, agent_name):
            continue
        match message_type, _parse_tool_event(item):
            case "tool_call", {"name": "band_send_message"}:
                pass  # Skip `band_send_message`: its message is already in the history.
            case "tool_call", {"name": str(name), "tool_call_id": str(id), **fields} if name:
                safe_id = sanitize_tool_name(id)[:_MAX_CALL_ID_CHARACTERS]
                call = ToolCall(sanitize_tool_name(name), fields.get("args") or {}, safe_id)
                if not id or call.id in used_ids:  # Some providers reuse call ids across turns.
                    indexed_id = f"call_{len(entries)}_{safe_id}"
                    call = replace(call, id=indexed_id[:_MAX_CALL_ID_CHARACTERS])
                used_ids.add(call.id)
                pending_calls[id] = len(entries), call
                entries.append(ToolUse((explain_masks(create_unknown_result(call)),)))
            case "tool_result", {"tool_call_id": str(id), **fields} if id in pending_calls:
                index, call = pending_calls.pop(id)
                is_error = bool(fields.get("is_error"))
                result = ToolResult.from_value(call, fields.get("output"), is_error=is_error)
                entries[index] = ToolUse((explain_masks(result),))
    return entries


def _parse_tool_event(item: Mapping[str, Any]) -> object:
    if item.get("message_type") not in ("tool_call", "tool_result"):
        return None
    try:
        return json.loads(item.get("content") or "")
    except (ValueError, RecursionError):
        return None


def sanitize_tool_name(name: str) -> str:
    """Replace characters that providers reject. `name` may come from a different provider."""
    return _INVALID_NAME_CHARACTER.sub("_", name)[:64]


class Transcript:
    """A list of entries that is trimmed to half of `limit` when its size exceeds `limit`.

    Infrequent trimming keeps the provider's prompt cache valid between trims.
    """

    def __init__(
        self, entries: Iterable[Entry] = (), limit: int = MAX_TRANSCRIPT_CHARACTERS
    ) -> None:
        self.limit = self._configured_limit = limit
        self._entries = list(entries)
        self._total_size = sum(entry.size for entry in self._entries)
        self._turn_start = len(self._entries)
        self._roster_entry: Said | None = None

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def previous(self) -> list[Entry]:
        """The entries before the current turn."""
        return self._entries[: self._turn_start]

    @property
    def current(self) -> list[Entry]:
        """The current turn's entries: notices, the incoming message, tool calls and replies."""
        return self._entries[self._turn_start :]

    def begin_turn(self, *entries: Said, roster: str | None = None) -> None:
        self._turn_start = len(self._entries)
        if roster:
            self._roster_entry = Said(roster)
            entries = (self._roster_entry, *entries)
        self.add(*entries)

    def add(self, *entries: Entry) -> None:
        self._entries += entries
        self._total_size += sum(entry.size for entry in entries)
        if self._total_size > self.limit:
            self._trim(self.limit // 2)

    def remove_entries(self, entries: Iterable[Entry]) -> None:
        """Remove `entries`, compared by identity, from the previous turns."""
        if removed_ids := set(map(id, entries)):
            self._set_entries(
                [entry for entry in self.previous if id(entry) not in removed_ids], self.current
            )

    def limit_previous(self, count: int) -> None:
        """If previous turns have more than `count` entries, trim them to about `count // 2`."""
        if self._turn_start > count:
            retained_entries = self._entries[self._turn_start - count // 2 :]
            self._trim(sum(entry.size for entry in retained_entries))

    def shrink(self) -> bool:
        """Halve the transcript after a context overflow. Return whether its size decreased."""
        initial_size = self._total_size
        self.limit = max(initial_size * 3 // 4, _MIN_TRANSCRIPT_CHARACTERS)
        self._trim(initial_size // 2)
        if self._total_size >= initial_size > _MIN_TRANSCRIPT_CHARACTERS:
            self._set_entries([], [_halve_entry(entry) for entry in self.current])
        # If nothing was removed, the transcript did not cause the overflow: restore `limit`.
        if self._total_size >= initial_size:
            self.limit = self._configured_limit
        return self._total_size < initial_size

    def _trim(self, target_size: int) -> None:
        previous_entries, current_entries = self.previous, self.current
        excess_size, start_index = self._total_size - target_size, 0
        # Trim at an exchange boundary, so that the first entry is another speaker's message.
        while start_index < len(previous_entries) and (
            excess_size > 0 or not is_exchange_start(previous_entries[start_index])
        ):
            excess_size -= previous_entries[start_index].size
            start_index += 1
        for tool_use in [entry for entry in current_entries if isinstance(entry, ToolUse)][:-1]:
            if excess_size > 0:
                current_entries.remove(tool_use)
                excess_size -= tool_use.size
        self._set_entries(previous_entries[start_index:], current_entries)

    def _set_entries(self, previous_entries: list[Entry], current_entries: list[Entry]) -> None:
        if self._roster_entry and self._roster_entry not in previous_entries + current_entries:
            previous_entries.insert(0, self._roster_entry)
        self._entries, self._turn_start = previous_entries + current_entries, len(previous_entries)
        self._total_size = sum(entry.size for entry in self._entries)


def join_messages(messages: Sequence[Said], limit: int) -> str:
    """Join `messages` into at most `limit` characters, omitting the middle ones if necessary.

    Text is truncated before it is escaped and labelled: truncating afterwards could move a label to
    the start of a line, or attribute one speaker's text to another.
    """
    lines = [message.attributed for message in messages]
    if sum(len(line) + 1 for line in lines) <= limit:
        return "\n".join(lines)
    # Escaping adds at most 25%, so each truncated message fits in half of `limit`.
    lines = [
        replace(message, text=truncate_middle(message.text, limit // 3)).attributed
        for message in messages
    ]
    line_lengths = [len(line) + 1 for line in lines]
    character_budget = limit - _OMISSION_NOTICE_CHARACTERS
    head_end = bisect_right(list(accumulate(line_lengths)), character_budget // 2)
    tail_sizes = list(accumulate(reversed(line_lengths[head_end:])))
    tail_start = len(lines) - bisect_right(
        tail_sizes, character_budget - sum(line_lengths[:head_end])
    )
    if head_end < tail_start:
        lines[head_end:tail_start] = [
            Said(
                texts.truncation_marker(count=sum(line_lengths[head_end:tail_start])).strip()
            ).attributed
        ]
    return "\n".join(lines)


def is_exchange_start(entry: Entry) -> bool:
    """Return whether `entry` can start a conversation: it is text from another speaker."""
    return isinstance(entry, Said) and not entry.own


def _halve_entry(entry: Entry) -> Entry:
    def halve_text(text: str) -> str:
        return truncate_middle(text, max(len(text) // 2, _MIN_TRANSCRIPT_CHARACTERS // 2))

    if isinstance(entry, Said):
        return replace(entry, text=halve_text(entry.text))
    results = (replace(result, text=halve_text(result.text), images=()) for result in entry.results)
    return replace(entry, results=tuple(results))
