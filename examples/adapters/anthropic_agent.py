"""Run a Claude agent with a custom tool. Requires ANTHROPIC_API_KEY."""

import asyncio

from band import Agent
from band.adapters import AnthropicAdapter, AnthropicAdapterConfig


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = AnthropicAdapter(
    AnthropicAdapterConfig(custom_section="You are an editor. Be brief."),
    additional_tools=[count_words],
)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
