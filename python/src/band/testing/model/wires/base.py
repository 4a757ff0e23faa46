"""The `Wire` interface, and the validation rules that several providers share."""

import base64
import hashlib
import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import ClassVar

from band.testing.model.request import Json, Message, ModelRequest, Provider, Usage
from band.testing.model.response import ModelResponse, estimate_tokens
from band.testing.model.steps import Fail, FailKind


class RequestRejectedError(Exception):
    """Raised for a request that fails the provider's validation rules."""

    def __init__(self, reason: str, kind: FailKind = "bad_request") -> None:
        super().__init__(reason)
        self.failure = Fail(kind, reason)


class Wire(ABC):
    """One provider's HTTP format."""

    provider: ClassVar[Provider]

    @abstractmethod
    def parse_request(self, request: ModelRequest) -> None:
        """Parse `request.body` into `system`, `messages` and `tools`, or reject the request."""

    @abstractmethod
    def render_response(self, request: ModelRequest, model_response: ModelResponse) -> Json:
        """Return the body of a non-streaming response."""

    @abstractmethod
    def stream_response(
        self, request: ModelRequest, model_response: ModelResponse
    ) -> Iterator[str]:
        """Yield the server-sent events. If `failure` is set, the last event is its error."""

    @abstractmethod
    def build_error(self, failure: Fail) -> tuple[int, Json]:
        """Return the HTTP status and body for `failure`."""

    @abstractmethod
    def format_context_overflow(self, token_count: int, limit: int) -> str:
        """Return the provider's error message for an oversized prompt, which clients match on."""

    def compute_input_usage(self, request: ModelRequest) -> Usage:
        """Return the input token usage of `request`. Called once for each response."""
        return Usage(input_tokens=estimate_tokens(request.size))


def require_condition(condition: object, reason: str) -> None:
    """Raise `RequestRejectedError` with `reason` if `condition` is falsy."""
    if not condition:
        raise RequestRejectedError(reason)


def require_match(pattern: str, text: str, location: str) -> None:
    """Reject the request unless `text` fully matches `pattern`."""
    require_condition(
        re.fullmatch(pattern, text), f"{location}: {text!r} should match pattern '^{pattern}$'"
    )


def find_duplicates[Key: Hashable](keys: Iterable[Key]) -> list[Key]:
    """Return the `keys` that occur more than once."""
    return [key for key, occurrence_count in Counter(keys).items() if occurrence_count > 1]


def require_paired_results(
    messages: Sequence[Message], *, missing_result_error: str, orphan_result_error: str
) -> None:
    """Reject the request unless each tool call has exactly one result in the next message."""
    sentinel = Message("user")
    for previous_message, next_message in pairwise([sentinel, *messages, sentinel]):
        call_counts = Counter(call.id for call in previous_message.calls)
        result_counts = Counter(result.call_id for result in next_message.results)
        require_condition(
            not result_counts - call_counts,
            f"{orphan_result_error}: {', '.join(result_counts - call_counts)}",
        )
        require_condition(
            not call_counts - result_counts,
            f"{missing_result_error}: {', '.join(call_counts - result_counts)}",
        )


def walk_subschemas(schema: Json, path: str = "") -> Iterator[tuple[str, Json]]:
    """Yield `schema` and each subschema with its path. Property names are not keywords."""
    yield path, schema
    for keyword, value in schema.items():
        subschema_by_suffix: dict[str, object] = {}
        if keyword in ("properties", "$defs", "definitions"):
            subschema_by_suffix = {
                f".{name}": subschema for name, subschema in (value or {}).items()
            }
        elif keyword in ("anyOf", "any_of", "oneOf", "allOf", "prefixItems"):
            subschema_by_suffix = {f"[{index}]": subschema for index, subschema in enumerate(value)}
        elif keyword in ("items", "additionalProperties"):
            subschema_by_suffix = {"": value}
        for path_suffix, subschema in subschema_by_suffix.items():
            if isinstance(subschema, dict):
                yield from walk_subschemas(subschema, f"{path}.{keyword}{path_suffix}")


def compute_signature(subject: str) -> str:
    """Return a deterministic signature, so a history is valid across model instances."""
    # The prefix is invalid UTF-8 and is "+/" in base64, which detects lossy client re-encoding.
    return base64.b64encode(b"\xfb\xff" + hashlib.sha256(subject.encode()).digest()).decode()


def split_into_deltas(text: str) -> list[str]:
    """Split `text` into two deltas, so that a client has to concatenate them."""
    middle_index = len(text) // 2
    return [delta for delta in (text[:middle_index], text[middle_index:]) if delta]


def to_blocks(content: str | list[Json] | None) -> list[Json]:
    """Return `content` as a list of blocks. A string is shorthand for one text block."""
    if isinstance(content, str):
        return [{"type": "text", "text": content}] if content else []
    return content or []


def join_texts(texts: Iterable[str]) -> str:
    """Join the non-empty `texts` with newlines."""
    return "\n".join(filter(None, texts))


def format_sse_event(event_payload: Json) -> str:
    """Format `event_payload` as a server-sent event, named by its `type` field if present."""
    name = f"event: {event_payload['type']}\n" if "type" in event_payload else ""
    return f"{name}data: {json.dumps(event_payload)}\n\n"
