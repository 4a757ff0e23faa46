"""A registry of this process's keys and passwords, which are redacted from outgoing data."""

import json
import os
import re

from band.generated import redaction as table
from band.generated import texts
from band.protocol.secret_shapes import is_full_match
from band.protocol.truncation import map_strings, to_json

# Secrets shorter than `MIN_SECRET_LENGTH` are ignored: redacting them would corrupt normal text.
MIN_SECRET_LENGTH = 8

# Maps each secret to a regex for its escaped forms, or to None if it has none.
_pattern_by_secret: dict[str, re.Pattern[str] | None] = {}


def hold_secret(secret: str | None) -> None:
    """Register a key or password, so that it is redacted from this process's outgoing data."""
    if secret and len(secret := secret.strip()) >= MIN_SECRET_LENGTH:
        is_plain = secret.isascii() and secret.replace("-", "").replace("_", "").isalnum()
        pattern = None if is_plain else re.compile("".join(map(_build_character_pattern, secret)))
        _pattern_by_secret[secret] = pattern


def hold_provider_key(key: str | None) -> None:
    """Register `key` as a secret, unless it is a placeholder for a server that accepts any key."""
    if key and not is_full_match(table.PLACEHOLDER, key):
        hold_secret(key)


def hold_environment_keys() -> None:
    """Register the provider keys in `os.environ`, which frameworks read directly."""
    for name, value in os.environ.items():
        if name.endswith("API_KEY"):
            hold_provider_key(value)


def release_secret(secret: str) -> None:
    """Unregister a secret that is no longer valid."""
    _pattern_by_secret.pop(secret, None)


def has_held_secret(text: str) -> bool:
    return bool(_find_held_secrets(text))


def remove_held_secrets(text: str) -> str:
    """Mask registered secrets only: a reply may legitimately contain secret-like text."""
    # Replace the longest secret first, because one secret may contain another.
    for secret, pattern in sorted(_find_held_secrets(text), key=lambda entry: -len(entry[0])):
        text = (
            pattern.sub(texts.REDACTED, text) if pattern else text.replace(secret, texts.REDACTED)
        )
    return text


def remove_held_secrets_from_json(document: str) -> str:
    """Apply `remove_held_secrets` to each key and string of `document`, keeping it valid JSON."""
    if not has_held_secret(document):
        return document
    try:
        return to_json(map_strings(json.loads(document), remove_held_secrets))
    except ValueError:  # An uploaded file may have a JSON content type but invalid JSON.
        return remove_held_secrets(document)


def _find_held_secrets(text: str) -> list[tuple[str, re.Pattern[str] | None]]:
    return [
        (secret, pattern)
        for secret, pattern in tuple(_pattern_by_secret.items())  # Another thread may add a secret.
        if (pattern.search(text) if pattern else secret in text)
    ]


def _build_character_pattern(character: str) -> str:
    """Return a regex for `character`: literal, percent-encoded or JSON-escaped, even repeatedly."""
    if character.isascii() and character.isalnum():
        return character
    utf8_bytes, utf16_bytes = (
        character.encode(encoding, "surrogatepass") for encoding in ("utf-8", "utf-16-be")
    )
    percent_encoded = "".join(f"%(?:25)?{byte:02x}" for byte in utf8_bytes)
    unicode_escaped = "".join(
        rf"\\{{1,8}}u{code_unit}" for code_unit in utf16_bytes.hex(" ", 2).split()
    )
    encoding_patterns = [
        rf"\\{{0,7}}{re.escape(character)}",
        f"(?i:{percent_encoded}|{unicode_escaped})",
    ]
    if character in "\b\f\n\r\t":
        encoding_patterns.append(rf"\\{{1,8}}{json.dumps(character)[2]}")
    if character == " ":
        encoding_patterns.append(r"\+")
    return f"(?:{'|'.join(encoding_patterns)})"
