"""Connect to a remote A2A agent and map its errors to turn errors."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import httpx

from band.errors import (
    BandConfigError,
    BandConnectionError,
    ProviderUnavailableError,
    TurnError,
    require_extra,
)
from band.generated import texts
from band.integrations.a2a.config import A2AAdapterConfig
from band.protocol.redaction import redact

with require_extra("a2a"):
    from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
    from a2a.client.errors import AgentCardResolutionError
    from a2a.types import AgentCard
    from a2a.utils.errors import A2AError

PROVIDER = "a2a"
HTTP_TIMEOUT = httpx.Timeout(10, read=300)
CARD_PATHS = (".well-known/agent-card.json", ".well-known/agent.json")
PROTOCOL_BINDINGS = ["JSONRPC", "HTTP+JSON"]
# Agent cards often contain the server's bind address instead of its public host.
BIND_HOSTS = ("localhost", "127.0.0.1", "::1", "0.0.0.0", "::")
# HTTP statuses of an outage: the request was not processed, and later requests would also fail.
UNAVAILABLE_STATUSES = (401, 403, 429, 503)


@asynccontextmanager
async def connect(config: A2AAdapterConfig) -> AsyncIterator[Client]:
    headers = config.auth.to_headers() if config.auth else {}
    # Each room's stream holds a connection for as long as its task runs.
    connection_limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
    async with httpx.AsyncClient(
        headers=headers,
        timeout=HTTP_TIMEOUT,
        limits=connection_limits,
        follow_redirects=False,  # On redirect, httpx strips only the Authorization header.
    ) as http_client:
        client_factory = ClientFactory(
            ClientConfig(
                config.streaming,
                httpx_client=http_client,
                supported_protocol_bindings=PROTOCOL_BINDINGS,
            )
        )
        card = await _fetch_card(http_client, config)
        if headers:
            _restrict_interfaces(card, config)
        try:
            client = client_factory.create(card)
        except ValueError:
            raise BandConfigError(
                "The agent card's `supported_interfaces` must include "
                f"{' or '.join(PROTOCOL_BINDINGS)}."
            ) from None
        yield client


def _restrict_interfaces(card: AgentCard, config: A2AAdapterConfig) -> None:
    """Remove the interfaces outside the configured origins, which must not receive `auth`."""
    remote_url = httpx.URL(config.remote_url)
    allowed_origins = {
        _get_origin(remote_url),
        _get_origin(httpx.URL(config.card_url or remote_url)),
    }
    allowed_interfaces, rejected_origins = [], []
    for interface in card.supported_interfaces:
        if interface.protocol_binding not in PROTOCOL_BINDINGS:
            continue
        try:
            url = httpx.URL(interface.url)
        except httpx.InvalidURL:
            rejected_origins.append("an invalid URL")
            continue
        if url.host in BIND_HOSTS and _get_origin(url) not in allowed_origins:
            target_url = url.copy_with(host=remote_url.host)
        else:
            target_url = url
        if _get_origin(target_url) in allowed_origins:
            interface.url = str(target_url)
            allowed_interfaces.append(interface)
        else:
            rejected_origins.append(_get_origin(url))
    if rejected_origins and not allowed_interfaces:
        raise BandConfigError(
            f"The agent card lists {rejected_origins[0]}, but auth is sent only to the origin of "
            f"remote_url, {_get_origin(remote_url)}. Fix the card's URL. If you trust that "
            "origin, set remote_url to it and card_url to the agent card's URL."
        )
    card.ClearField("supported_interfaces")
    card.supported_interfaces.extend(allowed_interfaces)


def _get_origin(url: httpx.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


async def _fetch_card(http_client: httpx.AsyncClient, config: A2AAdapterConfig) -> AgentCard:
    url = config.card_url or config.remote_url
    for path in [""] if config.card_url else CARD_PATHS:
        try:
            return await A2ACardResolver(http_client, url, path).get_agent_card(
                http_kwargs={"timeout": HTTP_TIMEOUT.connect}
            )
        except AgentCardResolutionError as error:
            last_error = error
            if error.status_code != 404:
                break
    reason = (
        f"HTTP {last_error.status_code}" if last_error.status_code else _get_cause_name(last_error)
    )
    raise BandConnectionError(
        f"Failed to fetch the A2A agent card from {redact(url)} ({reason}). "
        "Check remote_url and auth, or set card_url."
    )


@contextmanager
def translate_remote_errors(*, is_idempotent: bool) -> Iterator[None]:
    """Map `A2AError` to a turn error, or to an outage if a retry cannot duplicate remote work."""
    try:
        yield
    except A2AError as error:
        match cause := error.__cause__:
            case httpx.HTTPStatusError():
                status = cause.response.status_code
                is_outage = status in UNAVAILABLE_STATUSES or (is_idempotent and status >= 500)
                reason = f"HTTP {status}"
            case httpx.RequestError():
                was_never_sent = isinstance(cause, httpx.ConnectError | httpx.ConnectTimeout)
                is_outage, reason = is_idempotent or was_never_sent, _get_cause_name(error)
            case _:
                is_outage, reason = False, str(error)
        if is_outage:
            text = texts.a2a_unreachable(reason=reason)
            raise ProviderUnavailableError(text, provider=PROVIDER) from error
        text = texts.a2a_call_failed(reason=reason)
        raise TurnError(text, provider=PROVIDER, code=type(error).__name__) from error


def _get_cause_name(error: Exception) -> str:
    return type(error.__cause__ or error).__name__
