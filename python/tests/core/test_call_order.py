import asyncio

from hypothesis import given, settings
from hypothesis import strategies as st

from band.core.call_order import CallOrder
from band.tools.calls import ToolCall


@st.composite
def generate_schedule(draw):
    read_only_flags = draw(st.lists(st.booleans(), min_size=1, max_size=8))
    return read_only_flags, draw(st.permutations(range(len(read_only_flags))))


async def run_schedule(read_only_flags, start_order, create_call):
    call_order, events = CallOrder(), []
    call_order.record_expected_calls(
        [(create_call(index), is_read_only) for index, is_read_only in enumerate(read_only_flags)]
    )

    async def run_call(index):
        async with call_order.acquire(create_call(index), is_read_only=read_only_flags[index]):
            events.append(("start", index))
            await asyncio.sleep(0)
            events.append(("end", index))

    await asyncio.gather(*map(run_call, start_order))
    return events


CALL_FACTORIES = [
    lambda index: ToolCall("tool", {}, f"id{index}"),
    lambda index: ToolCall("tool", {"index": index}, "repeated_id"),
    lambda index: ToolCall("tool", {"index": index}),  # Assign a unique id to each tool call.
]


@settings(derandomize=True, deadline=None)
@given(generate_schedule(), st.sampled_from(CALL_FACTORIES))
def test_write_is_ordered_against_every_other_call_under_any_schedule(schedule, create_call):
    read_only_flags, start_order = schedule
    events = asyncio.run(run_schedule(read_only_flags, start_order, create_call))

    for later_index, is_later_read_only in enumerate(read_only_flags):
        for earlier_index in range(later_index):
            if not (is_later_read_only and read_only_flags[earlier_index]):
                assert events.index(("end", earlier_index)) < events.index(("start", later_index))


async def test_consecutive_reads_overlap():
    events = await run_schedule([True, True], [0, 1], CALL_FACTORIES[0])
    assert [event_type for event_type, _ in events] == ["start", "start", "end", "end"]
