"""Times each turn through a bare framework and through its adapter, on any `band` SDK."""

import asyncio
import json
import os
import time
from dataclasses import replace
from functools import cache

import framework_orchestrators
import framework_pairs
from agent_runner import run_agent

from band.core.types import HistoryProvider

# Wait for the claim request to finish, so that neither measurement includes its CPU time.
PAUSE_SECONDS = 0.05


def generate_history(turn_count):
    """Yield the history items of `turn_count` turns, each with one tool call."""

    def create_item(message_type, content, is_from_agent=True):
        role, name, sender_type = (
            ("assistant", "Bench", "Agent") if is_from_agent else ("user", "You", "User")
        )
        sender_fields = {"role": role, "sender_name": name, "sender_type": sender_type}
        return sender_fields | {"message_type": message_type, "content": content, "metadata": {}}

    for call_id in framework_pairs.create_call_ids(turn_count):
        call = {"name": framework_pairs.HISTORY_TOOL, "tool_call_id": call_id}
        yield create_item("text", framework_pairs.QUESTION, is_from_agent=False)
        yield create_item("tool_call", json.dumps(call | {"args": {}}))
        yield create_item("tool_result", json.dumps(call | {"output": framework_pairs.RESULT}))
        yield create_item("text", framework_pairs.ANSWER)


async def measure_duration(awaitable):
    await asyncio.sleep(PAUSE_SECONDS)
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    await awaitable
    return {
        "wall": (time.perf_counter() - wall_start) * 1000,
        "processor": (time.process_time() - cpu_start) * 1000,
    }


async def main():
    factory_by_name = vars(framework_pairs) | vars(framework_orchestrators)
    adapter, prepare_bare = factory_by_name[f"create_{os.environ['FRAMEWORK']}_pair"]()
    on_event = adapter.on_event
    get_history = cache(lambda turns: HistoryProvider(list(generate_history(turns))))

    async def measure_event(event):
        turns = int(event.msg.content.split()[-1])
        if event.is_session_bootstrap:
            event = replace(event, history=get_history(turns))
        bare_timing = await measure_duration((await prepare_bare(turns))())
        timing_by_variant = {
            "bare": bare_timing,
            "adapter": await measure_duration(on_event(event)),
        }
        with open(os.environ["TIMINGS"], "a") as timings_file:
            print(json.dumps(timing_by_variant), file=timings_file)

    adapter.on_event = measure_event
    await run_agent(adapter)


asyncio.run(main())
