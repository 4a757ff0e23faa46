"""Converts framework exceptions, which may wrap provider exceptions, to turn errors."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from band.engines.provider_errors import provider_error
from band.errors import BandError, LimitError, TurnError
from band.generated import texts
from band.protocol.backoff import parse_retry_after

# Matched by class name because the libraries that define these exceptions are optional.
_CONNECTION_ERROR_NAMES = {
    "APIConnectionError",
    "ConnectionError",
    "TimeoutError",
    "TransportError",
}
_PROVIDER_MODULES = ("openai", "anthropic", "google.genai", "litellm", "azure", "botocore")


@asynccontextmanager
async def enforce_timeout(
    provider: str, setting_name: str, timeout_seconds: float
) -> AsyncIterator[None]:
    """Raise a `LimitError` that names `setting_name` if the block exceeds `timeout_seconds`."""
    try:
        async with asyncio.timeout(timeout_seconds):
            yield
    except TimeoutError:
        text = texts.framework_timed_out(seconds=f"{timeout_seconds:g}", setting=setting_name)
        raise LimitError(text, provider=provider, code="timeout") from None


@contextmanager
def convert_provider_errors(provider: str) -> Iterator[None]:
    """Convert provider exceptions, for a framework that does not identify model call failures.

    A timeout in user code propagates unchanged: as an outage, it would pause the room indefinitely.
    """
    try:
        yield
    except BandError:
        raise
    except Exception as error:
        for cause in _iter_causes(error):
            is_provider_error = type(cause).__module__.startswith(_PROVIDER_MODULES)
            if is_provider_error and (turn_error := convert_model_error(provider, cause)):
                raise turn_error from error
        raise


def convert_model_error(provider: str, error: BaseException) -> TurnError | None:
    """Return the `TurnError` for a failed model call, or None if the provider did not cause it."""
    cause_chain = list(_iter_causes(error))
    message = " ".join(dict.fromkeys(map(str, cause_chain)))
    # Check the innermost cause first: a wrapper exception may have a synthetic status code.
    for cause in reversed(cause_chain):
        if status := _get_status_code(cause):
            headers = getattr(getattr(cause, "response", None), "headers", None) or {}
            return provider_error(
                provider, status, message, parse_retry_after(headers, time.time())
            )
        if any(
            error_class.__name__ in _CONNECTION_ERROR_NAMES for error_class in type(cause).__mro__
        ):
            return provider_error(provider, None, message)
    return None


def _iter_causes(error: BaseException | None) -> Iterator[BaseException]:
    visited_ids = set()
    while error is not None and id(error) not in visited_ids:
        visited_ids.add(id(error))
        yield error
        if isinstance(error, BaseExceptionGroup):  # All fallback models failed.
            error = error.exceptions[-1]
        else:
            error = error.__cause__ or error.__context__


def _get_status_code(error: BaseException) -> int | None:
    match vars(error):
        case {"status_code": 200}:  # The response stream failed after the headers.
            return 500
        case (
            {"status_code": int(status)}
            | {"code": int(status)}
            | {"response": {"ResponseMetadata": {"HTTPStatusCode": int(status)}}}
        ) if 400 <= status < 600:
            return status
    return None
