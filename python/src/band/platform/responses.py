"""Converts the platform's HTTP error responses to SDK errors."""

import re
import time
from contextlib import suppress
from typing import Any

import httpx

from band.errors import (
    AuthenticationError,
    BandApiError,
    BandConnectionError,
    BandError,
    RoomExecutionStoppedError,
    UnknownOutcomeError,
)
from band.generated import texts
from band.protocol.backoff import parse_retry_after
from band.protocol.truncation import truncate_middle

KEY_REJECTED_MESSAGE = (
    "The platform rejected the API key. Check api_key and agent_id, and the platform's URL."
)

_ROOM_IN_PATH = re.compile(r"/chats/([^/]+)")


def parse_error_body(response: httpx.Response) -> dict[str, Any]:
    """Return the error's fields from a nested or flat body, or `{}` if the body is not JSON."""
    with suppress(ValueError):
        match body := response.json():
            case {"error": dict() as error}:
                return error
            case {"error": str() as code}:
                return {**body, "code": code}
    return {}


def create_response_error(response: httpx.Response, path: str) -> BandError:
    status_code, body = response.status_code, parse_error_body(response)
    retry_delay = parse_retry_after(response.headers, time.time())
    if retry_delay is None:
        retry_delay = parse_retry_after({"retry-after": str(body.get("retry_after"))}, time.time())
    if status_code in (408, 429):
        return BandConnectionError(f"HTTP {status_code}", retry_after=retry_delay)
    if status_code >= 500:
        return UnknownOutcomeError(f"HTTP {status_code}", retry_after=retry_delay)
    if status_code == 401:
        return AuthenticationError(KEY_REJECTED_MESSAGE)

    message = str(body.get("message") or response.reason_phrase)
    room_match = _ROOM_IN_PATH.search(path)
    if status_code == 403 and room_match and "execution is stopped" in message.lower():
        return RoomExecutionStoppedError(room_match[1])
    error_details = body["details"] if isinstance(body.get("details"), dict) else {}
    for field, field_errors in error_details.items():
        error_text = (
            ", ".join(map(str, field_errors))
            if isinstance(field_errors, list)
            else str(field_errors)
        )
        if error_text not in message:
            message += f"; {field}: {error_text}"
    return BandApiError(
        texts.platform_rejected(message=truncate_middle(message, 1000), status=status_code),
        status_code=status_code,
        code=body.get("code"),
        details=error_details,
    )
