"""Run the Anthropic adapter with default settings on any SDK that imports as `band`."""

import asyncio

from agent_runner import run_agent

from band.adapters import AnthropicAdapter

asyncio.run(run_agent(AnthropicAdapter()))
