"""MCP over streamable HTTP. A request's bearer token identifies its room."""

from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from hashlib import sha256
from secrets import token_urlsafe

from band.engines.mcp.server import Context, ToolSource, build_server
from band.errors import require_extra
from band.protocol.held_secrets import hold_secret, release_secret

with require_extra("mcp"):
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
    from starlette.types import Receive, Scope, Send

    from band.engines.listener import (
        MAX_BODY_BYTES,
        create_unauthorized_response,
        get_bearer_token,
        serve_app,
    )

_ENDPOINT_SCOPE_KEY = "band.endpoint"


@dataclass(frozen=True)
class Endpoint:
    """The URL and bearer token for one room's tools."""

    url: str
    token: str = field(repr=False)
    source: ToolSource = field(repr=False)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"}


class RoomEndpoints:
    """One loopback server for all of an agent's rooms. `serve_rooms` opens it."""

    def __init__(self) -> None:
        self.url = ""
        # Keyed by token digest, to prevent timing attacks on the lookup.
        self._endpoints_by_digest: dict[bytes, Endpoint] = {}
        # In stateless mode, a request can access only the tool source of its token.
        self._session_manager = StreamableHTTPSessionManager(
            build_server(_get_source),
            json_response=True,
            stateless=True,
            max_request_body_size=MAX_BODY_BYTES,
        )

    @contextmanager
    def open(self, source: ToolSource) -> Iterator[Endpoint]:
        """Yield an endpoint for `source` with a new token, which is revoked on exit."""
        token = token_urlsafe(32)
        hold_secret(token)
        endpoint = self._endpoints_by_digest[_hash_token(token)] = Endpoint(self.url, token, source)
        try:
            yield endpoint
        finally:
            del self._endpoints_by_digest[_hash_token(token)]
            release_secret(token)

    async def _handle_request(self, scope: Scope, receive: Receive, send: Send) -> None:
        endpoint = self._endpoints_by_digest.get(_hash_token(get_bearer_token(scope)))
        handler = (
            create_unauthorized_response()
            if endpoint is None
            else self._session_manager.handle_request
        )
        await handler({**scope, _ENDPOINT_SCOPE_KEY: endpoint}, receive, send)


@asynccontextmanager
async def serve_rooms() -> AsyncIterator[RoomEndpoints]:
    endpoints = RoomEndpoints()
    async with serve_app(endpoints._handle_request) as address, endpoints._session_manager.run():
        endpoints.url = f"{address.url}/mcp"
        yield endpoints


def _get_source(context: Context) -> ToolSource:
    assert context.request is not None
    endpoint: Endpoint = context.request.scope[_ENDPOINT_SCOPE_KEY]
    return endpoint.source


def _hash_token(token: str) -> bytes:
    return sha256(token.encode()).digest()
