import asyncio
import json
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from band import (
    AsyncRestClient,
    AuthenticationError,
    BandLink,
    ProviderUnavailableError,
    SessionConfig,
)
from band.runtime import oneshot
from band.runtime.oneshot import OneShotEnvelopeError, OneShotInvoker, OneShotRetryError
from band.testing.lab import HandlerAdapter

EXAMPLE_PATH = Path(__file__).parents[3] / "examples" / "oneshot.py"


async def echo_message(message, tools):
    return f"echo: {message.text}"


@pytest.fixture(autouse=True)
def short_poll_interval(monkeypatch):
    monkeypatch.setattr(oneshot, "POLL_SECONDS", 0.05)


@pytest.fixture
async def start_invoker(lab):
    """Yield a factory of invokers that share no state, to simulate separate processes."""
    async with AsyncExitStack() as stack:

        async def start_invoker(handler=echo_message, name="bot", key=None, **options):
            account, platform = lab.account(name), lab.platform
            link = BandLink(account.id, key or account.api_key, platform.ws_url, platform.rest_url)
            adapter = HandlerAdapter(handler)
            new_invoker = OneShotInvoker(link=link, adapter=adapter, agent_id=account.id, **options)
            return await stack.enter_async_context(new_invoker)

        yield start_invoker


def build_event(room, message_id):
    [payload] = [row for row in room.lab.platform.messages(room.id) if row["id"] == message_id]
    return {"event_type": "message_created", "room_id": room.id, "payload": payload}


async def send_user_message(room, text):
    return build_event(room, await room.say(text))


def list_delivery_statuses(room):
    return [line.delivery.get("bot") for line in room.timeline.by("You")]


async def test_message_is_handled_and_acknowledged_without_socket(lab, start_invoker):
    room = await lab.room("bot")
    upgrade_fault = lab.platform.faults.on_upgrade()
    event = await send_user_message(room, "hi")
    result = await (await start_invoker()).handle_event(event)
    assert result == {"status": "done", "room_id": room.id, "message_id": event["payload"]["id"]}
    assert (room.replies, list_delivery_statuses(room), upgrade_fault.hits) == (
        ["echo: hi"],
        ["processed"],
        0,
    )


async def test_duplicate_event_starts_no_second_turn(lab, start_invoker):
    room = await lab.room("bot")
    event = await send_user_message(room, "hi")
    await (await start_invoker()).handle_event(event)
    await room.say("later")
    assert (await (await start_invoker()).handle_event(event))["status"] == "already_processed"
    assert room.replies == ["echo: hi"]


async def test_concurrent_invocations_handle_each_message_once_in_order(lab, start_invoker):
    room, turns = await lab.room("bot"), []

    async def record_and_echo(message, tools):
        turns.append(message.text)
        return await echo_message(message, tools)

    events = [await send_user_message(room, text) for text in "abc"]
    invokers = [await start_invoker(record_and_echo) for _ in range(3)]
    # The barrier makes all three invokers read the first message as unclaimed.
    barrier = asyncio.Barrier(3)
    read_fault = lab.platform.faults.on_request("GET", "*/agent/*/messages", after=True, times=3)
    read_fault.call(lambda request: barrier.wait())
    await asyncio.gather(
        *(invoker.handle_event(event) for invoker in invokers for event in events[::-1])
    )
    assert turns == ["a", "b", "c"]
    assert room.replies == ["echo: a", "echo: b", "echo: c"]
    assert list_delivery_statuses(room) == ["processed"] * 3


async def test_running_turn_is_not_treated_as_crashed(lab, start_invoker):
    room, release_event, turns = await lab.room("bot"), asyncio.Event(), []

    async def send_and_wait(message, tools):
        turns.append(message.id)
        await tools.send_message("first", [message.sender_id])
        await release_event.wait()

    event = await send_user_message(room, "go")
    first_task = asyncio.create_task((await start_invoker(send_and_wait)).handle_event(event))
    await room.reply()
    inbox_reads = lab.platform.faults.on_request("GET", "*/agent/*/messages", times=None)
    duplicate_task = asyncio.create_task((await start_invoker(send_and_wait)).handle_event(event))
    await room.until(lambda: inbox_reads.hits >= 3)
    release_event.set()
    assert [(await task)["status"] for task in (first_task, duplicate_task)] == [
        "done",
        "already_processed",
    ]
    assert len(turns) == 1


async def test_older_messages_are_processed_first_and_newer_stay_pending(lab, start_invoker):
    room = await lab.room("bot")
    events = [await send_user_message(room, text) for text in "abc"]
    await (await start_invoker()).handle_event(events[1])
    assert room.replies == ["echo: a", "echo: b"]
    assert list_delivery_statuses(room) == ["processed", "processed", None]


async def test_crashed_invocation_resumes_without_duplicate_sends(lab, start_invoker, monkeypatch):
    monkeypatch.setattr(oneshot, "GRACE_SECONDS", 0.5)
    room = await lab.room("bot")
    event = await send_user_message(room, "go")
    path = f"/agent/chats/{room.id}/messages"
    async with AsyncRestClient(lab.account("bot").api_key, lab.platform.rest_url) as crashed_client:
        await crashed_client.post(f"{path}/{event['payload']['id']}/processing")
        mentions = [{"id": lab.platform.user.id}]
        await crashed_client.post(path, {"message": {"content": "first", "mentions": mentions}})

    async def send_two_messages(message, tools):
        await tools.send_message("first", [message.sender_id])
        return "second"

    assert (await (await start_invoker(send_two_messages, timeout_seconds=3)).handle_event(event))[
        "status"
    ] == "done"
    assert (room.replies, list_delivery_statuses(room)) == (["first", "second"], ["processed"])


async def test_provider_outage_raises_retry_error_and_next_invocation_resumes(lab, start_invoker):
    room, is_down = await lab.room("bot"), True

    async def call_provider(message, tools):
        await tools.send_message("first", [message.sender_id])
        if is_down:
            raise ProviderUnavailableError("The provider is unavailable.")
        return "second"

    event = await send_user_message(room, "go")
    for _ in range(6):  # The loop count exceeds the maximum number of crashed attempts per message.
        with pytest.raises(OneShotRetryError, match="provider is unavailable"):
            await (await start_invoker(call_provider)).handle_event(event)
    is_down = False
    assert (await (await start_invoker(call_provider)).handle_event(event))["status"] == "done"
    assert (room.replies, list_delivery_statuses(room)) == (["first", "second"], ["processed"])


async def test_stopped_room_raises_retry_error_and_message_stays_pending(lab, start_invoker):
    room, bot = await lab.room("bot"), await start_invoker()
    event = await send_user_message(room, "hi")
    await room.stop()
    with pytest.raises(OneShotRetryError, match="stopped"):
        await bot.handle_event(event)
    await room.play()
    await bot.handle_event(event)
    assert room.replies == ["echo: hi"]


async def test_platform_outage_raises_retry_error_at_timeout(lab, start_invoker):
    room, bot = await lab.room("bot"), await start_invoker(timeout_seconds=2)
    event = await send_user_message(room, "hi")
    await lab.platform.faults.down()
    with pytest.raises(OneShotRetryError, match="timeout_seconds"):
        await bot.handle_event(event)


@pytest.mark.parametrize("path", ["*/events", "*/processing", "*/messages", "*/processed"])
async def test_lost_response_causes_no_duplicates(lab, start_invoker, path):
    room = await lab.room("bot")
    event = await send_user_message(room, "hi")
    lab.platform.faults.on_request("POST", path, after=True).reset()
    assert (await (await start_invoker()).handle_event(event))["status"] == "done"
    assert (room.replies, list_delivery_statuses(room)) == (["echo: hi"], ["processed"])


async def test_rejected_claim_raises_retry_error(lab, start_invoker):
    room = await lab.room("bot")
    lab.platform.faults.on_request("POST", "*/processing", times=None).respond(400)
    with pytest.raises(OneShotRetryError, match="refuses"):
        await (await start_invoker()).handle_event(await send_user_message(room, "hi"))


async def test_failure_is_reported_once_and_does_not_block_next_message(lab, start_invoker):
    async def hang_on_request(message, tools):
        if message.text == "hang":
            await asyncio.Event().wait()
        return "fine"

    room = await lab.room("bot")
    invoker = await start_invoker(
        hang_on_request, session_config=SessionConfig(max_cycle_seconds=1)
    )
    first_event, second_event = (
        await send_user_message(room, "hang"),
        await send_user_message(room, "next"),
    )
    statuses = [
        (await invoker.handle_event(event))["status"]
        for event in (first_event, first_event, second_event)
    ]
    assert statuses == ["failed", "already_processed", "done"]
    assert (len(room.errors), room.replies) == (1, ["fine"])


async def test_ask_returns_answer_and_answer_event_starts_no_turn(lab, start_invoker):
    async def ask_worker(message, tools):
        return await tools.ask("worker", message.text)

    room = await lab.room("bot", worker=echo_message)
    await (await start_invoker(ask_worker)).handle_event(await send_user_message(room, "job"))
    [answer] = room.timeline.by("worker")
    result = await (await start_invoker(ask_worker)).handle_event(build_event(room, answer.id))
    assert result["status"] == "already_processed"
    assert room.replies == ["[question] job", "echo: job", "echo: job"]


async def test_max_agent_depth_ends_reply_loop_between_invokers(lab, start_invoker):
    room = await lab.room("bot", "peer")
    config = SessionConfig(max_agent_depth=3)

    async def send_thanks(message, tools):
        recipient = "peer" if tools.agent_id == lab.account("bot").id else "bot"
        await tools.send_message("thanks", [recipient])

    await room.say("go")
    for _ in range(10):
        last_message = room.timeline.of_kind("text")[-1]
        new_invoker = await start_invoker(send_thanks, last_message.to[0], session_config=config)
        await new_invoker.handle_event(build_event(room, last_message.id))
    assert len(room.replies) == 7
    [notice] = room.errors
    assert "max_agent_depth" in notice


async def test_every_turn_reloads_history(lab):
    class HistoryCountingAdapter(HandlerAdapter):
        async def on_message(self, msg, tools, history, *notices, **kwargs):
            text_items = [
                history_item
                for history_item in history.raw
                if history_item["message_type"] == "text"
            ]
            await tools.send_message(f"{len(text_items)} before", [msg.sender_id])

    room, bot, platform = await lab.room("bot"), lab.account("bot"), lab.platform
    link = BandLink(bot.id, bot.api_key, platform.ws_url, platform.rest_url)
    async with OneShotInvoker(
        link=link, adapter=HistoryCountingAdapter(echo_message), agent_id=bot.id
    ) as reused_invoker:
        for text in "ab":
            await reused_invoker.handle_event(await send_user_message(room, text))
    assert room.replies == ["0 before", "2 before"]


async def test_message_is_read_from_inbox_not_event_payload(lab, start_invoker):
    room, bot = await lab.room("bot"), await start_invoker()
    event = await send_user_message(room, "real")
    event["payload"]["content"] = "altered"
    await bot.handle_event(event)
    event["payload"]["id"] = "invented"
    await bot.handle_event(event)
    assert room.replies == ["echo: real"]


async def test_other_events_start_no_turn(lab, start_invoker):
    room, bot = await lab.room("bot"), await start_invoker()
    event = await send_user_message(room, "hi")
    own_message_event = {**event, "payload": {"id": "x", "sender_id": lab.account("bot").id}}
    await room.remove("bot")
    request_bodies = [
        {},
        {"event_type": "room_added"},
        {"event_type": "room_removed"},
        own_message_event,
        event,
    ]
    statuses = [(await bot.handle_event(body))["status"] for body in request_bodies]
    assert statuses == ["ignored", "ignored", "cleaned_up", "skipped_self", "ignored"]


@pytest.mark.parametrize(
    ("fields", "invalid_field"),
    [
        ({}, "payload"),
        ({"room_id": "r", "payload": {}}, "payload"),
        ({"room_id": "r", "payload": {"id": "m", "inserted_at": "never"}}, "payload"),
        ({"payload": {"id": "m"}}, "room_id"),
        ({"room_id": 7, "payload": {"id": "m"}}, "room_id"),
    ],
)
async def test_malformed_event_error_names_field(lab, start_invoker, fields, invalid_field):
    lab.register("bot")
    with pytest.raises(OneShotEnvelopeError, match=invalid_field):
        await (await start_invoker()).handle_event({"event_type": "message_created", **fields})


async def test_invalid_api_key_fails_startup(lab, start_invoker):
    lab.register("bot")
    with pytest.raises(AuthenticationError):
        await start_invoker(key="band_local_a_wrong")


async def test_example_handles_event(lab):
    room = await lab.room("bot")
    event = await send_user_message(room, "hi")
    pipe_mode = asyncio.subprocess.PIPE
    child_process = await asyncio.create_subprocess_exec(
        sys.executable, EXAMPLE_PATH, env=lab.environment("bot"), stdin=pipe_mode, stdout=pipe_mode
    )
    output, _ = await child_process.communicate(json.dumps(event).encode())
    assert json.loads(output)["status"] == "done"
    assert room.replies == ["You said: hi"]
