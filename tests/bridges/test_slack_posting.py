"""Test that a post whose response is lost appears in the thread exactly once."""

import pytest

from band.generated import texts
from band.integrations.slack import api
from tests.bridges.slack_kit import SlackTests


@pytest.fixture(autouse=True)
def _zero_confirm_delays(monkeypatch):
    monkeypatch.setattr(api, "CONFIRM_DELAYS_SECONDS", (0, 0, 0))


class TestUnknownPostOutcome(SlackTests):
    @pytest.mark.parametrize("is_stored", [True, False])
    @pytest.mark.parametrize("failure_mode", ["reset", "bad_gateway", "fatal_error"])
    async def test_reply_is_posted_exactly_once(self, failure_mode, is_stored):
        await self.start_bridge()
        self.slack.post_faults.append((is_stored, failure_mode))
        root_message = await self.slack.send_mention("hi")
        [room] = await self.list_rooms()
        assert (self.slack.get_replies(root_message), room.errors) == (["echo: hi"], [])

    async def test_reply_that_timed_out_is_found(self):
        self.slack.client_timeout = 5
        await self.start_bridge()
        self.slack.post_faults.append((True, "silence"))
        root_message = await self.slack.send_mention("hi")
        [room] = await self.list_rooms()
        assert (self.slack.get_replies(root_message), room.errors) == (["echo: hi"], [])

    async def test_previous_post_with_same_text_is_not_matched(self):
        await self.start_bridge()
        root_message = await self.slack.send_direct_message("hi")
        await self.adapter.wait_idle()
        self.slack.page_size = 2
        self.slack.post_faults.extend([(False, "reset"), (True, "reset")])
        await self.slack.send_direct_message("hi", root_message)
        await self.adapter.wait_idle()
        assert self.slack.get_replies(root_message) == ["echo: hi", "echo: hi"]

    @pytest.mark.parametrize("errors", [["missing_scope"], ["internal_error"] * 3])
    async def test_post_is_not_retried_while_thread_is_unreadable(self, errors):
        await self.start_bridge()
        self.slack.post_faults.append((True, "reset"))
        self.slack.queued_errors["conversations.replies"].extend(errors)
        root_message = await self.slack.send_mention("hi")
        [room] = await self.list_rooms()
        failure_text = texts.slack_rejected(reason=texts.slack_unconfirmed(reason=errors[0]))
        assert room.errors == [failure_text]
        assert self.slack.get_replies(root_message).count("echo: hi") == 1
