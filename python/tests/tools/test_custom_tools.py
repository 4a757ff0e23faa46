import asyncio
import threading
from contextlib import asynccontextmanager

import pytest
from pydantic import BaseModel

from band import BandConfigError, BandToolError, Emit, RoomAdapter, TurnError
from band.runtime.custom_tools import declares_turn_effect
from band.runtime.tools import TurnEffect
from band.testing import FakeAgentTools
from band.tools.calls import ToolCall


class ToolCallAdapter(RoomAdapter):
    """Parses a message as "name arguments", calls that tool, and replies with the result."""

    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS})

    def __init__(self, *tools, replies=True):
        super().__init__(additional_tools=tools)
        self.replies = replies

    @asynccontextmanager
    async def join(self, room):
        async def respond(turn):
            name, _, arguments = turn.message.text.partition(" ")
            result = await turn.call(ToolCall(name, arguments))
            return result.text if self.replies else None

        yield respond


class SearchWebInput(BaseModel):
    """Search the web."""

    query: str


class PingInput(BaseModel):
    pass


def join_strings(parts: list[str], separator: str = "-") -> str:
    """Join `parts` with `separator`."""
    return separator.join(parts)


async def call_tool(call, *tools):
    fake_tools = FakeAgentTools()
    await fake_tools.deliver(ToolCallAdapter(*tools), call)
    return fake_tools.messages_sent[0]["content"]


def test_tool_name_comes_from_function_name_or_input_model():
    adapter = ToolCallAdapter(join_strings, (SearchWebInput, print))
    function_schema, pair_schema = adapter.toolset.get_schemas("anthropic")[-2:]
    assert (function_schema["name"], function_schema["description"]) == (
        "join_strings",
        "Join `parts` with `separator`.",
    )
    assert function_schema["input_schema"]["required"] == ["parts"]
    assert (pair_schema["name"], pair_schema["description"]) == ("searchweb", "Search the web.")


async def test_accepts_async_handler_and_parameterless_handler_for_empty_model():
    async def search_web(arguments):
        return {"found": arguments.query}

    assert (
        await call_tool('searchweb {"query": "a"}', (SearchWebInput, search_web)) == '{"found":"a"}'
    )
    assert await call_tool("ping", (PingInput, lambda: "pong")) == "pong"


def accept_untyped(parts): ...
def accept_variadic(*parts: str): ...
def accept_event(event: threading.Event): ...
def band_no_reply(): ...


@pytest.mark.parametrize(
    ("tools", "expected_error"),
    [
        ([join_strings, join_strings], "Another custom tool is already called join_strings"),
        ([band_no_reply], "A platform tool is already called band_no_reply"),
        ([accept_untyped], "parts of tool accept_untyped must be named and have a type hint"),
        ([accept_variadic], "parts of tool accept_variadic"),
        ([accept_event], "non-JSON parameter type"),
        ([lambda: None], "Invalid tool name"),
        ([(SearchWebInput, lambda: None)], "must accept one SearchWebInput argument"),
        ([SearchWebInput], "typed function or an"),
    ],
)
def test_rejects_invalid_tool_at_construction(tools, expected_error):
    with pytest.raises(BandConfigError, match=expected_error):
        ToolCallAdapter(*tools)


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        ('{"parts": ["a", "b"], "separator": null}', "a-b"),
        (r'{"parts": "[\"a\", \"b\"]"}', "a-b"),
        ("", "Invalid arguments for join_strings: parts"),
        ('{"parts": [1]}', "Invalid arguments for join_strings: parts.0"),
    ],
)
async def test_normalises_arguments_and_reports_invalid_fields(arguments, result):
    assert (await call_tool(f"join_strings {arguments}", join_strings)).startswith(result)


@pytest.mark.parametrize(
    ("effect", "value", "should_complete"),
    [
        (TurnEffect.ACT, "saved", True),
        (TurnEffect.OBSERVE, "saved", False),
        (TurnEffect.ACT, {"ok": False}, False),
        (TurnEffect.ACT, "Error: the disk is full", False),
    ],
)
async def test_only_successful_act_effect_completes_turn(effect, value, should_complete):
    @declares_turn_effect(effect)
    def save():
        return value

    turn = FakeAgentTools().deliver(ToolCallAdapter(save, replies=False), "save")
    [turn_result] = await asyncio.gather(turn, return_exceptions=True)
    assert turn_result is None if should_complete else isinstance(turn_result, TurnError)


async def test_blocking_tool_does_not_block_other_rooms(lab):
    entered_event, release_event = threading.Event(), threading.Event()

    def wait_for_release() -> str:
        entered_event.set()
        release_event.wait(60)
        return "unblocked"

    blocked_room = await lab.room(bot=ToolCallAdapter(wait_for_release, join_strings))
    other_room = await lab.room("bot")
    await blocked_room.say("wait_for_release")
    await asyncio.to_thread(entered_event.wait, 60)

    assert await other_room.ask('join_strings {"parts": ["still", "here"]}') == "still-here"
    assert blocked_room.replies == []
    release_event.set()
    assert await blocked_room.reply() == "unblocked"


async def test_returns_exception_text_to_model_only_for_band_tool_error(lab, caplog):
    def raise_os_error():
        raise OSError("login failed for admin/hunter2")

    def raise_tool_error():
        raise BandToolError("Rate limit exceeded.")

    room = await lab.room(bot=ToolCallAdapter(raise_os_error, raise_tool_error))

    assert (await room.ask("raise_os_error")).startswith(
        "Error executing raise_os_error: it raised OSError"
    )
    expected = "Error executing raise_tool_error: Rate limit exceeded."
    assert await room.ask("raise_tool_error") == expected
    assert room.timeline.of_kind("tool_result")[0].data["is_error"] is True
    assert "hunter2" not in str(lab.platform.messages(room.id))
    assert "hunter2" in caplog.text
