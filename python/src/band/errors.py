"""The SDK's exception hierarchy.

BandError
├── BandConfigError                 invalid configuration, detected at startup
│   ├── ConfigFileNotFoundError     also a FileNotFoundError
│   ├── ConfigValueError            also a ValueError
│   ├── ConfigSyntaxError           also a RuntimeError
│   ├── MissingExtraError           also an ImportError
│   ├── AuthenticationError         the platform rejected the API key
│   └── AgentAlreadyRunningError    another process has this agent id
├── BandConnectionError             the platform is unreachable or unavailable
│   └── UnknownOutcomeError         a write may or may not have been stored
├── BandApiError                    the platform rejected a request
├── BandToolError                   a tool failed; the text is safe to send to a model
│   ├── ToolArgumentsError          also a ValueError
│   ├── MentionError                also a ValueError
│   └── AskError                    `ask` received no answer
│       └── AskTimeoutError         also a TimeoutError
├── TurnError                       a turn failed; the text is safe to post in the room
│   ├── LimitError                  a step, time or exchange limit was reached
│   └── ProviderUnavailableError    provider outage; the room pauses and retries
└── RoomExecutionStoppedError       a user stopped the agent in this room
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager


class BandError(Exception):
    """The base class of every SDK exception."""


class BandConfigError(BandError):
    """The agent or adapter configuration is invalid."""


class ConfigFileNotFoundError(BandConfigError, FileNotFoundError):
    """A configuration file does not exist."""


class ConfigValueError(BandConfigError, ValueError):
    """A setting is missing or has an invalid value."""


class ConfigSyntaxError(BandConfigError, RuntimeError):
    """A configuration file cannot be decoded or parsed."""


class MissingExtraError(BandConfigError, ImportError):
    """An optional dependency is not installed."""


class AuthenticationError(BandConfigError):
    """The platform rejected the API key."""


class AgentAlreadyRunningError(BandConfigError):
    """Another process, on this host or another, is connected as this agent."""


class BandConnectionError(BandError):
    """The platform is unreachable or temporarily unavailable."""

    def __init__(self, message: str, *, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class UnknownOutcomeError(BandConnectionError):
    """A write request received no response, so it may or may not have been stored."""


class BandApiError(BandError):
    """The platform rejected a request with HTTP status `status_code`."""

    def __init__(
        self,
        message: str,
        *,
        status_code: int,
        code: str | None = None,
        details: Mapping[str, object] | None = None,
    ) -> None:
        super().__init__(message)
        self.status_code = status_code
        self.code = code
        self.details = details or {}


class BandToolError(BandError):
    """A tool failed. The message may be sent to the model and posted in the room."""


class ToolArgumentsError(BandToolError, ValueError):
    """A tool's arguments do not match its schema."""


class MentionError(BandToolError, ValueError):
    """A mention or a name matches no participant, or more than one."""


class AskError(BandToolError):
    """`ask` failed: the peer reported a failure or is not a valid recipient."""


class AskTimeoutError(AskError, TimeoutError):
    """The peer did not answer before the `ask` timeout."""


class TurnError(BandError):
    """Raised to fail a turn. Unlike other exceptions, the error message is posted in the room."""

    def __init__(
        self,
        message: str,
        *,
        provider: str | None = None,
        code: str | None = None,
        detail: object = None,
    ) -> None:
        super().__init__(message)
        self.provider = provider
        self.code = code
        self.detail = detail


class LimitError(TurnError):
    """The turn exceeded a configured limit. The error message names the setting."""


class ProviderUnavailableError(TurnError):
    """The model provider is down, rate-limited or rejects the key. The message is retried."""

    retry_after: float | None = None


class RoomExecutionStoppedError(BandError):
    """A user stopped the agent in `room_id`. Posts are rejected until the next play command."""

    def __init__(self, room_id: str) -> None:
        super().__init__(f"The agent is stopped in room {room_id}. Press play there to resume it.")
        self.room_id = room_id


# These extras' frameworks declare a maximum Python version, which pip enforces and uv ignores.
_EXTRAS_WITH_MAX_PYTHON_3_13 = ("crewai", "nooa", "parlant")


@contextmanager
def require_extra(extra: str) -> Iterator[None]:
    """Convert a `ModuleNotFoundError` to a `MissingExtraError` with `extra`'s install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        command = f'pip install "./python[{extra}]"'
        if extra in _EXTRAS_WITH_MAX_PYTHON_3_13:
            command = f"uv {command}, or with Python 3.13: {command}"
        raise MissingExtraError(
            f"The '{extra}' extra is required ({error.name} is not installed). "
            f"In your clone of the SDK, run: {command}"
        ) from error
