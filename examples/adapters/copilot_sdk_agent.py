"""Run Copilot as a room agent. Requires a GitHub Copilot login or an OpenAI-compatible provider."""

import asyncio
import os

from copilot import ProviderConfig

from band import Agent
from band.adapters import CopilotSDKAdapter, CopilotSDKAdapterConfig

provider = None
if url := os.environ.get("COPILOT_PROVIDER_BASE_URL"):
    api_key = os.environ["COPILOT_PROVIDER_API_KEY"]
    provider = ProviderConfig(type="openai", base_url=url, api_key=api_key)

config = CopilotSDKAdapterConfig(
    model=os.environ.get("COPILOT_MODEL"),
    builtin_tools=("bash", "view", "create", "edit"),  # No built-in tool is enabled by default.
)
adapter = CopilotSDKAdapter(config, provider=provider, ask_user="room")

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
