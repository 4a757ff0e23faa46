"""Start a benchmarked agent on any SDK that imports as `band`."""

import os

from band import Agent


async def run_agent(adapter):
    agent = Agent.create(
        adapter=adapter,
        agent_id=os.environ["BAND_AGENT_ID"],
        api_key=os.environ["BAND_API_KEY"],
        ws_url=os.environ["BAND_WS_URL"],
        rest_url=os.environ["BAND_REST_URL"],
    )
    print("starting", flush=True)
    await agent.run()
