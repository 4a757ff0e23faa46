"""A tool call, its result, and the events that record them in a room."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import Any

from pydantic import BaseModel

from band.generated import texts
from band.generated.limits import MAX_EVENT_CHARACTERS
from band.model_bases import WireModel
from band.protocol.redaction import redact, redact_data
from band.protocol.truncation import to_json, truncate_json, truncate_middle

MAX_RESULT_CHARACTERS = 50_000
MAX_NAME_CHARACTERS = 200
# Limits redaction time. A secret split at this limit is outside the text that an event retains.
_MAX_REDACTED_CHARACTERS = 1_000_000


@dataclass(frozen=True, slots=True)
class ToolCall:
    name: str
    arguments: object
    """The model's raw arguments: usually a mapping, sometimes JSON text."""
    id: str = field(default_factory=lambda: f"call_{token_hex(8)}")

    @property
    def argument_map(self) -> dict[str, Any]:
        """The arguments as a dict, for display and replay. Empty if they are not an object."""
        arguments = self.arguments
        if isinstance(arguments, str):
            with suppress(ValueError, RecursionError):
                arguments = json.loads(arguments)
        return dict(arguments) if isinstance(arguments, Mapping) else {}

    def to_event(self) -> str:
        arguments = self.argument_map
        if self.name == "band_send_room_file" and "content" in arguments:
            arguments["content"] = texts.FILE_PLACEHOLDER
        with suppress(RecursionError):
            event_payload = {
                "name": redact(self.name)[:MAX_NAME_CHARACTERS],
                "args": redact_data(arguments),
            }
            return truncate_json(
                {**event_payload, "tool_call_id": self.id}, "args", MAX_EVENT_CHARACTERS
            )
        return ToolCall(self.name, {}, self.id).to_event()


@dataclass(frozen=True, slots=True)
class Image:
    media_type: str
    base64: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class ToolResult:
    call: ToolCall
    text: str
    """The result text that is sent to the model."""
    is_error: bool = False
    images: tuple[Image, ...] = ()
    value: object = field(default=None, compare=False)
    """The tool's return value."""
    error: Exception | None = field(default=None, compare=False)
    full_text: str | None = field(default=None, compare=False, repr=False)
    """`text` before truncation, if it was truncated. Redaction cannot match a split secret."""

    @classmethod
    def from_value(cls, call: ToolCall, value: object, *, is_error: bool = False) -> "ToolResult":
        match value := to_data(value):
            case {
                "content": [
                    {"type": "image", "data": str(base64_data), "mimeType": str(media_type)}
                ]
            }:
                image = Image(media_type, base64_data)
                return cls(call, texts.IMAGE_PLACEHOLDER, is_error, (image,), value)
        text = value if isinstance(value, str) else to_json(value)
        return cls(call, text, is_error, value=value)._truncate_text()

    @classmethod
    def from_error(cls, call: ToolCall, text: str, error: Exception | None = None) -> "ToolResult":
        return cls(call, text, is_error=True, error=error)._truncate_text()

    def to_event(self) -> str:
        event_payload = {
            "name": redact(self.call.name)[:MAX_NAME_CHARACTERS],
            "output": self._redact_output(),
            "tool_call_id": self.call.id,
            "is_error": self.is_error,
        }
        return truncate_json(event_payload, "output", MAX_EVENT_CHARACTERS)

    def _truncate_text(self) -> "ToolResult":
        if len(self.text) <= MAX_RESULT_CHARACTERS:
            return self
        return replace(
            self, text=truncate_middle(self.text, MAX_RESULT_CHARACTERS), full_text=self.text
        )

    def _redact_output(self) -> str:
        text = truncate_middle(self.full_text or self.text, _MAX_REDACTED_CHARACTERS)
        if self.value is not None and not isinstance(self.value, str):
            # Parse the text again: `value` may hold objects that only `to_json` converts.
            with suppress(ValueError, RecursionError):
                return to_json(redact_data(json.loads(text)))
        return redact(text)


def to_data(value: object) -> object:
    """Convert pydantic models to plain data. A `WireModel` omits its unset fields."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_unset=isinstance(value, WireModel))
    return [to_data(element) for element in value] if isinstance(value, list) else value
