"""Test timeline ordering, deduplication and row limits, in long rooms and across reconnects."""

import asyncio

from playwright.async_api import expect

MAX_ROWS = 250


async def send_numbered_messages(room, numbers):
    for message_number in numbers:
        await room.say(f"n{message_number}.")


async def get_rendered_numbers(message_log):
    message_texts = await message_log.locator(".markdown").all_text_contents()
    return [int(text.strip().removeprefix("@bot n").rstrip(".")) for text in message_texts]


async def scroll_until_rendered(message_log, scroll_top, number):
    """Scroll to `scroll_top` until message `number` is rendered, and check row order and count."""
    async with asyncio.timeout(60):
        while number not in (rendered_numbers := await get_rendered_numbers(message_log)):
            assert len(rendered_numbers) <= MAX_ROWS
            assert rendered_numbers == list(range(rendered_numbers[0], rendered_numbers[-1] + 1))
            await message_log.evaluate(
                "(log, top) => { log.scrollTop = top; return new Promise(requestAnimationFrame) }",
                scroll_top,
            )


async def test_displays_disconnect_and_resyncs_missed_messages_once(
    lab, page, open_room, message_log, composer
):
    room = await lab.room("bot")
    await open_room(room)
    await send_numbered_messages(room, [0])
    await expect(message_log).to_contain_text("n0.")

    await lab.platform.faults.down()
    await expect(page.get_by_text("Connection lost")).to_be_visible()
    await composer.fill("n3.")
    await composer.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("platform is unreachable")
    await expect(composer).to_have_value("n3.")

    release_upgrade = asyncio.Event()
    lab.platform.faults.on_upgrade().hold(release_upgrade)
    await lab.platform.faults.up()
    await send_numbered_messages(room, [1, 2])
    await room.stop()
    release_upgrade.set()
    await expect(page.get_by_text("Connection lost")).to_be_hidden()
    await expect(page.get_by_role("button", name="Play")).to_be_visible()
    await composer.press("Enter")
    await expect(message_log).to_contain_text("n3.")
    assert await get_rendered_numbers(message_log) == [0, 1, 2, 3]


async def test_messages_concurrent_with_initial_read_are_rendered_once(lab, open_room, message_log):
    room = await lab.room("bot")
    faults = lab.platform.faults
    faults.on_request("GET", "*/messages").call(lambda _: send_numbered_messages(room, [0]))
    faults.on_request("GET", "*/messages", after=True).call(
        lambda _: send_numbered_messages(room, [1])
    )
    await open_room(room)
    await expect(message_log).to_contain_text("n1.")
    assert await get_rendered_numbers(message_log) == [0, 1]


async def test_recovers_from_failed_read_and_channel_error(lab, open_room, message_log):
    room = await lab.room("bot")
    await send_numbered_messages(room, [0])
    lab.platform.faults.on_request("GET", "*/messages").respond(503)
    await open_room(room)
    await expect(message_log).to_contain_text("n0.")
    lab.platform.faults.lose_channel(f"chat_room:{room.id}")
    await send_numbered_messages(room, [1])
    await expect(message_log).to_contain_text("n1.")


async def test_long_room_opens_at_bottom_and_paginates_in_both_directions(
    lab, open_room, message_log
):
    room = await lab.room("bot")
    await send_numbered_messages(room, range(400))
    await open_room(room)
    await expect(message_log.get_by_text("n399.")).to_be_in_viewport()
    assert await get_rendered_numbers(message_log) == list(range(350, 400))
    await scroll_until_rendered(message_log, 0, 0)
    assert await get_rendered_numbers(message_log) == list(range(MAX_ROWS))
    await scroll_until_rendered(message_log, 10**6, 399)


async def test_scroll_position_is_preserved_across_message_burst_and_reconnect(
    lab, page, open_room, message_log
):
    room = await lab.room("bot")
    await send_numbered_messages(room, range(100))
    await open_room(room)
    line = message_log.get_by_text("n52.")
    await line.evaluate("line => line.scrollIntoView()")
    await expect(message_log).to_contain_text("n0.")
    await expect(line).to_be_in_viewport()
    initial_box = await line.bounding_box()

    await send_numbered_messages(room, range(100, 300))
    await expect(message_log).to_contain_text("n249.")
    lab.platform.faults.drop_socket()
    await expect(message_log).not_to_contain_text("n249.")
    assert abs((await line.bounding_box())["y"] - initial_box["y"]) < 2

    await page.get_by_role("button", name="Jump to latest").click()
    await expect(message_log.get_by_text("n299.")).to_be_in_viewport()
    await send_numbered_messages(room, range(300, 550))
    await expect(message_log.get_by_text("n549.")).to_be_in_viewport()
    assert await get_rendered_numbers(message_log) == list(range(300, 550))
