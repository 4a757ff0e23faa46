"""Test each language's MCP client against the other language's server."""

import asyncio
import json
import os
from asyncio.subprocess import PIPE
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from band import Capability
from band.core.room_adapter import RoomAdapter
from band.engines.mcp.http import serve_rooms
from band.engines.mcp.sources import TurnTools
from band.generated.tools import TOOLS
from tests.mcp.tour import STDIO_SERVERS, call_all_tools

TEST_DIRECTORY = Path(__file__).parent


class PythonServer(RoomAdapter):
    """Serves each room over HTTP, and holds its turn open until `finish` is set."""

    def __init__(self):
        super().__init__(capabilities=Capability)
        self.endpoint_queue, self.finish = asyncio.Queue(), asyncio.Event()

    @asynccontextmanager
    async def join(self, room):
        async def respond(turn):
            self.endpoint_queue.put_nowait({"url": endpoint.url, "headers": endpoint.headers})
            await self.finish.wait()

        async with serve_rooms() as room_endpoints:
            with room_endpoints.open(TurnTools(room)) as endpoint:
                yield respond


@asynccontextmanager
async def run_node_script(script, environment=()):
    """Yield a function that writes `line` as JSON, if provided, and reads the next line."""
    process = await asyncio.create_subprocess_exec(
        "node", TEST_DIRECTORY / script, stdin=PIPE, stdout=PIPE, env=os.environ | dict(environment)
    )

    async def exchange_line(line=None):
        if line:
            process.stdin.write(json.dumps(line).encode() + b"\n")
        return json.loads(await process.stdout.readline())

    try:
        yield exchange_line
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()


@asynccontextmanager
async def connect(endpoint):
    async with (
        httpx2.AsyncClient(headers=endpoint["headers"], trust_env=False, timeout=60) as http_client,
        Client(streamable_http_client(endpoint["url"], http_client=http_client)) as client,
    ):
        yield client


def create_stdio_client(language, lab):
    executable, *arguments = STDIO_SERVERS[language]
    environment = lab.environment("Bot")
    return Client(StdioServerParameters(command=executable, args=arguments, env=environment))


def create_tool_caller(client, **extra_arguments):
    async def call(name, arguments):
        return (await client.call_tool(name, arguments | extra_arguments)).model_dump(by_alias=True)

    return call


@pytest.fixture
async def room(lab):
    """A room where Bot has a pending message, a peer and an incoming contact request."""
    room = await lab.room()
    for name in "Bot", "Peer", "Applicant":
        lab.register(name)
    await room.add("Bot", "admin")
    async with httpx2.AsyncClient(trust_env=False) as http_client:
        response = await http_client.post(
            f"{lab.platform.rest_url}/api/v1/agent/contacts/add",
            json={"handle": "you/bot"},
            headers={"x-api-key": lab.account("Applicant").api_key},
        )
    response.raise_for_status()
    await room.say("Go", "Bot")
    return room


async def call_every_tool(call, room):
    called_tools = set()

    async def call_and_parse(tool, **arguments):
        tool_result = await call(f"band_{tool}", arguments)
        assert not tool_result.get("isError"), (tool, tool_result)
        called_tools.add(f"band_{tool}")
        text = tool_result["content"][0]["text"]
        return text if tool == "create_chatroom" else json.loads(text)

    await call_all_tools(call_and_parse, "Grüße", peer="you/peer", applicant="you/applicant")
    assert called_tools == set(TOOLS)
    assert room.replies[0] == "Grüße"
    assert (await call("band_send_message", {"content": "To nobody."}))["isError"]


async def test_python_client_calls_every_tool_over_http(lab, room):
    async with (
        run_node_script("server.mjs", lab.environment("Bot")) as read_line,
        connect(await read_line()) as client,
    ):
        assert client.server_info.name == "band"
        await call_every_tool(create_tool_caller(client), room)


@pytest.mark.parametrize("language", STDIO_SERVERS)
async def test_both_stdio_servers_accept_room_id_for_every_tool(language, lab, room):
    async with create_stdio_client(language, lab) as client:
        await call_every_tool(create_tool_caller(client, room_id=room.id), room)
        for name, room_id in ("room_id", "none"), ("chat_id", "none"), ("chat_id", room.id):
            tool_result = await client.call_tool("band_get_participants", {name: room_id})
            assert bool(tool_result.is_error) == (room_id == "none")


async def test_stdio_servers_differ_only_in_room_id_of_room_independent_tools(lab, room):
    """The TypeScript server needs `room_id` to look up tools. `band mcp` uses its API key."""
    tools_by_language = {}
    for language in STDIO_SERVERS:
        async with create_stdio_client(language, lab) as client:
            tools_by_language[language] = [
                tool.model_dump() for tool in (await client.list_tools()).tools
            ]

    for tool in tools_by_language["typescript"]:
        schema = tool["input_schema"]
        assert schema["required"][0] == "room_id"
        if not TOOLS[tool["name"]].room_scoped:
            del schema["properties"]["room_id"], schema["required"][0]
    assert len(tools_by_language["python"]) == len(TOOLS)
    assert tools_by_language["python"] == tools_by_language["typescript"]


async def test_typescript_client_calls_every_tool(lab, room):
    server = PythonServer()
    await lab.start("Bot", server)
    async with run_node_script("client.mjs") as exchange_line:
        await exchange_line(await server.endpoint_queue.get())
        await call_every_tool(
            lambda name, arguments: exchange_line({"name": name, "arguments": arguments}), room
        )
    server.finish.set()


async def test_both_servers_list_identical_tools(lab, room):
    server = PythonServer()
    await (await lab.room(Twin=server)).say("Go")
    tool_listings = []
    async with run_node_script("server.mjs", lab.environment("Bot")) as read_line:
        for endpoint in await read_line(), await server.endpoint_queue.get():
            async with connect(endpoint) as client:
                tool_listings.append(
                    [tool.model_dump() for tool in (await client.list_tools()).tools]
                )
    server.finish.set()
    assert len(tool_listings[0]) == len(TOOLS)
    assert tool_listings[0] == tool_listings[1]
