"""The ASGI application: request validation, fault injection and dispatch."""

import asyncio
import logging
import re
from contextlib import nullcontext, suppress

from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send
from starlette.websockets import WebSocket, WebSocketDisconnect

from band.local import api
from band.local.network import Link
from band.local.page import Page
from band.local.rules import RequestAbortedError, Rules
from band.local.sockets import Sockets
from band.local.store import Account, Store
from band.local.wire import (
    SOCKET_PATH,
    ApiError,
    RequestRecord,
    create_forbidden_error,
    create_not_found_error,
    decode_json,
)

logger = logging.getLogger("band.local")

LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
# Above this size, copying the body into one buffer with the headers costs more than two writes.
MAX_JOINED_BYTES = 256 * 1024


class Application:
    """Serves the REST API, the WebSocket endpoint and the web UI."""

    def __init__(self, store: Store, rules: Rules, sockets: Sockets, max_requests: int) -> None:
        self.requests: list[RequestRecord] = []
        self.page = Page()
        self._store = store
        self._rules = rules
        self._sockets = sockets
        self._max_requests = max_requests

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        link: Link = scope["state"]["link"]
        try:
            if scope["type"] != "http":
                await self._handle_upgrade(WebSocket(scope, receive, send), link)
            elif scope["path"].startswith("/api/"):
                response = await self._handle_api_request(Request(scope, receive), link)
                is_small = len(response.body) <= MAX_JOINED_BYTES
                with link.coalesce_writes() if is_small else nullcontext():
                    await response(scope, receive, send)
            else:
                await self._handle_page_request(Request(scope, receive))(scope, receive, send)
        except (RequestAbortedError, ClientDisconnect, WebSocketDisconnect, asyncio.CancelledError):
            # Only `Listener` cancels a request. uvicorn logs an error if a request ends without a
            # response, unless it has already received `connection_lost`.
            link.reset()
            with suppress(asyncio.CancelledError):
                await link.loss_delivered.wait()

    async def _handle_api_request(self, request: Request, link: Link) -> Response:
        caller = self._authenticate_request(request)
        request_record = _create_record(request, caller)
        self._log_request(request_record)
        try:
            _check_host_and_origin(request)
            route, path_parameters = api.find_route(request_record.method, request_record.path)
            caller = route.authorize_caller(caller, self._store)
            content = await _read_body(request, route.max_bytes)
            if not route.is_binary_upload:
                with suppress(ValueError):
                    request_record.body = decode_json(content)
            call = api.Call(
                self._store, caller, request_record, path_parameters, request.headers, content
            )
            response = await self._inject_faults(request_record, link, after=False)
            if response is None:
                response = self._run_handler(route, call)
                response = await self._inject_faults(request_record, link, after=True) or response
        except ApiError as error:
            response = api.build_error_response(error)
        request_record.status = response.status_code
        self._store.hub.notify_change()
        return response

    def _handle_page_request(self, request: Request) -> Response:
        try:
            _check_host_and_origin(request)
            return self.page.build_response(request)
        except ApiError as error:
            return api.build_error_response(error)

    def _run_handler(self, route: api.Route, call: api.Call) -> Response:
        try:
            with self._store.transaction():
                return route.build_response(call)
        except ApiError as error:
            return api.build_error_response(error)
        except Exception:
            logger.exception("%s %s failed", call.request.method, call.request.path)
            internal_error = ApiError(
                500, "internal_error", "The local platform failed; see its log"
            )
            return api.build_error_response(internal_error)

    async def _handle_upgrade(self, websocket: WebSocket, link: Link) -> None:
        account = self._sockets.authenticate_socket(websocket)
        try:
            _check_host_and_origin(websocket)
            if websocket.scope["path"] != SOCKET_PATH:
                raise create_not_found_error("Socket")
            if response := await self._inject_faults(
                _create_record(websocket, account), link, after=False
            ):
                await websocket.send_denial_response(response)
            else:
                await self._sockets.serve_socket(websocket, account)
        except ApiError as error:
            await websocket.send_denial_response(api.build_error_response(error))

    async def _inject_faults(
        self, request_record: RequestRecord, link: Link, *, after: bool
    ) -> Response | None:
        if rule := self._rules.match_request(request_record, after=after):
            self._store.hub.notify_change()
            for step in rule.steps:
                if response := await step(request_record, link):
                    return response
        return None

    def _authenticate_request(self, request: Request) -> Account | None:
        if api_key := request.headers.get("x-api-key"):
            return self._store.accounts.find_by_key(api_key)
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        account = self._store.accounts.find_by_key(token)
        return account if account and not account.is_agent else None

    def _log_request(self, request_record: RequestRecord) -> None:
        self.requests.append(request_record)
        if len(self.requests) > self._max_requests:
            del self.requests[0]


def _create_record(connection: HTTPConnection, caller: Account | None) -> RequestRecord:
    scope = connection.scope
    query = dict(connection.query_params) if scope["query_string"] else {}
    caller_id = caller.id if caller else None
    return RequestRecord(scope.get("method", "GET"), scope["path"], query, caller_id=caller_id)


def _check_host_and_origin(connection: HTTPConnection) -> None:
    """Reject cross-site requests, which browsers allow to reach loopback addresses."""
    host = connection.headers.get("host", "")
    if not LOOPBACK_HOST.fullmatch(host):
        raise create_forbidden_error("The Host header must be 127.0.0.1 or localhost")
    if connection.headers.get("origin") not in (None, f"http://{host}"):
        raise create_forbidden_error("Cross-origin request rejected: Origin must match Host")


async def _read_body(request: Request, max_bytes: int) -> bytes:
    received_bytes = 0
    content_length = int(request.headers.get("content-length", 0))
    body_chunks = []
    async for chunk in request.stream():
        received_bytes += len(chunk)
        if max(received_bytes, content_length) > max_bytes:
            raise ApiError(
                413, "payload_too_large", f"The request body exceeds {max_bytes:,} bytes"
            )
        body_chunks.append(chunk)
    return b"".join(body_chunks)
