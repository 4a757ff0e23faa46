"""An agent that executes the tool calls that stub_agent.py sends. It runs on any `band` SDK."""

import asyncio
import json
import os
import time

from agent_runner import run_agent

from band.core import SimpleAdapter


def get_cpu_ms():
    return time.process_time() * 1000


async def call_tool(tools, name, arguments, copies):
    if copies:
        arguments["content"] *= copies
    start_cpu_ms = get_cpu_ms()
    try:
        tool_outcome = await tools.execute_tool_call_structured(name, arguments)
        is_ok, result_value = tool_outcome.ok, tool_outcome.value
    except Exception as error:
        is_ok, result_value = False, str(error)
    return {
        "cpu": get_cpu_ms() - start_cpu_ms,
        "ok": is_ok,
        "value": result_value if is_ok else str(result_value)[:500],
    }


class ToolCallAdapter(SimpleAdapter):
    last_turn_end_ms = 0

    async def on_message(self, msg, tools, *context, **kwargs):
        timing_report = {
            "cpu": get_cpu_ms() - self.last_turn_end_ms,
            "ok": True,
            "value": len(msg.content),
        }
        port = os.environ["CONTROL_PORT"]
        reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**24)
        while True:
            line = json.dumps(timing_report, default=lambda model: model.model_dump(mode="json"))
            writer.write(f"{line}\n".encode())
            if not (command := await reader.readline()):
                break
            timing_report = await call_tool(tools, **json.loads(command))
        writer.close()
        await tools.no_reply()
        self.last_turn_end_ms = get_cpu_ms()


asyncio.run(run_agent(ToolCallAdapter()))
