"""Timestamp generation and formatting."""

import time
from datetime import UTC, datetime, timedelta

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Clock:
    """A strictly increasing clock, so that timestamps can be used as sort keys."""

    def __init__(self, last_timestamp: int) -> None:
        self._last_timestamp = last_timestamp

    def next_microseconds(self) -> int:
        """Return the next timestamp, in microseconds since the epoch."""
        self._last_timestamp = max(self._last_timestamp + 1, time.time_ns() // 1000)
        return self._last_timestamp

    def next_timestamp(self) -> str:
        return format_timestamp(self.next_microseconds())


def format_timestamp(microseconds: int) -> str:
    date_time = EPOCH + timedelta(microseconds=microseconds)
    return date_time.isoformat(timespec="microseconds").replace("+00:00", "Z")


def to_microseconds(date_time: datetime) -> int:
    return (date_time.replace(tzinfo=date_time.tzinfo or UTC) - EPOCH) // timedelta(microseconds=1)
