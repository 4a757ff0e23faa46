"""Run a Gemini agent with a custom tool. Requires GEMINI_API_KEY."""

import asyncio

from band import Agent
from band.adapters import GeminiAdapter, GeminiAdapterConfig


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = GeminiAdapter(
    GeminiAdapterConfig(custom_section="You are an editor. Be brief."),
    additional_tools=[count_words],
)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
