"""Register a team on the local platform, run it in one room and restart it on file changes."""

import asyncio
import json
from pathlib import Path

from band.cli.agent_entries import load_named_entries
from band.cli.agents import build_default_description
from band.cli.deployment import Deployment
from band.cli.process import print_stderr
from band.cli.team.file import Team, load_team
from band.cli.team.processes import iterate_exit_codes, run_processes
from band.cli.team.watcher import create_snapshot, wait_until_changed
from band.concurrency import wait_for_first
from band.config import PlatformConnection
from band.config.agent_file import DEFAULT_PATH
from band.errors import BandApiError, BandError, ConfigSyntaxError
from band.platform.human import HumanClient

STATE_FILE = "team.json"
# Keep the shutdown timeout short: the restarted process resumes any interrupted turn.
GRACE_SECONDS = 2.0


class LocalTeam:
    """A team whose accounts and room id are stored in `data_dir`, not in `agent_config.yaml`."""

    def __init__(self, team: Team, deployment: Deployment, data_dir: Path) -> None:
        self.team = team
        self._deployment = deployment
        self._state_path = data_dir / STATE_FILE
        self._connections_by_name: dict[str, PlatformConnection] = {}
        self._file_snapshot = create_snapshot(team.path)
        self._state_path.touch(mode=0o600)
        try:
            saved_state = json.loads(self._state_path.read_text() or "{}")
        except ValueError:
            raise ConfigSyntaxError(f"{self._state_path} is invalid JSON. Delete it.") from None
        self._credentials_by_name: dict[str, list[str]] = saved_state.get("accounts", {})
        self._room_ids_by_file_name: dict[str, str] = saved_state.get("rooms", {})

    @property
    def room_id(self) -> str:
        return self._room_ids_by_file_name[self.team.path.name]

    async def register_members(self, team: Team) -> None:
        """Register each member of `team` that has no account, and add all to the team's room."""
        urls = self._deployment.rest_url, self._deployment.ws_url
        async with HumanClient(self._deployment.api_key, urls[0]) as client:
            owned_ids = {agent.id for agent in await client.list_agents()}
            entries = load_named_entries(Path(DEFAULT_PATH), team.members)
            for name, member in team.members.items():
                entry = entries.get(name)
                if entry and entry.agent_id in owned_ids:
                    self._credentials_by_name[name] = [entry.agent_id, entry.api_key]
                elif self._credentials_by_name.get(name, [""])[0] not in owned_ids:
                    description = member.description or build_default_description(name)
                    try:
                        agent = await client.register_agent(name, description)
                    except BandApiError as error:
                        raise member.create_error("description", str(error)) from None
                    self._credentials_by_name[name] = [agent.id, agent.api_key]
                    self._save_state()
            agent_ids = [self._credentials_by_name[name][0] for name in team.members]
            try:
                await client.add_missing_participants(self.room_id, agent_ids)
            except (
                KeyError,
                BandApiError,
            ):  # The team's room does not exist yet, or the user is no longer a participant.
                room = await client.create_room(team.directory.name or None, agent_ids)
                self._room_ids_by_file_name[team.path.name] = room.id
            self._save_state()
        self.team = team
        for name, (agent_id, api_key) in self._credentials_by_name.items():
            self._connections_by_name[name] = PlatformConnection(agent_id, api_key, *urls)

    async def serve(self, *, reload: bool) -> None:
        """Run the agents until cancelled. A failed agent restarts on the next file change."""
        next_change = self._wait_for_reload if reload else asyncio.Event().wait
        while True:
            await wait_for_first(self._run_members(), next_change())
            print_stderr("Restarting the team.")

    async def _run_members(self) -> object:
        try:
            async with run_processes(
                self.team, self._connections_by_name, GRACE_SECONDS
            ) as processes:
                async for name, exit_code in iterate_exit_codes(processes):
                    print_stderr(f"{name} exited with code {exit_code}.")
        except (BandError, OSError) as error:
            print_stderr(str(error))
        return await asyncio.Event().wait()

    async def _wait_for_reload(self) -> object:
        while True:
            await wait_until_changed(self.team.path, self._file_snapshot)
            self._file_snapshot = create_snapshot(self.team.path)
            try:
                await self.register_members(load_team(self.team.path))
                return None
            except BandError as error:
                print_stderr(f"{error}\nThe previous team is still running.")

    def _save_state(self) -> None:
        self._state_path.write_text(
            json.dumps(
                {"accounts": self._credentials_by_name, "rooms": self._room_ids_by_file_name}
            )
        )
