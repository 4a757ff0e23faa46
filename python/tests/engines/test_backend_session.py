import asyncio
import shutil
import sys

import pytest
from pydantic import ValidationError

from band.adapters.acp_client import ACPClientAdapter, ACPClientAdapterConfig
from band.adapters.omp_acp import OmpACPAdapterConfig
from band.converters.acp_client import ACPClientHistoryConverter
from band.engines.backend.workspaces import create_room_workspace_resolver
from band.testing import Call, Hang, Think
from python.tests.engines.scripted import AGENT, ScriptedAgent
from tests.integrations.coding.harness import list_children


class TestSession(ScriptedAgent):
    async def test_each_room_has_a_workspace_in_the_user_data_directory(self):
        self.settings = {"approval_mode": "auto_accept"}
        for room in await self.open_room(), await self.lab.room("Bot"):
            await self.exchange(room, self.create_shell_call("touch here"), "Done.")
        assert {path.parent.name for path in self.home.rglob("here")} == {
            room.id for room in self.lab.rooms
        }

    async def test_rejects_workspace_shared_by_two_rooms(self):
        first_room = await self.open_room(workspace_for_room=lambda room_id: self.tmp_path)
        second_room = await self.lab.room("Bot")
        await self.exchange(first_room, "Mine.")
        await self.send(second_room, "Mine too.")
        await self.settle(second_room)
        assert "another room's directory" in second_room.errors[0]

    async def test_idle_room_stops_its_process_and_resumes(self):
        self.settings = {"idle_timeout_s": 0.01}
        room = await self.open_room()
        await self.exchange(room, "Noted.", text="My bird is grey.")
        await self.wait_for_exit(list_children(recursive=True))
        assert "stopped" in await room.ask("/status")
        assert list_children() == []
        prompt_text = self.seen((await self.exchange(room, "Grey.")).requests[0])
        assert "My bird is grey." in prompt_text
        assert "<history>" not in prompt_text
        assert room.replies[-1] == "Grey."

    async def test_room_waits_at_max_processes_and_evicts_an_idle_process(self):
        self.settings = {"max_processes": 1}
        first_room, second_room, hang_step = (
            await self.open_room(),
            await self.lab.room("Bot"),
            Hang(),
        )
        await self.send(first_room, [hang_step, "First."])
        await hang_step.reached()
        # A room's first turn is claimed before it listens for commands, so run one beforehand.
        await second_room.ask("/status")
        await self.settle(second_room)
        queued_exchange = await self.send(second_room, "Second.")
        await second_room.until(
            lambda: second_room.timeline.of_kind("text")[-1].delivery.get("Bot") == "processing"
        )
        await second_room.say("/status")
        await second_room.reply(2)
        assert (len(self.list_agent_processes()), queued_exchange.requests) == (1, [])
        hang_step.release()
        await self.settle(second_room)
        await self.exchange(first_room, "Again.")
        assert (first_room.replies, second_room.replies[2:]) == (["First.", "Again."], ["Second."])
        assert len(self.list_agent_processes()) == 1

    async def test_timeout_aborts_the_turn_without_killing_the_process(self):
        self.settings = {"turn_timeout_s": 1.5}
        room = await self.open_room()
        await self.send(room, [Hang(), "Too late."])
        await self.settle(room)
        agent_processes = self.list_agent_processes()
        await self.exchange(room, "Ready again.")
        [error] = room.errors
        assert "ran for over 1.5 seconds" in error
        assert (room.replies, self.list_agent_processes()) == (["Ready again."], agent_processes)

    async def test_turn_timeout_is_paused_during_an_approval_request(self):
        self.settings = {"turn_timeout_s": 2, "approval_wait_timeout_s": 2.1}
        room = await self.open_room()
        await self.exchange(room, self.create_shell_call("true"), "Nobody answered.")
        assert (room.replies[-1], room.errors) == ("Nobody answered.", [])

    async def test_kills_process_that_ignores_cancel_and_sigterm(self):
        self.set_quirks("ignore-cancel", turn_settle_timeout_s=0.1)
        room, hang_step = await self.open_room(), Hang()
        await self.send(room, [hang_step, "Too late."])
        await hang_step.reached()
        unresponsive_processes = self.list_agent_processes()
        await room.interrupt()
        await self.wait_for_exit(unresponsive_processes)
        hang_step.release()
        self.adapter.config.env.clear()
        await self.exchange(room, "Ready again.")
        assert (room.replies, room.errors) == (["Ready again."], [])

    async def test_restarts_process_that_exited_between_turns(self):
        room = await self.open_room()
        await self.exchange(room, "One.")
        [process] = self.list_agent_processes()
        process.kill()
        await self.wait_for_exit([process])
        # A reply to `/status` proves that the adapter detected the exit of `process`.
        await room.ask("/status")
        await self.exchange(room, "Two.")
        assert (room.replies[2:], room.errors) == (["Two."], [])

    @pytest.mark.parametrize(
        ("settings", "expected_error"),
        [
            ({"command": "no-such-program"}, "no-such-program was not found"),
            ({"env": {"QUIRKS": "hang-on-init"}, "startup_timeout_s": 0.2}, "startup_timeout_s"),
            ({"env": {"QUIRKS": "login two-logins"}}, "one of: cursor_login, other"),
            ({"model": "tiny"}, "['scripted', 'large']"),
        ],
    )
    async def test_reports_startup_error_to_the_room(self, settings, expected_error):
        self.settings = settings
        room = await self.open_room()
        await self.send(room, "Never asked.")
        await self.settle(room)
        assert expected_error in room.errors[0]
        assert list_children() == []

    async def test_retries_process_that_exits_during_startup(self):
        self.set_quirks("crash-on-start")
        room = await self.open_room()
        await self.exchange(room, "Hello.")
        assert (room.replies, room.errors) == (["Hello."], [])

    async def test_first_process_start_is_serialized(self):
        self.set_quirks("first-run")
        rooms = [await self.open_room(), await self.lab.room("Bot")]
        await asyncio.gather(*(self.exchange(room, "Hello.") for room in rooms))
        assert (self.home / "first-runs").read_text() == "run\n"

    async def test_uses_single_auth_method_and_selects_the_model(self):
        self.set_quirks("login", model="large")
        exchange = await self.exchange(await self.open_room(), "Hello.")
        assert exchange.requests[0].model == "large"

    async def test_coalesces_thousands_of_updates(self):
        room = await self.open_room()
        await self.exchange(room, Call("flood", count=2500), "Done.")
        events = room.timeline.of_kind("thought", "task")
        assert "".join(events.of_kind("thought").texts) == "x" * 2500
        assert "- [ ] step 2499" in events.texts
        assert len(events) < 30

    async def test_reads_five_megabyte_line(self):
        room = await self.open_room()
        await self.exchange(room, Call("flood", count=1, size=5_000_000), "Done.")
        assert (room.replies, len(room.timeline.of_kind("thought"))) == (["Done."], 1)

    async def test_posts_final_text_if_a_tool_ran_after_the_send(self):
        self.settings = {"approval_mode": "auto_accept"}
        room = await self.open_room()
        send_call = Call("band_send_message", content="On it.", mentions=["you"])
        await self.exchange(room, send_call, send_call, self.create_shell_call("true"), "Done.")
        await self.exchange(room, send_call, "Sent.")
        assert room.replies == ["On it.", "Done.", "On it."]

    async def test_deduplicates_concurrent_sends(self):
        room = await self.open_room()
        self.lab.platform.faults.on_request("POST", "*/agent/*/messages").delay(0.3)
        send_calls = [
            Call("band_send_message", content="On it.", mentions=["you"]) for _ in range(3)
        ]
        await self.exchange(room, send_calls, "Sent.")
        assert room.replies == ["On it."]

    async def test_without_emit_only_narration_and_the_session_are_posted(self):
        self.settings = {"approval_mode": "auto_accept"}
        room = await self.open_room(emit=())
        await self.exchange(
            room, [Think("Hm."), "Let me look.", self.create_shell_call("true")], "Done."
        )
        assert room.timeline.of_kind("thought", "tool_call").texts == ["Let me look."]
        assert room.timeline.of_kind("task")[0].metadata["acp_client_room_id"] == room.id

    async def test_redacts_credential_in_command_output(self):
        secret = "a-long-and-shapeless-credential"
        self.settings = {"approval_mode": "auto_accept", "env": {"SERVICE_TOKEN": secret}}
        room = await self.open_room()
        await self.exchange(room, self.create_shell_call("echo $SERVICE_TOKEN"), f"It is {secret}")
        assert secret not in str(room.timeline) + repr(self.adapter.config)

    async def test_roster_update_before_a_command_is_sent_to_the_model(self):
        room = await self.open_room()
        await self.exchange(room, "Hello.")
        self.lab.person("Ana")
        await room.add("Ana")
        await room.ask("/status")
        assert "Ana" in (await self.exchange(room, "Hello.")).requests[0].last_user_text

    async def test_history_of_a_lost_session_includes_sent_messages(self):
        self.settings = {"idle_timeout_s": 0.01}
        room = await self.open_room()
        await self.exchange(room, Call("band_send_message", content="Hi.", mentions=["you"]), "OK")
        await self.wait_for_exit(list_children(recursive=True))
        shutil.rmtree(self.home / "sessions")
        assert "[Bot]: Hi." in self.seen((await self.exchange(room, "Again.")).requests[0])

    async def test_converter_provides_history_for_a_new_session(self):
        room = await self.open_room()
        await self.exchange(room, "Noted.", text="My bird is grey.")
        shutil.rmtree(self.home / "sessions")
        await self.start(history_converter=ACPClientHistoryConverter())
        exchange = await self.exchange(room, "Grey.")
        assert "[You]: My bird is grey." in self.seen(exchange.requests[0])


class TestCallbacks(ScriptedAgent):
    def make_adapter(self, model, **options):
        config = ACPClientAdapterConfig(command=(sys.executable, "-S", str(AGENT)))
        return ACPClientAdapter(config, **options)

    @pytest.mark.parametrize(
        ("choice", "expected_result"), [("allow-once", "hi"), (None, "Refused.")]
    )
    async def test_permission_resolver_replaces_room_approval(self, choice, expected_result):
        permission_requests = []

        async def resolve_permission(request):
            permission_requests.append((request.room_id, request.tool_call.arguments))
            return choice

        room = await self.open_room(resolve_permission=resolve_permission)
        exchange = await self.exchange(room, self.create_shell_call("echo hi"), "Done.")
        assert permission_requests == [(room.id, {"command": "echo hi"})]
        assert expected_result in self.results(exchange.requests[-1])[0]
        assert room.replies == ["Done."]

    async def test_session_config_resolver_sets_options(self):
        async def resolve_session_config(request):
            return {request.config_options[0].id: "large"}

        room = await self.open_room(resolve_session_config=resolve_session_config)
        assert (await self.exchange(room, "Hello.")).requests[0].model == "large"


@pytest.mark.parametrize("room_id", ["..", "a/b", "/etc", "", "linked"])
def test_rejects_workspace_outside_its_root(tmp_path, room_id):
    (tmp_path / "linked").symlink_to(tmp_path.parent)
    with pytest.raises(ValueError, match="outside its root"):
        create_room_workspace_resolver(tmp_path)(room_id)


@pytest.mark.parametrize("flags", [["--yolo"], ["--approval-mode", "write"]])
def test_rejects_omp_command_that_disables_approvals(flags):
    with pytest.raises(ValidationError, match="approvals off"):
        OmpACPAdapterConfig(command=("omp", "acp", *flags))
