"""A Pydantic AI agent with one tool. Requires the openai extra and OPENAI_API_KEY."""

import asyncio

from band import Agent
from band.adapters import PydanticAIAdapter, PydanticAIAdapterConfig


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = PydanticAIAdapter(
    PydanticAIAdapterConfig(model="openai:gpt-6-luna"), additional_tools=[count_words]
)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
