"""Measure the reply latency that the Slack bridge adds, and its event acknowledgement latency."""

import asyncio
import json
import socket
from pathlib import Path
from statistics import quantiles

from tests.benchmarks.bridge_environment import BRIDGE_IMPLEMENTATIONS, use_bridge_interpreter
from tests.benchmarks.environment import ROUND_TRIP_SECONDS, Timestamp, open_environment
from tests.benchmarks.measure import Measure, Row
from tests.bridges.fake_slack import FakeSlack, build_credentials

SCRIPT = Path(__file__).parents[1] / "slack_bridge"
NEW_ROW = Row("Slack: delay added in a new thread (40 ms)", target=2)
EXISTING_ROW = Row("Slack: delay added in an existing thread (40 ms)", target=2)
ACKNOWLEDGEMENT_ROW = Row("Slack: p99 to acknowledge an HTTP event while 100 turns run")
# The delay that lets the requests sent after a turn's reply complete.
PAUSE_SECONDS = 10 * ROUND_TRIP_SECONDS


async def measure_added_delay(slack, thread_ts):
    """Return the latency from a mention to the Slack reply, minus the post's half round trip."""
    await asyncio.sleep(PAUSE_SECONDS)
    reply_count, start_time = len(slack.get_replies(thread_ts)) if thread_ts else 0, Timestamp.now()
    message_ts = await slack.send_mention("How are things?", thread_ts)
    if (
        reply_text := await slack.wait_for_reply(thread_ts or message_ts, reply_count + 1)
    ) != "Answer":
        raise RuntimeError(f"Expected the reply 'Answer', got {reply_text!r}.")
    return message_ts, (Timestamp.now() - start_time).wall - ROUND_TRIP_SECONDS * 1000 / 2


async def measure_acknowledgement_p99(slack, turn_count, event_count):
    """Send `event_count` events, each in a new thread, while `turn_count` turns are blocked."""
    for thread_ts in [await slack.send_mention("hold") for _ in range(turn_count)]:
        await slack.wait_for_reply(thread_ts)
    durations_ms = []
    for _ in range(event_count):
        start_time = Timestamp.now()
        await slack.send_mention("How are things?")
        durations_ms.append((Timestamp.now() - start_time).wall)
        await asyncio.sleep(0.05)
    return quantiles(durations_ms, n=100, method="inclusive")[-1]


async def run_trial(trial):
    with socket.create_server(("127.0.0.1", 0)) as probe_socket:
        port = probe_socket.getsockname()[1]
    async with (
        FakeSlack(ROUND_TRIP_SECONDS) as fake_slack,
        open_environment(ROUND_TRIP_SECONDS) as environment,
    ):
        fake_slack.events_url = f"http://127.0.0.1:{port}"
        await environment.launch_process(
            use_bridge_interpreter(trial.implementation),
            SCRIPT,
            PORT=port,
            SLACK_API_URL=fake_slack.url,
            SLACK_APP=json.dumps(build_credentials("dev")),
            OTEL_SDK_DISABLED="true",
        )
        await measure_added_delay(fake_slack, None)
        samples_by_row = {NEW_ROW: [], EXISTING_ROW: []}
        for _ in range(trial.select_size(7, quick=3)):
            thread_ts, delay_ms = await measure_added_delay(fake_slack, None)
            samples_by_row[NEW_ROW].append(delay_ms)
            samples_by_row[EXISTING_ROW].append(
                (await measure_added_delay(fake_slack, thread_ts))[1]
            )
        load_counts = trial.select_size(100, quick=10), trial.select_size(200, quick=20)
        return samples_by_row | {
            ACKNOWLEDGEMENT_ROW: [await measure_acknowledgement_p99(fake_slack, *load_counts)]
        }


MEASURE = Measure(run_trial, implementations=BRIDGE_IMPLEMENTATIONS)
