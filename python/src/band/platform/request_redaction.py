"""Removes held secrets from a request immediately before it is sent to the platform."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress

from band.protocol.held_secrets import (
    has_held_secret,
    remove_held_secrets,
    remove_held_secrets_from_json,
)

CHECKSUM_HEADER = "x-file-sha256"
_KEY_HEADER = "x-api-key"


def redact_request(
    request_target: str, headers: Mapping[str, str], content: bytes
) -> tuple[str, dict[str, str], bytes]:
    """Redact held secrets in `request_target`, `headers` and non-binary `content`."""
    headers = {
        name.lower(): value if name == _KEY_HEADER else remove_held_secrets(value)
        for name, value in headers.items()
    }
    redacted_content = _redact_content(content, headers["content-type"])
    if CHECKSUM_HEADER in headers and redacted_content != content:
        headers[CHECKSUM_HEADER] = hashlib.sha256(redacted_content).hexdigest()
    return remove_held_secrets(request_target), headers, redacted_content


def _redact_content(content: bytes, media_type: str) -> bytes:
    if media_type.startswith("text/"):
        text = remove_held_secrets(content.decode(errors="surrogateescape"))
        return text.encode(errors="surrogateescape")
    if content and media_type.startswith("application/json"):
        with suppress(UnicodeDecodeError):  # A binary upload may have the default content type.
            if has_held_secret(json_text := content.decode()):
                return remove_held_secrets_from_json(json_text).encode(errors="replace")
    return content
