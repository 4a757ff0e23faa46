"""Tests that a proxy's HTML page is never parsed as a platform response."""

import hashlib

import pytest

from band import AsyncRestClient, BandApiError, BandConnectionError, BandLink

PROXY_ERROR_PAGE = "<html><h1>Blocked</h1></html>"


@pytest.fixture
async def rest(lab):
    async with AsyncRestClient(lab.register("bot").api_key, lab.platform.rest_url) as client:
        yield client


@pytest.mark.parametrize("status", [200, 403, 404])
async def test_a_proxy_page_is_a_connection_error_with_retry_proxy_errors(lab, rest, status):
    lab.platform.faults.on_request("POST", "*/chats").respond(status, PROXY_ERROR_PAGE)
    rest.retry_timeout, rest.retry_proxy_errors = 0, True
    with pytest.raises(BandConnectionError):
        await rest.post("/agent/chats", {"chat": {}})


@pytest.mark.parametrize("status", [403, 404])
async def test_a_wrong_url_fails_the_profile_request_without_a_retry(lab, status):
    account, platform = lab.register("bot"), lab.platform
    platform.faults.on_request("GET", "*/agent/me").respond(status, PROXY_ERROR_PAGE)
    link = BandLink(account.id, account.api_key, platform.ws_url, platform.rest_url)
    with pytest.raises(BandApiError, match="Check rest_url"):
        await link.fetch_profile()
    await link.disconnect()


@pytest.mark.parametrize("status", [403, 404])
async def test_a_wrong_url_fails_any_request_of_a_link_without_a_retry(lab, status):
    account, platform = lab.register("bot"), lab.platform
    platform.faults.on_request("GET", "*/chats").respond(status, PROXY_ERROR_PAGE)
    link = BandLink(account.id, account.api_key, platform.ws_url, platform.rest_url)
    async with link.rest:
        with pytest.raises(BandApiError, match=str(status)):
            await link.rest.get("/agent/chats")


async def test_a_running_agent_retries_a_send_after_a_proxy_page(lab):
    async def send_reply(message, tools):
        return "Hello."

    room = await lab.room(bot=send_reply)
    lab.platform.faults.on_request("POST", "*/agent/chats/*/messages").respond(
        404, PROXY_ERROR_PAGE
    )
    assert await room.ask("Hi") == "Hello."


async def test_an_html_file_downloads_as_bytes(lab, rest):
    path = f"/agent/chats/{(await lab.room('bot')).id}/files"
    headers = {
        "content-type": "text/html",
        "x-file-name": "page.html",
        "x-file-sha256": hashlib.sha256(PROXY_ERROR_PAGE.encode()).hexdigest(),
    }
    upload_response = await rest.request(
        "PUT", path, content=PROXY_ERROR_PAGE.encode(), headers=headers
    )
    file_path = f"{path}/{upload_response.json()['data']['id']}"
    assert (await rest.request("GET", file_path, expected_content="bytes")).text == PROXY_ERROR_PAGE
