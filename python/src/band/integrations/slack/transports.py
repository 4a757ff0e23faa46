"""Slack's HTTP and Socket Mode transports. Both acknowledge an event before processing it."""

import json
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from contextlib import asynccontextmanager
from typing import Any

from slack_sdk.signature import SignatureVerifier
from slack_sdk.socket_mode.aiohttp import SocketModeClient
from slack_sdk.socket_mode.async_client import AsyncBaseSocketModeClient
from slack_sdk.socket_mode.request import SocketModeRequest
from slack_sdk.socket_mode.response import SocketModeResponse
from starlette.middleware import Middleware
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, Router

from band.integrations.slack.api import SlackApi
from band.integrations.slack.config import SlackApp

MAX_BODY_BYTES = 1024 * 1024

Accept = Callable[[str, Mapping[str, Any], bool], bool]
"""Called with the app slug, payload and retry flag. Returning False makes Slack redeliver."""


def create_events_router(apps: Iterable[SlackApp], accept_event: Accept) -> Router:
    return Router([_create_route(app, accept_event) for app in apps])


def _create_route(app: SlackApp, accept_event: Accept) -> Route:
    verifier = SignatureVerifier(app.signing_secret or "")

    async def handle_request(request: Request) -> Response:
        body = await request.body()
        if not verifier.is_valid_request(body, request.headers):
            return PlainTextResponse("The signature is invalid or over five minutes old.", 401)
        try:
            payload = json.loads(body)
        except (ValueError, RecursionError):
            payload = None
        if not isinstance(payload, dict):
            return PlainTextResponse("The body must be a JSON object.", 400)
        if payload.get("type") == "url_verification":
            return PlainTextResponse(str(payload.get("challenge", "")))
        if accept_event(app.slug, payload, "x-slack-retry-num" in request.headers):
            return Response()
        return PlainTextResponse("The agent is not running, or its queue is full.", 503)

    body_limit_middleware = Middleware(RequestBodyLimitMiddleware, MAX_BODY_BYTES)
    return Route(
        f"/{app.slug}/events", handle_request, methods=["POST"], middleware=[body_limit_middleware]
    )


@asynccontextmanager
async def connect_socket_mode(api: SlackApi, accept_event: Accept) -> AsyncIterator[None]:
    """Keep an app's Socket Mode connection open. The Slack client handles reconnection."""

    async def handle_request(client: AsyncBaseSocketModeClient, request: SocketModeRequest) -> None:
        is_event = request.type == "events_api"
        if not is_event or accept_event(api.app.slug, request.payload, bool(request.retry_attempt)):
            await client.send_socket_mode_response(SocketModeResponse(request.envelope_id))

    token = api.app.app_token or ""
    # Validate the token here, because the client would retry a rejected token indefinitely.
    connection_response = await api.await_auth_response(
        "app_token", api.client.apps_connections_open(app_token=token)
    )
    socket = SocketModeClient(token, web_client=api.client)
    socket.wss_uri = connection_response["url"]
    socket.socket_mode_request_listeners.append(handle_request)
    try:
        await socket.connect()  # type: ignore[no-untyped-call]
        yield
    finally:
        await socket.close()  # type: ignore[no-untyped-call]
