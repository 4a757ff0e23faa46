"""A Human API client, for CLI commands and tests that act as a user."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from band.generated.platform import Message, Participant, Peer, Room
from band.platform.rest import AsyncRestClient, drop_none_values


@dataclass(frozen=True)
class RegisteredAgent:
    id: str
    name: str
    api_key: str = field(repr=False)


class HumanClient(AsyncRestClient):
    """A REST client for `/me/...`. `api_key` must be a user API key."""

    async def register_agent(self, name: str, description: str) -> RegisteredAgent:
        agent = {"name": name, "description": description}
        response = await self.post("/me/agents/register", {"agent": agent})
        return RegisteredAgent(response["agent"]["id"], name, response["credentials"]["api_key"])

    async def list_agents(self) -> list[Peer]:
        """Return the agents that this user owns, newest first."""
        pages = self.iter_pages("/me/agents")
        return [Peer.model_validate(row) async for _, rows in pages for row in rows]

    async def list_peers(self) -> list[Peer]:
        return [Peer.model_validate(row) for row in await self.list_all("/me/peers")]

    async def create_room(self, title: str | None = None, members: Iterable[str] = ()) -> Room:
        room = await self.post("/me/chats", {"chat": drop_none_values({"title": title})})
        for id in members:
            await self.add_participant(room["id"], id)
        return Room.model_validate(room)

    async def add_participant(self, room_id: str, id: str, role: str = "member") -> None:
        participant = {"participant_id": id, "role": role}
        await self.post(f"/me/chats/{room_id}/participants", {"participant": participant})

    async def add_missing_participants(self, room_id: str, ids: Iterable[str]) -> None:
        """Add each participant in `ids` that is not already in the room."""
        participant_ids = {participant.id for participant in await self.list_participants(room_id)}
        for id in ids:
            if id not in participant_ids:
                await self.add_participant(room_id, id)

    async def remove_participant(self, room_id: str, id: str) -> None:
        await self.write("DELETE", f"/me/chats/{room_id}/participants/{id}")

    async def list_participants(self, room_id: str) -> list[Participant]:
        pages = self.iter_pages(f"/me/chats/{room_id}/participants")
        return [Participant.model_validate(row) async for _, rows in pages for row in rows]

    async def send(self, room_id: str, content: str, mention_ids: Iterable[str]) -> str:
        """Post a message and return its id."""
        message = {"content": content, "mentions": [{"id": id} for id in mention_ids]}
        return str((await self.post(f"/me/chats/{room_id}/messages", {"message": message}))["id"])

    async def list_messages(self, room_id: str, after: str | None = None) -> list[Message]:
        """Return all messages and events, or those after the id `after`, oldest first."""
        messages_newest_first: list[Message] = []
        async for _, rows in self.iter_pages(f"/me/chats/{room_id}/messages"):
            for row in rows:
                if row["id"] == after:
                    return messages_newest_first[::-1]
                messages_newest_first.append(Message.model_validate(row))
        return messages_newest_first[::-1]

    async def list_latest_messages(self, room_id: str, message_count: int) -> list[Message]:
        """Return the last `message_count` messages and events (one page at most), oldest first."""
        page = await self.get(f"/me/chats/{room_id}/messages", limit=message_count)
        return [Message.model_validate(row) for row in reversed(page["data"])]

    async def stop(self, room_id: str) -> None:
        await self.post(f"/me/chats/{room_id}/agents/stop", repeatable=True)

    async def play(self, room_id: str) -> None:
        await self.post(f"/me/chats/{room_id}/agents/play", repeatable=True)

    async def interrupt(self, agent_id: str) -> None:
        """Cancel the running turns of `agent_id` in every room. The user must own the agent."""
        path = f"/me/agents/{agent_id}/executions"
        for execution in (await self.get(path))["data"][:1]:
            await self.post(f"{path}/{execution['id']}/interrupt")
