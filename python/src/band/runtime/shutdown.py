"""Stopping an agent when its process is asked to end."""

import asyncio
import signal
import sys
import threading
from collections.abc import Callable
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

from band.errors import BandError

if TYPE_CHECKING:
    from band.runtime.agent import Agent

SHUTDOWN_TIMEOUT_SECONDS = 30.0

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


class GracefulShutdown:
    """On SIGINT, SIGTERM or SIGHUP, gives running turns `timeout` seconds and stops the agent."""

    def __init__(
        self,
        agent: "Agent",
        timeout: float | None = SHUTDOWN_TIMEOUT_SECONDS,
        on_signal: Callable[[int], object] | None = None,
    ) -> None:
        self.agent = agent
        self.timeout = timeout
        self.on_signal = on_signal
        self._stopping: asyncio.Task[bool] | None = None

    async def __aenter__(self) -> Self:
        self.register_signals()
        return self

    async def __aexit__(self, *exception: object) -> None:
        try:
            if self._stopping:
                await self._stopping
        finally:
            self.unregister_signals()

    def register_signals(self) -> None:
        """Only the main thread can take signals; elsewhere this does nothing."""
        if threading.current_thread() is threading.main_thread() and self not in _listening:
            self._loop = asyncio.get_running_loop()
            if not _listening:
                _earlier_handlers.update({each: signal.signal(each, _notify) for each in _SIGNALS})
            _listening.append(self)

    def unregister_signals(self) -> None:
        if self in _listening:
            _listening.remove(self)
        while _earlier_handlers and not _listening:
            number, handler = _earlier_handlers.popitem()
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def _stop(self, number: int) -> None:
        if self._stopping is None or (self._stopping.done() and self.agent.is_running):
            self._stopping = asyncio.create_task(self.agent.stop(self.timeout))
            if self.on_signal:
                self.on_signal(number)


# A process has one handler per signal, and may run several agents.
_listening: list[GracefulShutdown] = []
_earlier_handlers: dict[int, Any] = {}


def _notify(number: int, frame: object) -> None:
    for shutdown in _listening:
        shutdown._loop.call_soon_threadsafe(shutdown._stop, number)


async def run_with_graceful_shutdown(
    agent: "Agent",
    timeout: float | None = SHUTDOWN_TIMEOUT_SECONDS,
    on_signal: Callable[[int], object] | None = None,
) -> None:
    async with GracefulShutdown(agent, timeout, on_signal):
        await agent.run(timeout, install_signal_handlers=False)


def end_with_one_line(error: BandError) -> None:
    """If nothing catches `error`, print its message alone: a traceback would bury it."""
    earlier_hook = sys.excepthook

    def hook(kind: type[BaseException], raised: BaseException, trace: TracebackType | None) -> None:
        if raised is error:
            print(f"{kind.__name__}: {error}", file=sys.stderr)
        else:
            earlier_hook(kind, raised, trace)

    sys.excepthook = hook
