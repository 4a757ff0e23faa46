"""Process one forwarded event without a WebSocket, as a job queue worker does.

Reads the event as JSON from stdin. Requires BAND_AGENT_ID, BAND_API_KEY and BAND_REST_URL.
It exits with an error if the queue should deliver the event again.
"""

import asyncio
import json
import os
import sys

from band import BandLink, SimpleAdapter
from band.runtime.oneshot import OneShotInvoker


class Echo(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **kwargs):
        await tools.send_message(f"You said: {msg.text}", [msg.sender_id])


async def handle_event(event):
    link = BandLink(os.environ["BAND_AGENT_ID"], os.environ["BAND_API_KEY"])
    async with OneShotInvoker(link=link, adapter=Echo(), agent_id=link.agent_id) as invoker:
        return await invoker.handle_event(event)


if __name__ == "__main__":
    print(json.dumps(asyncio.run(handle_event(json.load(sys.stdin)))))
