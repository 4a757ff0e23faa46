"""Redacts secrets from data sent to rooms, bridges and logs. See `docs/redaction.md`."""

from bisect import bisect_right
from collections.abc import Mapping
from functools import lru_cache
from itertools import accumulate
from typing import Any

from band.generated import redaction as table
from band.generated import texts
from band.protocol.held_secrets import has_held_secret, remove_held_secrets
from band.protocol.secret_shapes import (
    find_secrets,
    get_value_pattern,
    is_full_match,
    is_secret_value,
)
from band.protocol.truncation import map_strings

# A smaller integer under a key such as `secret` is treated as a count or flag, and not redacted.
_MIN_SECRET_NUMBER = 1000


def redact(text: str) -> str:
    """Mask held secrets and secret-like patterns in `text` that the SDK sends automatically."""
    text = remove_held_secrets(text)
    output_segments: list[str] = []
    index = 0
    for start_index, end_index in find_secrets(text):
        if start_index >= index:
            output_segments += text[index:start_index], texts.REDACTED
        index = max(index, end_index)
    return "".join(output_segments) + text[index:]


def redact_data(value: Any) -> Any:
    """Redact JSON data, in which a key or a preceding name can also mark a value as secret."""
    unmasked_strings: set[str] = set()
    masked_value = _mask_named_values(value, "", unmasked_strings)
    redacted_by_text = {text: redact(text) for text in _select_candidates(list(unmasked_strings))}
    if not redacted_by_text:
        return masked_value
    return map_strings(masked_value, lambda text: redacted_by_text.get(text, text))


def _mask_named_values(value: Any, name: str, unmasked_strings: set[str]) -> Any:
    """Copy `value`, stored under `name`, masking secrets. Collect the `unmasked_strings`."""
    if isinstance(value, str):
        if name and is_secret_value(name, value):
            return texts.REDACTED
        unmasked_strings.add(value)
    elif isinstance(value, (int, float)) or value is None:
        is_candidate = name and isinstance(value, int) and value >= _MIN_SECRET_NUMBER
        if is_candidate and is_secret_value(name, str(value)):
            return texts.REDACTED
    elif isinstance(value, (list, tuple)):
        return [
            _mask_named_values(
                element, name or _get_list_name(previous_item, element), unmasked_strings
            )
            for previous_item, element in zip((None, *value), value, strict=False)
        ]
    elif isinstance(value, (dict, Mapping)):  # Check `dict` first: the `Mapping` check is slow.
        unmasked_strings.update(map(str, value))
        return {
            key: _mask_named_values(
                element,
                _get_field_name(value, str(key), name)
                if name or _is_potential_secret_name(key)
                else "",
                unmasked_strings,
            )
            for key, element in value.items()
        }
    return value


@lru_cache(maxsize=4096)
def _is_potential_secret_name(key: object) -> bool:
    return bool(get_value_pattern(str(key))) or is_full_match(table.PAIR_VALUE_KEY, str(key))


def _get_field_name(record: Mapping[Any, Any], key: str, record_name: str) -> str:
    """Return the name that classifies `record[key]`, or "" if it does not indicate a secret."""
    if is_full_match(table.PAIR_VALUE_KEY, key):
        secret_names = (
            name
            for name_key, name in record.items()
            if isinstance(name, str)
            and get_value_pattern(name)
            and is_full_match(table.PAIR_NAME_KEY, str(name_key))
        )
        return next(secret_names, record_name)
    if get_value_pattern(key):
        return key
    is_collection = is_full_match(table.COLLECTION_NAME, record_name) and "name" not in record
    return record_name if is_collection else ""


def _get_list_name(previous_item: object, element: object) -> str:
    """Return `previous_item` if it names `element`, as in a header pair or command arguments."""
    if not (isinstance(previous_item, str) and isinstance(element, str)):
        return ""
    if not (get_value_pattern(previous_item) and is_full_match(r"[\w-]+", previous_item)):
        return ""
    if previous_item.startswith("--"):
        return "" if element.startswith("-") else previous_item
    return "" if is_full_match(table.FIELD_NAME, element) else previous_item


def _select_candidates(unmasked_strings: list[str]) -> set[str]:
    """Return the `unmasked_strings` that may contain a secret. Joins them for a faster scan."""
    joined_text = "\n".join(unmasked_strings)
    start_indexes = [0, *accumulate(len(text) + 1 for text in unmasked_strings)]
    candidate_strings = (
        set(filter(has_held_secret, unmasked_strings)) if has_held_secret(joined_text) else set()
    )
    for start_index, end_index in find_secrets(joined_text):
        candidate_strings.update(
            unmasked_strings[
                bisect_right(start_indexes, start_index) - 1 : bisect_right(
                    start_indexes, end_index
                )
            ]
        )
    return candidate_strings
