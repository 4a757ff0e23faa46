"""Logs an outage once when it starts and once when it ends, not on each retry."""

import logging
import math
import time

logger = logging.getLogger(__name__)


# Without a cooldown, one failing endpoint among healthy ones would log an outage on each retry.
LOG_COOLDOWN_SECONDS = 10.0


class Outage:
    def __init__(self, service_name: str) -> None:
        self._service_name = service_name
        self._started_at: float | None = None
        self._is_logged = False
        self._cooldown_deadline = -math.inf
        self.last_error: str | None = None

    @property
    def is_ongoing(self) -> bool:
        return self._started_at is not None

    def begin(self, reason: str) -> None:
        self.last_error = f"{self._service_name} is unavailable: {reason}"
        if self._started_at is None:
            self._started_at = time.monotonic()
        if not self._is_logged and time.monotonic() >= self._cooldown_deadline:
            self._is_logged = True
            logger.warning("%s. Retrying until it recovers.", self.last_error)

    def end(self) -> None:
        if self._started_at is not None and self._is_logged:
            logger.warning(
                "%s recovered after %.1f s.",
                self._service_name,
                time.monotonic() - self._started_at,
            )
            self._cooldown_deadline = time.monotonic() + LOG_COOLDOWN_SECONDS
        self._started_at, self._is_logged = None, False
