"""The Python agent under test. Each message is a script: `label: step argument; step; ...`.

agent.mjs is the TypeScript equivalent. Both print one line per turn, and their status on SIGUSR2.
"""

import asyncio
import json
import logging
import os
import signal
import time
from dataclasses import asdict
from pathlib import Path

from band import Agent, AgentConfig, ProviderUnavailableError, SessionConfig, SimpleAdapter
from band.tools.calls import ToolCall
from band.tools.toolset import Toolset, create_custom_tools


def block_forever() -> None:
    """A synchronous tool that never returns."""
    time.sleep(3600)


class ScriptedAdapter(SimpleAdapter):
    async def on_message(self, msg, tools, history, *updates, **context):
        message_label, _, script = msg.text.partition(": ")
        print(f"turn {msg.id}", flush=True)

        async def send_reply(text):
            await tools.send_message(f"{message_label} {text}", [msg.sender_id])

        for step in script.split("; "):
            match step.split():
                case ["say", text]:
                    await send_reply(text)
                case ["try", text]:
                    await asyncio.gather(send_reply(text), return_exceptions=True)
                case ["think"]:
                    await tools.send_event(message_label, "thought")
                case ["look"]:
                    await tools.lookup_peers()
                case ["model"]:
                    if Path("provider-down").exists():
                        raise ProviderUnavailableError("The model provider is unavailable.")
                case ["raise"]:
                    raise RuntimeError("scripted")
                case ["die"]:
                    os.kill(os.getpid(), signal.SIGKILL)
                case ["sleep", seconds]:
                    await asyncio.sleep(float(seconds))
                case ["freeze", seconds]:
                    time.sleep(float(seconds))
                case ["block"]:
                    await Toolset(create_custom_tools([block_forever])).call(
                        ToolCall("block_forever", {}), tools
                    )
                case ["spin"]:
                    while True:
                        await tools.execute_tool_call("band_no_reply", {})
                case ["recall"]:
                    await send_reply(
                        history.raw[-1]["content"].split()[-1] if history.raw else "nothing"
                    )
                case ["ask", peer, count, *job]:
                    for index in range(int(count)):
                        job_message = f"job{index}: {' '.join(job).replace(',', ';')}"
                        await send_reply(await tools.ask(peer, job_message))
                case ["hand", peer, count, *job]:
                    for index in range(int(count)):
                        job_text = f"job{index}: {' '.join(job).replace(',', ';')}"
                        await tools.send_message(job_text, [peer])
                case ["relay", next_peer, *remaining_peers]:
                    await tools.send_message(
                        f"{message_label}: relay {' '.join(remaining_peers)} {next_peer}",
                        [next_peer],
                    )
                case []:  # A reply from a worker agent contains no script steps.
                    await tools.send_message(f"got {message_label}", ["you"])
                case _:
                    raise ValueError(f"Unknown script step {step!r}.")

    async def on_idle(self, room_id):
        print(f"idle {room_id}", flush=True)
        return True


async def main():
    logging.basicConfig(format="%(message)s")
    agent_settings = json.loads(os.environ["FAULTS_SETTINGS"])
    shutdown_seconds = agent_settings.pop("shutdown_seconds", 30)
    agent = Agent.create(
        ScriptedAdapter(),
        os.environ["BAND_AGENT_ID"],
        os.environ["BAND_API_KEY"],
        ws_url=os.environ["BAND_WS_URL"],
        rest_url=os.environ["BAND_REST_URL"],
        # Overlapping processes simulate two hosts, so the single-instance lock is disabled.
        config=AgentConfig(single_instance=False),
        session_config=SessionConfig(**agent_settings),
    )
    asyncio.get_running_loop().add_signal_handler(
        signal.SIGUSR2, lambda: print("status", json.dumps(asdict(agent.status)), flush=True)
    )
    await agent.run(shutdown_seconds)


if __name__ == "__main__":
    asyncio.run(main())
