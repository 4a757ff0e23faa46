"""Run the benchmarked Slack bridge on either Python SDK."""

import asyncio
import json
import os

import uvicorn
from slack_sdk.web.async_client import AsyncWebClient

from band import Agent
from band.core.simple_adapter import SimpleAdapter
from band.integrations.slack import SlackAdapter, SlackAdapterConfig, SlackApp


class ReplyAdapter(SimpleAdapter):
    async def on_message(self, msg, tools, *context, **kwargs):
        await tools.execute_tool_call("slack_send_message", {"content": "Answer"})
        if "hold" in msg.content:
            await asyncio.Future()


async def main():
    adapter = SlackAdapter(
        SlackAdapterConfig(apps=(SlackApp(**json.loads(os.environ["SLACK_APP"])),)),
        inner=ReplyAdapter(),
        web_client_factory=lambda app: AsyncWebClient(app.bot_token, os.environ["SLACK_API_URL"]),
    )
    await Agent.create(
        adapter=adapter,
        agent_id=os.environ["BAND_AGENT_ID"],
        api_key=os.environ["BAND_API_KEY"],
        ws_url=os.environ["BAND_WS_URL"],
        rest_url=os.environ["BAND_REST_URL"],
    ).start()
    port = int(os.environ["PORT"])
    config = uvicorn.Config(adapter.router, host="127.0.0.1", port=port, log_level="error")
    server = uvicorn.Server(config)
    server_task = asyncio.create_task(server.serve())
    while not server.started and not server_task.done():
        await asyncio.sleep(0.01)
    print("listening", flush=True)
    await server_task


asyncio.run(main())
