"""Serves an ASGI app on the running event loop, with bearer token, Host and Origin checks."""

import socket
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from hmac import compare_digest
from urllib.parse import urlsplit

import uvicorn
from starlette.datastructures import Headers
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from band.config.urls import is_loopback
from band.errors import BandConfigError, ConfigValueError
from band.protocol.held_secrets import hold_secret

LOOPBACK = "127.0.0.1"
MAX_BODY_BYTES = 8 * 1024 * 1024
SHUTDOWN_SECONDS = 2


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"http://{host}:{self.port}"


def get_bearer_token(scope: Scope) -> str:
    """Return the token of a request's `Authorization` header, or an empty string."""
    scheme, _, token = Headers(scope=scope).get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def create_unauthorized_response() -> JSONResponse:
    error = {"error": "Send this server's token as `Authorization: Bearer <token>`."}
    return JSONResponse(error, 401, {"WWW-Authenticate": "Bearer"})


@asynccontextmanager
async def serve_app(
    app: ASGIApp,
    *,
    host: str = LOOPBACK,
    port: int = 0,
    token: str | Sequence[str] | None = None,
    public_urls: Iterable[str] = (),
    max_body_bytes: int = MAX_BODY_BYTES,
) -> AsyncIterator[Address]:
    """Serve `app` within this block, without lifespan events or signal handlers.

    Args:
        port: 0 selects a free port.
        token: The bearer token that every request must include, or a list of accepted tokens.
            Required unless `host` is loopback.
        public_urls: Other addresses that reach this server, such as a proxy's.
    """
    accepted_tokens = [
        accepted_token
        for accepted_token in ([token] if isinstance(token, str) else token or ())
        if accepted_token
    ]
    if not accepted_tokens and not is_loopback(host):
        raise ConfigValueError(
            f"host {host!r} is not a loopback address, so it requires authentication. "
            f"Set `token`, or listen on {LOOPBACK}."
        )
    for accepted_token in accepted_tokens:
        hold_secret(accepted_token)
    with _bind_socket(host, port) as server_socket:
        limited_app = RequestBodyLimitMiddleware(app, max_body_bytes)
        config = uvicorn.Config(
            _AccessMiddleware(
                limited_app, accepted_tokens, public_urls, checks_host=is_loopback(host)
            ),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        # Run the steps of `Server.serve`, without its signal handlers and its polling loop.
        config.load()
        server = uvicorn.Server(config)
        server.lifespan = config.lifespan_class(config)
        await server.startup([server_socket])
        try:
            yield Address(host, server_socket.getsockname()[1])
        finally:
            await server.shutdown()


def _bind_socket(host: str, port: int) -> socket.socket:
    address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        server_socket = socket.create_server((host, port), family=address_family)
    except (OSError, OverflowError) as error:
        raise BandConfigError(
            f"Cannot listen on {host}, port {port}: {error}. "
            "Set `port` to an unused port, or to 0 for an ephemeral port."
        ) from error
    # Connections inherit TCP_NODELAY. Without it, a response body waits for the headers' ACK.
    server_socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return server_socket


class _AccessMiddleware:
    """Checks Host, Origin and token. A web page can reach loopback, also by DNS rebinding."""

    def __init__(
        self, app: ASGIApp, tokens: list[str], public_urls: Iterable[str], *, checks_host: bool
    ) -> None:
        self._app = app
        self._encoded_tokens = [token.encode() for token in tokens]
        self._public_urls = [urlsplit(url.lower()) for url in public_urls]
        self._checks_host = checks_host

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._check_request(scope) or self._app)(scope, receive, send)

    def _check_request(self, scope: Scope) -> JSONResponse | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        if self._checks_host and not self._is_allowed_host(host):
            return JSONResponse({"error": "The Host header is not allowed."}, 403)
        allowed_origins = {
            f"http://{host}",
            *(f"{url.scheme}://{url.netloc}" for url in self._public_urls),
        }
        if "origin" in headers and headers["origin"].lower() not in allowed_origins:
            return JSONResponse({"error": "Cross-origin requests are not allowed."}, 403)
        request_token = get_bearer_token(scope).encode()
        if self._encoded_tokens and not any(
            compare_digest(request_token, token) for token in self._encoded_tokens
        ):
            return create_unauthorized_response()
        return None

    def _is_allowed_host(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        return is_loopback(name) or any(name == url.hostname for url in self._public_urls)
