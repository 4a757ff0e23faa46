"""Runs a bridge in a child process, with the `BenchmarkEnvironment` agent as its peer."""

import asyncio
import os
import socket
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import httpx

from tests.benchmarks.environment import TIMEOUT_SECONDS, Timestamp
from tests.benchmarks.measure import PYTHON, ROOT, VENDOR
from tests.bridges.kit import spawn_process

BRIDGE = Path(__file__).with_name("bridge")
BRIDGE_IMPLEMENTATIONS = (VENDOR, PYTHON)


def use_bridge_interpreter(implementation):
    """Select the vendor's bridge virtualenv, which has an older ACP library, for `VENDOR`."""
    interpreter_path = str(ROOT / ".venv-vendor-bridges/bin/python")
    return (
        replace(implementation, interpreter=interpreter_path)
        if implementation == VENDOR
        else implementation
    )


@asynccontextmanager
async def start_bridge(environment, implementation, **variables):
    """Start the peer, always on this project's Python SDK, then the bridge of `implementation`."""
    await environment.start_agent(PYTHON)
    account = environment.platform.create_agent("Bridge", "Passes requests on")
    with TemporaryDirectory() as home_directory:
        process_env = {
            "PATH": os.environ["PATH"],
            "HOME": home_directory,
            "TMPDIR": home_directory,
            "OTEL_SDK_DISABLED": "true",
            "BAND_REST_URL": environment.platform.rest_url,
            "BAND_WS_URL": environment.platform.ws_url,
            "BAND_AGENT_ID": account.id,
            "BAND_API_KEY": account.api_key,
            **variables,
        }
        command, stdio_mode = (
            use_bridge_interpreter(implementation).build_command(BRIDGE),
            asyncio.subprocess.PIPE,
        )
        async with spawn_process(
            *command, env=process_env, cwd=home_directory, stdin=stdio_mode, stdout=stdio_mode
        ) as process:
            topic = f"agent_rooms:{account.id}"
            await environment.platform.until(
                lambda: environment.platform.has_joined(account.id, topic), 60
            )
            await asyncio.sleep(0.3)
            yield process


@asynccontextmanager
async def start_gateway(environment, implementation):
    """Yield `send_message(text, context)`, which returns the response text or None."""
    with socket.create_server(("127.0.0.1", 0)) as probe_socket:
        port = probe_socket.getsockname()[1]
    http_client = httpx.AsyncClient(
        headers={"A2A-Version": "1.0"},
        timeout=TIMEOUT_SECONDS,
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        trust_env=False,
    )

    async def send_message(text, context):
        message_parts = [{"text": text}]
        message = {"messageId": str(uuid4()), "role": "ROLE_USER", "parts": message_parts}
        params = {"message": message | {"contextId": context}}
        request = {"jsonrpc": "2.0", "id": 1, "method": "SendMessage", "params": params}
        response = await http_client.post(f"http://127.0.0.1:{port}/agents/bench", json=request)
        task_status = response.json()["result"]["task"]["status"]
        is_completed = task_status["state"] == "TASK_STATE_COMPLETED"
        return task_status["message"]["parts"][0]["text"] if is_completed else None

    async with (
        http_client,
        start_bridge(environment, implementation, BRIDGE="gateway", PORT=str(port)),
    ):
        yield send_message


async def measure_bridge_overhead(environment, round_trip, exchange):
    """Return the duration of `exchange` in ms, minus the peer's time and one `round_trip`."""
    await environment.wait_until_idle()
    start_time, reply_count = Timestamp.now(), len(environment.replies)
    response_text = await exchange
    elapsed_time = Timestamp.now() - start_time
    if "Answer to" not in (response_text or ""):
        raise RuntimeError(f"Expected 'Answer to' in the bridge's response, got {response_text!r}.")
    request_time, response_time = environment.replies[reply_count:]
    return elapsed_time.wall - (response_time - request_time).wall - round_trip
