"""A fake editor that uses ACP's wire format, so that tests can assert on raw frames."""

import asyncio
import itertools
import json
import socket
from contextlib import asynccontextmanager

from band.adapters import ACPServer, BandACPServerAdapter
from band.concurrency import Notifier
from band.integrations.acp import run_acp_server
from tests.bridges.kit import WAIT_SECONDS, spawn_process

CWD = "/home/ana/shop"
MAX_LINE_BYTES = 2**24


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error["message"])
        self.code, self.data = error["code"], error.get("data")


class Editor:
    def __init__(self, reader, writer):
        self.frames = []
        self.writer = writer
        self._request_ids = itertools.count(1)
        self._responses = {}
        self._change_notifier = Notifier()
        self.read_task = asyncio.create_task(self._read_frames(reader))

    async def _read_frames(self, reader):
        async for line in reader:
            self.frames.append(frame := json.loads(line))
            if response := self._responses.pop(frame.get("id"), None):
                response.set_result(frame)
            self._change_notifier.notify()

    async def wait_until(self, condition):
        async with asyncio.timeout(WAIT_SECONDS):
            while not condition():
                await self._change_notifier.wait()

    def send_frame(self, method, id=None, **params):
        frame = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})
        self.writer.write(json.dumps(frame).encode() + b"\n")

    async def call_method(self, method, **params):
        id = next(self._request_ids)
        self._responses[id] = response = asyncio.get_running_loop().create_future()
        self.send_frame(method, id, **params)
        frame = await asyncio.wait_for(response, WAIT_SECONDS)
        if "error" in frame:
            raise RpcError(frame["error"])
        return frame["result"]

    async def open_session(self, method="session/new", **params):
        result = await self.call_method(method, **{"cwd": CWD, "mcpServers": [], **params})
        return result.get("sessionId")

    async def send_prompt(self, session, text, *blocks):
        prompt_blocks = [{"type": "text", "text": text}, *blocks]
        return (await self.call_method("session/prompt", sessionId=session, prompt=prompt_blocks))[
            "stopReason"
        ]

    async def fetch_response(self, session, text, *blocks):
        """Send a prompt and return the concatenated response chunks."""
        previous_count = len(self.get_message_chunks(session))
        assert await self.send_prompt(session, text, *blocks) == "end_turn"
        return "".join(self.get_message_chunks(session)[previous_count:])

    def get_updates(self, session):
        notification_params = [frame["params"] for frame in self.frames if "method" in frame]
        return [
            params["update"] for params in notification_params if params["sessionId"] == session
        ]

    def get_message_chunks(self, session):
        message_chunks = [
            session_update
            for session_update in self.get_updates(session)
            if session_update["sessionUpdate"] == "agent_message_chunk"
        ]
        return [chunk["content"]["text"] for chunk in message_chunks]


@asynccontextmanager
async def connect_editor(lab, adapter=None, run_server=run_acp_server):
    """Yield an `Editor` connected to an in-process bridge."""
    adapter = adapter or BandACPServerAdapter()
    await lab.start("Editor", adapter)
    editor_socket, server_socket = socket.socketpair()
    reader, writer = await asyncio.open_connection(sock=server_socket)
    server_task = asyncio.create_task(run_server(ACPServer(adapter), writer, reader))
    editor = Editor(*await asyncio.open_connection(sock=editor_socket, limit=MAX_LINE_BYTES))
    try:
        await editor.call_method("initialize", protocolVersion=1)
        yield editor
    finally:
        editor.writer.close()
        await server_task
        writer.close()
        await editor.read_task


@asynccontextmanager
async def spawn_editor(*command, **options):
    """Yield an `Editor` connected to a bridge in a child process."""
    pipe = asyncio.subprocess.PIPE
    async with spawn_process(*command, stdin=pipe, stdout=pipe, stderr=pipe, **options) as process:
        editor = Editor(process.stdout, process.stdin)
        editor.process = process
        yield editor
    await editor.read_task
