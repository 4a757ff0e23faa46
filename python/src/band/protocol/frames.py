"""Phoenix channel frames, version 2."""

import json
from typing import Any, NamedTuple


class Frame(NamedTuple):
    join_ref: str | None
    ref: str | None
    topic: str
    event: str
    payload: dict[str, Any]

    def encode(self) -> str:
        return json.dumps(self, separators=(",", ":"))


def decode_frame(text: str | bytes) -> Frame | None:
    """Parse `text` as a frame. Return None if it is malformed."""
    try:
        frame_fields = json.loads(text)
    except (ValueError, RecursionError):
        return None
    match frame_fields:
        case [str() | None, str() | None, str(), str(), dict()]:
            return Frame(*frame_fields)
    return None
