"""A fake Slack server on loopback: the Web API, Socket Mode and signed event requests."""

import asyncio
import hashlib
import hmac
import itertools
import json
import time
from collections import defaultdict, deque

from aiohttp import ClientSession, TCPConnector, web
from slack_sdk.web.async_client import AsyncWebClient

BOT_USER_ID = "UBOT"
WAIT_SECONDS = 30


def build_credentials(slug):
    return {
        "slug": slug,
        "bot_token": f"xoxb-{slug}-0123456789",
        "signing_secret": f"{slug}-signing-0123456789",
        "app_token": f"xapp-{slug}-0123456789",
    }


def build_signed_headers(body, slug="dev", age_seconds=0):
    """Return headers per https://docs.slack.dev/authentication/verifying-requests-from-slack."""
    timestamp, signing_secret = (
        str(int(time.time()) - age_seconds),
        build_credentials(slug)["signing_secret"],
    )
    digest = hmac.new(
        signing_secret.encode(), f"v0:{timestamp}:".encode() + body, hashlib.sha256
    ).hexdigest()
    return {"X-Slack-Request-Timestamp": timestamp, "X-Slack-Signature": f"v0={digest}"}


class FakeSlack:
    def __init__(self, latency=0):
        self.latency = latency
        self.clock_skew = 0
        self.client_timeout = WAIT_SECONDS
        self.messages, self.calls, self.acknowledged_ids = [], [], set()
        self.queued_errors = defaultdict(deque)
        """The errors to return for the next calls, by API method."""
        self.post_faults = deque()
        """Queued `chat.postMessage` faults: whether to store the post, and the failure mode."""
        self.page_size = 1000
        self.sockets = {}
        self.events_url = None
        """The URL that receives events. If None, events use Socket Mode."""
        self._id_counter = itertools.count(1)
        self._last_microsecond = 0
        self._change_event = asyncio.Event()

    async def __aenter__(self):
        app = web.Application()
        app.router.add_route("*", "/api/{method}", self._handle_api_call)
        app.router.add_get("/socket/{slug}", self._handle_socket)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self._address = f"127.0.0.1:{self._runner.addresses[0][1]}"
        self.url = f"http://{self._address}/api/"
        self.http = ClientSession(connector=TCPConnector(limit=0))
        return self

    async def __aexit__(self, *exception_info):
        await self.http.close()
        await self._runner.cleanup()

    def create_client(self, app):
        return AsyncWebClient(app.bot_token, self.url, self.client_timeout)

    async def wait_until(self, condition):
        try:
            async with asyncio.timeout(WAIT_SECONDS):
                while not (result := condition()):
                    self._change_event.clear()
                    await self._change_event.wait()
        except TimeoutError:
            raise AssertionError(f"Timed out after {WAIT_SECONDS} s: {self.messages=}") from None
        return result

    def get_calls(self, method):
        return [arguments for name, arguments in self.calls if name == method]

    def get_posts(self, root):
        return [
            message
            for message in self.messages
            if message.get("thread_ts") == root["ts"] and message["user"] == BOT_USER_ID
        ]

    def get_replies(self, root):
        return [post["text"] for post in self.get_posts(root) if not post.get("blocks")]

    async def wait_for_reply(self, root, reply_count=1):
        await self.wait_until(lambda: len(self.get_replies(root)) >= reply_count)
        return self.get_replies(root)[reply_count - 1]

    def add_message(self, text, root=None, *, user="UANA", channel="C1", **fields):
        """Add a message to the workspace without sending an event."""
        message = {"type": "message", "ts": self._next_timestamp(), "user": user, "text": text}
        thread_fields = {"channel": root["channel"], "thread_ts": root["ts"]} if root else {}
        self.messages.append(message | {"channel": channel} | thread_fields | fields)
        return self.messages[-1]

    async def send_mention(self, text, root=None, *, slug="dev", **fields):
        message = self.add_message(f"<@{BOT_USER_ID}> {text}", root, **fields)
        await self.deliver_event(message | {"type": "app_mention"}, slug)
        return message

    async def send_direct_message(self, text, root=None, **fields):
        message = self.add_message(text, root, channel="D1", channel_type="im", **fields)
        await self.deliver_event(message)
        return message

    async def deliver_event(self, event, slug="dev", *, retry_count=0):
        """Send an event, and wait for its acknowledgement."""
        id = f"Ev{next(self._id_counter)}"
        payload = {"type": "event_callback", "team_id": "T1", "event_id": id, "event": event}
        if self.events_url is None:
            await self.send_envelope("events_api", payload, slug, retry_attempt=retry_count)
            return
        body = json.dumps(payload).encode()
        headers = build_signed_headers(body, slug) | (
            {"X-Slack-Retry-Num": str(retry_count)} if retry_count else {}
        )
        assert await self.post_event(body, headers, slug) == (200, "")

    async def post_event(self, body, headers, slug="dev"):
        url = f"{self.events_url}/{slug}/events"
        async with self.http.post(url, data=body, headers=headers) as response:
            return response.status, await response.text()

    async def send_envelope(self, envelope_type, payload, slug="dev", **fields):
        id = f"envelope-{next(self._id_counter)}"
        await self.wait_until(lambda: slug in self.sockets)
        envelope = {"type": envelope_type, "envelope_id": id, "payload": payload, **fields}
        await self.sockets[slug].send_json(envelope)
        await self.wait_until(lambda: id in self.acknowledged_ids)

    def _next_timestamp(self):
        now_microseconds = int((time.time() + self.clock_skew) * 1e6)
        self._last_microsecond = max(now_microseconds, self._last_microsecond + 1)
        return "{}.{:06}".format(*divmod(self._last_microsecond, 10**6))

    async def _handle_socket(self, request):
        socket, app_slug = web.WebSocketResponse(), request.match_info["slug"]
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets[app_slug] = socket
        self._change_event.set()
        try:
            async for frame in socket:
                self.acknowledged_ids.add(frame.json()["envelope_id"])
                self._change_event.set()
        finally:
            if self.sockets.get(app_slug) is socket:
                del self.sockets[app_slug]
            self._change_event.set()
        return socket

    async def _handle_api_call(self, request):
        method, is_json = request.match_info["method"], request.content_type == "application/json"
        arguments = {**request.query, **await (request.json() if is_json else request.post())}
        arguments["token"] = request.headers.get("Authorization", "").removeprefix("Bearer ")
        await asyncio.sleep(self.latency / 2)
        self.calls.append((method, arguments | {"at": time.monotonic()}))
        if method == "chat.postMessage" and self.post_faults:
            return await self._inject_fault(request, arguments, *self.post_faults.popleft())
        error = self._get_error(method, arguments)
        response_body = (
            {"ok": False, "error": error} if error else self._build_response(method, arguments)
        )
        self._change_event.set()
        await asyncio.sleep(self.latency / 2)
        if error == "ratelimited":
            return web.json_response(response_body, status=429, headers={"Retry-After": "1"})
        return web.json_response({"ok": True} | response_body)

    async def _inject_fault(self, request, arguments, is_stored, failure_mode):
        if is_stored:
            self._build_response("chat.postMessage", arguments)
        if failure_mode == "reset":
            request.transport.abort()
        elif failure_mode == "silence":
            await asyncio.Event().wait()
        elif failure_mode == "fatal_error":
            return web.json_response({"ok": False, "error": failure_mode})
        return web.Response(status=502, text="<h1>Bad Gateway</h1>", content_type="text/html")

    def _get_error(self, method, arguments):
        if self.queued_errors[method]:
            return self.queued_errors[method].popleft()
        if not arguments["token"].startswith("xapp-" if "connections" in method else "xoxb-"):
            return "invalid_auth"
        if len(arguments.get("blocks") or ()) > 50:
            return "invalid_blocks"
        return "msg_too_long" if len(arguments.get("text") or "") > 4000 else None

    def _build_response(self, method, arguments):
        content = {
            field_name: arguments[field_name]
            for field_name in ("text", "blocks", "metadata")
            if field_name in arguments
        }
        match method:
            case "auth.test":
                return {"user_id": BOT_USER_ID, "bot_id": "B1", "team_id": "T1"}
            case "apps.connections.open":
                return {"url": f"ws://{self._address}/socket/{arguments['token'].split('-')[1]}"}
            case "chat.postMessage":
                root_message = {"channel": arguments["channel"], "ts": arguments["thread_ts"]}
                return {
                    "ts": self.add_message(
                        root=root_message, user=BOT_USER_ID, bot_id="B1", **content
                    )["ts"]
                }
            case "chat.update":
                next(
                    stored_message
                    for stored_message in self.messages
                    if stored_message["ts"] == arguments["ts"]
                ).update(content)
                return {"ts": arguments["ts"]}
            case "conversations.replies":
                return self._build_page(
                    self._list_thread_messages(arguments), int(arguments.get("cursor") or 0)
                )
            case "users.info":
                return {"user": {"name": "ana", "real_name": "Ana Lima", "profile": {}}}
            case "conversations.info":
                return {"channel": {"name": "general"}}
            case "agents.sessions.setStatus":
                return {}
        return {"ok": False, "error": "unknown_method"}

    def _build_page(self, messages, start_index):
        end_index = start_index + self.page_size
        cursor = str(end_index) if end_index < len(messages) else ""
        pagination_fields = {"has_more": bool(cursor), "response_metadata": {"next_cursor": cursor}}
        return {"messages": messages[start_index:end_index], **pagination_fields}

    def _list_thread_messages(self, arguments):
        thread_ts, oldest_ts = arguments["ts"], arguments.get("oldest", "")
        hidden_fields = (
            () if arguments.get("include_all_metadata") in ("1", "true") else ("metadata",)
        )
        return [
            {
                field_name: field_value
                for field_name, field_value in message.items()
                if field_name not in ("channel", *hidden_fields)
            }
            for message in self.messages
            if message["ts"] == thread_ts
            or (message.get("thread_ts") == thread_ts and message["ts"] > oldest_ts)
        ]
