"""Run the benchmarked bridge that `BRIDGE` selects, on either Python SDK."""

import asyncio
import os
import socket

from band import Agent, adapters

original_bind = socket.socket.bind
# The vendor's gateway has no host setting, and would listen on every interface.
socket.socket.bind = lambda self, address: original_bind(self, ("127.0.0.1", address[1]))


def create_agent(adapter):
    return Agent.create(
        adapter=adapter,
        agent_id=os.environ["BAND_AGENT_ID"],
        api_key=os.environ["BAND_API_KEY"],
        ws_url=os.environ["BAND_WS_URL"],
        rest_url=os.environ["BAND_REST_URL"],
    )


async def run_acp_server():
    from acp import run_agent

    adapter = adapters.BandACPServerAdapter()
    server = adapters.ACPServer(adapter)
    await create_agent(adapter).start()
    await run_agent(server)


async def run_gateway():
    config = adapters.A2AGatewayAdapterConfig(port=int(os.environ["PORT"]))
    await create_agent(adapters.A2AGatewayAdapter(config)).run()


async def run_a2a_agent():
    config = adapters.A2AAdapterConfig(remote_url=os.environ["REMOTE_URL"])
    agent = create_agent(adapters.A2AAdapter(config))
    print("starting", flush=True)
    await agent.run()


BRIDGES = {"acp_server": run_acp_server, "gateway": run_gateway, "a2a_agent": run_a2a_agent}
asyncio.run(BRIDGES[os.environ["BRIDGE"]]())
