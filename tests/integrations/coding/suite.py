"""Tests that every coding-agent adapter must pass, in addition to `AdapterSuite`."""

import asyncio
import json
import shutil
import sys
from pathlib import Path

import psutil

from band.generated import texts
from band.testing import Hang
from band.testing.suite import AdapterSuite
from tests.integrations.coding.harness import CodingHarness, list_children

EXAMPLES_DIRECTORY = Path(__file__).parents[3] / "examples" / "adapters"
ACP_EXCEPTIONS = {
    "test_outage_keeps_the_message_open_until_the_provider_is_back": (
        "ACP has no error code for a provider outage, so the message is marked `failed`."
    )
}
ORPHAN_SCRIPT = """
from subprocess import DEVNULL, Popen
options = {"executable": "sleep", "start_new_session": True, "stdout": DEVNULL, "stderr": DEVNULL}
print(Popen([__file__, "300"], **options).pid)
"""


class CodingAgentSuite(CodingHarness, AdapterSuite):
    example: str
    """A file in `examples/adapters`. It runs with the variables from `prepare_environment`."""

    @property
    def marker_file(self):
        return self.tmp_path / "proof"

    @property
    def command(self):
        """A command that always requires approval and is long enough to detect truncation."""
        return f"sh -c 'echo ran > {self.marker_file}; echo {'padding ' * 40}the-end'"

    @property
    def orphan_command(self):
        """A command that starts an orphan process in a new session."""
        (self.tmp_path / "orphan.py").write_text(ORPHAN_SCRIPT)
        return f"{sys.executable} {self.tmp_path / 'orphan.py'} > {self.marker_file}"

    async def test_command_runs_after_owner_approval(self):
        room = await self.open_room()
        await self.send(room, self.create_shell_call(self.command), "Done.")
        id, text = await self.wait_for_request(room)
        assert f"{'padding ' * 40}the-end" in text
        assert "mentions me" in text
        await room.say("/status")
        await self.wait_for_reply(room, "1 waiting")
        assert not self.marker_file.exists()
        await room.say(f"/approve {id}")
        await self.settle(room)
        assert self.marker_file.read_text() == "ran\n"
        assert (room.replies[-1], room.errors) == ("Done.", [])

    async def test_command_approved_by_a_non_approver_and_declined_does_not_run(self):
        room, other_user = await self.open_room(), self.lab.person("Ana")
        await room.add("Ana")
        await self.send(room, self.create_shell_call(self.command), "I may not.")
        id, _ = await self.wait_for_request(room)
        await room.say(f"/approve {id}", by=other_user)
        await self.wait_for_reply(room, texts.APPROVAL_NOT_ALLOWED)
        await room.say(f"/decline {id}")
        await self.settle(room)
        assert not self.marker_file.exists()
        assert room.errors == []
        await self.exchange(room, "Ready again.")
        assert room.replies[-1] == "Ready again."

    async def test_command_does_not_run_after_approval_timeout(self):
        self.settings = {"approval_wait_timeout_s": 0.2}
        room = await self.open_room()
        await self.exchange(room, self.create_shell_call(self.command), "I may not.")
        assert texts.approval_timed_out(id="a-1", seconds="0.2") in room.replies
        assert not self.marker_file.exists()

    async def test_interrupt_cancels_a_pending_request(self):
        room = await self.open_room()
        await self.send(room, self.create_shell_call(self.command), "Too late.")
        id, _ = await self.wait_for_request(room)
        await room.interrupt()
        await self.settle(room)
        assert await room.ask(f"/approve {id}") == texts.APPROVAL_NONE_PENDING
        await self.exchange(room, "Ready again.")
        assert room.replies[-1] == "Ready again."
        assert not self.marker_file.exists()

    async def test_restart_resumes_the_session_without_repeating_its_history(self):
        room = await self.open_room()
        await self.exchange(room, "Noted.", text="My bird is grey.")
        await self.start()
        prompt_text = self.seen((await self.exchange(room, "Grey.")).requests[0])
        assert "My bird is grey." in prompt_text
        assert "<history>" not in prompt_text
        assert len(self._get_saved_session_ids(room)) == 1

    async def test_lost_session_is_recreated_from_history(self):
        room = await self.open_room()
        await self.exchange(room, "Noted.", text="My bird is grey.")
        await self.lab.agents["Bot"].stop()
        shutil.rmtree(self.home)
        self.home.mkdir()
        self.prepare_environment()
        await self.start()
        prompt_text = self.seen((await self.exchange(room, "Grey.")).requests[0])
        assert "[You]: My bird is grey." in prompt_text
        assert "[Bot]: " in prompt_text
        assert (len(self._get_saved_session_ids(room)), room.errors) == (2, [])

    async def test_killed_process_fails_only_the_current_turn(self):
        room, hang_step = await self.open_room(), Hang()
        await self.exchange(room, "Noted.", text="My bird is grey.")
        killed_exchange = await self.send(room, [hang_step, "Too late."])
        await asyncio.wait_for(hang_step.reached(), self.timeout)
        for process in self.list_agent_processes():
            process.kill()
        await self.settle(room)
        hang_step.release()
        assert (self.delivery(room, killed_exchange), len(room.errors)) == ("failed", 1)
        exchange = await self.exchange(room, "Ready again.")
        assert "My bird is grey." in self.seen(exchange.requests[0])
        assert room.replies == ["Noted.", "Ready again."]

    async def test_command_environment_excludes_the_band_api_key(self):
        room = await self.lab.room("Bot")
        api_key = self.lab.account("Bot").api_key
        environment_variables = {
            "BAND_API_KEY": api_key,
            "ANOTHER_NAME": api_key,
            "HARMLESS": "inherited",
        }
        for name, value in environment_variables.items():
            self.monkeypatch.setenv(name, value)
        await self.start()
        await self.run_approved_command(room, f"sh -c 'env > {self.marker_file}'")
        assert "HARMLESS=inherited" in self.marker_file.read_text()
        assert api_key not in self.marker_file.read_text()

    async def test_room_removal_terminates_all_processes(self):
        preexisting_processes = set(list_children(recursive=True))
        room = await self.open_room()
        await self.run_approved_command(room, self.orphan_command)
        process_tree = [*list_children(recursive=True), *self._find_orphans()]
        await room.remove("Bot")
        await self.wait_for_exit(set(process_tree) - preexisting_processes)

    async def launch_example(self):
        account = self.lab.account("Bot")
        config_entry = {"agent_id": account.id, "api_key": account.api_key}
        platform_urls = {"rest_url": self.lab.platform.rest_url, "ws_url": self.lab.platform.ws_url}
        (self.tmp_path / "agent_config.yaml").write_text(
            json.dumps({"my_agent": config_entry | platform_urls})
        )
        return await asyncio.create_subprocess_exec(
            sys.executable, EXAMPLES_DIRECTORY / self.example, cwd=self.tmp_path
        )

    async def test_example_replies_and_leaks_no_process_when_killed(self):
        room = await self.lab.room("Bot")
        agent = await self.launch_example()
        try:
            await self.run_approved_command(room, self.orphan_command)
            process_tree = [*list_children(agent.pid, recursive=True), *self._find_orphans()]
        finally:
            agent.kill()
            await agent.wait()
        assert room.replies[-1] == "Done."
        await self.wait_for_exit(process_tree)

    def _find_orphans(self):
        """Find the orphan process by command line, because a sandbox has its own PID namespace.

        The list can be empty, because some coding agents kill the process themselves.
        """
        assert self.marker_file.read_text().strip().isdigit()
        command = [str(self.tmp_path / "orphan.py"), "300"]
        return [
            process
            for process in psutil.process_iter(["cmdline"])
            if process.info["cmdline"] == command
        ]

    def _get_saved_session_ids(self, room):
        return {line.metadata.get(self.adapter.RESUME_KEY) for line in room.timeline} - {None}
