import json
from pathlib import Path

import claude_agent_sdk
import pytest
from pydantic import ValidationError

from band.adapters.claude_sdk import (
    ClaudeApprovalOptions,
    ClaudeCLIOptions,
    ClaudeSDKAdapter,
    ClaudeSDKAdapterConfig,
)
from band.generated import texts
from band.testing import Call
from band.testing.suite.harness import Exchange
from tests.integrations.coding.harness import CodingHarness
from tests.integrations.coding.suite import CodingAgentSuite

EXECUTABLE = Path(claude_agent_sdk.__file__).parent / "_bundled/claude"
VERSION_FIELD = '"claude_code_version":"[^"]*"'
REPORT_OLD_VERSION = f's/{VERSION_FIELD}/"claude_code_version":"2.1.99"/'
REPORT_NO_VERSION = f's/{VERSION_FIELD}/"other":""/'


class ClaudeHarness(CodingHarness):
    def make_adapter(self, model, **options):
        return ClaudeSDKAdapter(ClaudeSDKAdapterConfig(**self.settings), **options)

    def prepare_environment(self):
        return {
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
        }

    def create_shell_call(self, command):
        return Call("Bash", command=command)


class TestClaudeSDK(ClaudeHarness, CodingAgentSuite):
    example = "claude_sdk_agent.py"
    upgrade_command = "claude update"

    async def test_access_outside_the_workspace_requires_approval(self):
        self.settings = {"authorized_senders": set()}
        room = await self.open_room()
        workspace_file, private_file = (
            self.adapter.get_workspace(room.id) / "note",
            self.tmp_path / "private",
        )
        private_file.write_text("a private matter")
        exchange = await self.exchange(
            room,
            Call("Write", file_path=str(workspace_file), content="written"),
            Call("Write", file_path=str(self.marker_file), content="written"),
            Call("Read", file_path=str(private_file)),
            self.create_shell_call(f"cat {private_file}"),
            "Done.",
            text=f"Look at @{private_file}",
        )
        assert workspace_file.read_text() == "written"
        assert not self.marker_file.exists()
        assert "a private matter" not in self.seen(exchange.requests[-1])
        assert room.timeline.of_kind("tool_call")[0].data["name"] == "Write"

    async def test_approval_options_require_approval_for_workspace_writes(self):
        self.settings = {"approvals": ClaudeApprovalOptions(mode="auto_decline")}
        room = await self.open_room()
        workspace_file = self.adapter.get_workspace(room.id) / "note"
        write_call = Call("Write", file_path=str(workspace_file), content="written")
        await self.exchange(room, Call("band_get_participants"), write_call, "I may not.")
        assert not workspace_file.exists()
        assert room.replies == ["`Write` was declined automatically.", "I may not."]

    async def test_approved_outside_read_is_sent_to_the_model_but_not_the_room(self):
        room, private_file = await self.open_room(), self.tmp_path / "private"
        private_file.write_text("a private matter")
        exchange = await self.send(room, Call("Read", file_path=str(private_file)), "Done.")
        await room.say(f"/approve {(await self.wait_for_request(room))[0]}")
        await self.settle(room)
        assert "a private matter" in self.seen(exchange.requests[-1])
        [result] = room.timeline.of_kind("tool_result")
        assert result.data["output"] == texts.BACKEND_OUTSIDE_CONTENT

    async def test_added_tools_and_subagent_commands_require_approval(self):
        self.settings = {"builtin_tools": ["ListAgents", "Agent"]}
        room = await self.open_room()
        # The subagent's prompt contains this exchange's `cue`, which is never sent to the room.
        subagent_exchange = Exchange([self.create_shell_call("env"), "Declined."])
        agent_call = Call(
            "Agent", description="Test", prompt=subagent_exchange.cue, run_in_background=False
        )
        self._exchanges.append(subagent_exchange)
        await self.send(room, Call("ListAgents"), agent_call, "Done.")
        command_by_tool = {"ListAgents": "/decline", "Agent": "/approve", "Bash": "/decline"}
        for request_number, (tool, command) in enumerate(command_by_tool.items(), 1):
            id, text = await self.wait_for_request(room, request_number)
            assert f"`{tool}`" in text
            await room.say(f"{command} {id}")
        await self.settle(room)
        assert "SendMessage" not in subagent_exchange.requests[0].tool_names

    async def test_dont_ask_mode_denies_a_command_without_a_request(self):
        self.settings = {"permission_mode": "dontAsk", "approval_wait_timeout_s": 0.2}
        room = await self.open_room()
        exchange = await self.exchange(room, self.create_shell_call("pwd"), "I may not.")
        assert exchange.requests[-1].new_results[0].is_error
        assert room.replies == ["I may not."]

    async def test_plan_mode_offers_exit_plan_mode(self):
        self.settings = {"permission_mode": "plan"}
        exchange = await self.exchange(await self.open_room(), "Done.")
        assert "ExitPlanMode" in exchange.requests[0].tool_names

    async def open_room_with_executable(self, path):
        self.settings = {"cli": ClaudeCLIOptions(cli_path=str(path))}
        return await self.open_room()

    def write_wrapper(self, sed_script):
        """Write a wrapper that pipes `EXECUTABLE` through `sed_script`, and return its path."""
        path = self.tmp_path / "claude"
        path.write_text(f"#!/bin/sh\n{EXECUTABLE} \"$@\" | sed -u '{sed_script}'\n")
        path.chmod(0o700)
        return path

    @pytest.mark.parametrize(
        "sed_script",
        [REPORT_OLD_VERSION, f"/control_response/{REPORT_NO_VERSION}; {REPORT_OLD_VERSION}"],
        ids=["in_the_handshake", "only_in_the_first_turn"],
    )
    async def test_old_version_is_rejected_with_the_upgrade_command(self, sed_script):
        room = await self.open_room_with_executable(self.write_wrapper(sed_script))
        exchange = await self.send(room, "Too late.")
        await self.settle(room)
        assert (self.delivery(room, exchange), room.replies) == ("failed", [])
        assert "Claude Code 2.1.99 is older than" in room.errors[0]
        assert f"`{self.upgrade_command}`" in room.errors[0]
        await self.wait_for_exit(self.list_agent_processes())

    async def test_executable_that_reports_no_version_runs(self):
        room = await self.open_room_with_executable(self.write_wrapper(REPORT_NO_VERSION))
        await self.exchange(room, "Done.")
        assert room.replies == ["Done."]

    async def test_question_is_answered_from_the_room(self):
        room = await self.open_room()
        options = [{"label": name, "description": name} for name in ("Tabs", "Spaces")]
        question = {"question": "Which?", "header": "Style", "options": options}
        ask_call = Call("AskUserQuestion", questions=[{**question, "multiSelect": False}])
        exchange = await self.send(room, ask_call, "Done.")
        assert "2. Spaces" in (await self.wait_for_request(room))[1]
        await room.say("2")
        await self.settle(room)
        assert "Spaces" in self.results(exchange.requests[-1])[0]

    async def test_reports_missing_login_to_the_room(self):
        self.monkeypatch.delenv("ANTHROPIC_API_KEY")
        room = await self.open_room()
        exchange = await self.send(room, "Never asked.")
        await self.settle(room)
        assert (self.delivery(room, exchange), room.replies) == ("failed", [])
        assert "logged in" in room.errors[0]


class TestClaudeSettingSources(ClaudeHarness):
    async def test_allow_rule_in_a_selected_source_skips_approval(self):
        (self.home / ".claude").mkdir()
        permission_settings = {"permissions": {"allow": ["Bash(sh -c *)"]}}
        (self.home / ".claude/settings.json").write_text(json.dumps(permission_settings))
        self.settings = {"setting_sources": ["user"], "authorized_senders": set()}
        room = await self.open_room()
        exchange = await self.exchange(
            room, self.create_shell_call("sh -c 'echo $((6 * 7))'"), "Done."
        )
        assert self.results(exchange.requests[-1])[0].startswith("42")
        assert "SendMessage" not in exchange.requests[0].tool_names


@pytest.mark.parametrize("name", ["", "Bash,Agent", "Bash Agent", "--flag"])
def test_builtin_tool_must_be_one_name(name):
    with pytest.raises(ValidationError, match="builtin_tools"):
        ClaudeSDKAdapterConfig(builtin_tools=[name])


@pytest.mark.parametrize("flag", ["dangerously-skip-permissions", "allowedTools", "--debug", "a=b"])
def test_extra_args_cannot_override_the_config(flag):
    with pytest.raises(ValidationError):
        ClaudeCLIOptions(extra_args={flag: None})
