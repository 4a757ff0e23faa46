"""Measure the agent's CPU time to receive and send a large message of the slowest text pattern.

Receiving is timed from the end of one handler to the start of the next.
"""

from statistics import median

from tests.benchmarks.measure import Measure, Row
from tests.benchmarks.stub_agent import PATTERNS, SDKS, generate_text, open_stub_agent

KILOBYTES = (50, 500)


async def measure_message_cpu(stub, text, turn_count):
    room = stub.create_room()
    async with stub.open_turn(room):
        stub.cpu_times.clear()
    for _ in range(turn_count):
        async with stub.open_turn(room, text):
            await stub.call_tool("send_message", content=text, mentions=["you"])
    return median(stub.cpu_times["arrival"]), median(stub.cpu_times["send_message"])


async def run_trial(trial):
    samples_by_row = {}
    async with open_stub_agent(trial.implementation) as stub_agent:
        for size_kb in KILOBYTES:
            message_texts = [
                generate_text(size_kb * 1000, pattern) for pattern in PATTERNS.values()
            ]
            cpu_times = [
                await measure_message_cpu(stub_agent, text, trial.select_size(5, quick=1))
                for text in message_texts
            ]
            for direction, pattern_times in zip(
                ("in", "out"), zip(*cpu_times, strict=True), strict=True
            ):
                samples_by_row[Row(f"CPU for a {size_kb} KB message {direction}", target=2)] = [
                    max(pattern_times)
                ]
    return samples_by_row


MEASURE = Measure(run_trial, rounds=2, implementations=SDKS)
