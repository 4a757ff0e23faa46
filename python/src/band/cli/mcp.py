"""`band mcp`: serve an agent's tools to an MCP client on stdio."""

import argparse
import asyncio
import os
from pathlib import Path

from band.config import PlatformConnection
from band.config.agent_file import DEFAULT_PATH
from band.config.env_file import load_connection
from band.core.features import Capability
from band.errors import ConfigValueError

# The MCP client blocks on each call, so an outage is reported after this timeout.
RETRY_TIMEOUT_SECONDS = 10.0


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "agent",
        nargs="?",
        help="agent name in --config (default: BAND_AGENT_ID and BAND_API_KEY)",
    )
    parser.add_argument(
        "--config", default=DEFAULT_PATH, metavar="FILE", help="(default: %(default)s)"
    )
    parser.add_argument(
        "--capability",
        action="append",
        default=[],
        choices=[capability.value for capability in Capability],
        help="a group of tools to add to the chat tools; may be repeated",
    )


def execute_command(arguments: argparse.Namespace) -> int:
    asyncio.run(
        _serve_tools(_resolve_connection(arguments.agent, arguments.config), arguments.capability)
    )
    return 0


def _resolve_connection(agent: str | None, config_path: str) -> PlatformConnection:
    if not agent and not (os.environ.get("BAND_AGENT_ID") and os.environ.get("BAND_API_KEY")):
        raise ConfigValueError(
            f"Pass an agent name from {config_path}, or set BAND_AGENT_ID and BAND_API_KEY."
        )
    return load_connection(agent or None, Path(config_path))


async def _serve_tools(connection: PlatformConnection, capabilities: list[str]) -> None:
    from band.engines.mcp.server import serve_stdio
    from band.engines.mcp.sources import AnyRoomTools
    from band.platform.link import BandLink

    # Do not open the WebSocket: it would supersede the connection of the running agent.
    link = BandLink(
        connection.agent_id,
        connection.api_key,
        ws_url=connection.ws_url,
        rest_url=connection.rest_url,
    )
    async with link.rest as rest_client:
        rest_client.retry_timeout = RETRY_TIMEOUT_SECONDS
        profile = await link.fetch_profile()
        rest_client.retry_proxy_errors = True
        await serve_stdio(AnyRoomTools(rest_client, profile, capabilities))
