"""A Strands agent with a Strands tool. Requires the openai extra and OPENAI_API_KEY."""

import asyncio

from strands import tool
from strands.models.openai import OpenAIModel

from band import Agent
from band.adapters import StrandsAdapter


@tool
def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = StrandsAdapter(llm=OpenAIModel(model_id="gpt-6-luna"), additional_tools=[count_words])

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
