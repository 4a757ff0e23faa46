"""Script steps. A step defines one response: a part, a list of parts, or a function."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from band.testing.model.latch import Latch
from band.testing.model.request import ModelRequest, Usage

FailKind = Literal[
    "overloaded",
    "rate_limited",
    "out_of_credit",
    "bad_key",
    "unknown_model",
    "context_too_long",
    "server_error",
    "bad_request",
    "connection_reset",
]
STOP_KINDS = ("refusal", "length", "empty", "blocked")


@dataclass(frozen=True)
class Say:
    """A text part. A plain string is equivalent."""

    text: str


@dataclass(frozen=True)
class Think:
    """A reasoning part, rendered in the provider's format."""

    text: str


class Call:
    """A tool call. `name` may omit a prefix that the client added, such as `mcp__band__`."""

    def __init__(self, name: str, /, **arguments: object) -> None:
        self.name = name
        self.argument_text = json.dumps(arguments, ensure_ascii=False)

    @classmethod
    def raw(cls, name: str, argument_text: str) -> Self:
        """Return a call with the literal `argument_text`, which need not be valid JSON."""
        call = cls(name)
        call.argument_text = argument_text
        return call

    def __repr__(self) -> str:
        return f"Call({self.name!r}, {self.argument_text})"


@dataclass(frozen=True)
class Fail:
    """A provider error of type `kind`. After other parts, it aborts a stream midway."""

    kind: FailKind
    message: str | None = None
    retry_after: float | None = None

    def __post_init__(self) -> None:
        if self.kind not in get_args(FailKind):
            raise ValueError(f"Fail.kind must be one of {get_args(FailKind)}, not {self.kind!r}.")


@dataclass(frozen=True)
class Stop:
    """The stop reason of the response. With `native=True`, `kind` is provider-specific."""

    kind: str
    native: bool = False

    def __post_init__(self) -> None:
        if not self.native and self.kind not in STOP_KINDS:
            raise ValueError(
                f"Stop.kind must be one of {STOP_KINDS}, not {self.kind!r}. "
                "For a provider-specific stop reason, pass native=True."
            )


class Hang:
    """Blocks the response until `release()`, then sends the step's other parts or the next step."""

    def __init__(self) -> None:
        self._reached_latch = Latch()
        self._released_latch = Latch()
        self._abandoned_latch = Latch()

    def release(self) -> None:
        """Unblock the response. This method is thread-safe."""
        self._released_latch.open()

    async def reached(self) -> None:
        """Wait until a request is blocked on this `Hang`."""
        await self._reached_latch.wait()

    async def abandoned(self) -> None:
        """Wait until a client that is blocked on this `Hang` closes its connection."""
        await self._abandoned_latch.wait()

    async def wait_for_release(self) -> None:
        """Wait for `release()`. The server cancels this call when the client disconnects."""
        self._reached_latch.open()
        try:
            await self._released_latch.wait()
        except asyncio.CancelledError:
            self._abandoned_latch.open()
            raise


Part = str | Say | Think | Call | Fail | Stop | Hang | Usage
Responder = Callable[[ModelRequest], "Step | Awaitable[Step]"]
Step = Part | Sequence[Part] | Responder
