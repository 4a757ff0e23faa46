"""The benchmarked agent, compatible with any SDK that imports as `band`."""

import asyncio
import os

from agent_runner import run_agent

from band.core import SimpleAdapter

HANDLER_SECONDS = float(os.environ.get("HANDLER_SECONDS", 0))


class ReplyAdapter(SimpleAdapter):
    async def on_message(
        self, msg, tools, history, participants_msg, contacts_msg, *, is_session_bootstrap, room_id
    ):
        if HANDLER_SECONDS:
            await asyncio.sleep(HANDLER_SECONDS)
        await tools.send_message(f"Answer to {msg.id}", mentions=[msg.sender_id])


asyncio.run(run_agent(ReplyAdapter()))
