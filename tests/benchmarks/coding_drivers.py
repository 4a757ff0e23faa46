"""Drivers that run each coding agent without an adapter. Each yields `async run_turn(text)`."""

import asyncio
from contextlib import asynccontextmanager
from functools import partial

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient
from copilot import CopilotClient, PermissionHandler
from copilot.session_events import SessionIdleData

from band.adapters.opencode.server import Server, run_private_server
from band.engines.jsonrpc import spawn_json_rpc
from band.engines.processes import to_environment_overrides


@asynccontextmanager
async def start_codex(directory, environment):
    completed_turns = asyncio.Queue()

    async def on_request(method, params):
        return {"success": True, "contentItems": [{"type": "inputText", "text": "Sent."}]}

    def on_notification(method, params):
        if method == "turn/completed":
            completed_turns.put_nowait(params)

    async def run_turn(text):
        params = {
            "threadId": start_response["thread"]["id"],
            "input": [{"type": "text", "text": text}],
        }
        await child_process.request("turn/start", params)
        assert (await completed_turns.get())["turn"]["status"] == "completed"

    async with spawn_json_rpc(
        ["codex", "app-server"],
        cwd=directory,
        environment=environment,
        on_request=on_request,
        on_notification=on_notification,
    ) as child_process:
        client_params = {"clientInfo": {"name": "bench", "version": "1"}}
        await child_process.request(
            "initialize", client_params | {"capabilities": {"experimentalApi": True}}
        )
        child_process.notify("initialized")
        tool = {"type": "function", "name": "band_send_message", "description": "Sends it."}
        tools = [tool | {"inputSchema": {"type": "object", "properties": {}}}]
        start_response = await child_process.request("thread/start", {"dynamicTools": tools})
        yield run_turn


@asynccontextmanager
async def start_opencode(directory, environment):
    async with (
        run_private_server(["opencode", "serve"], directory, environment) as (url, credentials),
        Server(url, credentials) as server,
    ):
        session = await server.send_request("POST", "/session", {"title": "Bench"})
        post_message = partial(server.call, "POST", f"/session/{session['id']}/message")
        yield lambda text: post_message({"parts": [{"type": "text", "text": text}]})


@asynccontextmanager
async def start_copilot_sdk(directory, environment):
    client = CopilotClient(working_directory=str(directory), env=environment)
    idle_events = asyncio.Queue()

    async def run_turn(text):
        await session.send(text)
        await idle_events.get()

    try:
        await client.start()
        session = await client.create_session(
            model="scripted",
            provider={"type": "openai", "base_url": environment["OPENAI_BASE_URL"], "api_key": "-"},
            available_tools=["builtin:bash"],
            on_permission_request=PermissionHandler.approve_all,
        )
        session.on(
            lambda event: isinstance(event.data, SessionIdleData) and idle_events.put_nowait(event)
        )
        yield run_turn
    finally:
        await client.force_stop()


@asynccontextmanager
async def start_claude_sdk(directory, environment):
    async def run_turn(text):
        await client.query(text)
        messages = [message async for message in client.receive_response()]
        assert not messages[-1].is_error

    options = ClaudeAgentOptions(
        cwd=directory,
        env=to_environment_overrides(environment | {"ENABLE_TOOL_SEARCH": "false"}),
        system_prompt={"type": "preset", "preset": "claude_code"},
        setting_sources=[],
    )
    async with ClaudeSDKClient(options) as client:
        yield run_turn


@asynccontextmanager
async def start_copilot_acp(directory, environment):
    async with spawn_json_rpc(
        ["copilot", "--acp"],
        cwd=directory,
        environment=environment,
        on_request=None,
        on_notification=lambda method, params: None,
    ) as child_process:
        await child_process.request("initialize", {"protocolVersion": 1, "clientCapabilities": {}})
        start_response = await child_process.request(
            "session/new", {"cwd": str(directory), "mcpServers": []}
        )
        yield lambda text: child_process.request(
            "session/prompt",
            {"sessionId": start_response["sessionId"], "prompt": [{"type": "text", "text": text}]},
        )
