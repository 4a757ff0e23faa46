"""An ACP server for editors. `/echo ...` and the `echo` mode route to the peer named Echo."""

import asyncio

from band import Agent
from band.adapters import ACPServer, BandACPServerAdapter
from band.integrations.acp import ACPPushHandler, AgentRouter, run_acp_server


async def main():
    adapter = BandACPServerAdapter()
    adapter.set_router(AgentRouter(slash_commands={"echo": "Echo"}, mode_to_peer={"echo": "Echo"}))
    adapter.set_push_handler(ACPPushHandler(adapter))
    async with Agent.from_config("editor", adapter=adapter):
        await run_acp_server(ACPServer(adapter))


asyncio.run(main())
