"""Map model provider errors to `TurnError` instances."""

import logging
import re

from band.errors import ProviderUnavailableError, TurnError
from band.generated import texts
from band.protocol.redaction import redact

logger = logging.getLogger(__name__)

# API key, billing and model name errors require a manual fix, so the retry delay is long.
SETUP_RETRY_SECONDS = 60.0
RATE_LIMIT_RETRY_SECONDS = 5.0

# These errors have no common status or code across providers, so match the message.
_TOO_LONG_PATTERN = re.compile(
    r"prompt is too long|context[ _](length|window|size|limit)|input token count"
    r"|maximum model length",
    re.IGNORECASE,
)
_NO_CREDIT_PATTERN = re.compile(
    r"insufficient_quota|credit balance|credits are depleted|check your billing", re.IGNORECASE
)
_BAD_KEY_PATTERN = re.compile(r"API_KEY_INVALID")

_OUTAGE_BY_CODE = {
    "unreachable": (texts.PROVIDER_UNREACHABLE, None),
    "overloaded": (texts.PROVIDER_DOWN, None),
    "rate_limited": (texts.PROVIDER_RATE_LIMITED, RATE_LIMIT_RETRY_SECONDS),
    "bad_key": (texts.PROVIDER_BAD_KEY, SETUP_RETRY_SECONDS),
    "out_of_credit": (texts.PROVIDER_OUT_OF_CREDIT, SETUP_RETRY_SECONDS),
    "unknown_model": (texts.PROVIDER_UNKNOWN_MODEL, SETUP_RETRY_SECONDS),
}
_FAILURE_TEXT_BY_CODE = {
    "context_too_long": texts.PROVIDER_CONTEXT_TOO_LONG,
    "bad_request": texts.PROVIDER_BAD_REQUEST,
}


def provider_error(
    provider: str, status: int | None, message: str, retry_after: float | None = None
) -> TurnError:
    """Return the error for HTTP `status` (None if there was no response) and `message`.

    `message` is only logged. The error that is posted to the room has a fixed text.
    """
    code = _classify_error(status, message)
    logger.warning("%s failed (%s): %s", provider, code, redact(message))
    if code in _FAILURE_TEXT_BY_CODE:
        return TurnError(_FAILURE_TEXT_BY_CODE[code], provider=provider, code=code)
    text, default_delay = _OUTAGE_BY_CODE[code]
    outage_error = ProviderUnavailableError(text, provider=provider, code=code)
    is_setup_error = default_delay == SETUP_RETRY_SECONDS
    outage_error.retry_after = (
        default_delay if is_setup_error or retry_after is None else retry_after
    )
    return outage_error


def _classify_error(status: int | None, message: str) -> str:
    if status is None:
        return "unreachable"
    # A 429 is transient unless a single request exceeds the rate limit.
    is_too_long = (
        "Request too large" in message if status == 429 else _TOO_LONG_PATTERN.search(message)
    )
    if status == 413 or is_too_long:
        return "context_too_long"
    if status == 402 or _NO_CREDIT_PATTERN.search(message):
        return "out_of_credit"
    if status in (401, 403) or _BAD_KEY_PATTERN.search(message):
        return "bad_key"
    if status in (408, 409, 499) or status >= 500:
        return "overloaded"
    return {404: "unknown_model", 429: "rate_limited"}.get(status, "bad_request")
