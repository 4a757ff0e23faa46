"""Retry delays: exponential backoff and `Retry-After` header parsing."""

import math
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime

FIRST_DELAY_SECONDS = 0.2
# This maximum delay ensures a retry within five seconds of the end of an outage.
MAX_DELAY_SECONDS = 3.0
MAX_RETRY_AFTER_SECONDS = 3600.0


def generate_backoff_delays() -> Iterator[float]:
    """Yield exponential delays, with jitter so that agents do not all reconnect at once."""
    delay_seconds = FIRST_DELAY_SECONDS
    while True:
        yield random.uniform(delay_seconds / 2, delay_seconds)
        delay_seconds = min(delay_seconds * 2, MAX_DELAY_SECONDS)


def parse_retry_after(headers: Mapping[str, str], now: float) -> float | None:
    """Return the retry delay in seconds from the rate-limit `headers`, or None if absent."""
    header_parsers: list[tuple[str, Callable[[str], float]]] = [
        ("retry-after-ms", lambda value: float(value) / 1000),
        ("retry-after", float),
        ("retry-after", lambda value: parsedate_to_datetime(value).timestamp() - now),
        ("x-ratelimit-reset", lambda value: float(value) - now),
    ]
    for name, parse_header in header_parsers:
        with suppress(LookupError, ValueError, OverflowError):
            if math.isfinite(delay_seconds := parse_header(headers[name])):
                return min(max(delay_seconds, 0), MAX_RETRY_AFTER_SECONDS)
    return None
