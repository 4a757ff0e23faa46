"""A pool of keep-alive HTTP connections to one origin."""

import asyncio
import ssl
from collections.abc import Mapping
from urllib.request import getproxies, proxy_bypass

import httpx

from band.config.urls import is_loopback

MAX_CONNECTIONS = 64
# Servers and proxies commonly drop a connection that has been idle for a minute.
KEEP_ALIVE_SECONDS = 55.0


class Connections:
    """A stack of one-connection httpx transports.

    httpx's own pool scans every connection and waiter on each request, which costs several times
    the request once a hundred rooms are busy. A stack also reuses the most recent connection first.
    """

    def __init__(self, origin: httpx.URL) -> None:
        # A proxy cannot reach a loopback `origin` and must not receive its API key.
        is_direct = is_loopback(origin.host) or proxy_bypass(origin.netloc.decode())
        proxy_url_by_scheme = {} if is_direct else getproxies()
        proxy_url = proxy_url_by_scheme.get(origin.scheme) or proxy_url_by_scheme.get("all")
        self._proxy_url = (
            f"http://{proxy_url}" if proxy_url and "://" not in proxy_url else proxy_url
        )
        self._origin_url = origin
        # A plain HTTP proxy requires an absolute URL (RFC 9112, 3.2.2).
        is_forwarded = proxy_url and origin.scheme == "http"
        self._target_prefix = (str(origin) if is_forwarded else origin.raw_path.decode()).rstrip(
            "/"
        )
        # Loading certificate authorities takes tens of milliseconds, so skip it for plain HTTP.
        self._ssl_context = (
            httpx.create_ssl_context()
            if origin.scheme == "https"
            else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        )
        self._transports: list[httpx.AsyncHTTPTransport] = []
        self._idle_transports: list[httpx.AsyncHTTPTransport] = []
        self._semaphore = asyncio.Semaphore(MAX_CONNECTIONS)

    def build_request(
        self, method: str, request_target: str, headers: Mapping[str, str], content: bytes
    ) -> httpx.Request:
        """Build a request for an encoded path and query. URL parsing would add 10% to the cost."""
        request_extensions = {"target": (self._target_prefix + request_target).encode()}
        return httpx.Request(
            method,
            self._origin_url,
            headers=headers,
            content=content,
            extensions=request_extensions,
        )

    async def send_request(self, request: httpx.Request, timeout: float) -> httpx.Response:
        """Send `request` and read the response body. `timeout` excludes the wait for the pool."""
        # A shorter connect timeout distinguishes an unsent request from one with no response.
        request.extensions["timeout"] = {"connect": timeout / 2}
        async with self._semaphore:
            transport = (
                self._idle_transports.pop() if self._idle_transports else self._create_transport()
            )
            try:
                async with asyncio.timeout(timeout):
                    response = await transport.handle_async_request(request)
                    await response.aread()
                    return response
            finally:
                self._idle_transports.append(transport)

    def _create_transport(self) -> httpx.AsyncHTTPTransport:
        pool_limits = httpx.Limits(max_connections=None, keepalive_expiry=KEEP_ALIVE_SECONDS)
        self._transports.append(
            httpx.AsyncHTTPTransport(self._ssl_context, limits=pool_limits, proxy=self._proxy_url)
        )
        return self._transports[-1]

    async def close(self) -> None:
        for transport in self._transports:
            await transport.aclose()
