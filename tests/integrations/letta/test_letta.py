import asyncio
import os
from typing import ClassVar

import pytest
from letta_client import AsyncLetta, NotFoundError
from pydantic import ValidationError

from band.adapters.letta import LettaAdapter, LettaAdapterConfig
from band.errors import BandConfigError
from band.testing import AdapterHarness, AdapterSuite
from band.testing.model import Call, Hang, Stop
from tests.integrations.letta.server import MODEL, find_free_port

# `func_only` excludes the server startup from the first test's timeout.
pytestmark = pytest.mark.timeout(func_only=True)


class LettaHarness(AdapterHarness):
    settings: ClassVar = {}

    @pytest.fixture(autouse=True, scope="class")
    @classmethod
    def _store_server_address(cls, letta):
        cls.url, cls.model_port = letta.url, letta.model_port

    def make_adapter(self, model, config=None, **options):
        fast_defaults = {"org_scoped": False, "consolidate_memory_on_cleanup": False}
        settings = (
            {"base_url": self.url, "model": MODEL} | fast_defaults | self.settings | (config or {})
        )
        return LettaAdapter(LettaAdapterConfig(**settings), **options)

    def is_turn(self, request):
        return any(name.startswith("band_") for name in request.tool_names)

    @pytest.fixture
    async def client(self):
        async with AsyncLetta(base_url=self.url) as client:
            yield client


def get_metadata_values(room, metadata_key="letta_agent_id"):
    return [line.metadata[metadata_key] for line in room.timeline if metadata_key in line.metadata]


class TestSuite(LettaHarness, AdapterSuite):
    exceptions: ClassVar = {
        "test_sends_of_one_response_arrive_in_order": (
            "By default, Letta's server runs only the first tool call of a response."
        )
    }


class TestPerRoom(LettaHarness):
    async def test_restart_updates_prompt_without_replaying_history(self):
        room = await self.open_room(config={"custom_section": "Speak Danish."})
        await self.exchange(room, "Hej.", text="My bird is grey.")
        await self.start(config={"custom_section": "Speak Welsh."})
        [request] = (await self.exchange(room, "Helo.")).requests
        assert get_metadata_values(room, "letta_room_id") == [room.id]
        assert request.text.count("My bird is grey.") == 1
        assert "Speak Welsh." in request.system
        assert "Speak Danish." not in request.system

    @pytest.mark.parametrize("should_restart", [False, True], ids=["running", "restarted"])
    async def test_deleted_agent_is_replaced_and_receives_history(self, client, should_restart):
        room = await self.open_room()
        await self.exchange(room, "Noted.", text="My bird is grey.")
        await client.agents.delete(get_metadata_values(room)[0])
        if should_restart:
            await self.start()
        exchange = await self.exchange(room, "Grey.")
        assert "My bird is grey." in exchange.requests[0].text
        assert (len(set(get_metadata_values(room))), room.errors) == (2, [])

    async def test_unreachable_server_is_an_outage_and_replaces_no_agent(self):
        room = await self.open_room()
        await self.exchange(room, "Noted.")
        await self.start(config={"base_url": f"http://127.0.0.1:{find_free_port()}"})
        await self.send(room, "Back.")
        await room.until(lambda: room.errors, self.timeout)
        await self.start()
        await room.reply(2, timeout=self.timeout)
        assert (room.replies, len(get_metadata_values(room))) == (["Noted.", "Back."], 1)

    async def test_restart_without_task_events_replays_history(self):
        room = await self.open_room(emit=())
        await self.exchange(room, "Noted.", text="My bird is grey.")
        await self.start(emit=())
        exchange = await self.exchange(room, "Grey.")
        assert "[You]: My bird is grey." in exchange.requests[0].last_user_text
        assert get_metadata_values(room) == []

    async def test_pending_calls_after_interrupt_do_not_block_agent(self):
        started_event = asyncio.Event()

        async def block_forever() -> None:
            """Set `started_event`, then block until cancelled."""
            started_event.set()
            await asyncio.Future()

        room = await self.open_room(additional_tools=[block_forever])
        await self.send(room, Call("block_forever"))
        await asyncio.wait_for(started_event.wait(), self.timeout)
        await room.interrupt()
        await self.settle(room)
        await self.start()
        await self.exchange(room, "Ready again.")
        assert room.replies == ["Ready again."]

    async def test_timeout_is_reported_and_cancels_the_run(self, client):
        room = await self.open_room(config={"turn_timeout_s": 8})
        hang_step = Hang()
        await self.exchange(room, [hang_step, "Too late."])
        assert [run.status for run in (await client.runs.list(limit=1)).items] == ["cancelled"]
        hang_step.release()
        [error] = room.timeline.of_kind("error")
        assert error.metadata["failure"]["code"] == "timeout"
        assert "turn_timeout_s" in error.text

    async def test_native_tools_are_reported_and_update_memory(self, client):
        memory_blocks = [{"label": "human", "value": "Unknown."}]
        room = await self.open_room(
            config={"memory_blocks": memory_blocks, "persona": "I am a heron."}
        )
        edit_call = Call(
            "memory_replace", label="human", old_string="Unknown.", new_string="Likes tea."
        )
        exchange = await self.exchange(room, ["Let me note that.", edit_call], "Noted.")
        assert "I am a heron." in exchange.requests[0].system
        tool_events = room.timeline.of_kind("tool_call", "tool_result")
        assert [event.data["name"] for event in tool_events] == ["memory_replace"] * 2
        memory_block = await client.agents.blocks.retrieve(
            "human", agent_id=get_metadata_values(room)[0]
        )
        assert (memory_block.value, room.replies) == ("Likes tea.", ["Noted."])

    async def test_empty_response_after_send_ends_turn(self):
        room = await self.open_room()
        send_call = Call("band_send_message", content="Here.", mentions=["you"])
        await self.exchange(room, send_call, Stop("empty"))
        await self.exchange(room, "Again.")
        assert (room.replies, room.errors) == (["Here.", "Again."], [])

    async def test_final_text_is_not_sent_without_auto_relay(self):
        room = await self.open_room(config={"auto_relay": False})
        await self.exchange(room, "Only a thought.")
        assert (room.replies, len(room.errors)) == ([], 1)

    async def test_cleanup_consolidates_memory_or_deletes_agent(self, client):
        room = await self.open_room(config={"consolidate_memory_on_cleanup": True})
        await self.exchange(room, "Noted.")
        await self.start(config={"delete_agents_on_cleanup": True})
        assert "Save to your memory" in self.model.requests[-1].last_user_text
        await self.exchange(room, "Noted.")
        await self.lab.agents["Bot"].stop()
        with pytest.raises(NotFoundError):
            await client.agents.retrieve(get_metadata_values(room)[0])

    async def test_self_hosted_agent_has_dedicated_organization(self, client):
        room = await self.open_room(config={"org_scoped": None})
        await self.exchange(room, "Noted.")
        await self.start(config={"org_scoped": None})
        await self.exchange(room, "Noted.")
        [agent_id] = get_metadata_values(room)
        with pytest.raises(NotFoundError):
            await client.agents.retrieve(agent_id)


class TestShared(LettaHarness):
    settings: ClassVar = {"mode": "shared"}

    test_rooms_run_concurrently = AdapterSuite.test_two_rooms_run_at_once_and_nothing_crosses
    test_usage_is_reported = AdapterSuite.test_usage_is_reported_once_for_each_turn
    test_pending_calls = TestPerRoom.test_pending_calls_after_interrupt_do_not_block_agent
    test_restart = TestPerRoom.test_restart_updates_prompt_without_replaying_history
    test_deleted_agent = TestPerRoom.test_deleted_agent_is_replaced_and_receives_history

    async def test_new_room_after_restart_reuses_agent(self):
        first_room = await self.open_room()
        await self.exchange(first_room, "One.")
        second_room = await self.open_room()
        await self.exchange(second_room, "Two.")
        assert get_metadata_values(first_room) == get_metadata_values(second_room)
        assert get_metadata_values(first_room, "letta_conversation_id") != get_metadata_values(
            second_room, "letta_conversation_id"
        )

    async def test_existing_agent_keeps_persona_and_receives_sdk_prompt(self, client):
        persona_block = {"label": "persona", "value": "I am a heron."}
        agent = await client.agents.create(model=MODEL, memory_blocks=[persona_block])
        room = await self.open_room(config={"agent_id": agent.id, "org_scoped": None})
        [request] = (await self.exchange(room, "Hello.")).requests
        assert "I am a heron." in request.system
        assert "band_no_reply" in request.system
        assert get_metadata_values(room) == [agent.id]

    async def test_rejects_unknown_agent_id_at_startup(self):
        with pytest.raises(BandConfigError, match="agent_id"):
            await self.start(config={"agent_id": "agent-00000000-0000-4000-8000-000000000000"})


def test_settings_default_to_environment_variables(monkeypatch):
    environment = {
        "API_KEY": "sk-let-0123456789",
        "MODE": "shared",
        "MODEL": "a",
        "AUTO_RELAY": "0",
    }
    for name, value in environment.items():
        monkeypatch.setitem(os.environ, f"LETTA_{name}", value)
    config = LettaAdapterConfig(model="b")
    assert (config.mode, config.model, config.auto_relay) == ("shared", "b", False)
    assert config.provider_key == environment["API_KEY"]
    assert environment["API_KEY"] not in repr(config)


def test_rejects_invalid_settings():
    with pytest.raises(ValidationError, match="shared"):
        LettaAdapterConfig(agent_id="agent-1")
    with pytest.raises(BandConfigError, match="org_scoped"):
        LettaAdapter(LettaAdapterConfig(org_scoped=True))
