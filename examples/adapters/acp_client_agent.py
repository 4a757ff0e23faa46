"""Run OpenCode as a room agent with the generic ACP client. Requires `opencode` on the PATH."""

import asyncio

from band import Agent
from band.adapters import ACPClientAdapter, ACPClientAdapterConfig

adapter = ACPClientAdapter(ACPClientAdapterConfig(command=("opencode", "acp")))

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
