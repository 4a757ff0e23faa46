"""Test the web page's HTML injection protection, sign-in and cross-origin protection."""

import json

from playwright.async_api import expect

SCRIPT = "<img src=x onerror=alert(1)><script>alert(1)</script>"


async def test_untrusted_html_is_escaped_in_every_view(
    lab, page, open_room, message_log, composer, post_as_agent, cross_origin_site
):
    agent = lab.register(SCRIPT, SCRIPT)
    room = await lab.client().create_room(SCRIPT, [agent.id])
    await open_room(room)

    url = cross_origin_site.url
    markdown_links = f"![picture]({url}/a.png) [run](javascript:alert(1)) [data](data:text/html,a)"
    html_markup = f'<link rel=stylesheet href="{url}"><iframe src="{url}"></iframe>'
    message = {
        "content": f"{SCRIPT}\n\n{markdown_links}\n\n{html_markup}",
        "mentions": [{"handle": "you"}],
    }
    await post_as_agent(room, SCRIPT, "messages", message=message)
    await post_as_agent(room, SCRIPT, "tasks", subject=SCRIPT, detail=SCRIPT)
    tool_record_json = json.dumps(
        {"name": SCRIPT, "args": {SCRIPT: SCRIPT}, "output": SCRIPT, "tool_call_id": "1"}
    )
    for message_type in ("tool_call", "tool_result", "thought", "task", "error"):
        await post_as_agent(
            room,
            SCRIPT,
            "events",
            event={"message_type": message_type, "content": tool_record_json},
        )
    await expect(message_log.get_by_text("Error", exact=True)).to_be_visible()
    for summary_element in await message_log.locator("summary").all():
        await summary_element.click()
    await composer.press("@")

    for aria_role in ("navigation", "option", "log", "complementary"):
        await expect(page.get_by_role(aria_role)).to_contain_text(SCRIPT)
    await expect(page.get_by_role("heading", level=1)).to_have_text(SCRIPT)
    await expect(page.locator("body :is(script, iframe, link, img:not(.logo))")).to_have_count(0)
    await expect(message_log.get_by_role("link")).to_have_count(3)
    for link in await message_log.get_by_role("link").all():
        assert (await link.get_attribute("href")).startswith(url)
        await expect(link).to_have_attribute("rel", "noopener noreferrer")
    assert cross_origin_site.request_count == 0


async def test_malformed_events_do_not_break_timeline(lab, open_room, message_log, post_as_agent):
    room = await lab.room("bot")
    await open_room(room)
    malformed_value = {"toString": 1}
    malformed_contents = ["prose", "null", "[]", "7", "[" * 8000 + "]" * 8000]
    malformed_contents.append(
        json.dumps(dict.fromkeys(("name", "args", "output", "tool_call_id"), malformed_value))
    )
    for content in malformed_contents:
        for message_type in ("tool_call", "tool_result", "task"):
            metadata = {"band_usage": {"input_tokens": malformed_value}}
            event = {"message_type": message_type, "content": content, "metadata": metadata}
            await post_as_agent(room, "bot", "events", event=event)
    await room.say("Still here")
    await expect(message_log).to_contain_text("Still here")
    await message_log.locator("details").evaluate_all(
        "nodes => nodes.forEach(node => node.open = true)"
    )
    await expect(message_log.locator("pre")).to_have_count(2 * len(malformed_contents))


async def test_sign_in_link_is_single_use_and_page_requires_key(lab, page, browser):
    sign_in_url = lab.platform.page_url()
    welcome_text = "Put your agents in a room"
    await page.goto(sign_in_url)
    await expect(page.get_by_text(welcome_text)).to_be_visible()
    assert page.url == f"{lab.platform.rest_url}/"
    assert await page.context.cookies() == []
    await page.reload()
    await expect(page.get_by_text(welcome_text)).to_be_visible()

    second_page = await browser.new_page()
    await second_page.goto(sign_in_url)
    await expect(second_page.get_by_role("alert")).to_contain_text("link is already used")
    await second_page.get_by_label("User key").fill("band_local_u_wrong")
    await second_page.keyboard.press("Enter")
    await expect(second_page.get_by_role("alert")).to_contain_text("missing or invalid")
    await second_page.get_by_label("User key").fill(f" {lab.platform.user_api_key} ")
    await second_page.keyboard.press("Enter")
    await expect(second_page.get_by_text(welcome_text)).to_be_visible()


async def test_invalidated_key_prompts_for_sign_in(lab, page, open_room):
    await open_room(await lab.room())
    await lab.platform.stop()
    await lab.platform.start()
    await expect(page.get_by_label("User key")).to_be_visible()
    await page.goto(lab.platform.page_url())
    await expect(page.get_by_text("No rooms yet")).to_be_visible()


async def test_blocks_cross_origin_requests_sockets_and_frames(lab, browser, cross_origin_site):
    platform = lab.platform
    page = await browser.new_page()
    await page.goto(cross_origin_site.url)
    is_opened = await page.evaluate(
        """async ([restUrl, wsUrl, key]) => {
            const body = '{"chat": {}}';
            await fetch(`${restUrl}/api/v1/me/chats`, { method: "POST", mode: "no-cors", body });
            const frame = Object.assign(document.createElement("iframe"), { src: restUrl });
            await new Promise((resolve) => { document.body.appendChild(frame).onload = resolve });
            const socket = new WebSocket(`${wsUrl}?vsn=2.0.0`, ["phoenix", `bearer.${key}`]);
            return new Promise((resolve) => {
                socket.onopen = () => resolve(true);
                socket.onerror = () => resolve(false);
            });
        }""",
        [platform.rest_url, platform.ws_url, platform.user_api_key],
    )
    assert not is_opened
    assert [request.status for request in platform.requests] == [403]
    assert page.frames[1].url.startswith("chrome-error:")
