import asyncio
from types import SimpleNamespace

import httpx
import pytest
from playwright.async_api import expect

from tests.integrations.web.chromium import open_chromium

expect.set_options(timeout=30_000)


@pytest.fixture
async def browser():
    async with open_chromium() as browser:
        yield browser


@pytest.fixture
async def page(lab, browser):
    """A page that fails the test on any exception, CSP violation, external URL or leaked key."""
    page = await browser.new_page(permissions=["clipboard-read", "clipboard-write"], locale="en-US")
    page_errors, request_urls = [], []

    def on_console(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            page_errors.append(message.text)

    page.on("console", on_console)
    page.on("pageerror", lambda error: page_errors.append(error.stack))
    page.on("dialog", lambda dialog: page_errors.append(dialog.message))
    page.on("request", lambda request: request_urls.append(request.url))
    page.on("websocket", lambda socket: request_urls.append(socket.url))
    yield page
    assert page_errors == []
    assert [url for url in request_urls if f"//127.0.0.1:{lab.platform.port}/" not in url] == []
    assert [url for url in request_urls if "band_local_" in url or "ticket" in url] == []


@pytest.fixture
def open_room(lab, page):
    async def open_room(room):
        await page.goto(lab.platform.page_url(room.id))
        await expect(page.get_by_role("region", name="Participants")).to_contain_text("@you")

    return open_room


@pytest.fixture
def message_log(page):
    return page.get_by_role("log")


@pytest.fixture
def composer(page):
    return page.get_by_role("textbox", name="Message")


@pytest.fixture
async def post_as_agent(lab):
    """Yield a function that POSTs to the Agent API directly, bypassing SDK validation."""
    async with httpx.AsyncClient(verify=False, trust_env=False, timeout=30) as http_client:

        async def post_as_agent(room, name, path, **body):
            url = f"{lab.platform.rest_url}/api/v1/agent/chats/{room.id}/{path}"
            headers = {"x-api-key": lab.account(name).api_key}
            (await http_client.post(url, json=body, headers=headers)).raise_for_status()

        yield post_as_agent


@pytest.fixture
async def cross_origin_site():
    """An HTTP server on another port that serves a stub page and counts its requests."""
    site_state = SimpleNamespace(request_count=0)

    async def handle_connection(reader, writer):
        if await reader.read(65536):
            site_state.request_count += 1
            writer.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Another site")
        writer.close()

    server = await asyncio.start_server(handle_connection, "127.0.0.1", 0)
    site_state.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"
    yield site_state
    server.close()
