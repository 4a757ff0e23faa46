import pytest

from band import BandConfigError, Capability, Emit, SimpleAdapter
from band.core.types import TurnUsage
from band.testing import FakeAgentTools


class MinimalAdapter(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **room):
        await self.emit_usage(tools, TurnUsage())
        await self.emit_usage(tools, TurnUsage(input_tokens=3, output_tokens=4))
        tool_schemas = tools.get_anthropic_tool_schemas(capabilities=self.features.capabilities)
        await tools.send_message(
            " ".join(schema["name"] for schema in tool_schemas) or "-", [msg.sender_id]
        )


class FullFeaturedAdapter(MinimalAdapter):
    SUPPORTED_EMIT = frozenset({Emit.TOOL_CALLS, Emit.USAGE})
    SUPPORTED_CAPABILITIES = frozenset(Capability)


async def list_tool_names(adapter):
    tools = FakeAgentTools()
    await tools.deliver(adapter, "Which tools?")
    return tools.messages_sent[0]["content"].strip("-").split()


def test_defaults_enable_events_and_disable_capabilities():
    features = FullFeaturedAdapter().features
    assert (features.emit, features.capabilities) == (
        FullFeaturedAdapter.SUPPORTED_EMIT,
        frozenset(),
    )
    assert (features.include_tools, features.exclude_tools) == (None, None)


@pytest.mark.parametrize(
    ("emit", "expected"),
    [
        (Emit.USAGE, {Emit.USAGE}),
        (Emit.TOOL_CALLS | Emit.USAGE, {Emit.TOOL_CALLS, Emit.USAGE}),
        ([Emit.USAGE, Emit.USAGE], {Emit.USAGE}),
        ((), set()),
    ],
)
def test_emit_accepts_member_union_or_collection(emit, expected):
    assert FullFeaturedAdapter(emit=emit).features.emit == expected


def test_combining_emit_with_capability_raises_type_error():
    for left_operand in (Emit.USAGE, Emit.USAGE | Emit.THOUGHTS):
        with pytest.raises(TypeError, match=r"^cannot combine Emit with Capability$"):
            left_operand | Capability.MEMORY


@pytest.mark.parametrize(
    ("create_adapter", "expected_message"),
    [
        (
            lambda: MinimalAdapter(emit=Emit.THOUGHTS),
            "MinimalAdapter does not support emit kind(s): thoughts; supported: (none)",
        ),
        (
            lambda: FullFeaturedAdapter(emit=Emit.THOUGHTS | Emit.USAGE),
            "FullFeaturedAdapter does not support emit kind(s): thoughts; "
            "supported: tool_calls, usage",
        ),
        (
            lambda: MinimalAdapter(capabilities=Capability.MEMORY),
            "MinimalAdapter does not support capability(ies): memory; supported: (none)",
        ),
    ],
)
def test_rejects_unsupported_feature(create_adapter, expected_message):
    with pytest.raises(BandConfigError) as exc_info:
        create_adapter()
    assert str(exc_info.value) == expected_message


def test_unknown_keyword_raises_type_error():
    expected_message = (
        "SimpleAdapter._resolve_features() got an unexpected keyword argument 'model'"
    )
    with pytest.raises(TypeError) as exc_info:
        FullFeaturedAdapter(model="large")
    assert str(exc_info.value).startswith(expected_message)


async def test_filters_apply_category_then_name_then_exclusion():
    memory_capability, tool_names = (
        Capability.MEMORY,
        ["band_store_memory", "band_get_memory", "band_no_reply"],
    )
    no_tools_adapter = FullFeaturedAdapter(
        capabilities=memory_capability, include_categories=["chat"], include_tools=tool_names[:1]
    )
    single_tool_adapter = FullFeaturedAdapter(
        capabilities=memory_capability,
        include_categories=["memory"],
        include_tools=tool_names,
        exclude_tools=["band_get_memory"],
    )
    assert await list_tool_names(no_tools_adapter) == []
    assert await list_tool_names(single_tool_adapter) == ["band_store_memory"]


async def test_model_cannot_call_excluded_tool():
    tools = FakeAgentTools()
    await tools.deliver(FullFeaturedAdapter(exclude_tools=["band_create_chatroom"]), "Which tools?")
    result = await tools.execute_tool_call("band_create_chatroom", {})
    assert result == "Unknown tool: band_create_chatroom"


async def test_unknown_tool_name_is_logged_with_closest_match(caplog):
    adapter = FullFeaturedAdapter(include_tools=["band_send_mesage", "band_no_reply"])
    assert caplog.messages == [
        "include_tools contains unknown names: band_send_mesage (did you mean band_send_message?)"
    ]
    assert await list_tool_names(adapter) == ["band_no_reply"]


@pytest.mark.parametrize("lab", [{"features": {"ff_file_transfer": False}}], indirect=True)
async def test_capability_unsupported_by_platform_is_disabled_at_startup(lab, caplog):
    adapter = FullFeaturedAdapter(capabilities=Capability.FILES | Capability.TASKS)
    tool_names = await (await lab.room(bot=adapter)).ask("Which tools?")

    assert adapter.features.capabilities == {Capability.TASKS}
    assert ("band_list_tasks" in tool_names, "band_read_room_file" in tool_names) == (True, False)
    assert "does not support: files" in caplog.text


async def test_usage_is_posted_only_if_enabled_and_nonzero():
    tools = FakeAgentTools()
    await tools.deliver(FullFeaturedAdapter(emit=()), "go")
    assert tools.events_sent == []

    await tools.deliver(FullFeaturedAdapter(), "go")
    [event] = tools.events_sent
    assert event["message_type"] == "task"
    assert event["metadata"]["band_usage"] == {
        "input_tokens": 3,
        "output_tokens": 4,
        "cache_read_tokens": 0,
        "cache_write_tokens": 0,
    }
