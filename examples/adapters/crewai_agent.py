"""A CrewAI agent with a custom tool. Requires OPENAI_API_KEY."""

import asyncio

from band import Agent
from band.adapters import CrewAIAdapter, CrewAIAdapterConfig


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = CrewAIAdapter(
    CrewAIAdapterConfig(role="Editor", goal="Make texts shorter", backstory="You ran a newsroom."),
    additional_tools=[count_words],
)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
