"""Test that an external conversation maps to one room, including across restarts."""

import asyncio

import pytest

from band.integrations import binding as binding_module
from band.integrations.binding import Bindings

KEY_FIELDS = ("slack_app_slug", "slack_channel_id", "slack_thread_ts")
THREAD_KEY = ("dev", "C1", "1700.1")


async def start_bindings(lab):
    agent = await lab.start("Bridge", lambda message, tools: tools.no_reply())
    bindings = Bindings(agent.runtime, "slack", KEY_FIELDS, "slack_room_id")
    await bindings.load()
    return bindings


async def list_titles(lab):
    return [room["title"] for room in await lab.agents["Bridge"].link.rest.list_all("/agent/chats")]


async def test_concurrent_callers_share_one_room(lab):
    bindings = await start_bindings(lab)
    bind_results = await asyncio.gather(
        *(bindings.bind_room(THREAD_KEY, "A thread") for _ in range(20))
    )
    other_binding, _ = await bindings.bind_room(("dev", "C1", "1700.2"), "A thread")

    assert [is_new for _, is_new in bind_results] == [True] + [False] * 19
    assert len({binding.room_id for binding, _ in bind_results} | {other_binding.room_id}) == 2
    assert len(await list_titles(lab)) == 2


async def test_binding_and_state_persist_across_restart(lab):
    created_binding, _ = await (await start_bindings(lab)).bind_room(
        THREAD_KEY, "A thread", {"slack_user_id": "U1"}
    )
    bindings = await start_bindings(lab)

    assert await bindings.bind_room(THREAD_KEY, "Another title") == (created_binding, False)
    assert await bindings.get_for_room(created_binding.room_id) == created_binding
    assert created_binding.state == {
        **dict(zip(KEY_FIELDS, THREAD_KEY, strict=True)),
        "slack_user_id": "U1",
        "slack_room_id": created_binding.room_id,
    }
    assert await bindings.find(("dev", "C2", "1700.1")) is None


async def test_room_with_forged_title_is_not_bound(lab):
    created_binding, _ = await (await start_bindings(lab)).bind_room(THREAD_KEY, "A thread")
    [room_title] = await list_titles(lab)
    lab.platform.delete_room(created_binding.room_id)
    forged_room = await lab.client().create_room(
        title=room_title, members=[lab.account("Bridge").id]
    )
    bindings = await start_bindings(lab)

    binding, is_new = await bindings.bind_room(THREAD_KEY, "A thread")
    assert is_new and binding.room_id != forged_room.id
    assert await bindings.get_for_room(forged_room.id) is None


async def test_room_is_not_duplicated_after_lost_response(lab, monkeypatch):
    monkeypatch.setattr(binding_module, "PERSIST_DELAY_SECONDS", 0)
    bindings = await start_bindings(lab)
    lab.platform.faults.on_request("POST", "*/agent/chats", after=True).respond(502)

    created_binding, is_new = await bindings.bind_room(THREAD_KEY, "A thread")
    assert is_new and len(await list_titles(lab)) == 1
    assert await (await start_bindings(lab)).find(THREAD_KEY) == created_binding


async def test_room_is_reused_after_caller_is_cancelled(lab):
    bindings, release_event = await start_bindings(lab), asyncio.Event()
    fault_rule = lab.platform.faults.on_request("POST", "*/agent/chats", after=True).hold(
        release_event
    )
    bind_task = asyncio.create_task(bindings.bind_room(THREAD_KEY, "A thread"))
    await lab.platform.until(lambda: fault_rule.hits)
    bind_task.cancel()
    release_event.set()

    await bindings.bind_room(THREAD_KEY, "A thread")
    assert len(await list_titles(lab)) == 1


async def test_evicted_binding_is_reloaded(lab, monkeypatch):
    monkeypatch.setattr(binding_module, "MAX_CACHED_BINDINGS", 1)
    bindings = await start_bindings(lab)
    created_binding, _ = await bindings.bind_room(THREAD_KEY, "A thread")
    await lab.platform.until(lambda: lab.platform.messages(created_binding.room_id))
    await bindings.bind_room(("dev", "C1", "1700.2"), "A thread")

    assert await bindings.find(THREAD_KEY) == created_binding
    assert any(
        call.path.endswith(f"{created_binding.room_id}/context") for call in lab.platform.requests
    )


async def test_deleted_room_is_replaced(lab):
    bindings = await start_bindings(lab)
    created_binding, _ = await bindings.bind_room(THREAD_KEY, "A thread")
    bindings.remove(created_binding.room_id)

    new_binding, is_new = await bindings.bind_room(THREAD_KEY, "A thread")
    assert is_new and new_binding.room_id != created_binding.room_id


@pytest.mark.parametrize("title", ["", "two\nlines\0", "long " * 100])
async def test_arbitrary_text_produces_valid_title(lab, title):
    created_binding, _ = await (await start_bindings(lab)).bind_room(THREAD_KEY, title)
    assert await (await start_bindings(lab)).find(THREAD_KEY) == created_binding
