"""A Letta agent for each room. Requires LETTA_MODEL, and LETTA_API_KEY or LETTA_BASE_URL."""

import asyncio

from band import Agent
from band.adapters import LettaAdapter, LettaAdapterConfig


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = LettaAdapter(
    LettaAdapterConfig(
        custom_section="You are an editor. Remember each writer's habits.",
        memory_blocks=[{"label": "writers", "value": "Nothing is known yet."}],
    ),
    additional_tools=[count_words],
)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
