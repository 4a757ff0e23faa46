"""A turn's time limit."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class TurnClock:
    """Calls `on_expiry` once it has run for `seconds`, pauses aside. None never expires."""

    def __init__(self, seconds: float | None, on_expiry: Callable[[], None]) -> None:
        self._remaining = seconds
        self._on_expiry = on_expiry
        self._timer: asyncio.TimerHandle | None = None
        self._pauses = 0

    def __enter__(self) -> None:
        if self._remaining is not None:
            self._timer = asyncio.get_running_loop().call_later(self._remaining, self._on_expiry)

    def __exit__(self, *exception: object) -> None:
        self._halt()
        self._remaining = None

    @contextmanager
    def paused(self) -> Iterator[None]:
        self._pauses += 1
        self._halt()
        try:
            yield
        finally:
            self._pauses -= 1
            if not self._pauses:
                self.__enter__()

    def _halt(self) -> None:
        if self._timer:
            self._remaining = self._timer.when() - asyncio.get_running_loop().time()
            self._timer.cancel()
            self._timer = None
