"""Run OpenCode as a room agent. Requires the `opencode` executable and a configured model."""

import asyncio

from band import Agent
from band.adapters import OpencodeAdapter, OpencodeAdapterConfig

# Start one private server per room. Set `base_url` to use an existing server instead.
adapter = OpencodeAdapter(OpencodeAdapterConfig(server_command=("opencode", "serve")))

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
