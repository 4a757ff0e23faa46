import asyncio

import httpx
import pytest
from websockets.exceptions import InvalidStatus


async def test_rule_applies_only_to_matching_requests(platform, bot, peer):
    fault_rule = platform.faults.on_request("GET", "*/me", agent=bot.id, skip=1, times=2)
    fault_rule.respond(429, headers={"Retry-After": "3"})

    assert (await peer.request("GET", "/me")).status_code == 200
    assert (await bot.request("GET", "/peers")).status_code == 200
    responses = [await bot.request("GET", "/me") for _ in range(4)]
    assert [response.status_code for response in responses] == [200, 429, 429, 200]
    assert responses[1].headers["retry-after"] == "3"
    assert fault_rule.hits == 2


@pytest.mark.parametrize("after", [False, True])
async def test_write_can_fail_before_or_after_commit(platform, bot, room, after):
    platform.faults.on_request("POST", "*/events", after=after).reset()
    platform.faults.on_request("POST", "*/events", after=after).respond(502, "<h1>Gateway</h1>")

    with pytest.raises(httpx.TransportError):
        await bot.send_thought(room, "One")
    with pytest.raises(AssertionError, match="<h1>"):
        await bot.send_thought(room, "Two")

    assert len(platform.messages(room.id)) == (2 if after else 0)
    logged_requests = [
        (request.body["event"]["content"], request.status) for request in platform.requests[-2:]
    ]
    assert logged_requests == [("One", None), ("Two", 502)]


async def test_held_write_commits_after_client_cancels_and_hung_write_does_not(platform, bot, room):
    release_event = asyncio.Event()
    hang_rule = platform.faults.on_request("POST").hang()
    hold_rule = platform.faults.on_request("POST").hold(release_event)
    for fault_rule, text in ((hang_rule, "Hung"), (hold_rule, "Held")):
        post_task = asyncio.create_task(bot.send_thought(room, text))
        await platform.until(lambda fault_rule=fault_rule: fault_rule.hits)
        post_task.cancel()
    assert platform.messages(room.id) == []

    release_event.set()
    [message] = await platform.until(lambda: platform.messages(room.id))
    assert message["content"] == "Held"


async def test_hook_can_restart_platform_during_request(platform, bot, room):
    restart_event = asyncio.Event()

    async def restart_platform(request):
        await platform.restart()
        restart_event.set()

    socket = await bot.connect(room.chat_topic)
    platform.faults.on_request(after=True).call(restart_platform)
    with pytest.raises(httpx.TransportError):
        await bot.send_thought(room, "Kept")

    await restart_event.wait()
    await socket.connection.wait_closed()
    assert len(await bot.get(f"{room}/context")) == 1


async def test_down_rejects_connections_until_up(platform, bot):
    await platform.faults.down()
    with pytest.raises(httpx.ConnectError):
        await bot.get("/me")
    await platform.faults.up()
    await bot.get("/me")


async def test_upgrades_and_joins_can_be_rejected(platform, bot, room):
    platform.faults.on_request(times=None).respond(520)
    platform.faults.on_upgrade().respond(503)
    platform.faults.refuse_join("chat_room:*")

    with pytest.raises(InvalidStatus, match="503"):
        await bot.connect()
    socket = await bot.connect()
    assert (await socket.join(room.chat_topic))["response"] == {"reason": "join crashed"}
    assert (await socket.join(room.chat_topic))["status"] == "ok"
    await bot.assert_rejected(520, "GET", "/me")
    platform.faults.clear()
    await bot.get("/me")


async def test_pushes_can_be_dropped_duplicated_and_delayed(platform, user, bot, room):
    socket, release_event = await bot.connect(room.chat_topic), asyncio.Event()
    platform.faults.on_push().drop()
    platform.faults.on_push().hold(release_event)
    platform.faults.on_push().repeat()
    _, delayed_id, duplicated_id = [await user.send_message(room, text, bot) for text in "abc"]

    assert [message["id"] for _, message in await socket.drain_pushes()] == [
        duplicated_id,
        duplicated_id,
    ]
    release_event.set()
    assert (await socket.receive_frame())[4]["id"] == delayed_id


async def test_injects_channel_error_and_arbitrary_frames(platform, user, bot, room):
    socket = await bot.connect(room.chat_topic)
    platform.faults.send_raw(b"\x00")
    assert await socket.connection.recv() == b"\x00"
    platform.faults.push(room.chat_topic, "novelty", {})
    platform.faults.lose_channel(room.chat_topic)
    await user.send_message(room, "Unheard", bot)

    assert await socket.drain_events() == ["novelty", "phx_error"]
    with pytest.raises(LookupError):
        platform.faults.lose_channel(room.chat_topic)


@pytest.mark.parametrize(("code", "expected_code"), [(None, 1006), (1001, 1001)])
async def test_drop_socket_closes_with_expected_code(platform, bot, room, code, expected_code):
    socket = await bot.connect(room.chat_topic)
    platform.faults.drop_socket(bot.id, code=code)
    assert not platform.is_connected(bot.id)
    await socket.connection.wait_closed()
    assert socket.connection.close_code == expected_code


async def test_silenced_socket_discards_all_frames_including_close(platform, user, bot, room):
    socket = await bot.connect(room.chat_topic)
    platform.faults.silence_socket(bot.id)
    await user.send_message(room, "Unheard", bot)
    await bot.connect(room.chat_topic)
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(socket.drain_pushes(), 0.1)


async def test_round_trip_delays_requests_and_connection_setup(start_platform):
    environment = await start_platform(round_trip=0.02)
    get_time = asyncio.get_running_loop().time

    async def measure_duration(coroutine):
        start_time = get_time()
        await coroutine
        return get_time() - start_time

    # Assert only lower bounds, which machine load cannot violate.
    assert await measure_duration(environment.user.get("/profile")) >= 0.06
    assert await measure_duration(environment.user.get("/profile")) >= 0.02
    assert await measure_duration((await environment.user.connect()).drain_pushes()) >= 0.02


async def test_request_log_is_limited_to_max_requests(start_platform):
    environment = await start_platform(max_requests=2)
    for page_number in "123":
        await environment.user.get("/peers", page=page_number)
    assert [request.query["page"] for request in environment.platform.requests] == ["2", "3"]
    assert environment.platform.requests[0].caller_id == environment.user.id
