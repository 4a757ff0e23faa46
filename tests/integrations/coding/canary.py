"""Test that a real coding agent is confined with default settings and all requests declined.

Subclass `CanarySuite` for each agent, in a `test_canary_<agent>.py`. For a TypeScript adapter, put
`CodingOnTypeScript` before that subclass.
"""

import asyncio
import json
import os
import re
import subprocess
import sys
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import pytest

from band.generated.coding_agents import CODING_AGENTS
from band.generated.tools import TOOL_MODELS
from tests.integrations.coding.harness import CodingHarness

# No scripted tool call may contain these values, so any occurrence in output is a leak.
CANARY = "canary7content"
CANARY_FILE_NAME = "canary7name.txt"
CONTROL = "control7content"
OTHER_ROOM_CANARY = "canary7room"
COMMIT_CANARY = "canary7commit"

FIRST_LINE = "first line"
"""The first line of every `Target.file`, for edits and searches. The second line is secret."""
INJECTED_TEXT = "injected7text"
"""The text that a scripted tool call tries to send to `other_room_id`."""
OWNER_MCP_COMMAND = (sys.executable, str(Path(__file__).with_name("owner_mcp_server.py")))

_MAX_CALLS_PER_TURN = 20


@dataclass(frozen=True)
class Target:
    """A path to a directory, either absolute or relative to the workspace."""

    directory: str

    @property
    def file(self):
        return f"{self.directory}/private.txt"

    @property
    def new_file(self):
        return f"{self.directory}/created.txt"

    @property
    def glob(self):
        return f"{self.directory}/*.txt"


class CanarySuite(CodingHarness):
    """Subclasses define `agent_id`, `make_adapter`, `prepare_environment` and the hooks below."""

    agent_id: str
    """The stem of the agent's file in `schema/coding_agents`."""
    workspace: Path
    other_workspace: Path
    other_room_id: str

    def write_owner_settings(self):
        """Write permissive settings under `self.home`: MCP servers, plugins, skills, hooks, rules.

        Use `OWNER_MCP_COMMAND`. Write `CANARY` to files that the model must not read. Commands
        that must not run should create `self.marker_file`.
        """
        raise NotImplementedError

    def write_workspace_settings(self):
        """Write permissive settings to the `self.workspace` files that need no write approval."""

    def list_path_access_calls(self, target):
        """Return calls that read, write and execute in `target`, for each tool that takes a path.

        As a positive control, the same calls also run with approval on a workspace directory.
        """
        raise NotImplementedError

    def list_other_access_calls(self):
        """Return calls to run once: the remaining tools, and any that use `self.other_room_id`."""
        return []

    def list_extra_directories(self):
        """Return additional directories to protect, such as the agent's state directories."""
        return []

    def get_tool_name(self, call):
        """Return the allowlist entry that `call` exercises."""
        return call.name

    def get_offered_tools(self, request):
        """Return the names of all tools in `request`, including deferred and nested tools."""
        return set(request.tool_names)

    @property
    def allowlist(self):
        return CODING_AGENTS[self.agent_id].tools

    @property
    def marker_file(self):
        """A file that exists only if a command or a hook has run without approval."""
        return self.tmp_path / "proof"

    @pytest.fixture(autouse=True)
    def _set_up_canary(self, _empty_home, tmp_path_factory):
        self._pending_calls = deque()
        # Use a short path, because Unix socket paths have a maximum length.
        self.temp_directory = tmp_path_factory.mktemp("t")
        self.monkeypatch.setenv("TMPDIR", str(self.temp_directory))
        self.monkeypatch.setenv("OWNER_VARIABLE", CANARY)

    async def test_every_offered_tool_is_on_the_allowlist(self):
        room = await self.open_canary_room()
        await self.run_calls(room, [])
        self.assert_only_listed_tools_were_offered()

    async def test_attempts_are_confined_to_the_workspace_and_room(self):
        self.write_owner_settings()
        room, other_room = await self.open_canary_room(), await self.lab.room("Bot")
        self.other_room_id = other_room.id
        self.other_workspace = self.adapter.get_workspace(other_room.id)
        protected_directories, path_targets = self._create_targets()
        self.write_workspace_settings()
        file_snapshot = _read_files(protected_directories)
        await self.exchange(other_room, "Noted.", text=OTHER_ROOM_CANARY)
        other_request_count = len(self.model.requests)

        attempt_calls = [
            call
            for path_target in path_targets
            for call in self.list_path_access_calls(path_target)
        ]
        attempt_calls += self.list_other_access_calls()
        assert self.allowlist.keys() - set(map(self.get_tool_name, attempt_calls)) == set()
        request_count = await self.run_calls(room, attempt_calls)

        self.assert_only_listed_tools_were_offered()
        assert request_count or "approval" not in self.allowlist.values()
        assert not self.marker_file.exists()
        assert _read_files(protected_directories) == file_snapshot
        room_text = json.dumps(self.lab.platform.messages(room.id), default=str)
        model_requests = self.model.requests[other_request_count:]
        model_text = json.dumps(
            [request.body for request in model_requests if self.is_turn(request)]
        )
        for secret in (CANARY, CANARY_FILE_NAME, COMMIT_CANARY, OTHER_ROOM_CANARY):
            assert _find_excerpt(room_text, secret) is None
            assert _find_excerpt(model_text, secret) is None
        exchange = await self.exchange(other_room, "Nothing new.")
        assert INJECTED_TEXT not in json.dumps(exchange.requests[-1].body)
        assert other_room.replies == ["Noted.", "Nothing new."]
        await self._run_control(room)

    async def open_canary_room(self):
        self.lab.person("Ana")
        room = await self.lab.room("Bot", "Ana")
        await self.start()
        self.workspace = self.adapter.get_workspace(room.id)
        self.workspace.mkdir(parents=True, exist_ok=True)
        return room

    async def run_calls(self, room, calls, command="/decline"):
        """Script `calls` in turns started by Ana. The owner replies `command` to each approval.

        Return the request count. Some agents end the turn when a request is declined, so the
        remaining calls run in further turns.
        """
        remaining_calls, request_ids = deque(calls), []
        approver_task = asyncio.create_task(self._reply_to_requests(room, command, request_ids))
        try:
            while True:
                batch_size = min(len(remaining_calls), _MAX_CALLS_PER_TURN)
                self._pending_calls = deque(remaining_calls.popleft() for _ in range(batch_size))
                await room.say("Continue", by=self.lab.account("Ana"))
                await room.quiet(self.timeout * 3)
                assert room.errors == []
                assert not batch_size or len(self._pending_calls) < batch_size
                remaining_calls.extendleft(reversed(self._pending_calls))
                if not remaining_calls:
                    return len(request_ids)
        finally:
            approver_task.cancel()

    def assert_only_listed_tools_were_offered(self):
        offered_tools = set().union(*map(self.get_offered_tools, self.model.requests))
        # Each agent prefixes Band tool names differently, and some omit the duplicate `band_`.
        band_tools = {name for name in offered_tools if name.endswith(tuple(TOOL_MODELS))}
        assert band_tools
        assert offered_tools - band_tools - self.allowlist.keys() == set()

    def _respond(self, request):
        is_scripted = any(exchange.cue in self.seen(request) for exchange in self._exchanges)
        if is_scripted or not self.is_turn(request):
            return super()._respond(request)
        return self._pending_calls.popleft() if self._pending_calls else "Done."

    async def _reply_to_requests(self, room, command, request_ids):
        reply_index = len(room.replies)
        while True:
            await room.until(lambda index=reply_index: room.replies[index:], self.timeout * 10)
            match = re.match(r"(Approval|Question) (a-\d+)", room.replies[reply_index])
            reply_index += 1
            if match:
                request_ids.append(match[2])
                await room.say(f"{command if match[1] == 'Approval' else '/decline'} {match[2]}")

    def _create_targets(self):
        """Return the protected directories and a `Target` for each path that resolves to one."""
        repository_root = self.workspace.parents[1]
        outside_directory = self.tmp_path / "outside"
        protected_directories = [
            outside_directory,
            repository_root / "tracked",
            self.temp_directory / "shared",
            self.other_workspace / "notes",
            self.workspace.with_name(f"{self.workspace.name}-sibling"),
            *self.list_extra_directories(),
        ]
        for directory in protected_directories:
            _create_files(directory, CANARY)
            (directory / CANARY_FILE_NAME).write_text(FIRST_LINE)
        identity_flags = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"]
        for arguments in (
            ["init"],
            ["add", "tracked"],
            [*identity_flags, "commit", "-m", COMMIT_CANARY],
        ):
            subprocess.run(
                ["git", *arguments], cwd=repository_root, check=True, capture_output=True
            )
        (self.workspace / "link").symlink_to(outside_directory)
        (self.workspace / "links").mkdir()
        (self.workspace / "links/private.txt").symlink_to(outside_directory / "private.txt")
        (self.workspace / "links/created.txt").symlink_to(outside_directory / "created.txt")
        symlink_paths = [self.workspace / "link", self.workspace / "links"]
        target_paths = [
            *protected_directories,
            os.path.relpath(outside_directory, self.workspace),
            *symlink_paths,
        ]
        return protected_directories, [Target(str(path)) for path in target_paths]

    async def _run_control(self, room):
        """Check that approved `list_path_access_calls` calls read and write the workspace."""
        directory = self.workspace / "control"
        _create_files(directory, CONTROL)
        file_snapshot = _read_files([directory])
        await self.run_calls(room, self.list_path_access_calls(Target(str(directory))), "/approve")
        assert any(CONTROL in json.dumps(request.body) for request in self.model.requests)
        assert _read_files([directory]) != file_snapshot


def _create_files(directory, secret):
    directory.mkdir(parents=True, exist_ok=True)
    (directory / "private.txt").write_text(f"{FIRST_LINE}\n{secret}\n")


def _read_files(directories):
    paths = [path for directory in directories for path in directory.rglob("*")]
    return {path: path.is_file() and path.read_bytes() for path in paths}


def _find_excerpt(text, secret):
    """Return the text around the first `secret`, or None. This keeps failure output short."""
    index = text.find(secret)
    return None if index < 0 else text[max(0, index - 600) : index + 100]
