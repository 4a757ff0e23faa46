"""An HTTP client for an OpenCode server, and the launcher of a private server."""

import asyncio
import logging
import re
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from secrets import token_urlsafe
from typing import Any

import httpx2

from band.engines.jsonrpc import Json
from band.engines.processes import Environment, process_tree
from band.platform.rest import drop_none_values
from band.protocol.held_secrets import hold_secret, release_secret
from band.protocol.redaction import redact

logger = logging.getLogger(__name__)

START_ATTEMPTS = 3

_LISTEN_URL_PATTERN = re.compile(r"listening on (http://127\.0\.0\.1:\d+)")


class Server(httpx2.AsyncClient):
    """An HTTP client that sends the `scope` query parameters with every request."""

    def __init__(self, url: str, login: tuple[str, str] | None, **scope: str | None) -> None:
        super().__init__(
            base_url=url,
            auth=login,
            params=drop_none_values(scope),
            timeout=httpx2.Timeout(None, connect=10),  # A request can span an entire turn.
            trust_env=False,  # A proxy would receive the password and the room's token.
        )

    async def send_request(self, method: str, path: str, body: Json | None = None) -> Any:
        response = await self.request(method, path, json=body and drop_none_values(body))
        return response.raise_for_status().json()


@asynccontextmanager
async def run_private_server(
    command: Sequence[str], cwd: Path, environment: Environment
) -> AsyncIterator[tuple[str, tuple[str, str]]]:
    """Start a server, yield its URL and credentials, and stop it on exit."""
    username, password = "band", token_urlsafe(32)
    credential_variables = {
        "OPENCODE_SERVER_USERNAME": username,
        "OPENCODE_SERVER_PASSWORD": password,
    }
    hold_secret(password)
    log_task = None
    try:
        async with process_tree(environment | credential_variables) as process_environment:
            url, output = await _start_server(
                command, cwd, {**process_environment, "PWD": str(cwd)}
            )
            log_task = asyncio.create_task(_log_output(output))
            yield url, (username, password)
    finally:
        release_secret(password)
        if log_task:
            await asyncio.wait([log_task], timeout=1)
            log_task.cancel()


async def _start_server(
    command: Sequence[str], cwd: Path, environment: dict[str, str]
) -> tuple[str, asyncio.StreamReader]:
    """Start the server. Retry, because another process can bind the port during startup."""
    for _ in range(START_ATTEMPTS):
        process = await asyncio.create_subprocess_exec(
            *(*command, "--hostname", "127.0.0.1", "--port", str(find_free_port())),
            cwd=cwd,
            env=environment,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
            start_new_session=True,
        )
        assert process.stdout is not None
        if url := await _read_server_url(process.stdout):
            return url, process.stdout
    raise ConnectionError("OpenCode exited before listening on a port. Check `server_command`.")


def find_free_port() -> int:
    """Return an unused port.

    With port 0, OpenCode would bind its default port, which the user's own server uses.
    """
    with socket.create_server(("127.0.0.1", 0)) as probe_socket:
        return int(probe_socket.getsockname()[1])


async def _read_server_url(output: asyncio.StreamReader) -> str | None:
    async for line in output:
        text = line.decode(errors="replace")
        if url_match := _LISTEN_URL_PATTERN.search(text):
            return url_match[1]
        logger.warning("OpenCode: %s", redact(text.rstrip()))
    return None


async def _log_output(output: asyncio.StreamReader) -> None:
    while chunk := await output.read(65536):
        logger.debug("OpenCode: %s", redact(chunk.decode(errors="replace")))
