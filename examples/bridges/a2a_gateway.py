"""Serve each of this agent's peers at http://localhost:10000/agents/<slug>."""

import asyncio
import os

from band import Agent
from band.adapters import A2AGatewayAdapter, A2AGatewayAdapterConfig

config = A2AGatewayAdapterConfig(port=int(os.getenv("PORT", "10000")))
asyncio.run(Agent.from_config("gateway", adapter=A2AGatewayAdapter(config)).run())
