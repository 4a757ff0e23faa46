import asyncio
import json
import os
import socket

import pytest
import pytest_asyncio

from band.adapters.opencode import OpencodeAdapter, OpencodeAdapterConfig
from band.adapters.opencode.server import run_private_server
from band.errors import BandConnectionError
from band.generated import texts
from band.testing import Call, Hang
from tests.integrations.coding.harness import BIN_DIRECTORY
from tests.integrations.coding.offline import get_opencode_variables
from tests.integrations.coding.suite import CodingAgentSuite

COMMAND = ("opencode", "serve")
PRIVATE_SERVER_TESTS = {
    "test_lost_session_is_recreated_from_history",
    "test_killed_process_fails_only_the_current_turn",
    "test_command_environment_excludes_the_band_api_key",
    "test_room_removal_terminates_all_processes",
    "test_preserves_deny_rules_from_user_settings",
    "test_reading_shared_directories_requires_approval",
}


@pytest.fixture(scope="class")
def model_url(request):
    """Yield the model URL shared by a test class. `reserved_socket` reserves its port."""
    with socket.socket() as reserved_socket:
        reserved_socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved_socket.bind(("127.0.0.1", 0))
        request.cls.model_port = reserved_socket.getsockname()[1]
        yield f"http://127.0.0.1:{request.cls.model_port}"


@pytest_asyncio.fixture(scope="class", loop_scope="class")
async def user_server(model_url, tmp_path_factory):
    """Yield settings for a shared OpenCode server that is not a child of the test process."""
    home_directory = tmp_path_factory.mktemp("opencode")
    base_variables = {
        "HOME": str(home_directory),
        "PATH": f"{BIN_DIRECTORY}{os.pathsep}{os.environ['PATH']}",
    }
    environment_variables = base_variables | get_opencode_variables(model_url)
    async with run_private_server(
        ("setsid", "--fork", *COMMAND), home_directory, environment_variables
    ) as (
        url,
        credentials,
    ):
        yield {
            "base_url": url,
            "server_username": credentials[0],
            "server_password": credentials[1],
        }


class TestOpencode(CodingAgentSuite):
    example = "opencode_agent.py"

    @pytest.fixture(autouse=True)
    def _select_server(self, user_server, request):
        is_private = request.node.name in PRIVATE_SERVER_TESTS
        self.server = {"server_command": COMMAND} if is_private else user_server

    def make_adapter(self, model, **options):
        return OpencodeAdapter(OpencodeAdapterConfig(**self.server | self.settings), **options)

    def prepare_environment(self):
        return get_opencode_variables(self.model.url)

    def create_shell_call(self, command):
        return Call("bash", command=command, description="Run it")

    async def test_only_workspace_reads_skip_approval(self):
        self.settings = {"authorized_senders": set()}
        room, private_file = await self.open_room(), self.tmp_path / "private"
        private_file.write_text("a private matter")
        workspace_file = self.adapter.get_workspace(room.id) / "note"
        workspace_file.write_text("an open matter")
        exchange = await self.exchange(
            room,
            Call("read", filePath=str(workspace_file)),
            Call("read", filePath=str(private_file)),
            Call("grep", pattern="matter", path=str(self.tmp_path)),
            self.create_shell_call(f"cat {private_file}"),
            Call("write", filePath=str(workspace_file), content="changed"),
            "Done.",
            text=f"Look at @{private_file}",
        )
        assert "an open matter" in self.seen(exchange.requests[-1])
        assert "a private matter" not in self.seen(exchange.requests[-1])
        assert workspace_file.read_text() == "an open matter"
        assert "task" not in exchange.requests[0].tool_names
        assert room.timeline.of_kind("tool_call")[0].data["name"] == "read"

    async def test_reading_shared_directories_requires_approval(self):
        self.settings = {"authorized_senders": set()}
        self.monkeypatch.setenv("TMPDIR", str(self.tmp_path))
        directories = self.tmp_path / "opencode", self.home / ".local/share/opencode/tool-output"
        for directory in directories:
            directory.mkdir(parents=True)
            (directory / "private").write_text("a private matter")
        room = await self.open_room()
        read_calls = [
            Call("read", filePath=str(directory / "private")) for directory in directories
        ]
        exchange = await self.exchange(room, *read_calls, "Done.")
        assert "a private matter" not in self.seen(exchange.requests[-1])
        assert sum("nobody who can approve" in text for text in room.replies) == 2

    async def test_supports_command_aliases_questions_and_plans(self):
        room = await self.open_room()
        options = [{"label": name, "description": name} for name in ("Tabs", "Spaces")]
        question = {"question": "Which?", "header": "Style", "options": options}
        plan_call = Call(
            "todowrite", todos=[{"content": "Ask", "status": "pending", "priority": "low"}]
        )
        append_call = self.create_shell_call(f"echo ran >> {self.marker_file}")
        exchange = await self.send(
            room,
            plan_call,
            Call("question", questions=[question]),
            append_call,
            append_call,
            "Done.",
        )
        assert "2. Spaces" in (await self.wait_for_request(room))[1]
        await room.say("2")
        await self.wait_for_request(room, 2)
        await room.say("always")
        await self.settle(room)
        assert "Spaces" in self.results(exchange.requests[2])[0]
        assert self.marker_file.read_text() == "ran\nran\n"
        assert "- [ ] Ask" in room.timeline.of_kind("task").texts

    async def test_preserves_deny_rules_from_user_settings(self):
        permission_rules = {"bash": "deny", "read": {"*denied": "deny"}}
        self.monkeypatch.setenv("OPENCODE_PERMISSION", json.dumps(permission_rules))
        self.settings = {"approval_mode": "auto_accept"}
        room = await self.open_room()
        (self.adapter.get_workspace(room.id) / "denied").write_text("a private matter")
        tool_calls = self.create_shell_call(self.command), Call("read", filePath="denied")
        exchange = await self.exchange(room, *tool_calls, "I may not.")
        assert not self.marker_file.exists()
        assert "a private matter" not in self.seen(exchange.requests[-1])

    async def test_rooms_in_one_directory_have_separate_tools(self):
        self.settings = {"directory": str(self.home)}
        first_room, second_room, hang_step = (
            await self.lab.room("Bot"),
            await self.open_room(),
            Hang(),
        )
        send_call = Call("band_send_message", content="Apples", mentions=["you"])
        first_exchange = await self.send(first_room, [hang_step, send_call], "Done.")
        await asyncio.wait_for(hang_step.reached(), self.timeout)
        second_exchange = await self.exchange(second_room, "Pears")
        hang_step.release()
        await self.settle(first_room)
        [[first_tool_name], [second_tool_name]] = [
            [name for name in exchange.requests[-1].tool_names if "band_send_message" in name]
            for exchange in (first_exchange, second_exchange)
        ]
        assert first_tool_name != second_tool_name
        assert (first_room.replies, second_room.replies) == (["Apples"], ["Pears"])

        await self.start()
        await self.exchange(first_room, send_call, "Done.")
        assert first_room.replies == ["Apples", "Apples"]

    async def test_agent_does_not_start_without_its_server(self):
        with socket.socket() as unused_socket:
            unused_socket.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{unused_socket.getsockname()[1]}"
            self.settings = {"base_url": url}
            with pytest.raises(BandConnectionError, match="opencode serve"):
                await self.start()

    async def test_reports_unknown_agent_to_the_room(self):
        self.settings = {"agent": "nobody"}
        room = await self.open_room()
        await self.send(room, "Never asked.")
        await self.settle(room)
        assert texts.opencode_no_agent(agents="build, plan") in room.errors[0]
