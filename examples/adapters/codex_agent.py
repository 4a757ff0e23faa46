"""Run OpenAI Codex as a room agent. Requires an authenticated `codex` executable."""

import asyncio

from band import Agent
from band.adapters import CodexAdapter, CodexAdapterConfig

adapter = CodexAdapter(CodexAdapterConfig(custom_section="Run the tests before you answer."))

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
