"""A Slack Web API client for one app."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from copy import copy
from functools import partial
from typing import Any
from uuid import uuid4

from aiohttp import ClientError, ClientSession, ClientTimeout
from slack_sdk.errors import SlackApiError
from slack_sdk.http_retry.builtin_async_handlers import AsyncRateLimitErrorRetryHandler
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse

from band.errors import BandConfigError, BandToolError
from band.generated import texts
from band.integrations.slack.config import SlackApp
from band.integrations.slack.events import SlackMessage, SlackSessionState, build_post_metadata

logger = logging.getLogger(__name__)

WebClientFactory = Callable[[SlackApp], AsyncWebClient]

RATE_LIMIT_RETRIES = 10
# The timeout for reading a thread. On timeout, the turn runs without thread history.
READ_TIMEOUT_SECONDS = 10.0
MAX_THREAD_MESSAGES = 1000
MAX_CACHED_NAMES = 10_000
# The delay before each search of the thread for a post whose outcome is unknown.
CONFIRM_DELAYS_SECONDS = (2, 4, 8, 16, 32)
# Slack error codes that can mean partial success: https://docs.slack.dev/apis/web-api
_SERVER_ERROR_CODES = ("fatal_error", "internal_error", "service_unavailable")


class SlackError(BandToolError):
    """Slack returned `ok: false` or was unreachable."""

    def __init__(self, reason: str) -> None:
        super().__init__(texts.slack_rejected(reason=reason))
        self.reason = reason


class SlackUnknownOutcomeError(SlackError):
    """The call's outcome is unknown, and a retry may succeed."""


async def await_response(request: Awaitable[AsyncSlackResponse]) -> AsyncSlackResponse:
    """Await `request`. On failure, raise `SlackError` without request or response content."""
    try:
        return await request
    except SlackApiError as error:
        response_body = getattr(error.response, "data", None)
        code = response_body.get("error") if isinstance(response_body, dict) else None
        if code and code not in _SERVER_ERROR_CODES:
            raise SlackError(str(code)) from None
        raise SlackUnknownOutcomeError(code or "invalid_response") from None
    except (ClientError, TimeoutError) as error:
        raise SlackUnknownOutcomeError(type(error).__name__) from None


class SlackApi:
    def __init__(self, app: SlackApp, client_factory: WebClientFactory | None) -> None:
        self.app = app
        self.client = client_factory(app) if client_factory else AsyncWebClient(app.bot_token)
        self._on_rate_limit = AsyncRateLimitErrorRetryHandler(RATE_LIMIT_RETRIES)
        self.client.retry_handlers = [*self.client.retry_handlers, self._on_rate_limit]
        self.bot_user_id = ""
        self._names_by_id: dict[str, dict[str, Any]] = {}

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[None]:
        """Validate the token and open a shared HTTP session, so that calls reuse connections."""
        original_session = self.client.session
        async with ClientSession(timeout=ClientTimeout(self.client.timeout)) as session:
            self.client.session = original_session or session
            try:
                auth_response = await self.await_auth_response("bot_token", self.client.auth_test())
                self.bot_user_id = auth_response["user_id"]
                yield
            finally:
                self.client.session = original_session

    async def await_auth_response(
        self, token_name: str, request: Awaitable[AsyncSlackResponse]
    ) -> AsyncSlackResponse:
        try:
            return await await_response(request)
        except SlackError as error:
            raise BandConfigError(
                f"Slack app {self.app.slug} failed to authenticate: {error.reason}. "
                f"Check its {token_name}, and the network connection to Slack."
            ) from None

    async def post_message(
        self,
        thread: SlackSessionState,
        text: str,
        *,
        reply_to_ts: str | None = None,
        **options: Any,
    ) -> str:
        """Post mrkdwn in a thread once, and return its timestamp.

        Slack has no idempotency key, so each post carries an id by which it can be found.
        """
        metadata = build_post_metadata(uuid4().hex, reply_to_ts)
        send_post = partial(self._call_post_message, thread, text, metadata=metadata, **options)
        with suppress(SlackUnknownOutcomeError):
            return await send_post()
        for delay_seconds in CONFIRM_DELAYS_SECONDS:
            await asyncio.sleep(delay_seconds)
            try:
                return await self._find_post(thread, metadata) or await send_post()
            except SlackError as error:
                reason = error.reason
                if not isinstance(error, SlackUnknownOutcomeError):
                    break
        raise SlackError(texts.slack_unconfirmed(reason=reason))

    async def set_status(self, thread: SlackSessionState, status: str) -> None:
        with suppress(SlackError):  # `setStatus` fails unless the app is declared as an agent.
            await await_response(
                self.client.agents_sessions_setStatus(
                    channel_id=thread.channel_id, thread_ts=thread.thread_ts, status=status
                )
            )

    async def fetch_replies(
        self, thread: SlackSessionState, after_ts: str | None
    ) -> list[SlackMessage]:
        """Return one page of `thread`, oldest first, or an empty list on failure."""
        try:
            page = await await_response(self._fetch_page(thread, oldest=after_ts))
        except SlackError as error:
            logger.warning("Failed to read Slack thread %s: %s", thread.thread_ts, error.reason)
            return []
        return [SlackMessage.model_validate(row) for row in page["messages"]]

    async def fetch_names(self, entity_type: str, id: str) -> dict[str, Any]:
        """Return the names of a "user" or "channel" (`entity_type`), or `{}` on failure."""
        if id not in self._names_by_id:
            if len(self._names_by_id) >= MAX_CACHED_NAMES:
                self._names_by_id.clear()
            method = "users.info" if entity_type == "user" else "conversations.info"
            request = self.client.api_call(method, http_verb="GET", params={entity_type: id})
            with suppress(SlackError):
                entity = (await await_response(asyncio.wait_for(request, READ_TIMEOUT_SECONDS)))[
                    entity_type
                ]
                self._names_by_id[id] = {
                    field_name: entity.get(field_name) for field_name in ("name", "real_name")
                }
        return self._names_by_id.get(id, {})

    async def _call_post_message(
        self, thread_key: SlackSessionState, text: str, **options: Any
    ) -> str:
        # Other `slack_sdk` handlers retry after a connection error, which could duplicate the post.
        client = copy(self.client)
        client.retry_handlers = [self._on_rate_limit]
        request = client.chat_postMessage(
            channel=thread_key.channel_id,
            thread_ts=thread_key.thread_ts,
            text=text,
            # Disable unfurling, which would make Slack fetch any URL in model output.
            unfurl_links=False,
            unfurl_media=False,
            **options,
        )
        return str((await await_response(request))["ts"])

    async def _find_post(
        self, thread_key: SlackSessionState, metadata: dict[str, Any]
    ) -> str | None:
        cursor = None
        while True:
            page = await await_response(self._fetch_page(thread_key, cursor=cursor))
            for row in page["messages"]:
                if row.get("metadata") == metadata:
                    return str(row["ts"])
            if not (cursor := (page.get("response_metadata") or {}).get("next_cursor")):
                return None

    def _fetch_page(
        self, thread_key: SlackSessionState, **options: Any
    ) -> Awaitable[AsyncSlackResponse]:
        request = self.client.conversations_replies(
            channel=thread_key.channel_id,
            ts=thread_key.thread_ts,
            limit=MAX_THREAD_MESSAGES,
            include_all_metadata=True,
            **options,
        )
        return asyncio.wait_for(request, READ_TIMEOUT_SECONDS)
