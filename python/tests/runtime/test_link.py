"""Tests of `BandLink` and `AsyncRestClient` without an `Agent`."""

import asyncio
import os
import socket
from contextlib import ExitStack, closing, suppress

import pytest

from band import AsyncRestClient, BandApiError, BandConnectionError, BandError, BandLink

# Loopback addresses are never proxied, so the proxy tests use this hostname for the lab.
PLATFORM_HOSTNAME = "platform.invalid"


def create_link(lab, name):
    account, platform = lab.account(name), lab.platform
    return BandLink(account.id, account.api_key, ws_url=platform.ws_url, rest_url=platform.rest_url)


@pytest.fixture
async def rest(lab):
    api_key = lab.register("bot").api_key
    async with AsyncRestClient(api_key, lab.platform.rest_url, retry_timeout=1) as client:
        yield client


@pytest.fixture
async def proxy(lab, monkeypatch):
    """Run a forward proxy to the lab, set `HTTP_PROXY`, and yield the relayed requests."""
    relayed_requests, relay_futures, original_getaddrinfo = [], [], socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *args: original_getaddrinfo("127.0.0.1", *args)
    )

    def rewrite_hostname(request_bytes):
        return request_bytes.replace(PLATFORM_HOSTNAME.encode(), b"127.0.0.1")

    async def relay_stream(reader, writer):
        with suppress(OSError):
            while request_bytes := await reader.read(65536):
                writer.write(rewrite_hostname(request_bytes))
        writer.close()

    async def handle_connection(reader, writer):
        request_head = await reader.readuntil(b"\r\n\r\n")
        method, request_target, _ = request_head.decode().split(maxsplit=2)
        relayed_requests.append((method, request_target))
        upstream_reader, upstream_writer = await asyncio.open_connection(
            "127.0.0.1", lab.platform.port
        )
        if method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            upstream_writer.write(rewrite_hostname(request_head))
        relay_futures.append(
            asyncio.gather(
                relay_stream(reader, upstream_writer), relay_stream(upstream_reader, writer)
            )
        )

    server = await asyncio.start_server(handle_connection, "127.0.0.1", 0)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
    yield relayed_requests
    server.close()
    await asyncio.gather(*relay_futures)


async def test_link_yields_subscribed_events(lab):
    lab.register("bot")
    async with create_link(lab, "bot") as link:
        await link.subscribe_agent_rooms()
        room = await lab.room("bot")
        async for event in link:
            if event.type == "room_added":
                await link.subscribe_room(event.room_id)
                await room.say("hello")
            elif event.type == "message_created":
                break
        assert link.is_connected

    assert (event.room_id, event.payload.sender_name) == (room.id, "You")
    assert event.payload.content.endswith("hello")
    assert not link.is_connected


async def test_subscribe_before_connect_raises(lab):
    lab.register("bot")
    with pytest.raises(BandError, match=r"Call connect\(\) first"):
        await create_link(lab, "bot").subscribe_agent_rooms()


async def test_superseded_link_does_not_reconnect(lab):
    lab.register("bot")
    async with create_link(lab, "bot") as first_link, create_link(lab, "bot") as second_link:
        await first_link.run_forever()
        assert (first_link.was_superseded, second_link.is_connected) == (True, True)


async def test_list_all_reads_every_page(rest):
    created_ids = [(await rest.post("/agent/chats", {"chat": {}}))["id"] for _ in range(120)]
    assert [room["id"] for room in await rest.list_all("/agent/chats")] == created_ids


async def test_api_error_has_status_and_code(rest):
    with pytest.raises(BandApiError) as exc_info:
        await rest.get("/agent/chats/00000000-0000-0000-0000-000000000000")
    assert (exc_info.value.status_code, exc_info.value.code) == (404, "not_found")


async def test_read_is_retried_and_write_with_unknown_outcome_is_not(lab, rest):
    lab.platform.faults.on_request("POST", "*/chats", after=True).respond(502)
    lab.platform.faults.on_request("GET", "*/chats").respond(503)
    with pytest.raises(BandConnectionError, match="may or may not have happened"):
        await rest.post("/agent/chats", {"chat": {}})
    rest.retry_timeout = 30
    assert len(await rest.list_all("/agent/chats")) == 1


async def test_client_raises_after_retry_timeout(lab, rest):
    await lab.platform.faults.down()
    with pytest.raises(BandConnectionError, match=f"{lab.platform.rest_url} is unavailable"):
        await rest.get("/agent/me")


async def test_requests_and_socket_use_proxy_from_environment(lab, proxy):
    bot, host = lab.register("bot"), f"{PLATFORM_HOSTNAME}:{lab.platform.port}"
    async with BandLink(bot.id, bot.api_key, f"ws://{host}", f"http://{host}") as link:
        assert (await link.fetch_profile()).name == "bot"
    assert proxy == [("CONNECT", host), ("GET", f"http://{host}/api/v1/agent/me")]


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_connections_to_a_proxy_that_never_responds_time_out(scheme, lab, proxy, monkeypatch):
    connection_queue = asyncio.Queue()
    monkeypatch.setattr("band.platform.socket.OPEN_TIMEOUT_SECONDS", 0.2)
    server = await asyncio.start_server(
        lambda *streams: connection_queue.put_nowait(streams), "127.0.0.1", 0
    )
    monkeypatch.setenv(f"{scheme}_proxy", f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
    bot, origin = lab.register("bot"), f"{scheme}://{PLATFORM_HOSTNAME}"

    async def read_request_line():
        reader, writer = await connection_queue.get()
        stack.callback(writer.close)
        return await reader.readline()

    with closing(server), ExitStack() as stack:
        async with AsyncRestClient(bot.api_key, origin, timeout=0.2, retry_timeout=0) as rest:
            with pytest.raises(BandConnectionError):
                await rest.get("/agent/me")
        link = BandLink(bot.id, bot.api_key, origin.replace("http", "ws"), origin)
        connect_task = asyncio.create_task(link.connect())
        assert await read_request_line()
        for _ in ("first attempt", "attempt after the timeout"):
            assert (await read_request_line()).startswith(b"CONNECT")
        connect_task.cancel()
        await link.disconnect()


async def test_no_proxy_variable_bypasses_proxy(lab, proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", PLATFORM_HOSTNAME)
    url = f"http://{PLATFORM_HOSTNAME}:{lab.platform.port}"
    async with AsyncRestClient(lab.register("bot").api_key, url) as rest:
        with pytest.raises(BandApiError, match="Host header"):
            await rest.get("/agent/me")
    assert proxy == []


async def test_loopback_platform_is_never_proxied(lab, proxy):
    lab.register("bot")
    async with create_link(lab, "bot") as link:
        assert (await link.fetch_profile()).name == "bot"
    assert proxy == []
