"""Run Python's session and approval tests against TypeScript, with the scripted ACP agent."""

import pytest

from band import BandConfigError
from band.testing import Call, Hang
from python.tests.engines import test_acp_requests, test_approvals, test_backend_session
from python.tests.engines.scripted import ScriptedAgent
from tests.integrations.coding.suite import ACP_EXCEPTIONS, CodingAgentSuite
from tests.integrations.coding.typescript import CodingOnTypeScript


class ScriptedTypeScriptAgent(CodingOnTypeScript, ScriptedAgent):
    adapter_name = "acp"
    resume_key = "acp_client_session_id"
    options = (("command", "agent"),)


class TestSuite(ScriptedTypeScriptAgent, CodingAgentSuite):
    exceptions = ACP_EXCEPTIONS

    # The ACP example spawns OpenCode, so the OpenCode suite runs this test instead.
    test_example_replies_and_leaks_no_process_when_killed = None


class TestApprovals(ScriptedTypeScriptAgent, test_approvals.TestApprovals):
    # Only the Python SDK has forms, preset-specific commands and settings, and bridges.
    test_only_sender_or_approver_can_answer_a_question = None
    test_adapter_defines_command_aliases_and_room_commands = None
    test_bridges_user_approves_through_the_interceptor = None

    async def test_declines_oldest_request_over_max_pending_decisions(self):
        room = await self.open_room_with_requests(
            *(self.create_touch_call(f"proof{call_index}") for call_index in range(51))
        )
        await self.wait_for_reply(room, "a-1 is declined, because over 50 requests are waiting.")
        assert "50 waiting" in await self.send_and_get_reply(room, "/status")

    async def test_request_text_redacts_only_literal_secrets(self):
        room = await self.open_room_with_requests(
            self.create_shell_call("API_KEY=abcdef123456 ls \u202e```; token=$(rm x)")
        )
        expected_text = "````\ncommand: API_KEY=[redacted] ls \\u{202e}```; token=$(rm x)\n````"
        assert expected_text in room.replies[0]

    @pytest.mark.parametrize(
        ("choice", "should_run"), [("allow-once", True), (None, False), ("unoffered", False)]
    )
    async def test_permission_resolver_replaces_room_approval(self, choice, should_run):
        room = await self.open_room(resolves_to=choice)
        await self.exchange(room, self.create_touch_call(), "Done.")
        assert (self.has_run(), room.replies) == (should_run, ["Done."])


class TestRequests(ScriptedTypeScriptAgent, test_acp_requests.TestRequests):
    pass


class TestSession(ScriptedTypeScriptAgent, test_backend_session.TestSession):
    # Only the Python SDK implements history converters.
    test_converter_provides_history_for_a_new_session = None

    @pytest.fixture(autouse=True)
    def _patch_list_children(self, monkeypatch):
        monkeypatch.setattr(test_backend_session, "list_children", self.list_children)

    async def test_rejects_workspace_shared_by_two_rooms(self):
        first_room = await self.open_room(only_workspace=str(self.tmp_path))
        second_room = await self.lab.room("Bot")
        await self.exchange(first_room, "Mine.")
        await self.send(second_room, "Mine too.")
        await self.settle(second_room)
        assert "another room's directory" in second_room.errors[0]

    async def test_rejects_workspace_outside_cwd(self):
        first_room = await self.open_room(cwd=str(self.home), approval_mode="auto_accept")
        second_room = await self.lab.room("Bot")
        (self.home / second_room.id).symlink_to(self.tmp_path.parent)
        await self.exchange(first_room, self.create_shell_call("touch here"), "Done.")
        await self.send(second_room, "Never asked.")
        await self.settle(second_room)
        assert (self.home / first_room.id / "here").exists()
        assert "outside its root" in second_room.errors[0]

    async def test_additional_mcp_tool_is_checked_and_needs_no_approval(self):
        def get_forecast(city: str) -> str:
            """Return the weather forecast for `city`."""
            return f"Sleet in {city}"

        room = await self.open_room(additional_tools=[get_forecast], as_mcp_tools=True)
        tool_calls = Call("get_forecast"), Call("get_forecast", city="Oslo")
        exchange = await self.exchange(room, *tool_calls, "Done.")
        [error_text], [result] = map(self.results, exchange.requests[1:])
        assert "Invalid arguments" in error_text
        assert (result, room.replies) == ("Sleet in Oslo", ["Done."])

    async def test_redacts_credential_in_command_output(self):
        secret = "a-long-and-shapeless-credential"
        room = await self.open_room(approval_mode="auto_accept", env={"SERVICE_TOKEN": secret})
        exchange = await self.exchange(
            room, self.create_shell_call("echo $SERVICE_TOKEN"), f"It is {secret}"
        )
        assert secret in self.seen(exchange.requests[-1])
        assert secret not in str(room.timeline)

    async def test_kills_process_that_ignores_cancel_and_sigterm(self):
        self.set_quirks("ignore-cancel", turn_settle_timeout_s=0.1)
        room, hang_step = await self.open_room(), Hang()
        await self.send(room, [hang_step, "Too late."])
        await hang_step.reached()
        unresponsive_processes = self.list_agent_processes()
        await room.interrupt()
        await self.wait_for_exit(unresponsive_processes)
        hang_step.release()
        await self.exchange(room, "Ready again.")
        assert (room.replies, room.errors) == (["Ready again."], [])

    @pytest.mark.parametrize(
        ("settings", "expected_error"),
        [
            ({"command": "no-such-program"}, "no-such-program was not found"),
            ({"command": "false"}, "could not be started"),
            ({"env": {"QUIRKS": "hang-on-init"}, "startup_timeout_s": 0.2}, "startupTimeoutMs"),
            ({"env": {"QUIRKS": "login two-logins"}}, "one of: cursor_login, other"),
        ],
    )
    async def test_reports_startup_error_to_the_room(self, settings, expected_error):
        await super().test_reports_startup_error_to_the_room(settings, expected_error)

    async def test_uses_single_auth_method_and_selects_the_model(self):
        self.set_quirks("login")
        room = await self.open_room()
        await self.exchange(room, "Hello.")
        assert room.replies == ["Hello."]

    async def test_replies_with_final_text_when_mcp_tools_are_disabled(self):
        room = await self.open_room(enable_mcp_tools=False)
        exchange = await self.exchange(room, "Hello.")
        assert not self.offers(exchange.requests[0], "band_send_message")
        assert room.replies == ["Hello."]

    @pytest.mark.parametrize(
        "options", [{"command": []}, {"maxProcesses": 0}, {"authorizedSenders": "ana"}]
    )
    async def test_invalid_option_error_names_the_option(self, options):
        with pytest.raises(BandConfigError, match=next(iter(options))):
            await self.start(**options)
