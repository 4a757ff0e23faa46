"""Run GitHub Copilot CLI as a room agent. Requires an authenticated `copilot` on the PATH."""

import asyncio

from band import Agent
from band.adapters import CopilotACPAdapter, CopilotACPAdapterConfig

adapter = CopilotACPAdapter(CopilotACPAdapterConfig(custom_section="You review pull requests."))

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
