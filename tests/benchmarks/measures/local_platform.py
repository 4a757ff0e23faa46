"""Measure how the local platform scales, on disk as under `band dev`, through the REST client."""

import random
from contextlib import asynccontextmanager
from hashlib import sha256
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from band.local import LocalPlatform
from band.local.store import messages, rooms
from band.platform.human import HumanClient
from band.platform.rest import AsyncRestClient
from band.testing import Lab
from tests.benchmarks.growth import (
    create_growth_measure,
    measure_duration,
    measure_durations,
    scale_count,
)

CALL_COUNT = 50
SAMPLE_TOKENS = [
    "the",
    "draft",
    "needs",
    "`one`",
    "**more**",
    "pass",
    "before",
    "Zoë",
    "ships",
    "it\n",
]


class PlatformEnvironment:
    """A user and an agent. Rooms and history are written directly to the store."""

    def __init__(self, platform):
        self.platform = platform
        self.account = platform.create_agent("Bench")
        self.user_client = HumanClient(platform.user_api_key, platform.rest_url)
        self.agent_client = AsyncRestClient(self.account.api_key, platform.rest_url)
        self.rng = random.Random(1)

    def generate_text(self):
        return " ".join(self.rng.choices(SAMPLE_TOKENS, k=self.rng.randint(3, 120))) + "."

    def populate_store(self, room_count, message_count):
        """Create rooms and messages that mention the agent. The older half are `processed`."""
        store = self.platform._store
        user, agent = map(store.accounts.get, (self.platform.user.id, self.account.id))
        agent_mention = SimpleNamespace(id=agent.id, handle=None, kind="mention")
        with store.transaction():
            self.rooms = [
                rooms.create_room(store, user, "Room", None)["id"] for _ in range(room_count)
            ]
            memberships = [
                (
                    rooms.find_member(store, room_id, user),
                    rooms.add_member(store, room_id, agent, "member"),
                )
                for room_id in self.rooms
            ]
        for index in range(message_count):
            sender, receiver = self.rng.choice(memberships)
            with store.transaction():
                room_id = messages.post_text(
                    store, sender, self.generate_text(), [agent_mention], []
                )["id"]
                for delivery_status in (
                    ("processing", "processed") if index < message_count / 2 else ()
                ):
                    messages.acknowledge_message(store, receiver, room_id, delivery_status)

    def select_random_room(self):
        return self.rng.choice(self.rooms)

    async def post_message(self):
        room = self.select_random_room()
        message_id = await self.user_client.send(room, self.generate_text(), [self.account.id])
        return f"/agent/chats/{room}/messages/{message_id}"

    async def process_message(self, message):
        await self.agent_client.post(f"{message}/processing")
        await self.agent_client.post(f"{message}/processed")

    async def run_turn(self):
        await self.process_message(await self.post_message())

    async def read_page(self, resource, cursor=None):
        await self.agent_client.get(
            f"/agent/chats/{self.select_random_room()}/{resource}", limit=100, cursor=cursor
        )

    async def get_last_cursor(self):
        """Return the inbox's `next_cursor`. A message has the same cursor in every list."""
        path = f"/agent/chats/{self.select_random_room()}/messages"
        inbox_page = await self.agent_client.get(path, status="all", sort_order="desc", limit=100)
        return inbox_page["metadata"]["next_cursor"]

    async def restart_platform(self):
        await self.platform.stop()
        await self.platform.start()


@asynccontextmanager
async def open_platform(room_count, message_count):
    with TemporaryDirectory() as directory:
        async with LocalPlatform(directory, max_requests=0) as platform:
            environment = PlatformEnvironment(platform)
            environment.populate_store(room_count, message_count)
            async with environment.user_client, environment.agent_client:
                yield environment


async def read_all_pages(client, path):
    return [row async for _, rows in client.iter_pages(path) for row in rows]


async def measure_one_room(scale):
    async with open_platform(1, scale_count(10_000, scale)) as environment:
        title_prefix, last_cursor = "Room of 10,000 messages", await environment.get_last_cursor()
        yield f"{title_prefix}: post", await measure_durations(CALL_COUNT, environment.post_message)
        claim_durations = [
            await measure_duration(environment.process_message, await environment.post_message())
            for _ in range(CALL_COUNT)
        ]
        yield f"{title_prefix}: claim and acknowledge", claim_durations
        yield (
            f"{title_prefix}: 100 from the inbox",
            await measure_durations(CALL_COUNT, environment.read_page, "messages"),
        )
        yield (
            f"{title_prefix}: first 100 of history",
            await measure_durations(CALL_COUNT, environment.read_page, "context"),
        )
        yield (
            f"{title_prefix}: last 100 of history",
            await measure_durations(CALL_COUNT, environment.read_page, "context", last_cursor),
        )
        yield (
            f"{title_prefix}: close and reopen the database",
            await measure_durations(5, environment.restart_platform),
        )


async def measure_many_rooms(scale):
    async with open_platform(scale_count(500, scale), scale_count(10_000, scale)) as environment:
        title_prefix = "10,000 messages in 500 rooms"
        yield (
            f"{title_prefix}: post, claim and acknowledge",
            await measure_durations(CALL_COUNT, environment.run_turn),
        )
        yield (
            f"{title_prefix}: a room's inbox",
            await measure_durations(CALL_COUNT, environment.read_page, "messages"),
        )
        page_samples = await measure_durations(5, environment.agent_client.list_all, "/agent/chats")
        yield f"{title_prefix}: list an agent's rooms", page_samples
        cursor_samples = await measure_durations(
            5, read_all_pages, environment.user_client, "/me/chats"
        )
        yield f"{title_prefix}: list a person's rooms", cursor_samples


async def measure_many_peers(scale):
    async with open_platform(0, 0) as environment:
        peer_names = [f"Peer {index}" for index in range(scale_count(100, scale))]
        peer_ids = [environment.platform.create_agent(name).id for name in peer_names]
        yield (
            "100 peers: list them",
            await measure_durations(5, environment.agent_client.list_all, "/agent/peers"),
        )
        room, text = (
            await environment.user_client.create_room("All", peer_ids),
            " ".join(f"@{name}" for name in peer_names),
        )
        send_samples = await measure_durations(
            5, environment.user_client.send, room.id, text, peer_ids
        )
        yield "100 peers: mention all in one message", send_samples


async def measure_large_file(scale):
    async with open_platform(1, 0) as environment:
        path, samples = f"/agent/chats/{environment.select_random_room()}/files", []

        async def upload_and_download(content, headers):
            upload_response = await environment.agent_client.request(
                "PUT", path, content=content, headers=headers
            )
            file_path = f"{path}/{upload_response.json()['data']['id']}"
            download_response = await environment.agent_client.request(
                "GET", file_path, expected_content="bytes"
            )
            assert download_response.content == content

        for _ in range(3):
            content = environment.rng.randbytes(scale_count(10_000_000, scale))
            headers = {"x-file-name": "data.bin", "x-file-sha256": sha256(content).hexdigest()}
            samples.append(await measure_duration(upload_and_download, content, headers))
        yield "10 MB file: upload and download", samples


async def measure_long_test(scale):
    async def echo_message(message, tools):
        return message.text

    async with Lab() as lab:
        room = await lab.room(bot=echo_message)
        await room.ask("Ready?")
        turn_durations = await measure_durations(
            scale_count(50, scale), room.ask, "How are things?"
        )
    yield "A test that asks an agent 50 questions", [sum(turn_durations)]


MEASURE = create_growth_measure(
    measure_one_room, measure_many_rooms, measure_many_peers, measure_large_file, measure_long_test
)
