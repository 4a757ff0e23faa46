"""Truncates text and JSON to the platform's length limits."""

import json
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python

from band.generated import texts


def is_visible(text: str) -> bool:
    """Whether the platform accepts `text` as content: it needs a letter, digit, mark or symbol."""
    return any(unicodedata.category(character)[0] in "LNPS" for character in text)


def truncate_middle(text: str, limit: int) -> str:
    """Truncate `text` to `limit` characters. Remove the middle, usually the least informative."""
    if len(text) <= limit:
        return text
    retained_length = max(limit - len(texts.truncation_marker(count=len(text))), 0)
    prefix, suffix = (
        text[: retained_length - retained_length // 2],
        text[len(text) - retained_length // 2 :],
    )
    return (prefix + texts.truncation_marker(count=len(text) - retained_length) + suffix)[:limit]


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=_to_jsonable)


def _to_jsonable(value: object) -> Any:
    return to_jsonable_python(value, fallback=str, bytes_mode="base64")


def map_strings(value: Any, transform: Callable[[str], str]) -> Any:
    """Return a copy of JSON data with `transform` applied to every string, keys included."""
    match value:
        case str():
            return transform(value)
        case Mapping():
            return {
                map_strings(key, transform): map_strings(nested_value, transform)
                for key, nested_value in value.items()
            }
        case list() | tuple():
            return [map_strings(nested_value, transform) for nested_value in value]
    return value


def truncate_json(record: Mapping[str, Any], field: str, limit: int) -> str:
    """Serialize `record` in `limit` characters, truncating only `field` to keep the JSON valid."""
    value = record[field]
    json_text = to_json(record)
    max_string_length = limit
    while len(json_text) > limit and max_string_length > 64:
        max_string_length = max_string_length * 3 // 4
        truncated_value = map_strings(value, lambda text: truncate_middle(text, max_string_length))  # noqa: B023
        json_text = to_json({**record, field: truncated_value})
    if len(json_text) > limit:  # `value` has many short strings, so truncate its JSON instead.
        return to_json({**record, field: {"clipped": truncate_middle(to_json(value), limit // 4)}})
    return json_text
