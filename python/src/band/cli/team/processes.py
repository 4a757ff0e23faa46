"""Run each member in a separate process, so that one cannot block or crash another."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from band.cli.options import USER_KEY_VARIABLE
from band.cli.team.builder import find_executable, resolve_member_env
from band.cli.team.file import Member, Team
from band.config import PlatformConnection

Process = asyncio.subprocess.Process


@asynccontextmanager
async def run_processes(
    team: Team, connections: Mapping[str, PlatformConnection], grace_seconds: float
) -> AsyncIterator[dict[str, Process]]:
    """Start every member. On exit, send SIGTERM, then SIGKILL after `grace_seconds`."""
    launch_spec_by_name = {
        name: (_build_command(team, member), _build_environment(member, connections[name]))
        for name, member in team.members.items()
    }
    processes_by_name: dict[str, Process] = {}
    parent_pipe = os.pipe()
    async with AsyncExitStack() as stack:
        for descriptor in parent_pipe:
            stack.callback(os.close, descriptor)
        stack.push_async_callback(_stop_processes, processes_by_name, grace_seconds)
        for name, (command, environment) in launch_spec_by_name.items():
            processes_by_name[name] = await asyncio.create_subprocess_exec(
                *command,
                cwd=team.directory if team.members[name].command else None,
                env=environment,
                stdin=parent_pipe[0],
                stdout=sys.stderr,
                # Start a new process group, so that signals also reach children of `npm start`.
                start_new_session=True,
            )
        yield processes_by_name


async def iterate_exit_codes(processes: Mapping[str, Process]) -> AsyncIterator[tuple[str, int]]:
    """Yield each member's name and exit code when its process exits."""
    name_by_task: dict[asyncio.Future[int], str] = {
        asyncio.create_task(process.wait()): name for name, process in processes.items()
    }
    async for task in asyncio.as_completed(name_by_task):
        yield name_by_task[task], task.result()


def _build_command(team: Team, member: Member) -> list[str]:
    if member.command:
        return [find_executable(team, member), *member.command[1:]]
    # -P prevents a user's file, such as email.py, from shadowing a module that the SDK imports.
    return [sys.executable, "-P", "-u", "-m", "band.cli.team.member", str(team.path), member.name]


def _build_environment(member: Member, connection: PlatformConnection) -> dict[str, str]:
    inherited_env = {name: value for name, value in os.environ.items() if name != USER_KEY_VARIABLE}
    return {
        **inherited_env,
        **resolve_member_env(member),
        "BAND_AGENT_ID": connection.agent_id,
        "BAND_API_KEY": connection.api_key,
        "BAND_REST_URL": connection.rest_url,
        "BAND_WS_URL": connection.ws_url,
    }


async def _stop_processes(processes: Mapping[str, Process], grace_seconds: float) -> None:
    live_processes = [process for process in processes.values() if process.returncode is None]
    try:
        for process in live_processes:
            _send_signal(process, kill=False)
        with suppress(TimeoutError):
            await asyncio.wait_for(
                asyncio.gather(*(process.wait() for process in live_processes)), grace_seconds
            )
    finally:
        for process in live_processes:
            _send_signal(process, kill=True)
        await asyncio.gather(*(process.wait() for process in live_processes))


def _send_signal(process: Process, *, kill: bool) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.terminate()
        else:
            os.killpg(process.pid, signal.SIGKILL if kill else signal.SIGTERM)
