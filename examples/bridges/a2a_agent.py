"""Connect the A2A agent at A2A_URL to Band's rooms."""

import asyncio
import os

from band import Agent
from band.adapters import A2AAdapter, A2AAdapterConfig
from band.adapters.a2a import A2AAuth

auth = A2AAuth(bearer_token=os.getenv("A2A_TOKEN"))
config = A2AAdapterConfig(remote_url=os.environ["A2A_URL"], auth=auth)
asyncio.run(Agent.from_config("remote", adapter=A2AAdapter(config)).run())
