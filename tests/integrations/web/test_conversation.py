"""Test monitoring and controlling running agents from the web page."""

import asyncio
import json

from playwright.async_api import expect

from band import Emit
from band.adapters.anthropic import AnthropicAdapter, AnthropicAdapterConfig
from band.testing.model import Call, ScriptedModel, Usage


async def test_tool_call_is_paired_with_its_result(lab, page, open_room, message_log, composer):
    release_tool = asyncio.Event()

    async def get_weather(city: str) -> str:
        """Return the weather for `city`."""
        await release_tool.wait()
        return "Sleet"

    model_steps = (
        [Call("get_weather", city="Oslo"), Usage(1200, 30)],
        ["Take a **coat**.", Usage(300, 4)],
    )
    async with ScriptedModel(*model_steps) as model:
        config = AnthropicAdapterConfig(provider_key="none", base_url=model.url)
        emit_kinds = {Emit.TOOL_CALLS, Emit.USAGE}
        await open_room(
            await lab.room(
                bot=AnthropicAdapter(config, additional_tools=[get_weather], emit=emit_kinds)
            )
        )
        await composer.fill("Is it cold?")
        await composer.press("Enter")

        call = message_log.get_by_role("group")
        await expect(call).to_contain_text("Running")
        await expect(message_log).to_contain_text("bot is on it")
        await call.get_by_text("city: Oslo").click()
        release_tool.set()

        await expect(call.get_by_text("Sleet")).to_be_visible()
        await expect(call).to_contain_text("Done")
        await expect(message_log.locator("strong", has_text="coat")).to_be_visible()
        await expect(message_log).to_contain_text("Tokens: 1,500 in · 34 out")
        await expect(message_log).to_contain_text("Handled by bot")
        await expect(call).to_have_count(1)


async def test_tool_calls_with_same_id_are_paired_per_agent(
    lab, open_room, message_log, post_as_agent
):
    room = await lab.room("one", "two")
    await open_room(room)
    for name, event_suffix in [
        ("one", "call"),
        ("two", "call"),
        ("one", "result"),
        ("two", "result"),
    ]:
        tool_record = {
            "name": name,
            "tool_call_id": "1",
            "args": {"id": 2**64 + 1},
            "is_error": name == "one",
        }
        event = {"message_type": f"tool_{event_suffix}", "content": json.dumps(tool_record)}
        await post_as_agent(room, name, "events", event=event)
    await expect(message_log.get_by_role("group")).to_contain_text(["Failed", "Done"])
    await expect(message_log).to_contain_text(f"id: {2**64 + 1}")


async def test_renders_thoughts_files_errors_and_board(lab, page, open_room, message_log):
    async def create_plan(message, tools):
        await tools.send_event("Hmm. " * 50 + "The last word", "thought")
        await tools.set_board("Ship it")
        await tools.create_task("Write notes")
        await tools.create_task("Never mind")
        await tools.update_task("1", status="in_progress", active_form="Writing")
        await tools.update_task("2", state="cancelled")
        await tools.send_room_file("the notes", "notes.txt", "Here", [message.sender_id])
        raise RuntimeError

    room = await lab.room(bot=create_plan)
    await open_room(room)
    await room.say("Plan")
    for _ in ("live", "after a reload"):
        await expect(message_log).to_contain_text("The agent failed with RuntimeError")
        await expect(message_log).to_contain_text("bot failed")
        board_region = page.get_by_role("region", name="Board")
        await expect(board_region).to_contain_text("Ship it")
        await expect(board_region.get_by_role("listitem")).to_contain_text("bot · Writing")
        await page.reload()

    await expect(message_log.get_by_text("The last word")).to_be_hidden()
    await message_log.locator("summary").press("Enter")
    await expect(message_log.get_by_text("The last word")).to_be_visible()
    async with page.expect_download() as download_info:
        await message_log.get_by_role("link", name="notes.txt").click()
    download = await download_info.value
    assert download.suggested_filename == "notes.txt"
    assert (await download.path()).read_text() == "the notes"


async def test_message_sent_while_stopped_is_processed_after_play(
    lab, page, open_room, message_log
):
    async def send_reply(message, tools):
        return "Back at work"

    room = await lab.room(bot=send_reply)
    await open_room(room)
    await page.get_by_role("button", name="Stop").click()
    await expect(page.get_by_text("Messages wait until you press Play")).to_be_visible()
    await room.say("Hello")
    await page.reload()
    await expect(message_log).to_contain_text("Delivered to bot")
    assert room.replies == []

    await page.get_by_role("button", name="Play").click()
    await expect(message_log).to_contain_text("Back at work")
    await expect(page.get_by_role("button", name="Stop")).to_be_visible()


async def test_interrupt_cancels_the_turn(lab, page, open_room, message_log):
    async def block_forever(message, tools):
        await asyncio.Event().wait()

    room = await lab.room(bot=block_forever)
    await open_room(room)
    await room.say("Think")
    await expect(page.get_by_text("bot is thinking")).to_be_visible()
    await page.get_by_label("Interrupt bot").click()
    await expect(message_log).to_contain_text("Handled by bot")
    await expect(page.get_by_text("bot is thinking")).to_be_hidden()
