import signal

import httpx
import pytest
from starlette.requests import Request
from starlette.responses import Response

from band.engines.listener import serve_app
from band.errors import BandConfigError


async def echo_body(scope, receive, send):
    await Response(await Request(scope, receive).body())(scope, receive, send)


async def send_post(url, content=b"hello", **headers):
    async with httpx.AsyncClient(trust_env=False) as client:
        return await client.post(url, content=content, headers=headers)


async def test_serves_on_loopback_in_context_and_preserves_signal_handlers():
    handler = signal.getsignal(signal.SIGINT)
    async with serve_app(echo_body) as address:
        assert address.url.startswith("http://127.0.0.1:")
        assert (await send_post(address.url)).text == "hello"
        assert signal.getsignal(signal.SIGINT) is handler
    with pytest.raises(httpx.ConnectError):
        await send_post(address.url)


async def test_non_loopback_host_requires_a_token():
    with pytest.raises(BandConfigError, match="Set `token`, or listen"):
        async with serve_app(echo_body, host="0.0.0.0"):
            pass


async def test_port_in_use_error_includes_the_port():
    async with serve_app(echo_body) as address:
        with pytest.raises(BandConfigError, match=f"port {address.port}"):
            async with serve_app(echo_body, port=address.port):
                pass


async def test_rejects_request_without_a_valid_token():
    async with serve_app(echo_body, token="open-sesame") as address:
        assert (await send_post(address.url)).status_code == 401
        assert (await send_post(address.url, authorization="Bearer wrong")).status_code == 401
        assert (await send_post(address.url, authorization="Bearer open-sesame")).status_code == 200


@pytest.mark.parametrize(
    ("headers", "expected_status"),
    [
        ({"host": "stranger.test"}, 403),
        ({"host": "[broken"}, 403),
        ({"origin": "http://stranger.test"}, 403),
        ({"origin": "http://localhost:1"}, 403),
        ({"origin": "null"}, 403),
        ({"host": "localhost:1", "origin": "http://localhost:1"}, 200),
        ({"host": "proxy.test", "origin": "https://proxy.test"}, 200),
    ],
)
async def test_validates_host_and_origin_headers(headers, expected_status):
    async with serve_app(echo_body, public_urls=["https://proxy.test/band"]) as address:
        assert (await send_post(address.url, **headers)).status_code == expected_status


async def test_rejects_large_body_with_or_without_content_length():
    async def generate_chunks():
        yield b"x" * 11

    async with serve_app(echo_body, max_body_bytes=10) as address:
        assert (await send_post(address.url, b"x" * 10)).status_code == 200
        assert (await send_post(address.url, b"x" * 11)).status_code == 413
        assert (await send_post(address.url, generate_chunks())).status_code == 413
