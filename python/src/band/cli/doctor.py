"""`band doctor`: run read-only configuration checks and suggest fixes."""

import argparse
import asyncio
import json
import os
import re
import shutil
from collections.abc import AsyncIterator, Iterator
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus, WebSocketException

from band.cli import options
from band.cli.agent_entries import list_entry_names
from band.cli.deployment import find_deployment, read_local_address
from band.cli.process import EXIT_FAILURE, print_stdout
from band.cli.sdk_source import DISTRIBUTION
from band.cli.team.builder import build_adapter, find_executable, resolve_member_env
from band.cli.team.file import Member, Team, load_team
from band.config import PlatformConnection
from band.config.env_file import load_connection
from band.config.urls import is_loopback
from band.errors import BandConnectionError, BandError
from band.generated.tools import CAPABILITY_FLAGS
from band.platform.human import HumanClient
from band.platform.link import BandLink

TIMEOUT_SECONDS = 10.0
MAX_CONCURRENT_CHECKS = 8
AUTH_ERROR_STATUSES = (401, 403)


@dataclass(frozen=True)
class Finding:
    status: Literal["ok", "warning", "failed"]
    subject: str
    detail: str


def configure_parser(parser: argparse.ArgumentParser) -> None:
    add_argument = parser.add_argument
    add_argument("agents", nargs="*", metavar="AGENT", help="check only these agents")
    add_argument(
        "--team", type=Path, metavar="FILE", help=f"(default: {options.TEAM_FILE}, if it exists)"
    )
    parser.set_defaults(team=options.TEAM_FILE if options.TEAM_FILE.exists() else None)
    options.add_config_option(parser)
    options.add_data_option(parser)
    options.add_json_option(parser, "the findings")
    parser.epilog = "Opens no agent WebSocket, so running agents stay connected."


def execute_command(arguments: argparse.Namespace) -> int:
    findings = [Finding("ok", "extras", ", ".join(_list_installed_extras()) or "none installed")]
    members_by_name: dict[str, Member] = {}
    if arguments.team:
        try:
            team = load_team(arguments.team)
            members_by_name = team.members
            for name, member in members_by_name.items():
                if name in (arguments.agents or members_by_name):
                    findings += _check_member(team, member)
        except BandError as error:
            findings.append(Finding("failed", "team", str(error)))
    findings += asyncio.run(_check_accounts(arguments, members_by_name))

    if arguments.json:
        print(json.dumps([asdict(finding) for finding in findings]))
    else:
        print_stdout(
            "\n".join(
                f"{finding.status:8}{finding.subject}: {finding.detail}" for finding in findings
            )
        )
    return EXIT_FAILURE if any(finding.status == "failed" for finding in findings) else 0


def _list_installed_extras() -> list[str]:
    installed_packages = {
        _normalize_package_name(distribution.name or "")
        for distribution in metadata.distributions()
    }
    incomplete_extras = {
        extra[1]
        for requirement in metadata.requires(DISTRIBUTION) or ()
        if (extra := re.search(r"extra == ['\"](.+?)['\"]", requirement))
        and _normalize_package_name(re.split(r"[^\w.-]", requirement)[0]) not in installed_packages
    }
    extras = metadata.metadata(DISTRIBUTION).get_all("Provides-Extra") or []
    return [extra for extra in extras if extra not in incomplete_extras]


def _normalize_package_name(package_name: str) -> str:
    return re.sub(r"[-_.]+", "-", package_name).lower()


def _check_member(team: Team, member: Member) -> Iterator[Finding]:
    subject = f"{member.name} {'program' if member.command else 'adapter'}"
    try:
        resolve_member_env(member)
        if member.command:
            yield Finding("ok", subject, find_executable(team, member))
            return
        adapter = build_adapter(team, member)
    except BandError as error:
        yield Finding("failed", subject, str(error))
        return
    yield Finding("ok", subject, type(adapter).__name__)
    if executable := _get_backend_executable(getattr(adapter, "config", None)):
        executable_path = shutil.which(executable)
        fix_hint = f"Cannot find {executable}. Install it, or set its path in the agent's config."
        yield Finding(
            "ok" if executable_path else "failed",
            f"{member.name} program",
            executable_path or fix_hint,
        )


def _get_backend_executable(config: object) -> str | None:
    """Return the executable that a coding agent's adapter starts with `config`, or None."""
    command = getattr(config, "command", None)
    if hasattr(config, "codex_command"):
        from band.adapters.codex.adapter import COMMAND

        command = config.codex_command or COMMAND
    if command:
        return str(command[0])
    return getattr(getattr(config, "cli", config), "cli_path", None)


async def _check_accounts(
    arguments: argparse.Namespace, members_by_name: dict[str, Member]
) -> list[Finding]:
    findings = []
    if read_local_address(arguments.data) or os.environ.get(options.USER_KEY_VARIABLE):
        findings.append(await _check_user(arguments.data))
    path: Path = arguments.config
    agent_names: list[str | None] = []
    if path.exists() or arguments.agents:
        try:
            agent_names = list(
                dict.fromkeys(arguments.agents or [*list_entry_names(path), *members_by_name])
            )
        except BandError as error:
            return [*findings, Finding("failed", "config", str(error))]
    if not arguments.agents and (os.environ.get("BAND_AGENT_ID") or os.environ.get("BAND_API_KEY")):
        agent_names.append(None)
    if not agent_names:
        fix_hint = f"No agents are in {path}. `band agents register NAME` adds one."
        team_hint = " `band dev` needs none to run a team." if members_by_name else ""
        findings.append(
            Finding("warning" if members_by_name else "failed", "config", fix_hint + team_hint)
        )

    semaphore = asyncio.Semaphore(MAX_CONCURRENT_CHECKS)

    async def collect_findings(name: str | None) -> list[Finding]:
        async with semaphore:
            return [
                finding
                async for finding in _check_agent(name, path, members_by_name.get(name or ""))
            ]

    return findings + [
        finding
        for agent_findings in await asyncio.gather(*map(collect_findings, agent_names))
        for finding in agent_findings
    ]


async def _check_user(data_dir: Path) -> Finding:
    try:
        deployment = find_deployment(None, data_dir)
        async with HumanClient(deployment.api_key, deployment.rest_url, retry_timeout=0) as client:
            await client.get("/me/profile")
    except BandError as error:
        return Finding("failed", "your key", _format_error(error))
    return Finding("ok", "your key", f"accepted by {deployment.rest_url}")


async def _check_agent(
    name: str | None, path: Path, member: Member | None
) -> AsyncIterator[Finding]:
    """Yield the findings for agent `name`, or for `BAND_AGENT_ID` if `name` is None."""
    agent_label = name or "BAND_AGENT_ID"
    try:
        connection = load_connection(name, path)
    except BandError as error:
        yield Finding("failed", f"{agent_label} config", str(error))
        return
    yield Finding("ok", f"{agent_label} config", connection.rest_url)

    link = BandLink(connection.agent_id, connection.api_key, connection.ws_url, connection.rest_url)
    link.rest.retry_timeout, link.rest.timeout = 0, TIMEOUT_SECONDS
    try:
        async with link.rest:
            profile = await link.fetch_profile()
    except BandError as error:
        yield Finding("failed", f"{agent_label} key", _format_error(error))
        return
    yield Finding("ok", f"{agent_label} key", f"accepted, as @{profile.handle or profile.name}")
    yield await _check_socket(f"{agent_label} socket", connection)

    enabled_by_capability = {
        name: bool(profile.feature_flags.get(flag_name))
        for name, flag_name in CAPABILITY_FLAGS.items()
    }
    requested_capabilities = member.features.get("capabilities", []) if member else []
    if dropped_capabilities := [
        name for name in requested_capabilities if not enabled_by_capability.get(name, True)
    ]:
        fix_hint = (
            "is disabled on this platform, so its tools are omitted. Remove it from capabilities."
        )
        yield Finding(
            "warning", f"{agent_label} flags", f"{', '.join(dropped_capabilities)} {fix_hint}"
        )
    else:
        capability_states = [
            f"{name} {'on' if is_on else 'off'}" for name, is_on in enabled_by_capability.items()
        ]
        yield Finding("ok", f"{agent_label} flags", ", ".join(capability_states))


async def _check_socket(subject: str, connection: PlatformConnection) -> Finding:
    """Connect without a key, since an authenticated socket would supersede the running agent's."""
    url = connection.ws_url
    proxy: Literal[True] | None = None if is_loopback(urlsplit(url).hostname or "") else True
    try:
        async with connect(f"{url}?vsn=2.0.0", open_timeout=TIMEOUT_SECONDS, proxy=proxy):
            pass
    except (OSError, EOFError, WebSocketException) as error:
        status = error.response.status_code if isinstance(error, InvalidStatus) else None
        if status not in AUTH_ERROR_STATUSES:
            fix_hint = "Check ws_url, and that any proxy allows WebSocket connections."
            return Finding("failed", subject, f"{url}: {error or type(error).__name__}. {fix_hint}")
    return Finding("ok", subject, f"{url} answers")


def _format_error(error: BandError) -> str:
    if isinstance(error, BandConnectionError):
        return f"The platform cannot be reached: {error} Check rest_url, or start `band dev`."
    return str(error)
