import sys

import pytest

from band.adapters import ACPClientAdapter, ACPClientAdapterConfig
from band.generated import texts
from band.testing import Call, ScriptedModel
from python.tests.engines.scripted import AGENT
from tests.bridges.slack_kit import SlackTests, parametrize_transports


class TestApprovals(SlackTests):
    async def request_command_approval(
        self, directory, transport="http", approvers=("slack:UBOSS",)
    ):
        self.marker_file = directory / "ran"
        model_steps = Call("shell", command=f"true && touch {self.marker_file}"), "Finished."
        self.model = await self.exit_stack.enter_async_context(ScriptedModel(*model_steps))
        config = ACPClientAdapterConfig(
            command=[sys.executable, "-S", str(AGENT)],
            env={"HOME": str(directory), **self.model.env},
            authorized_senders=approvers,
        )
        inner_adapter = ACPClientAdapter(
            config, workspace_for_room=lambda room_id: directory / room_id
        )
        await self.start_bridge(inner_adapter, transport)
        self.root = await self.slack.send_mention("run it")
        return await self.slack.wait_for_reply(self.root)

    async def send_answer(self, text, user):
        reply_count = len(self.slack.get_replies(self.root))
        await self.slack.send_mention(text, self.root, user=user)
        return await self.slack.wait_for_reply(self.root, reply_count + 1)

    @parametrize_transports
    async def test_only_authorized_sender_can_approve(self, tmp_path, transport):
        self.slack.clock_skew = -60
        request = await self.request_command_approval(tmp_path, transport)
        assert request.startswith("<@UBOSS>\nApproval a-1")
        assert f"true &amp;&amp; touch {self.marker_file}" in request
        assert await self.send_answer("/approve a-1", "UANA") == texts.APPROVAL_NOT_ALLOWED
        assert not self.marker_file.exists()
        assert "approved" in await self.send_answer("/approve a-1", "UBOSS")
        [room] = await self.list_rooms()
        assert self.marker_file.exists()
        assert self.slack.get_replies(self.root)[-1] == "Finished."
        assert (room.errors, room.replies) == ([], [])
        assert "/approve" not in self.model.requests[-1].text

    async def test_rejects_approval_older_than_request(self, tmp_path):
        stale_approval = self.slack.add_message(
            "<@UBOT> /approve a-1", user="UBOSS", type="app_mention"
        )
        await self.request_command_approval(tmp_path)
        edit_fields = {"thread_ts": self.root["ts"], "edited": {"user": "UBOSS"}}
        await self.slack.deliver_event(stale_approval | edit_fields)
        assert texts.approval_too_early(id="a-1") in await self.slack.wait_for_reply(self.root, 2)
        assert "declined" in await self.send_answer("/decline", "UBOSS")
        await self.adapter.wait_idle()
        assert not self.marker_file.exists()

    @pytest.mark.parametrize("approvers", [None, ()])
    async def test_slack_users_cannot_approve_unless_listed(self, tmp_path, approvers):
        notice = await self.request_command_approval(tmp_path, approvers=approvers)
        await self.adapter.wait_idle()
        assert notice == texts.approval_no_approver(tool="`shell`")
        assert not self.marker_file.exists()
