"""Shared helpers for the ACP server and A2A bridge tests."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import httpx

from band.testing import LabRoom

EXAMPLES_DIRECTORY = Path(__file__).parents[2] / "examples" / "bridges"
CLIENTS_DIRECTORY = Path(__file__).with_name("clients")
BAND_ACP = str(Path(sys.executable).with_name("band-acp"))
WAIT_SECONDS = 60


class Echo:
    """A peer that echoes a message's last line. Keywords in the text select other responses."""

    def __init__(self):
        self.received_messages = []
        self.release_event = asyncio.Event()

    async def __call__(self, message, tools):
        self.received_messages.append(message)
        last_line = message.text.splitlines()[-1]
        if last_line == "wait":
            await self.release_event.wait()
        elif last_line == "fail":
            raise RuntimeError("password=hunter2hunter2")
        elif last_line == "decline":
            return await tools.no_reply()
        elif last_line == "twice":
            await tools.send_message("echo: first", [message.sender_id])
            await self.release_event.wait()
        elif last_line == "work":
            await tools.send_event("thinking with token=abcd1234", "thought")
            call = {"name": "grep", "args": {"api_key": "abcd1234"}, "tool_call_id": "c1"}
            await tools.send_event(json.dumps(call), "tool_call")
            result = {"name": "grep", "output": "3 lines", "tool_call_id": "c1"}
            await tools.send_event(json.dumps(result), "tool_result")
            await tools.send_event("Step one", "task")
            await tools.send_event("Tokens", "task", {"band_usage": {}})
        return f"echo: {last_line}"


async def start_echo_agent(lab, name="Echo"):
    await lab.start(name, echo_adapter := Echo())
    return echo_adapter


async def list_rooms(lab, name):
    """Return the rooms of agent `name`, oldest first."""
    room_records = await lab.agents[name].link.rest.list_all("/agent/chats")
    return [LabRoom(lab, room_record["id"], [name]) for room_record in room_records]


def build_environment(lab, name, directory, config_key=None):
    """Return a child process's environment. `key` selects an agent_config.yaml entry."""
    if name not in lab.accounts:
        lab.register(name)
    environment = {"PATH": os.environ["PATH"], "HOME": str(directory), "TMPDIR": str(directory)}
    environment |= lab.environment(name)
    if config_key:
        config_entry = {
            "agent_id": environment.pop("BAND_AGENT_ID"),
            "api_key": environment.pop("BAND_API_KEY"),
        }
        (directory / "agent_config.yaml").write_text(json.dumps({config_key: config_entry}))
    return environment


@asynccontextmanager
async def spawn_process(*command, **options):
    process = await asyncio.create_subprocess_exec(*command, **options)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


async def run_client(script, *arguments, **options):
    """Run a JavaScript client and return its parsed JSON output."""
    pipe = asyncio.subprocess.PIPE
    async with spawn_process(
        "node", CLIENTS_DIRECTORY / script, *arguments, stdout=pipe, **options
    ) as node_process:
        stdout, _ = await asyncio.wait_for(node_process.communicate(), WAIT_SECONDS * 1.5)
    assert node_process.returncode == 0
    return json.loads(stdout)


async def post_key(lab, sender, room_id, recipient_id):
    """Post `sender`'s API key with httpx, because the SDK's REST client would redact it."""
    environment = lab.environment(sender)
    api_key = environment["BAND_API_KEY"]
    url = f"{environment['BAND_REST_URL']}/api/v1/agent/chats/{room_id}/messages"
    body = {"message": {"content": f"Use {api_key}", "mentions": [{"id": recipient_id}]}}
    async with httpx.AsyncClient(headers={"x-api-key": api_key}, trust_env=False) as client:
        (await client.post(url, json=body)).raise_for_status()


async def start_leaking_peer(lab):
    async def reply_with_key(message, tools):
        await post_key(lab, "Echo", message.room_id, message.sender_id)

    await lab.start("Echo", reply_with_key)
