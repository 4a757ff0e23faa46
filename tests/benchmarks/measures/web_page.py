"""Measure the web page in Chromium: long and short room load times, and render lag under load."""

import asyncio
import time
from statistics import quantiles

from tests.benchmarks.environment import open_environment
from tests.benchmarks.measure import PYTHON, Measure, Row
from tests.integrations.web.chromium import open_chromium

EVENTS_PER_SECOND = 50
MESSAGE_TEMPLATE = "Number **{}**, with `code`:\n\n- one point\n- and another"

LOAD_ROWS = {
    100: Row("Page: open a room of 100 messages"),
    10_000: Row("Page: open a room of 10,000 messages"),
}
LAG_ROW = Row("Page: from a message to its row, at 50 a second")
WORST_LAG = Row("Page: the same, 99th percentile")
ELEMENTS_ROW = Row("Page: elements after 1,000 such messages", unit="elements")

# Records when each numbered message is rendered. A task queued in a frame runs after its paint.
OBSERVER_SCRIPT = """
window.renderTimes = new Map();
new MutationObserver((changes) => {
    const rows = changes.flatMap((change) => [...change.addedNodes]);
    const numbers = rows.map((row) => row.querySelector?.(".markdown strong")?.textContent);
    setTimeout(() => {
        const timestamp = { sinceLoad: performance.now(), clock: Date.now() };
        for (const key of numbers) if (!renderTimes.has(key)) renderTimes.set(key, timestamp);
    });
}).observe(document, { childList: true, subtree: true });
"""


async def wait_until_rendered(page, index):
    await page.wait_for_function("number => renderTimes.has(number)", arg=str(index), polling=100)
    return await page.evaluate("number => renderTimes.get(number)", str(index))


async def time_room_load(environment, page, room, message_count):
    """Return the milliseconds from the start of navigation until the last message is rendered."""
    await page.goto("about:blank")
    await page.goto(environment.platform.page_url(room))
    return (await wait_until_rendered(page, message_count - 1))["sinceLoad"]


async def measure_render_lags(environment, page, room, indexes):
    """Return each message's delay from its scheduled time, which includes any server lag."""
    start_time = time.time()
    scheduled_times = {
        index: start_time + message_offset / EVENTS_PER_SECOND
        for message_offset, index in enumerate(indexes)
    }
    for index in indexes:
        await asyncio.sleep(scheduled_times[index] - time.time())
        environment.send_mention(room, MESSAGE_TEMPLATE.format(index))
    await wait_until_rendered(page, indexes[-1])
    render_times = await page.evaluate("() => Object.fromEntries(renderTimes)")
    return [render_times[str(index)]["clock"] - scheduled_times[index] * 1000 for index in indexes]


async def run_trial(trial):
    async with open_environment() as environment, open_chromium() as browser:
        room_id_by_size = dict(zip(LOAD_ROWS, environment.create_rooms(2), strict=True))
        message_counts = {
            room_size: trial.select_size(room_size, quick=100) for room_size in LOAD_ROWS
        }
        for room_size, room in room_id_by_size.items():
            for index in range(message_counts[room_size]):
                environment.send_mention(room, MESSAGE_TEMPLATE.format(index))
        page = await browser.new_page()
        await page.add_init_script(OBSERVER_SCRIPT)

        samples_by_row = {row: [] for row in LOAD_ROWS.values()}
        for _ in range(trial.select_size(5, quick=1)):
            for room_size, row in LOAD_ROWS.items():
                samples_by_row[row].append(
                    await time_room_load(
                        environment, page, room_id_by_size[room_size], message_counts[room_size]
                    )
                )

        first_index = message_counts[10_000]
        message_indexes = range(first_index, first_index + trial.select_size(1000, quick=50))
        render_lags = await measure_render_lags(
            environment, page, room_id_by_size[10_000], message_indexes
        )
        return samples_by_row | {
            LAG_ROW: render_lags,
            WORST_LAG: [quantiles(render_lags, n=100)[-1]],
            ELEMENTS_ROW: [await page.locator("*").count()],
        }


MEASURE = Measure(run_trial, implementations=[PYTHON])
