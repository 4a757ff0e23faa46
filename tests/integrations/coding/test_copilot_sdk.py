import io
from dataclasses import replace

import pytest
from copilot import CopilotClient

from band.adapters.copilot_sdk import CopilotSDKAdapter, CopilotSDKAdapterConfig
from band.errors import BandConfigError
from band.generated import texts
from band.generated.coding_agents import CODING_AGENTS
from band.integrations.copilot_sdk import ASK_USER_ROOM, OperatorConsole
from band.testing import Call
from tests.integrations.coding.harness import BIN_DIRECTORY, CodingHarness
from tests.integrations.coding.offline import get_copilot_variables
from tests.integrations.coding.suite import CodingAgentSuite

ASK_CALL = Call("ask_user", question="Which?", choices=["Tabs", "Spaces"])


class CopilotSDKHarness(CodingHarness):
    builtin_tools = ("bash",)
    model_name, wire_api = "scripted", "completions"

    def make_adapter(self, model, **options):
        default_settings = {
            "model": self.model_name,
            "use_logged_in_user": False,
            "builtin_tools": self.builtin_tools,
        }
        provider_config = {
            "type": "openai",
            "base_url": f"{model.url}/v1",
            "api_key": "dummy",
            "wire_api": self.wire_api,
        }
        config = CopilotSDKAdapterConfig(**default_settings | self.settings)
        return CopilotSDKAdapter(config, **{"provider": provider_config} | options)

    def prepare_environment(self):
        return {
            "COPILOT_CLI_PATH": str(BIN_DIRECTORY / "copilot-linux-x64"),
            "COPILOT_SKIP_CLI_DOWNLOAD": "1",
            **get_copilot_variables(self.model.url),
        }

    def create_shell_call(self, command):
        return Call("bash", command=command, description="Run it")


class TestCopilotSDK(CopilotSDKHarness, CodingAgentSuite):
    example = "copilot_sdk_agent.py"

    async def test_offers_no_builtin_tools_by_default(self):
        self.settings = {"builtin_tools": CopilotSDKAdapterConfig().builtin_tools}
        room, private_file = await self.open_room(), self.tmp_path / "private"
        private_file.write_text("a private matter")
        exchange = await self.exchange(
            room, self.create_shell_call(self.command), "I cannot.", text=f"Look at @{private_file}"
        )
        assert {name[:5] for name in exchange.requests[0].tool_names} == {"band_"}
        assert "a private matter" not in self.seen(exchange.requests[-1])
        assert not self.marker_file.exists()

    async def test_every_read_and_edit_needs_approval(self):
        self.settings = {"builtin_tools": ["*"], "authorized_senders": set()}
        self.monkeypatch.setenv("TMPDIR", str(self.tmp_path))
        room, private_file = await self.open_room(), self.tmp_path / "private"
        private_file.write_text("a private matter")
        workspace_file = self.adapter.get_workspace(room.id) / "note"
        workspace_file.with_name("open").write_text("a private matter")
        exchange = await self.exchange(
            room,
            Call("view", path=str(workspace_file.with_name("open"))),
            Call("view", path=str(private_file)),
            self.create_shell_call(f"cat {private_file}"),
            Call("create", path=str(workspace_file), file_text="written"),
            "Done.",
        )
        assert "a private matter" not in self.seen(exchange.requests[-1])
        assert not workspace_file.exists()
        assert sum("nobody who can approve" in text for text in room.replies) == 4

    async def test_question_is_answered_from_the_room(self):
        room = await self.open_room(ask_user=ASK_USER_ROOM)
        exchange = await self.send(room, ASK_CALL, "Done.")
        assert "2. Spaces" in (await self.wait_for_request(room))[1]
        await room.say("2")
        await self.settle(room)
        assert "Spaces" in self.results(exchange.requests[-1])[0]

    async def test_question_is_answered_from_the_terminal_or_unanswered_at_eof(self):
        console = OperatorConsole(input_stream=io.StringIO("2\n"), answer_timeout_s=2)
        room = await self.open_room(ask_user=console.ask)
        exchange = await self.exchange(room, ASK_CALL, ASK_CALL, "Done.")
        assert "Spaces" in self.results(exchange.requests[1])[0]
        assert texts.QUESTION_UNANSWERED in self.results(exchange.requests[2])[0]
        assert room.replies == ["Done."]

    async def test_stops_factory_client_but_not_injected_client(self):
        client = CopilotClient(use_logged_in_user=False)
        try:
            room = await self.open_room(client=client)
            await self.exchange(room, "One.")
            [runtime_process] = self.list_agent_processes()
            await self.start(client_factory=lambda: client)
            await self.exchange(room, "Two.")
            assert self.list_agent_processes() == [runtime_process]
            await self.lab.agents["Bot"].stop()
            await self.wait_for_exit([runtime_process])
        finally:
            await client.force_stop()
        assert room.replies == ["One.", "Two."]

    async def test_old_version_is_rejected_with_the_upgrade_command(self):
        agent = replace(CODING_AGENTS["copilot_sdk"], minimum_version="99.0.0")
        self.monkeypatch.setitem(CODING_AGENTS, "copilot_sdk", agent)
        room = await self.open_room()
        await self.send(room, "Unreachable.")
        await self.settle(room)
        assert agent.upgrade_command in room.errors[0]

    async def test_agent_does_not_start_without_a_login_or_a_provider(self):
        with pytest.raises(BandConfigError, match="not logged in"):
            await self.start(provider=None)
