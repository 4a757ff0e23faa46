"""Run the Python adapters' tests against the TypeScript adapters, with real coding agents."""

from band.testing import Call
from tests.integrations.coding import test_acp_agents, test_claude_sdk
from tests.integrations.coding.typescript import SuiteOnTypeScript


class TestClaudeSDK(SuiteOnTypeScript, test_claude_sdk.TestClaudeSDK):
    adapter_name = "claude"
    resume_key = "claude_sdk_session_id"
    example = "claude-sdk.ts"
    upgrade_command = "npm install @anthropic-ai/claude-agent-sdk@latest"

    async def open_room_with_executable(self, path):
        return await self.open_room(cli_path=str(path))

    async def test_approval_options_require_approval_for_workspace_writes(self):
        room = await self.open_room(ask_for_every_tool=True, approval_mode="auto_decline")
        workspace_file = self.adapter.get_workspace(room.id) / "note"
        write_call = Call("Write", file_path=str(workspace_file), content="written")
        exchange = await self.exchange(
            room, Call("band_get_participants"), write_call, "I may not."
        )
        assert not workspace_file.exists()
        assert "`Write` was declined automatically." in self.seen(exchange.requests[-1])
        assert not room.timeline.of_kind("tool_result")[0].data["is_error"]


class TestACPClientWithOpenCode(SuiteOnTypeScript, test_acp_agents.TestACPClientWithOpenCode):
    adapter_name = "acp"
    resume_key = "acp_client_session_id"
    example = "acp-client.ts"
    options = (("command", ["opencode", "acp"]),)
