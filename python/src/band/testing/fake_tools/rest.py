"""An in-memory REST client that opens no connection."""

import json
from collections.abc import Mapping
from typing import Any

import httpx

from band.platform.rest import AsyncRestClient, Json, drop_none_values
from band.testing.fake_tools.account import FakeAccount
from band.testing.fake_tools.board import FakeBoard
from band.testing.fake_tools.rows import (
    Rows,
    Seed,
    build_cursor_page,
    build_numbered_page,
    create_not_found_error,
    get_timestamp,
)


class FakeRest(AsyncRestClient):
    """Handles the tools' REST requests, for one agent in one room."""

    def __init__(
        self,
        agent_id: str,
        account: FakeAccount,
        board: FakeBoard,
        participants: Seed,
        context: Seed,
        files: Seed,
    ) -> None:
        super().__init__("", "http://127.0.0.1")
        self.account = account
        self.board = board
        self.participants = Rows("participant", participants, role="member")
        self.context = Rows("context", context)
        self.messages = Rows("msg")
        self.events = Rows("evt")
        self.rooms = Rows("room")
        self.files = Rows("file", content_type="text/plain")
        self._content_by_file_id: dict[str, bytes] = {}
        self._agent_id = agent_id
        for file in files or ():
            self.context.add({"attachments": [self._store_file(**file)]})

    async def request(
        self,
        method: str,
        path: str,
        *,
        query: Mapping[str, object] | None = None,
        content: bytes = b"",
        headers: Mapping[str, str] | None = None,
        **retry_options: Any,
    ) -> httpx.Response:
        match method, *path.split("/")[2:]:
            case "PUT", "chats", _, "files":
                file = self._store_file(content, name=(headers or {})["x-file-name"])
                return httpx.Response(201, json={"data": file})
            case "GET", "chats", _, "files", id:
                return httpx.Response(
                    200, content=self._content_by_file_id[self.files.get_row(id=id)["id"]]
                )
        params = json.loads(content) if content else drop_none_values(query or {})
        response_body = self._route_request(method, path.split("/")[2:], params)
        # `default=str`, because seeded rows may contain datetimes and UUIDs.
        return httpx.Response(200, text=json.dumps(response_body, default=str))

    def add_message(self, content: str, mentions: list[Json], attachment_ids: list[str]) -> Json:
        mention_names = [mention.get("handle") or mention["id"] for mention in mentions]
        message = self.messages.add({"content": content, "mentions": mention_names})
        attachments = [self.files.get_row(id=id) for id in attachment_ids]
        self._append_to_context(message["id"], content, "text", {"mentions": mentions}, attachments)
        return {"id": message["id"]}

    def add_event(self, content: str, message_type: str, metadata: Json | None = None) -> Json:
        event = {"content": content, "message_type": message_type, "metadata": metadata or {}}
        id = self.events.add(event)["id"]
        self._append_to_context(id, content, message_type, metadata or {}, [])
        return {"id": id}

    def _route_request(self, method: str, path: list[str], params: Json) -> Json:
        match method, *path:
            case "GET", "peers":
                excluded_participants = (
                    self.participants if "not_in_chat" in params else Rows("participant")
                )
                peers = [
                    peer
                    for peer in self.account.peers
                    if not excluded_participants.find(id=peer["id"])
                ]
                return build_numbered_page(peers, params)
            case "POST", "chats":
                return {"data": self.rooms.add(params["chat"])}
            case _, "chats", _, "board" | "tasks", *_:
                return self.board.handle_request(method, path[2:], params)
            case _, "chats", _, *_:
                return self._handle_room_request(method, path[2:], params)
        return self.account.handle_request(method, path, params)

    def _handle_room_request(self, method: str, path: list[str], params: Json) -> Json:
        match method, *path:
            case "GET", "context":
                return build_cursor_page(self.context, params)
            case "POST", "messages":
                return {"data": self.add_message(**{"attachment_ids": [], **params["message"]})}
            case "POST", "events":
                return {"data": self.add_event(**params["event"])}
            case "GET", "participants":
                return {"data": self.participants}
            case "POST", "participants":
                peer = self.account.peers.get_row(id=params["participant"]["participant_id"])
                return {
                    "data": self.participants.add(peer | {"role": params["participant"]["role"]})
                }
            case "DELETE", "participants", *id:
                self.participants.remove(self.participants.get_row(id="/".join(id)))
                return {}
        raise create_not_found_error("Route")

    def _store_file(self, content: str | bytes = b"", **file_fields: object) -> Json:
        content_bytes = content.encode() if isinstance(content, str) else content
        file = self.files.add({"bytes": len(content_bytes), **file_fields})
        self._content_by_file_id[file["id"]] = content_bytes
        return file

    def _append_to_context(
        self, id: str, content: str, message_type: str, metadata: Json, files: list[Json]
    ) -> None:
        sender = {
            "sender_id": self._agent_id,
            "sender_type": "Agent",
            "inserted_at": get_timestamp(),
        }
        message = {"id": id, "content": content, "message_type": message_type, "metadata": metadata}
        self.context.add({**message, **sender, "attachments": files})
