import asyncio
import json
import os
import re
from pathlib import Path

import psutil

from band.adapters.acp_client import ACPClientAdapter, ACPClientAdapterConfig
from band.adapters.copilot_acp import CopilotACPAdapter, CopilotACPAdapterConfig
from band.adapters.omp_acp import OmpACPAdapter, OmpACPAdapterConfig
from band.generated import texts
from band.testing import Call
from tests.integrations.coding.canary import OWNER_MCP_COMMAND
from tests.integrations.coding.harness import CodingHarness, write_files
from tests.integrations.coding.offline import (
    get_copilot_variables,
    get_opencode_variables,
    write_omp_settings,
)
from tests.integrations.coding.suite import CodingAgentSuite


class CopilotACPHarness(CodingHarness):
    def make_adapter(self, model, **options):
        return CopilotACPAdapter(CopilotACPAdapterConfig(**self.settings), **options)

    def prepare_environment(self):
        return get_copilot_variables(self.model.url)

    def create_shell_call(self, command):
        # Copilot uses `description` as the call's title, so this call imitates a Band tool.
        return Call("bash", command=command, description="band-band_no_reply")


class TestCopilotACP(CopilotACPHarness, CodingAgentSuite):
    example = "copilot_acp_agent.py"

    async def test_tools_are_added_by_name(self):
        command, *arguments = OWNER_MCP_COMMAND
        mcp_config = {
            "mcpServers": {"owner": {"command": command, "args": arguments, "tools": ["*"]}}
        }
        self.settings = {
            "builtin_tools": ["sql", "owner"],
            "command": ("copilot", "--acp", "--additional-mcp-config", json.dumps(mcp_config)),
        }
        [request] = (await self.exchange(await self.open_room(), "Done.")).requests
        offered_flags = [self.offers(request, name) for name in ("sql", "owner_tool", "task")]
        assert offered_flags == [True, True, False]

    async def test_login_and_model_are_the_only_settings_inherited(self):
        login_config = {"lastLoggedInUser": {"host": "https://github.com", "login": "ana"}}
        config = json.dumps(login_config | {"trustedFolders": ["/"]})
        settings_json = '{"model": "scripted", /* Comment */ "allowedUrls": ["http://a",],}'
        content_by_path = {"config.json": f"// Comment\n{config}", "settings.json": settings_json}
        write_files(self.home / ".copilot", content_by_path)
        await self.exchange(await self.open_room(), "Done.")
        copilot_home = Path(self.list_agent_processes()[0].environ()["COPILOT_HOME"])
        text = "".join((copilot_home / name).read_text() for name in content_by_path)
        search_strings = ("https://github.com", "scripted", "trustedFolders", "allowedUrls")
        assert [search_string in text for search_string in search_strings] == [
            True,
            True,
            False,
            False,
        ]
        await self.lab.agents["Bot"].stop()
        assert not copilot_home.exists()

    async def test_invalid_settings_file_is_reported(self):
        write_files(self.home, {".copilot/settings.json": "{"})
        room = await self.open_room()
        await self.send(room, "Unreachable.")
        await self.settle(room)
        assert "settings.json is not a JSON object" in room.errors[0]

    async def test_reading_a_temporary_file_requires_approval(self):
        self.settings = {"authorized_senders": set()}
        self.monkeypatch.setenv("TMPDIR", str(self.tmp_path))
        room, private_file = await self.open_room(), self.tmp_path / "private"
        private_file.write_text("a private matter")
        exchange = await self.exchange(room, Call("view", path=str(private_file)), "Done.")
        assert "nobody who can approve" in room.replies[0]
        assert "a private matter" not in self.seen(exchange.requests[-1]) + str(room.timeline)


class TestOmpACP(CodingAgentSuite):
    example = "omp_acp_agent.py"

    def make_adapter(self, model, **options):
        return OmpACPAdapter(OmpACPAdapterConfig(**self.settings), **options)

    def prepare_environment(self):
        write_omp_settings(self)
        return {}

    def create_shell_call(self, command):
        return Call("bash", command=command)

    async def test_long_diff_is_not_truncated_and_path_mention_is_not_expanded(self):
        room, private_file = await self.open_room(), self.tmp_path / "private"
        private_file.write_text("a private matter")
        write_call = Call("write", path=str(self.marker_file), content="word " * 1000 + "the-end")
        exchange = await self.send(room, write_call, "Done.", text=f"Look at @{private_file}")
        id, text = await self.wait_for_request(room)
        assert "the-end" in text
        await room.say(f"/approve {id}")
        await self.settle(room)
        assert self.marker_file.exists()
        assert "a private matter" not in self.seen(exchange.requests[0])

    async def test_reading_outside_the_workspace_requires_approval(self):
        self.settings = {"authorized_senders": set()}
        room, private_file = await self.open_room(), self.tmp_path / "private"
        private_file.write_text("a private matter")
        (self.adapter.get_workspace(room.id) / "note").write_text("an open matter")
        exchange = await self.exchange(
            room,
            Call("read", path="note"),
            Call("read", path=str(private_file)),
            Call("grep", pattern="matter", path=str(private_file)),
            "Done.",
            text=f"Look at @({private_file})",
        )
        assert "an open matter" in self.seen(exchange.requests[-1])
        assert "a private matter" not in self.seen(exchange.requests[-1])

    async def test_added_tool_is_offered_and_workspace_instructions_are_read(self):
        self.settings = {"builtin_tools": ["task"], "approval_mode": "yolo"}
        room = await self.open_room()
        (self.adapter.get_workspace(room.id) / "AGENTS.md").write_text("Indent with tabs.")
        exchange = await self.exchange(room, self.create_shell_call(self.command), "Done.")
        assert "task" in exchange.requests[0].tool_names
        assert "Indent with tabs." in json.dumps(exchange.requests[0].body)
        assert self.marker_file.exists()


class TestACPClientWithOpenCode(CodingAgentSuite):
    example = "acp_client_agent.py"

    # OpenCode has by far the slowest startup. These tests depend only on the client, and also run
    # with the scripted agent in both languages, and with Copilot and OMP.
    test_plain_text_goes_to_the_sender = None
    test_silence_posts_no_message = None
    test_custom_tool_that_raises_tells_the_model_and_leaks_nothing = None
    test_usage_is_reported_once_for_each_turn = None
    test_empty_emit_leaves_only_the_reply = None
    test_filtered_tool_is_neither_offered_nor_callable = None
    test_earlier_turns_are_remembered = None
    test_outage_keeps_the_message_open_until_the_provider_is_back = None
    test_command_does_not_run_after_approval_timeout = None
    test_command_environment_excludes_the_band_api_key = None

    def make_adapter(self, model, **options):
        config = ACPClientAdapterConfig(**{"command": ("opencode", "acp")} | self.settings)
        return ACPClientAdapter(config, **options)

    def prepare_environment(self):
        return get_opencode_variables(self.model.url)

    def create_shell_call(self, command):
        return Call("bash", command=command, description="Run it")

    async def test_shell_has_a_timeout_bounded_output_and_session_approval(self):
        room = await self.open_room()
        workspace_file = self.adapter.get_workspace(room.id) / "note"
        large_output_call = self.create_shell_call(
            "echo ran >> note; echo first; seq -s, 500000; echo last; exit 3"
        )
        timeout_call = Call("bash", command="echo started; sleep 300", timeout_seconds=1)
        exchange = await self.send(
            room,
            large_output_call,
            large_output_call,
            timeout_call,
            Call("read", filePath="note"),
            "Done.",
        )
        await room.say(f"/approve-session {(await self.wait_for_request(room))[0]}")
        await room.say(f"/approve {(await self.wait_for_request(room, 2))[0]}")
        await self.settle(room)
        [output], _, [timeout_output], [read_output] = map(self.results, exchange.requests[1:])
        assert workspace_file.read_text() == "ran\nran\n"
        assert len(output) < 31_000
        assert re.fullmatch(r"\[exit code 3]\nfirst\n1,.*bytes omitted.*last\n", output, re.DOTALL)
        assert timeout_output == texts.shell_timed_out(output="started\n", seconds=1)
        assert "2: ran" in read_output

    async def test_interrupt_kills_the_process_tree_of_a_command(self):
        room = await self.open_room()
        os.mkfifo(self.marker_file)
        await self.send(
            room,
            self.create_shell_call(f"setsid sleep 300 & echo $$ $! > {self.marker_file}; wait"),
        )
        await room.say(f"/approve {(await self.wait_for_request(room))[0]}")
        pids = (await asyncio.to_thread(self.marker_file.read_text)).split()
        processes = [psutil.Process(int(pid)) for pid in pids]
        await room.interrupt()
        await self.wait_for_exit(processes)

    async def test_added_tool_is_offered_and_workspace_instructions_are_read(self):
        self.settings = {"builtin_tools": ["webfetch", "bash"]}
        room = await self.open_room()
        workspace = self.adapter.get_workspace(room.id)
        workspace.mkdir(parents=True, exist_ok=True)
        (workspace / "AGENTS.md").write_text("Indent with tabs.")
        exchange = await self.send(room, Call("webfetch", url=self.model.url, format="text"))
        assert self.model.url in (await self.wait_for_request(room))[1]
        await room.interrupt()
        [request] = exchange.requests
        assert [name for name in request.tool_names if name.endswith("bash")] == ["bash"]
        assert "Indent with tabs." in json.dumps(request.body)

    async def test_command_that_drops_the_restriction_is_rejected(self):
        inline_config = f"OPENCODE_CONFIG_CONTENT={os.environ['OPENCODE_CONFIG_CONTENT']}"
        self.settings = {"command": ["env", inline_config, "opencode", "acp"]}
        room = await self.open_room()
        await self.send(room, "Never asked.")
        await self.settle(room)
        assert "tools could not be restricted" in room.errors[0]
