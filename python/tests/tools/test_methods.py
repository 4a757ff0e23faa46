"""Tests direct calls of the tool methods against the local platform."""

import asyncio

import pytest
from pydantic import field_validator

from band import AgentFailure, BandToolError, Capability, SimpleAdapter
from band.runtime.tools import SendMessageInput, platform_args_schema, platform_tool
from band.testing import FakeAgentTools


@pytest.fixture
async def room(lab):
    lab.person("Bob Stone")
    lab.register("Reviewer", "Reads drafts")
    return await lab.room("bot", "Bob Stone")


@pytest.fixture
async def tools(lab, room):
    """The `tools` object of a turn that remains active until the test ends."""
    tools_queue = asyncio.Queue()

    class BlockingAdapter(SimpleAdapter):
        async def on_message(self, msg, tools, *context, **room):
            tools_queue.put_nowait(tools)
            await asyncio.Event().wait()

    await room.remove("bot")
    await room.add("bot", "admin")
    await lab.start("bot", BlockingAdapter())
    await room.say("go")
    return await tools_queue.get()


async def test_results_have_attributes(tools):
    send_result = await tools.send_message("Hello", ["you"])
    peers = await tools.lookup_peers(1, 10)
    memory = await tools.store_memory("Likes tea", "long_term", "semantic", "user", "Said so")
    task = await tools.create_task("Draft")

    assert (send_result.success, send_result.recipients[0].handle) == (True, "you")
    assert (peers.data[0].name, peers.metadata.page_size) == ("Reviewer", 10)
    assert [participant.name for participant in await tools.get_participants()] == [
        "You",
        "Bob Stone",
        "bot",
    ]
    assert (await tools.add_contact("@bob-stone")).status == "pending"
    assert (await tools.list_contact_requests()).data.sent[0].to_handle == "bob-stone"
    assert (await tools.list_memories()).data[0].id == memory.id
    assert (await tools.update_task(f"#{task.number}", "completed")).overall_status == "completed"
    assert (await tools.set_board("Ship")).goal_title == "Ship"


async def test_participant_and_file_tools_return_dicts_and_create_chatroom_returns_id(lab, tools):
    reviewer = {"id": lab.account("Reviewer").id, "name": "Reviewer"}
    add_result = await tools.add_participant(identifier="reviewer")
    assert add_result == {**reviewer, "role": "member", "status": "added"}
    assert tools.participants[-1]["handle"] == "you/reviewer"
    assert await tools.remove_participant("@you/reviewer") == {**reviewer, "status": "removed"}
    assert await tools.no_reply() == {"status": "no_reply"}
    assert lab.platform.messages(await tools.create_chatroom()) == []

    sent_file = await tools.send_room_file("Grüße", "note.txt", mentions=["you"])
    assert (await tools.list_room_files())["data"][0]["name"] == "note.txt"
    assert (await tools.read_room_file(sent_file["attachment"]["id"]))["text"] == "Grüße"


async def test_resolves_each_mention_form_and_excludes_sender(lab, room, tools):
    id = lab.account("Bob Stone").id
    mention_forms = [
        "@bob-stone",
        "@@bob-stone",
        "BOB STONE",
        id,
        {"id": id},
        {"handle": "bob-stone"},
    ]
    for mention_form in mention_forms:
        await tools.send_message("Hello", [mention_form, "bot", mention_form])
    await tools.send_message("Hello", "bob-stone")

    sent_lines = room.timeline.by("bot")
    assert [(line.to, line.text) for line in sent_lines] == [(("Bob Stone",), "Hello")] * 7


@pytest.mark.parametrize(
    ("mentions", "error"), [(None, BandToolError), (["bot"], BandToolError), (["Kim"], ValueError)]
)
async def test_send_without_valid_mention_raises_with_handles(room, tools, mentions, error):
    with pytest.raises(error, match=r"Available handles: @you, @bob-stone$"):
        await tools.send_message("Hello", mentions)
    assert room.replies == []


async def test_failure_completes_turn_but_notice_and_blank_message_do_not(room, tools):
    assert await tools.send_message(" \n", ["you"]) is None
    await tools.send_notice("One moment", ["you"])
    assert (room.replies, tools.turn.complete) == (["One moment"], False)

    await tools.send_failure(AgentFailure("orders", "No stock", "empty"))
    assert (tools.turn.complete, tools.turn.replied) == (True, False)
    assert room.timeline[-1].metadata["failure"] == {
        "provider": "orders",
        "message": "No stock",
        "code": "empty",
        "detail": None,
    }


async def test_send_failure_returns_not_ok_on_api_error(lab, tools):
    lab.platform.faults.on_request("POST", "*/events").respond(422)
    send_result = await tools.send_failure(AgentFailure("orders", "No stock"))
    assert (send_result["ok"], tools.turn.complete) == (False, False)


async def test_paginates_room_context_oldest_first(room, tools):
    for text in ("one", "two", "three"):
        await tools.send_event(text, "thought")
    page = await tools.fetch_room_context(room_id=room.id, page=2, page_size=2)
    assert [row["content"] for row in page["data"]] == ["two", "three"]
    assert page["meta"]["total_count"] == 4


async def test_execute_tool_call_returns_argument_errors_and_raises_tool_errors(tools):
    call = tools.execute_tool_call
    assert (await call("band_lookup_peers", {"page": 0})).startswith("Invalid arguments for band_")
    assert (await call("band_add_participant", {"name": "Kim"})).startswith("Error executing band_")
    with pytest.raises(BandToolError, match="no file"):
        await call("band_read_room_file", {"file_id": "missing"})

    send_result = await tools.execute_tool_call_structured(
        "band_read_room_file", {"file_id": "missing"}
    )
    assert (send_result.ok, "no file" in send_result.error_message) == (False, True)


def test_returns_schema_copies_in_anthropic_and_openai_formats():
    tools = FakeAgentTools()
    capability_sets = [None, frozenset(), {Capability.MEMORY}]
    assert [
        len(tools.get_openai_tool_schemas(capabilities=capabilities))
        for capabilities in capability_sets
    ] == [13, 8, 13]

    tools.get_anthropic_tool_schemas()[0]["input_schema"].clear()
    assert tools.get_tool_schemas("openai")[0]["function"]["parameters"]["type"] == "object"
    with pytest.raises(ValueError, match="anthropic"):
        tools.get_tool_schemas("gemini")


def test_wrapper_reuses_platform_tool_model_and_description():
    @platform_tool
    async def band_send_message(content, mentions): ...

    uppercase_validator = field_validator("content")(lambda text: text.upper())
    model = platform_args_schema("band_send_message", validators={"uppercase": uppercase_validator})

    assert platform_args_schema("band_send_message") is SendMessageInput
    assert model(content="hi", mentions=["ana"]).content == "HI"
    tool_schema = FakeAgentTools().get_anthropic_tool_schemas()[0]
    assert band_send_message.__doc__ == tool_schema["description"]
