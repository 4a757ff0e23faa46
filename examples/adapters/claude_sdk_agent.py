"""Run Claude Code as a room agent. Requires ANTHROPIC_API_KEY or a Claude Code login."""

import asyncio

from band import Agent
from band.adapters import ClaudeSDKAdapter, ClaudeSDKAdapterConfig

adapter = ClaudeSDKAdapter(
    ClaudeSDKAdapterConfig(custom_section="Run the tests before you answer.")
)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
