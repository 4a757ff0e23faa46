"""Run an OpenAI agent with a custom tool. Requires OPENAI_API_KEY or OPENAI_BASE_URL."""

import asyncio

from band import Agent
from band.adapters import OpenAIAdapter, OpenAIAdapterConfig


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = OpenAIAdapter(
    OpenAIAdapterConfig(custom_section="You are an editor. Be brief."),
    additional_tools=[count_words],
)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
