"""The test environment of a case: a local platform, a room, and the other participants."""

import json
import re
from contextlib import AsyncExitStack
from fnmatch import fnmatchcase
from hashlib import sha256

import httpx
import websockets

from band.local import LocalPlatform
from tests.conformance.behaviour.labels import Labels, decode_json

# Maps each account name to its owner. Users have no owner.
DEFAULT_ACCOUNTS = {"Ana": None, "Bot": "You", "Helper": "You", "Critic": "You", "Scout": "Ana"}
DESCRIPTION = "Answers questions"

# Agents send these requests asynchronously. The `delivery` and `events` outputs cover them.
BACKGROUND_REQUESTS = (
    "GET /me",
    "GET /chats",
    "GET /chats/*/messages*",
    "POST /chats/*/messages/*",
    "POST /chats/*/events",
    "POST /chats/*/activity",
)


class ConformanceEnvironment:
    """Calls the platform through httpx, and shares no code with either SDK's client."""

    def __init__(self, settings):
        self.settings = settings
        self.platform = LocalPlatform(features=settings.get("platform"))
        self.labels = Labels()
        self.accounts = {}
        self.agent_names = set()
        self._exit_stack = AsyncExitStack()

    async def __aenter__(self):
        await self._exit_stack.enter_async_context(self.platform)
        # Loopback needs no certificates, and loading them would take longer than most cases.
        self._http = httpx.AsyncClient(verify=False, trust_env=False, timeout=None)
        self._exit_stack.push_async_callback(self._http.aclose)
        self.accounts["You"] = self.platform.user
        self.labels.values["You"] = self.platform.user.id
        for name, owner_name in (DEFAULT_ACCOUNTS | self.settings.get("cast", {})).items():
            self.add_account(name, owner_name)
        self.room_id = (await self.send_request("You", "POST /chats", {"chat": {}}))["id"]
        self.labels.values["room"] = self.room_id
        await self.add_participant("Bot", self.settings.get("role", "member"))
        for name in self.settings.get("room", ()):
            await self.add_participant(name)
        return self

    async def __aexit__(self, *exception):
        await self._exit_stack.aclose()

    @property
    def bot(self):
        return self.accounts["Bot"]

    def add_account(self, name, owner):
        # Two accounts can share a display name as "Sam" and "Sam 2".
        display_name = name.removesuffix(" 2")
        if owner:
            self.agent_names.add(name)
            account = self.platform.create_agent(
                display_name, DESCRIPTION, owner=self.accounts[owner]
            )
        else:
            account = self.platform.create_user(display_name)
        self.accounts[name], self.labels.values[name] = account, account.id

    async def add_participant(self, name, role="member"):
        participant_fields = {"participant_id": self.accounts[name].id, "role": role}
        await self.send_request(
            "You", "POST /chats/<room>/participants", {"participant": participant_fields}
        )

    async def send_request(self, name, line, body=None, *, content=None, headers=()):
        method, path = self.labels.substitute(line).split()
        api_prefix = "agent" if name in self.agent_names else "me"
        response = await self._http.request(
            method,
            f"{self.platform.rest_url}/api/v1/{api_prefix}{path}",
            json=body,
            content=content,
            headers={"x-api-key": self.accounts[name].api_key, **dict(headers)},
        )
        assert response.is_success, (
            f"{line} as {name} returned {response.status_code}: {response.text}"
        )
        return response.json()["data"] if response.content else None

    async def send_message(self, name, text, to, file=None):
        message = {
            "content": text,
            "mentions": [{"id": self.accounts[recipient_name].id} for recipient_name in to],
        }
        if file:
            message["attachment_ids"] = [await self._upload_file(name, **file)]
        return await self.send_request(name, "POST /chats/<room>/messages", {"message": message})

    async def claim_inbox(self, name):
        for row in await self.send_request(name, "GET /chats/<room>/messages"):
            await self.send_request(name, f"POST /chats/<room>/messages/{row['id']}/processing")

    async def join_channel(self, name):
        """Join the room's channel as agent `name`, so that its messages become `delivered`."""
        headers = {"x-api-key": self.accounts[name].api_key}
        url = f"{self.platform.ws_url}?vsn=2.0.0"
        connection = websockets.connect(url, additional_headers=headers, proxy=None)
        socket = await self._exit_stack.enter_async_context(connection)
        await socket.send(json.dumps(["1", "1", f"chat_room:{self.room_id}", "phx_join", {}]))
        await socket.recv()

    async def send_control(self, signal_name):
        if signal_name == "interrupt":
            executions_path = "/agents/<Bot>/executions"
            [execution, *_] = await self.send_request("You", f"GET {executions_path}")
            await self.send_request("You", f"POST {executions_path}/{execution['id']}/interrupt")
        else:
            await self.send_request("You", f"POST /chats/<room>/agents/{signal_name}")

    def get_requests(self, start_index=0):
        """Return the agent's requests from `start_index` on, excluding `BACKGROUND_REQUESTS`."""
        request_descriptions = []
        for request in self.platform.requests[start_index:]:
            line = f"{request.method} {request.path.removeprefix('/api/v1/agent')}"
            is_background = any(fnmatchcase(line, pattern) for pattern in BACKGROUND_REQUESTS)
            if request.caller_id == self.bot.id and not is_background:
                if query_string := "&".join(map("=".join, sorted(request.query.items()))):
                    line += f"?{query_string}"
                request_descriptions.append({line: request.body} if request.body else line)
        return request_descriptions

    def get_outputs(self):
        """Return the room's current outputs. Order matters within each list, not between lists."""
        rows = self.platform.messages(self.room_id)
        bot_rows = [row for row in rows if row["sender_id"] == self.bot.id]
        delivery_states = [
            row["metadata"].get("delivery_status", {}).get(self.bot.id, {})
            for row in rows
            if row["message_type"] == "text" and "Bot" in self._get_recipients(row)
        ]
        return {
            "messages": [
                self._describe_row(row) for row in bot_rows if row["message_type"] == "text"
            ],
            "events": [
                self._describe_row(row) for row in bot_rows if row["message_type"] != "text"
            ],
            "delivery": [
                delivery_state.get("status", "waiting") for delivery_state in delivery_states
            ],
            "attempts": [
                [
                    attempt.get("error") or attempt["status"]
                    for attempt in delivery_state.get("attempts", ())
                ]
                for delivery_state in delivery_states
            ],
        }

    def get_other_room_posts(self):
        post_paths = [
            request.path for request in self.platform.requests if request.method == "POST"
        ]
        room_ids = dict.fromkeys(
            re.findall(r"/chats/([^/]+)/(?:events|messages)", " ".join(post_paths))
        )
        room_ids.pop(self.room_id, None)
        return [
            self._describe_row(row) for room in room_ids for row in self.platform.messages(room)
        ]

    def _get_recipients(self, row):
        name_by_id = {account.id: name for name, account in self.accounts.items()}
        return [name_by_id[mention["id"]] for mention in row["metadata"]["mentions"]]

    def _describe_row(self, row):
        if row["message_type"] == "text":
            text = re.sub(r"^(@\[\[[\w-]+\]\] )*", "", row["content"])
            attachment_suffix = "".join(
                f" + {attachment['name']}" for attachment in row["attachments"]
            )
            return f"to {', '.join(self._get_recipients(row))}: {text}{attachment_suffix}"
        content = decode_json(row["content"])
        if isinstance(content, dict) and "output" in content:
            content["output"] = decode_json(content["output"])
        return {row["message_type"]: content, "metadata": row["metadata"] or None}

    async def _upload_file(self, uploader, name, content):
        content = content.encode() if isinstance(content, str) else content
        headers = {"x-file-name": name, "x-file-sha256": sha256(content).hexdigest()}
        line = "PUT /chats/<room>/files"
        uploaded_file = await self.send_request(uploader, line, content=content, headers=headers)
        self.labels.values["file"] = uploaded_file["id"]
        return uploaded_file["id"]
