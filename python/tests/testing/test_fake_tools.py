import subprocess
import sys
from contextlib import asynccontextmanager

import pytest

from band import (
    ALL_TOOL_NAMES,
    AgentTools,
    AskError,
    BandApiError,
    BandToolError,
    Capability,
    Emit,
    RoomAdapter,
    TurnError,
)
from band.testing import FakeAgentTools, HandlerAdapter
from band.tools.calls import ToolCall

ANA = {"id": "u1", "handle": "ana", "name": "Ana", "type": "User"}
REVIEWER = {"id": "a2", "handle": "ana/reviewer", "name": "Reviewer"}
MEMORY_FIELDS = {"system": "long_term", "type": "semantic", "segment": "user", "thought": "Said so"}


async def test_messages_and_events_are_recorded_unchanged():
    tools = FakeAgentTools()
    await tools.send_message("Hello", ["@ana"])
    await tools.send_event("Thinking", "thought", {"step": 1})

    assert isinstance(tools, AgentTools)
    assert tools.messages_sent == [{"id": "msg-0", "content": "Hello", "mentions": ["@ana"]}]
    assert tools.events_sent == [
        {"id": "evt-0", "content": "Thinking", "message_type": "thought", "metadata": {"step": 1}}
    ]
    assert tools.turn.replied


async def test_assertion_helpers_raise_only_on_mismatch():
    tools = FakeAgentTools()
    tools.assert_no_messages_sent()
    await tools.send_message("Hello", ["ana"])
    await tools.send_event("Thinking", "thought")

    tools.assert_message_sent(content="Hello", mentions=["ana"], count=1)
    tools.assert_event_sent(message_type="thought", count=1)
    tools.assert_event_sent(message_type="error", count=0)
    for failing_assertion in (
        tools.assert_no_messages_sent,
        lambda: tools.assert_message_sent(content="Bye"),
        lambda: tools.assert_message_sent(mentions=["bob"]),
        lambda: tools.assert_message_sent(count=2),
        lambda: tools.assert_event_sent(message_type="error"),
    ):
        with pytest.raises(AssertionError):
            failing_assertion()


async def test_rejects_same_input_as_real_tools():
    tools = FakeAgentTools(participants=[ANA], peers=[])
    with pytest.raises(BandToolError, match="Available handles: @ana"):
        await tools.send_message("Hello")
    with pytest.raises(ValueError, match="Nobody here is called bob"):
        await tools.send_message("Hello", ["bob"])
    with pytest.raises(ValueError, match="No peer is called bob"):
        await tools.add_participant("bob")
    with pytest.raises(ValueError, match="page_size"):
        await tools.lookup_peers(page_size=500)
    with pytest.raises(BandApiError, match="Memory not found"):
        await tools.get_memory("missing")
    assert await tools.execute_tool_call("band_sing", {}) == "Unknown tool: band_sing"
    tools.assert_no_messages_sent()


async def test_custom_tool_call_is_recorded_but_not_executed():
    tools = FakeAgentTools()
    assert await tools.execute_tool_call("search", {"query": "tea"}) == {"status": "ok"}
    assert tools.tool_calls == [{"tool_name": "search", "arguments": {"query": "tea"}}]


async def test_schemas_match_real_tools(lab):
    offered_schemas = []

    async def capture_schemas(message, tools):
        offered_schemas.extend(tools.get_openai_tool_schemas(capabilities=set(Capability)))
        return "seen"

    await (await lab.room(bot=capture_schemas)).ask("look")
    assert len(offered_schemas) == len(ALL_TOOL_NAMES)
    assert FakeAgentTools().get_openai_tool_schemas(capabilities=set(Capability)) == offered_schemas


async def test_every_tool_works_in_memory():
    tools = FakeAgentTools(
        participants=[ANA],
        peers=[REVIEWER],
        received_contact_requests=[{"from_handle": "sam", "from_name": "Sam"}],
        files=[{"name": "seed.txt", "content": "Grüße"}],
        tasks=[{"subject": "Old plan"}],
    )

    async def call_tool(tool, **arguments):
        tool_outcome = await tools.execute_tool_call_structured(f"band_{tool}", arguments)
        assert tool_outcome.ok, tool_outcome.error_message
        return tool_outcome.value

    async def list_field_values(tool, field, **arguments):
        return [row[field] for row in (await call_tool(tool, **arguments))["data"]]

    assert (await call_tool("send_message", content="Hi", mentions=["Ana"]))["id"] == "msg-0"
    assert (await call_tool("send_event", content="Hm", message_type="thought"))["id"] == "evt-0"
    assert await call_tool("no_reply") == {"status": "no_reply"}
    assert await call_tool("create_chatroom") == "room-0"
    assert await list_field_values("lookup_peers", "name") == ["Reviewer"]
    assert (await call_tool("add_participant", name="reviewer"))["status"] == "added"
    assert await list_field_values("lookup_peers", "name") == []
    await call_tool("remove_participant", name="ana")
    assert [participant["name"] for participant in await call_tool("get_participants")] == [
        "Reviewer"
    ]

    assert (await call_tool("add_contact", handle="@kim"))["status"] == "pending"
    await call_tool("respond_contact_request", action="approve", handle="sam")
    contact_requests = (await call_tool("list_contact_requests"))["data"]
    assert (contact_requests["received"], contact_requests["sent"][0]["to_handle"]) == ([], "kim")
    assert await list_field_values("list_contacts", "name") == ["Sam"]
    await call_tool("remove_contact", handle="sam")
    assert await list_field_values("list_contacts", "name") == []

    tea_memory = await call_tool("store_memory", content="Likes tea", **MEMORY_FIELDS)
    coffee_memory = await call_tool("store_memory", content="Likes coffee", **MEMORY_FIELDS)
    assert await list_field_values("list_memories", "id", content_query="TEA") == [tea_memory["id"]]
    await call_tool("supersede_memory", memory_id=tea_memory["id"])
    await call_tool("archive_memory", memory_id=coffee_memory["id"])
    assert (await call_tool("get_memory", memory_id=tea_memory["id"]))["status"] == "superseded"
    assert await list_field_values("list_memories", "id") == []

    await call_tool("send_room_file", content="Notes", filename="notes.txt", mentions=["reviewer"])
    file_ids = await list_field_values("list_room_files", "id")
    assert [(await call_tool("read_room_file", file_id=id))["text"] for id in file_ids] == [
        "Grüße",
        "Notes",
    ]

    await call_tool("set_board", goal_title="Ship")
    assert (await call_tool("get_board"))["goal_title"] == "Ship"
    await call_tool("create_task", subject="New plan", supersedes_id="#1")
    await call_tool("update_task", id="#2", status="completed")
    assert await list_field_values("list_tasks", "subject") == ["New plan"]
    assert (await call_tool("get_task", id="2"))["overall_status"] == "completed"
    assert await list_field_values("get_task_history", "event", id="2") == ["created", "updated"]

    assert {call["tool_name"] for call in tools.tool_calls} == ALL_TOOL_NAMES


async def test_room_context_contains_seeded_and_sent_messages():
    tools = FakeAgentTools(room_context=[{"content": "Earlier"}])
    await tools.send_message("Later", ["ana"])
    context = await tools.fetch_room_context(room_id=tools.room_id)
    assert [row["content"] for row in context["data"]] == ["Earlier", "Later"]


async def test_ask_returns_configured_answers():
    tools = FakeAgentTools(answers={"@ana/reviewer": str.upper, "kim": "No"})
    assert await tools.ask("ana/reviewer", "fine?") == "FINE?"
    assert await tools.ask("@kim", "fine?") == "No"
    with pytest.raises(AskError, match="answers="):
        await tools.ask("sam", "fine?")
    tools.assert_message_sent(content="fine?", mentions=["kim"], count=3)


async def test_deliver_resets_turn_state():
    async def reply_only_to_greeting(message, tools):
        return "Hello" if message.text == "Hi" else None

    tools, adapter = FakeAgentTools(), HandlerAdapter(reply_only_to_greeting)
    await tools.deliver(adapter, "Hi", sender="ana")
    with pytest.raises(TurnError, match="without replying"):
        await tools.deliver(adapter, "Well?")
    tools.assert_message_sent(content="Hello", mentions=["ana"], count=1)


async def test_room_adapter_executes_and_reports_custom_tools():
    def double_number(number: int) -> int:
        return number * 2

    class Doubler(RoomAdapter):
        SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS})

        @asynccontextmanager
        async def join(self, room):
            async def respond(turn):
                return (
                    await turn.call(ToolCall("double_number", {"number": turn.message.text}))
                ).text

            yield respond

    tools, adapter = FakeAgentTools(), Doubler(additional_tools=[double_number])
    await tools.deliver(adapter, "21")
    await adapter.on_cleanup(tools.room_id)

    tools.assert_message_sent(content="42", count=1)
    assert tools.tool_calls == [{"tool_name": "double_number", "arguments": {"number": "21"}}]
    assert [event["message_type"] for event in tools.events_sent] == ["tool_call", "tool_result"]


def test_runs_without_local_platform_or_pytest():
    script = """
import asyncio, sys
sys.modules.update(dict.fromkeys(["starlette", "uvicorn", "pytest"]))
from band.testing import FakeAgentTools
print(asyncio.run(FakeAgentTools().send_message("Hello", ["ana"])).id)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "msg-0\n"
