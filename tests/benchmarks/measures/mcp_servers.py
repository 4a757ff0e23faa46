"""Measure stdio MCP server latency with every tool enabled, excluding the client's overhead.

The Python server is `band mcp`. The TypeScript server runs in an agent, whose startup is included.
"""

import asyncio
import json
import os
from asyncio.subprocess import PIPE
from itertools import count
from tempfile import TemporaryDirectory

from tests.benchmarks.environment import Timestamp, open_environment
from tests.benchmarks.measure import PYTHON, TYPESCRIPT, Measure, Row
from tests.benchmarks.stub_agent import MAX_LINE_BYTES, generate_text
from tests.mcp.tour import STDIO_SERVERS

INITIALIZE_PARAMS = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}
STARTUP_ROW = Row("MCP server, process start to its first answer")


def build_requests(room):
    def build_send_request(text_size):
        arguments = {"room_id": room, "content": generate_text(text_size), "mentions": ["you"]}
        return "tools/call", {"name": "band_send_message", "arguments": arguments}

    return {
        Row("MCP server, list the tools"): ("tools/list", {}),
        Row("MCP server, send 200 B, net of the platform"): build_send_request(200),
        Row("MCP server, send 500 KB, net of the platform"): build_send_request(500_000),
    }


async def measure_requests(process, launched_at, room, repeat_count):
    request_ids = count()

    def write_message(**message):
        process.stdin.write(f"{json.dumps({'jsonrpc': '2.0', **message})}\n".encode())

    async def time_request(method, params):
        write_message(id=next(request_ids), method=method, params=params)
        start_time = Timestamp.now()
        line = await process.stdout.readline()
        elapsed_time = Timestamp.now() - start_time
        assert not json.loads(line)["result"].get("isError"), line
        return elapsed_time.wall - elapsed_time.server

    await time_request("initialize", INITIALIZE_PARAMS)
    samples_by_row = {STARTUP_ROW: [(Timestamp.now() - launched_at).wall]}
    write_message(method="notifications/initialized")
    for row, request in build_requests(room).items():
        samples_by_row[row] = [await time_request(*request) for _ in range(repeat_count)]
    return samples_by_row


async def run_trial(trial):
    async with open_environment() as environment:
        [room] = environment.create_rooms()
        environment.send_mention(room)
        process_env = {
            "PATH": os.environ["PATH"],
            "BAND_REST_URL": environment.platform.rest_url,
            "BAND_WS_URL": environment.platform.ws_url,
            "BAND_AGENT_ID": environment.agent.id,
            "BAND_API_KEY": environment.agent.api_key,
        }
        command = STDIO_SERVERS[trial.implementation.name.lower()]
        pipe_options = {"stdin": PIPE, "stdout": PIPE, "limit": MAX_LINE_BYTES}
        with TemporaryDirectory() as directory:
            launched_at = Timestamp.now()
            process = await asyncio.create_subprocess_exec(
                *command, env=process_env, cwd=directory, **pipe_options
            )
            try:
                return await measure_requests(
                    process, launched_at, room, trial.select_size(15, quick=2)
                )
            finally:
                process.stdin.close()
                await process.wait()


MEASURE = Measure(run_trial, implementations=(PYTHON, TYPESCRIPT))
