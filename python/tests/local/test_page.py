"""Test the web page's server support: static files, sign-in, subprotocol auth and Markdown."""

import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from websockets.asyncio.client import connect
from websockets.exceptions import InvalidStatus

from band.local.markdown import MAX_MARKDOWN_CHARACTERS, add_content_html


def render_html(content):
    return add_content_html({"message_type": "text", "content": content})["content_html"]


async def test_page_has_strict_csp_and_contains_no_key(environment, platform):
    response = await environment.http.get(platform.rest_url)
    assert "default-src 'none'" in response.headers["content-security-policy"]
    assert "unsafe" not in response.headers["content-security-policy"]
    assert platform.user_api_key not in response.text
    for path in re.findall(r'(?:href|src)="([^"]+)"', response.text):
        assert (await environment.http.get(platform.rest_url + path)).status_code == 200


@pytest.mark.parametrize("path", ["/%2e%2e/page.py", "/..%2fstore/schema.sql", "/lib", "/sign-in"])
async def test_serves_only_static_page_files(environment, platform, path):
    assert (await environment.http.get(platform.rest_url + path)).status_code == 404


async def test_ticket_is_single_use_and_same_origin(environment, platform):
    async def redeem_ticket(ticket, **headers):
        url = f"{platform.rest_url}/sign-in"
        return await environment.http.post(url, headers={"x-ticket": ticket, **headers})

    ticket = platform.page_url().partition("#ticket=")[2]
    assert (await redeem_ticket("")).status_code == 401
    assert (await redeem_ticket(ticket, origin="null")).status_code == 403
    assert (await redeem_ticket(ticket, host="rebound.invalid")).status_code == 403
    assert (await redeem_ticket(ticket)).json() == {"data": {"api_key": platform.user_api_key}}
    assert (await redeem_ticket(ticket)).status_code == 401


async def test_socket_accepts_key_subprotocol_without_echoing_it(platform):
    url = f"{platform.ws_url}?vsn=2.0.0"
    async with connect(url, subprotocols=["phoenix", f"bearer.{platform.user_api_key}"]) as socket:
        assert socket.subprotocol == "phoenix"
    with pytest.raises(InvalidStatus, match="403"):
        await connect(url, subprotocols=["phoenix", "bearer.wrong"])


async def test_content_html_requires_include_parameter(user, bot, room):
    plain_socket = await user.connect(room.chat_topic)
    html_socket = await user.connect(room.chat_topic, query="vsn=2.0.0&include=html")
    await user.send_message(room, "**Hi**", bot)

    [(_, pushed_message)] = await html_socket.drain_pushes()
    assert pushed_message["content_html"] == f"<p>@[[{bot.id}]] <strong>Hi</strong></p>\n"
    assert await user.get(f"{room}/messages", include="html") == [pushed_message]
    del pushed_message["content_html"]
    assert await plain_socket.drain_pushes() == [("message_created", pushed_message)]
    assert await user.get(f"{room}/messages") == [pushed_message]


def test_leading_mention_does_not_break_first_block():
    mention_marker = f"@[[{'0' * 36}]]"
    assert (
        render_html(f"{mention_marker} ```\na\n```")
        == f"<p>{mention_marker} </p><pre><code>a\n</code></pre>\n"
    )


def test_linkifies_urls_but_not_file_names():
    assert re.findall('href="(.*?)"', render_html("main.py http://localhost/a")) == [
        "http://localhost/a"
    ]


def test_oversized_message_is_rendered_as_plain_text():
    padding = "a" * MAX_MARKDOWN_CHARACTERS
    assert render_html(f"*<b>*{padding}") == f'<p class="verbatim">*&lt;b&gt;*{padding}</p>'


def test_table_cell_padding_is_limited():
    table_header = "|a" * 250 + "|\n" + "|-" * 250 + "|\n"
    assert render_html(table_header + "a\n" * 250).startswith('<p class="verbatim">')
    assert render_html(table_header + f"{'|' * 251}\n" * 10).count("<td>") == 2500
    assert render_html("|a|b|c|\n|-|-|-|\n|short|\n").count("<td>") == 3


class SafeHtmlChecker(HTMLParser):
    ALLOWED_TAG_PATTERN = re.compile(
        r"p|br|hr|h\d|em|strong|s|a|code|pre|blockquote|[uo]l|li|t(able|head|body|[rhd])"
    )

    def handle_starttag(self, tag, attributes):
        assert self.ALLOWED_TAG_PATTERN.fullmatch(tag)
        for name, value in attributes:
            assert name in ("href", "title", "class", "start")
            if name == "href" and value:  # "[a]()" produces an empty `href`.
                assert value.lower().startswith(("http://", "https://", "mailto:"))


MARKDOWN_FRAGMENTS = [
    *("<script>", "<img src=x onerror=a>", "<", ">", '"', "[a](", "![a](", ")", " ", "\n", "```"),
    *("javascript:a", "JaVa&#115;cript:a", "data:image/png;a", "//localhost", "/api", "*", "- "),
    *("http://localhost/", "a@b.invalid", "|a|\n|-:|\n", "[a]: ", "[a]", f"@[[{'0' * 36}]] "),
]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(MARKDOWN_FRAGMENTS), max_size=10).map("".join))
def test_html_never_contains_script_image_or_unsafe_link(content):
    SafeHtmlChecker().feed(render_html(content))
