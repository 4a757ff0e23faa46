"""`band run`: run the agents of a team file on the platforms in their config entries."""

import argparse
import asyncio
import json
from dataclasses import replace
from pathlib import Path

from band.cli import options
from band.cli.process import EXIT_FAILURE, on_stop_signal, print_stderr, print_stdout
from band.cli.team.builder import build_adapter, find_executable, resolve_member_env
from band.cli.team.file import Member, Team, format_unknown_name, load_team
from band.cli.team.processes import iterate_exit_codes, run_processes
from band.concurrency import wait_for_first
from band.config import PlatformConnection
from band.config.env_file import load_connection
from band.errors import ConfigFileNotFoundError, ConfigValueError
from band.runtime.shutdown import SHUTDOWN_TIMEOUT_SECONDS

CLEANUP_SECONDS = 5


def configure_parser(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Each agent's id, API key and URLs are read from its section of the --config file. "
        "To try a team with no account, use `band dev team.yaml`."
    )
    add_argument = parser.add_argument
    add_argument(
        "team", nargs="?", type=Path, default=options.TEAM_FILE, help="(default: %(default)s)"
    )
    add_argument(
        "--only", action="append", metavar="NAME", help="run only this agent; may be repeated"
    )
    add_argument(
        "--check", action="store_true", help="build adapters and resolve executables, then exit"
    )
    options.add_config_option(parser)
    options.add_json_option(parser, "what --check found")


def execute_command(arguments: argparse.Namespace) -> int:
    team = load_team(arguments.team)
    for name in arguments.only or ():
        if name not in team.members:
            raise ConfigValueError(f"--only: {format_unknown_name(name, team.members)}")
    if arguments.only:
        team = replace(team, members={name: team.members[name] for name in arguments.only})
    if not arguments.check:
        return asyncio.run(_run_team(team, _load_connections(team, arguments.config)))

    descriptions_by_name = {
        name: _describe_member(team, member) for name, member in team.members.items()
    }
    print_stdout(
        json.dumps(descriptions_by_name)
        if arguments.json
        else f"{team.path} is fine: {', '.join(descriptions_by_name)}."
    )
    return 0


def _describe_member(team: Team, member: Member) -> dict[str, object]:
    """Return the `--check` output for `member`. `config` is omitted: it may contain a key."""
    common_fields = {"description": member.description, "env": list(resolve_member_env(member))}
    if member.command:
        find_executable(team, member)
        return {**common_fields, "command": member.command}
    adapter = type(build_adapter(team, member)).__name__
    tools = [tool.value for tool in member.tools]
    return {**common_fields, "adapter": adapter, "tools": tools, **member.features}


def _load_connections(team: Team, path: Path) -> dict[str, PlatformConnection]:
    if not path.exists():
        raise ConfigFileNotFoundError(
            f"{path} does not exist. Create it with `band agents register NAME...`, "
            f"or try the team with no account: band dev {team.path}"
        )
    connections_by_name = {name: load_connection(name, path) for name in team.members}
    if len({connection.agent_id for connection in connections_by_name.values()}) < len(
        connections_by_name
    ):
        raise ConfigValueError(
            f"In {path}, two agents have the same `agent_id`. Each must be unique."
        )
    return connections_by_name


async def _run_team(team: Team, connections: dict[str, PlatformConnection]) -> int:
    stop_event = asyncio.Event()
    main_task = asyncio.current_task()
    assert main_task
    # A second signal cancels the wait for running turns.
    on_stop_signal(lambda: main_task.cancel() if stop_event.is_set() else stop_event.set())

    async def wait_until_stopped() -> int:
        await stop_event.wait()
        return 0

    async def wait_for_failure() -> int:
        async for name, exit_code in iterate_exit_codes(processes):
            print_stderr(f"{name} exited with code {exit_code}.")
            if exit_code:
                return EXIT_FAILURE
        return 0

    try:
        grace_seconds = SHUTDOWN_TIMEOUT_SECONDS + CLEANUP_SECONDS
        async with run_processes(team, connections, grace_seconds) as processes:
            exit_code: int = await wait_for_first(wait_until_stopped(), wait_for_failure())
            return exit_code
    except asyncio.CancelledError:
        raise KeyboardInterrupt from None
