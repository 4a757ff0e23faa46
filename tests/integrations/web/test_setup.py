"""Test sign-in, agent registration and room setup in the web page."""

import asyncio
import re
import sys

import pytest
from playwright.async_api import expect

from band import Agent, AgentConfig
from band.config import load_agent_config
from band.testing.lab import HandlerAdapter


async def echo_message(message, tools):
    return f"echo: {message.text}"


async def test_band_dev_prints_valid_sign_in_link(browser, tmp_path):
    command = [sys.executable, "-m", "band.cli", "dev", "--port=0"]
    dev_process = await asyncio.create_subprocess_exec(
        *command, cwd=tmp_path, stdout=asyncio.subprocess.PIPE
    )
    try:
        output = (await dev_process.stdout.readuntil(b"user_api_key")).decode()
        assert "band_local_" not in output
        page = await browser.new_page()
        await page.goto(re.search(r"http\S+#\S+", output)[0])
        await expect(page.get_by_role("button", name="Register an agent")).to_be_visible()
    finally:
        dev_process.terminate()
        await dev_process.wait()


async def test_agent_connects_with_copied_credentials(lab, page, message_log, composer, tmp_path):
    await page.goto(lab.platform.page_url())
    await page.get_by_role("button", name="Register an agent").click()
    await page.get_by_label("Name").fill("Scout")
    await page.get_by_role("button", name="Register", exact=True).click()

    async def copy_snippet(file):
        await page.get_by_label(f"Copy {file}").click()
        await expect(page.get_by_label(f"Copy {file}")).to_have_text("Copied")
        return await page.evaluate("navigator.clipboard.readText()")

    config = tmp_path / "agent_config.yaml"
    config.write_text(await copy_snippet(config.name))
    agent_id, api_key = load_agent_config("scout", config_path=config)
    platform_urls = {"rest_url": lab.platform.rest_url, "ws_url": lab.platform.ws_url}
    assert all(f"  {name}: {url}\n" in config.read_text() for name, url in platform_urls.items())
    assert dict(line.split("=") for line in (await copy_snippet(".env")).split()) == {
        "BAND_AGENT_ID": agent_id,
        "BAND_API_KEY": api_key,
        **{f"BAND_{name.upper()}": url for name, url in platform_urls.items()},
    }

    await page.get_by_role("button", name="Open a room with it").click()
    await expect(page.get_by_text("To Scout (offline)")).to_be_visible()
    assert api_key not in await page.content()
    await composer.fill("Hello")
    await composer.press("Enter")
    await expect(message_log).to_contain_text("Waiting for Scout")

    options = AgentConfig(single_instance=False)
    lab.agents["Scout"] = Agent.create(
        HandlerAdapter(echo_message), agent_id, api_key, config=options, **platform_urls
    )
    await lab.agents["Scout"].start()
    await expect(message_log).to_contain_text("echo: Hello")
    await expect(message_log).to_contain_text("Handled by Scout")
    await expect(page.get_by_role("heading", level=1)).to_have_text("Hello")


async def test_adds_and_removes_participant_and_deletes_agent(lab, page, open_room):
    lab.register("Scout")
    await open_room(await lab.room())
    participants_region = page.get_by_role("region", name="Participants")
    await page.get_by_role("button", name="Add an agent").click()
    await page.get_by_role("checkbox", name="Scout").check()
    await page.get_by_role("button", name="Add", exact=True).click()
    await expect(participants_region).to_contain_text("@you/scout")
    await page.get_by_label("Remove Scout").click()
    await expect(participants_region).not_to_contain_text("Scout")

    await page.get_by_role("navigation").get_by_role("button", name="Scout").click()
    await page.get_by_role("button", name="Delete…").click()
    await page.get_by_role("button", name="Delete", exact=True).click()
    await expect(page.get_by_text("No agents yet")).to_be_visible()


async def test_creates_room_and_sends_message_with_keyboard_only(lab, page, message_log, composer):
    await lab.start("Ada Byron", echo_message)
    await lab.start("Alan", echo_message)
    await page.goto(lab.platform.page_url())
    await expect(page.get_by_role("button", name="Create a room")).to_be_visible()

    async def press_keys(*keys):
        for key_name in keys:
            await page.keyboard.press(key_name)

    await press_keys("Tab", "Enter")
    await expect(page.get_by_label("Title")).to_be_focused()
    await page.keyboard.type("Launch")
    await press_keys("Tab", "Space", "Tab", "Space", "Enter")
    await expect(page.get_by_role("region", name="Participants")).to_contain_text("Alan")
    await expect(composer).to_be_focused()

    await page.keyboard.type("Hi")
    await press_keys("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("The message has no recipient")
    await page.keyboard.type(" @a")
    await expect(page.get_by_role("option")).to_have_count(2)
    await press_keys("ArrowDown", "Tab", "Shift+Enter")
    await page.keyboard.type("and @byr")
    await press_keys("Enter")
    await expect(composer).to_have_value("Hi @Alan \nand @Ada Byron ")
    await press_keys("Enter")
    await expect(message_log).to_contain_text("Handled by Alan")
    await expect(message_log).to_contain_text("Handled by Ada Byron")
    await expect(composer).to_have_value("")

    await page.get_by_role("button", name="Stop").press("Enter")
    await expect(page.get_by_role("button", name="Play")).to_be_focused()


async def test_duplicate_agent_name_mentions_only_selected_agent(lab, page, open_room, composer):
    first_agent, second_agent = lab.platform.create_agent("Twin"), lab.platform.create_agent("Twin")
    room = await lab.client().create_room(members=[first_agent.id, second_agent.id])
    await open_room(room)
    await composer.press_sequentially("@tw")
    await page.get_by_role("option", name="@you/twin-2").click()
    await composer.press("Enter")
    [message] = await lab.platform.until(lambda: lab.platform.messages(room.id))
    assert [mention["id"] for mention in message["metadata"]["mentions"]] == [second_agent.id]


async def test_all_views_are_accessible_in_mobile_viewport(lab, page, message_log, composer):
    await lab.client().create_room("Other")
    room = await lab.room(bot=echo_message)
    await room.ask("wide" * 200)
    await page.set_viewport_size({"width": 360, "height": 640})
    await page.goto(lab.platform.page_url(room.id))
    await expect(message_log).to_contain_text("echo: wide")
    assert await page.evaluate("document.documentElement.scrollWidth") == 360
    await expect(composer).to_be_in_viewport(ratio=1)

    await page.get_by_label("Participants and board").click()
    await expect(page.get_by_text("@you/bot")).to_be_visible()
    await page.get_by_label("Back to the chat").click()
    await page.get_by_role("button", name="Rooms and agents").click()
    await page.get_by_role("link", name="Other").click()
    await expect(page.get_by_text("Only you are here")).to_be_visible()


@pytest.mark.parametrize("lab", [{"features": {"ff_room_tasks": False}}], indirect=True)
async def test_board_is_hidden_when_tasks_are_disabled(lab, page, open_room, message_log):
    room = await lab.room(bot=echo_message)
    await open_room(room)
    await room.say("Hello")
    await expect(message_log).to_contain_text("echo: Hello")
    await expect(page.get_by_role("heading", name="Board")).to_have_count(0)
    assert sum(request.path.endswith("/profile") for request in lab.platform.requests) == 1
