"""Test that the clients send an API key only to the platform that issued it."""

import asyncio
import socket
from http import HTTPStatus

import pytest
from websockets.asyncio.server import serve

from band.errors import BandError, ConfigValueError
from band.platform.human import HumanClient
from band.platform.link import BandLink
from band.platform.rest import AsyncRestClient
from band.platform.socket import PhoenixSocket

LOCAL_KEY = "band_local_a_example"
HOSTED_HOSTS = [
    "app.band.ai",
    "APP.Band.AI",
    "app.band.ai.",
    "app.band.ai:8443",
    "app\u3002band.ai",
]
CONSTRUCTOR_BY_CLIENT = {
    "agent client": lambda url: AsyncRestClient(LOCAL_KEY, url),
    "human client": lambda url: HumanClient(f" {LOCAL_KEY}", url),
    "link": lambda url: BandLink("id", LOCAL_KEY, rest_url=url),
    "socket": lambda url: PhoenixSocket(url.replace("http", "ws"), LOCAL_KEY, print),
}


@pytest.fixture
def no_network(monkeypatch):
    for name in ("BAND_REST_URL", "BAND_WS_URL"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("DNS lookup"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("Connection attempt"))


@pytest.mark.parametrize("host", HOSTED_HOSTS)
@pytest.mark.parametrize("client", CONSTRUCTOR_BY_CLIENT)
def test_a_local_key_is_rejected_for_the_hosted_url(no_network, client, host):
    with pytest.raises(ConfigValueError, match="from a local platform"):
        CONSTRUCTOR_BY_CLIENT[client](f"https://{host}")


@pytest.mark.parametrize("client", ["agent client", "human client", "link"])
def test_a_local_key_is_rejected_for_the_default_url(no_network, client):
    with pytest.raises(ConfigValueError, match="from a local platform"):
        CONSTRUCTOR_BY_CLIENT[client](None)


@pytest.mark.parametrize("scheme", ["http", "ws"])
async def test_a_redirect_is_not_followed(scheme):
    received_keys = []

    def record_key(connection, request):
        received_keys.append(request.headers.get("x-api-key"))
        return connection.respond(HTTPStatus.UNAUTHORIZED, "")

    def send_redirect(connection, request):
        response = connection.respond(HTTPStatus.TEMPORARY_REDIRECT, "")
        response.headers["Location"] = get_url(target_server)
        return response

    def get_url(server):
        return f"{scheme}://127.0.0.1:{server.sockets[0].getsockname()[1]}"

    async with (
        serve(None, "127.0.0.1", 0, process_request=record_key) as target_server,
        serve(None, "127.0.0.1", 0, process_request=send_redirect) as origin_server,
        asyncio.timeout(30),
    ):
        with pytest.raises(BandError, match="307"):
            if scheme == "ws":
                await PhoenixSocket(get_url(origin_server), LOCAL_KEY, print).run()
            else:
                async with AsyncRestClient(
                    LOCAL_KEY, get_url(origin_server), retry_timeout=0
                ) as client:
                    await client.get("/agent/me")
    assert received_keys == []
