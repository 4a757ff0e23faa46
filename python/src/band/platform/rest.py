"""The platform's REST API."""

import asyncio
import time
from collections.abc import AsyncIterator, Mapping
from typing import Any, Literal, Self
from urllib.parse import quote, urlencode

import httpx

from band.config import resolve_urls
from band.config.connection import check_local_key
from band.errors import BandConnectionError, UnknownOutcomeError
from band.generated import texts
from band.generated.version import __version__
from band.platform.connections import Connections
from band.platform.outage import Outage
from band.platform.request_redaction import redact_request
from band.platform.responses import create_response_error
from band.protocol.backoff import generate_backoff_delays
from band.protocol.held_secrets import hold_secret
from band.protocol.truncation import to_json

USER_AGENT = f"band-sdk-python/{__version__}"
PAGE_SIZE = 100
REQUEST_TIMEOUT_SECONDS = 15.0
TRANSFER_TIMEOUT_SECONDS = 600.0
MAX_CONCURRENT_PAGES = 8

Json = dict[str, Any]

_CONNECT_ERRORS = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


def drop_none_values(values: Mapping[str, Any]) -> Json:
    """Return `values` without None values: the platform rejects null in some optional fields."""
    return {key: value for key, value in values.items() if value is not None}


class AsyncRestClient:
    """Calls the Agent API (`/agent/...`) or, with a user's key, the Human API (`/me/...`).

    A request that was never sent, or that is `repeatable`, is retried for `retry_timeout`
    seconds. Any other request with no response raises `UnknownOutcomeError`.
    """

    def __init__(
        self,
        api_key: str,
        base_url: str | None = None,
        *,
        timeout: float = REQUEST_TIMEOUT_SECONDS,
        retry_timeout: float = 10.0,
    ) -> None:
        hold_secret(api_key)
        self.base_url = resolve_urls(base_url)[0]
        check_local_key(api_key, self.base_url)
        self.timeout = timeout
        self.retry_timeout = retry_timeout
        self.retry_proxy_errors = False
        """Whether to treat a non-JSON 403 or 404 as an outage instead of a wrong `base_url`."""
        self.outage = Outage(f"The platform at {self.base_url}")
        self._headers = httpx.Headers(
            {"x-api-key": api_key, "user-agent": USER_AGENT, "content-type": "application/json"}
        )
        self._connections = Connections(httpx.URL(self.base_url))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._connections.close()

    async def get(self, path: str, /, **query: object) -> Json:
        """Return the parsed response body, including `data` and `metadata`."""
        return _parse_json(await self.request("GET", path, query=query, repeatable=True))

    async def write(
        self, method: str, path: str, body: Json | None = None, *, repeatable: bool = False
    ) -> Any:
        """Send a write request. Return the response's `data`, or None for HTTP 204."""
        content = b"" if body is None else to_json(body).encode(errors="replace")
        response = await self.request(method, path, content=content, repeatable=repeatable)
        return _parse_json(response).get("data")

    async def post(self, path: str, body: Json | None = None, *, repeatable: bool = False) -> Any:
        return await self.write("POST", path, body, repeatable=repeatable)

    async def iter_pages(
        self, path: str, /, cursor: str | None = None, **query: object
    ) -> AsyncIterator[tuple[str | None, list[Json]]]:
        """Yield `(cursor, rows)` for each page of a cursor-paginated list."""
        while True:
            page = await self.get(path, cursor=cursor, limit=PAGE_SIZE, **query)
            yield cursor, page["data"]
            cursor = (page.get("metadata") or page.get("meta") or {}).get("next_cursor")
            if not cursor:
                return

    async def list_all(self, path: str, /, **query: object) -> list[Json]:
        """Return all rows of a list paginated by number. Page 1 provides `total_pages`."""
        semaphore = asyncio.Semaphore(MAX_CONCURRENT_PAGES)

        async def fetch_page(page_number: int) -> Json:
            async with semaphore:
                return await self.get(path, page=page_number, page_size=PAGE_SIZE, **query)

        first_page = await fetch_page(1)
        page_count = (first_page.get("metadata") or {}).get("total_pages") or 1
        remaining_pages = await asyncio.gather(*map(fetch_page, range(2, page_count + 1)))
        return list(
            {
                row["id"]: row for page in (first_page, *remaining_pages) for row in page["data"]
            }.values()
        )

    async def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, object] | None = None,
        content: bytes = b"",
        headers: Mapping[str, str] | None = None,
        repeatable: bool = False,
        timeout: float | None = None,
        retry_timeout: float | None = None,
        expected_content: Literal["json", "bytes"] = "json",
    ) -> httpx.Response:
        """Return a successful response or raise `BandError`. `path` is relative to `/api/v1`."""
        query_string = urlencode(drop_none_values(query or {}))
        request_target = (
            f"/api/v1{quote(path, safe='/%')}{'?' if query_string else ''}{query_string}"
        )
        all_headers = {**self._headers, **headers} if headers else self._headers
        request = self._connections.build_request(
            method, *redact_request(request_target, all_headers, content)
        )
        retry_deadline = time.monotonic() + (
            self.retry_timeout if retry_timeout is None else retry_timeout
        )
        backoff_delays = generate_backoff_delays()
        while True:
            try:
                response = await self._send_request(request, timeout or self.timeout)
                self._check_response(response, path, expected_content)
                return response
            except BandConnectionError as error:
                self.outage.begin(str(error))
                if isinstance(error, UnknownOutcomeError) and not repeatable:
                    raise UnknownOutcomeError(
                        texts.OUTCOME_NOT_KNOWN, retry_after=error.retry_after
                    ) from error
                delay_seconds = next(backoff_delays) + (error.retry_after or 0)
                if time.monotonic() + delay_seconds > retry_deadline:
                    raise BandConnectionError(
                        f"{self.outage.last_error}.", retry_after=error.retry_after
                    ) from error
            await asyncio.sleep(delay_seconds)

    async def _send_request(self, request: httpx.Request, timeout: float) -> httpx.Response:
        try:
            return await self._connections.send_request(request, timeout)
        except _CONNECT_ERRORS as error:
            raise BandConnectionError(str(error) or "connection failed") from error
        except (httpx.RequestError, OSError) as error:
            raise UnknownOutcomeError(
                f"no HTTP response received ({type(error).__name__})"
            ) from error

    def _check_response(self, response: httpx.Response, path: str, expected_content: str) -> None:
        status_code = response.status_code
        is_json = "json" in response.headers.get("content-type", "")
        if status_code in (403, 404) and not is_json and self.retry_proxy_errors:
            raise BandConnectionError(f"a proxy returned HTTP {status_code} with a non-JSON body")
        if not response.is_success:
            error = create_response_error(response, path)
            if not isinstance(error, BandConnectionError):
                self.outage.end()
            raise error
        # A proxy may respond 200 with its own HTML page.
        if expected_content == "json" and not is_json and status_code != 204:
            raise UnknownOutcomeError(f"expected a JSON body in the HTTP {status_code} response")
        self.outage.end()


def _parse_json(response: httpx.Response) -> Json:
    return response.json() if response.content else {}
