"""`band dev`: run the local platform, and optionally a team, until a stop signal."""

import argparse
import asyncio
import json
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from band.cli import options
from band.cli.deployment import KEY_FILE, Deployment, publish_address
from band.cli.process import on_stop_signal, print_stdout
from band.concurrency import wait_for_first

if TYPE_CHECKING:
    from band.cli.team.development import LocalTeam
    from band.local import LocalPlatform

DEFAULT_PORT = 4780


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Other commands in the same directory detect its URL and user API key."
    add_argument = parser.add_argument
    add_argument(
        "team",
        nargs="?",
        type=Path,
        help="team file whose agents are registered, added to a room and run",
    )
    add_argument(
        "--port",
        type=int,
        default=DEFAULT_PORT,
        metavar="N",
        help="the port on 127.0.0.1; 0 selects an ephemeral port (default: %(default)s)",
    )
    options.add_data_option(parser)
    add_argument(
        "--no-reload", action="store_true", help="do not restart the team when its files change"
    )
    options.add_json_option(
        parser, "rest_url, ws_url, user_api_key and a team's room_id, once ready,"
    )


def execute_command(arguments: argparse.Namespace) -> int:
    asyncio.run(_serve_platform(arguments))
    return 0


async def _serve_platform(arguments: argparse.Namespace) -> None:
    from band.local import LocalPlatform

    stop_event = asyncio.Event()
    on_stop_signal(stop_event.set)
    async with LocalPlatform(arguments.data, arguments.port, max_requests=0) as platform:
        team = await _create_local_team(platform, arguments) if arguments.team else None
        with publish_address(arguments.data, platform.rest_url):
            print_stdout(
                _format_json(platform, team)
                if arguments.json
                else _format_banner(platform, team, arguments)
            )
            coroutines = [team.serve(reload=not arguments.no_reload)] if team else []
            await wait_for_first(stop_event.wait(), *coroutines)


async def _create_local_team(
    platform: "LocalPlatform", arguments: argparse.Namespace
) -> "LocalTeam":
    # Imported lazily, so that startup without a team does not load the client.
    from band.cli.team.development import LocalTeam
    from band.cli.team.file import load_team

    deployment = Deployment(platform.rest_url, platform.ws_url, platform.user_api_key)
    local_team = LocalTeam(load_team(arguments.team), deployment, arguments.data)
    await local_team.register_members(local_team.team)
    return local_team


def _format_json(platform: "LocalPlatform", team: "LocalTeam | None") -> str:
    output_fields = {
        name: getattr(platform, name) for name in ("rest_url", "ws_url", "user_api_key")
    }
    return json.dumps(output_fields | ({"room_id": team.room_id} if team else {}))


def _format_banner(
    platform: "LocalPlatform", team: "LocalTeam | None", arguments: argparse.Namespace
) -> str:
    data_arguments = [] if arguments.data == options.DATA_DIR else ["--data", str(arguments.data)]
    if team:
        next_step = ["band", "chat", next(iter(team.team.members)), "Hello", *data_arguments]
    else:
        next_step = ["band", "agents", "register", "NAME", *data_arguments]
    return (
        "The local platform is running. Press Ctrl+C to stop it.\n\n"
        f"Open {'the room' if team else 'its rooms'} in a browser. "
        "This link signs you in, and works once:\n"
        f"  {platform.page_url(team.room_id if team else None)}\n\n"
        f"Or, in another terminal in this directory:\n  {shlex.join(next_step)}\n\n"
        "Agents connect with:\n"
        f"  BAND_REST_URL={platform.rest_url}\n"
        f"  BAND_WS_URL={platform.ws_url}\n\n"
        f"Your user key is in {arguments.data / KEY_FILE}"
    )
