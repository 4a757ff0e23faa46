import asyncio
from contextlib import asynccontextmanager

import pytest

from band import Emit, RoomAdapter, SessionConfig
from band.testing import FakeAgentTools
from band.tools.calls import ToolCall


class ScriptedAdapter(RoomAdapter):
    SUPPORTED_EMIT = frozenset(Emit)

    def __init__(self, respond, **options):
        super().__init__(**options)
        self.respond = respond
        self.scope_events = []
        self.room_closed = asyncio.Event()

    @asynccontextmanager
    async def serve(self):
        self.scope_events.append("serve")
        yield
        self.scope_events.append("served")

    @asynccontextmanager
    async def join(self, room):
        self.scope_events.append("join")
        yield self.respond
        self.scope_events.append("left")
        self.room_closed.set()


async def count_turns(turn):
    turn_count = (turn.room.recall("band_count") or {"band_count": 0})["band_count"] + 1
    turn.room.remember("Counted a turn", band_count=turn_count)
    return str(turn_count)


async def test_room_scope_opens_once_and_closes_before_agent_scope(lab):
    adapter = ScriptedAdapter(count_turns)
    room = await lab.room(bot=adapter)
    await room.ask("one")
    await room.ask("two")
    await lab.agents["bot"].stop()
    assert adapter.scope_events == ["serve", "join", "left", "served"]


async def test_resume_state_persists_across_restart_per_room(lab):
    room = await lab.room(bot=ScriptedAdapter(count_turns, emit=()))
    assert [await room.ask("count"), await room.ask("count")] == ["1", "2"]
    await lab.start("bot", ScriptedAdapter(count_turns))
    assert await room.ask("count") == "3"
    assert await (await lab.room("bot")).ask("count") == "1"


@pytest.mark.parametrize("lab", [{"deliver_events": True}], indirect=True)
async def test_recall_ignores_other_agents_state(lab):
    room = await lab.room(first=ScriptedAdapter(count_turns), second=ScriptedAdapter(count_turns))
    assert [await room.ask("count", to=name) for name in ("first", "second")] == ["1", "1"]


async def test_remember_rejects_unreserved_key():
    async def store_unreserved_key(turn):
        forged_event = {"content": "x", "message_type": "task", "metadata": {"band_count": 9}}
        assert "reserved" in (await turn.call(ToolCall("band_send_event", forged_event))).text
        turn.room.remember("Counted a turn", count=1)

    with pytest.raises(ValueError, match="Rename it to band_count"):
        await FakeAgentTools().deliver(ScriptedAdapter(store_unreserved_key), "count")


async def test_idle_room_is_released_and_reloads_transcript(lab):
    async def join_user_messages(turn):
        return " ".join(entry.text for entry in turn.room.transcript if entry.speaker == "You")

    adapter, room = ScriptedAdapter(join_user_messages), await lab.room("bot")
    await lab.start("bot", adapter, session_config=SessionConfig(idle_release_seconds=0.05))
    await room.ask("one")
    await adapter.room_closed.wait()
    assert await room.ask("two") == "one two"


@pytest.mark.parametrize(
    ("emit", "expected_types"),
    [
        (Emit.THOUGHTS | Emit.TASK_EVENTS, ["thought", "task"]),
        (Emit.TOOL_CALLS, ["tool_call", "tool_result"]),
        ((), []),
    ],
)
async def test_events_are_filtered_by_emit(emit, expected_types):
    async def emit_all_events(turn):
        turn.think("Hm")
        turn.report_progress("Halfway")
        await turn.call(ToolCall("band_get_participants", {}))
        return "done"

    tools = FakeAgentTools()
    await tools.deliver(ScriptedAdapter(emit_all_events, emit=emit), "go")
    assert [event["message_type"] for event in tools.events_sent] == expected_types
