"""Plain httpx and websockets clients, so that these tests share no code with the SDK."""

import asyncio
import json
import os
from contextlib import AsyncExitStack
from hashlib import sha256
from itertools import count

import httpx
import pytest
from websockets.asyncio.client import connect

from band.local import LocalPlatform

collect_ignore = [] if os.environ.get("BAND_OPENAPI_FILE") else ["test_openapi.py"]


class PhoenixClient:
    """A Phoenix socket client that buffers the pushes it receives while awaiting a reply."""

    def __init__(self, connection):
        self.connection = connection
        self._refs = map(str, count(1))
        self._pushes = []

    async def receive_frame(self):
        return json.loads(await asyncio.wait_for(self.connection.recv(), 30))

    async def send_request(self, topic, event, join_ref=None):
        ref = next(self._refs)
        join_ref = ref if event == "phx_join" else join_ref
        await self.connection.send(json.dumps([join_ref, ref, topic, event, {}]))
        while (frame := await self.receive_frame())[1] != ref:
            self._pushes.append(frame)
        return frame[4]

    async def join(self, topic):
        return await self.send_request(topic, "phx_join")

    async def drain_pushes(self):
        """Send a heartbeat, and return every `(event, payload)` pushed before its reply."""
        await self.send_request("phoenix", "heartbeat")
        frames, self._pushes = self._pushes, []
        return [(event, payload) for *_, event, payload in frames]

    async def drain_events(self):
        return [event for event, _ in await self.drain_pushes()]


class ApiClient:
    """An API client for one user or agent. Paths are relative to /api/v1/me or /api/v1/agent."""

    def __init__(self, environment, account):
        self.id, self.handle, self.key = account.id, account.handle, account.api_key
        self._environment = environment
        self._prefix = "/api/v1/agent" if "/" in self.handle else "/api/v1/me"

    async def request(self, method, path, body=None, *, headers=None, **options):
        url = self._environment.platform.rest_url + self._prefix + path
        headers = {"x-api-key": self.key, **(headers or {})}
        return await self._environment.http.request(
            method, url, json=body, headers=headers, **options
        )

    async def request_data(self, method, path, body=None, **options):
        response = await self.request(method, path, body, **options)
        assert response.is_success, response.text
        return response.json()["data"]

    async def get(self, path, **query):
        return await self.request_data("GET", path, params=query)

    async def post(self, path, body=None):
        return await self.request_data("POST", path, body)

    async def assert_rejected(self, status, method, path, body=None, **options):
        response = await self.request(method, path, body, **options)
        assert response.status_code == status, response.text
        error = response.json()["error"]
        assert error["code"] and error["message"] and error["request_id"]
        assert status != 422 or error["details"]
        return error

    async def get_pages(self, path, **query):
        """Return every page of `path`, by following `next_cursor`."""
        pages = []
        while True:
            body = (await self.request("GET", path, params=query)).json()
            pages.append(body["data"])
            query["cursor"] = body["metadata"]["next_cursor"]
            assert body["metadata"]["has_more"] == (query["cursor"] is not None)
            if query["cursor"] is None:
                return pages

    async def create_room(self, *participants, role="member"):
        room = Room((await self.post("/chats", {"chat": {}}))["id"])
        for member in participants:
            participant = {"participant_id": member.id, "role": role}
            await self.post(f"{room}/participants", {"participant": participant})
        return room

    async def send_message(self, room, content, *recipients, **extra_fields):
        message = {
            "content": content,
            "mentions": [{"id": recipient.id} for recipient in recipients],
            **extra_fields,
        }
        return (await self.post(f"{room}/messages", {"message": message}))["id"]

    async def send_thought(self, room, content):
        event = {"content": content, "message_type": "thought"}
        return (await self.post(f"{room}/events", {"event": event}))["id"]

    async def upload_file(self, room, content, name="note.txt"):
        headers = {"x-file-name": name, "x-file-sha256": sha256(content).hexdigest()}
        return await self.request_data("PUT", f"{room}/files", headers=headers, content=content)

    async def connect(self, *topics, query="vsn=2.0.0", **options):
        url = f"{self._environment.platform.ws_url}?{query}"
        pending_connection = connect(url, additional_headers={"x-api-key": self.key}, **options)
        connection = await pending_connection
        self._environment.stack.callback(connection.transport.abort)
        socket = PhoenixClient(connection)
        for topic in topics:
            assert (await socket.join(topic))["status"] == "ok"
        return socket


class Room:
    """A room id and its chat topic. `str(room)` returns its URL path."""

    def __init__(self, id):
        self.id = id
        self.chat_topic = f"chat_room:{id}"

    def __str__(self):
        return f"/chats/{self.id}"


class PlatformEnvironment:
    def __init__(self, platform, http, stack):
        self.platform, self.http, self.stack = platform, http, stack
        self.user = ApiClient(self, platform.user)

    def create_agent(self, name, owner=None):
        return ApiClient(self, self.platform.create_agent(name, owner=owner))

    def create_user(self, name):
        return ApiClient(self, self.platform.create_user(name))


@pytest.fixture
async def start_platform(caplog):
    """Yield a factory that starts a platform with `options`. Fail if an error is logged."""
    async with AsyncExitStack() as stack:

        async def start_platform(**options):
            platform = await stack.enter_async_context(LocalPlatform(**options))
            # Skip loading CA certificates, which takes longer than most of these tests.
            client = httpx.AsyncClient(verify=False, trust_env=False, timeout=30)
            return PlatformEnvironment(platform, await stack.enter_async_context(client), stack)

        yield start_platform
    records = caplog.get_records("call") + caplog.get_records("teardown")
    assert [record.getMessage() for record in records if record.levelname == "ERROR"] == []


@pytest.fixture
async def environment(start_platform):
    return await start_platform()


@pytest.fixture
def platform(environment):
    return environment.platform


@pytest.fixture
def user(environment):
    return environment.user


@pytest.fixture
def bot(environment):
    return environment.create_agent("Bot")


@pytest.fixture
def peer(environment):
    return environment.create_agent("Peer Two")


@pytest.fixture
async def room(user, bot, peer):
    return await user.create_room(bot, peer)
