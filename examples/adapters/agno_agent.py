"""An Agno agent with a custom tool. Requires the openai extra and OPENAI_API_KEY."""

import asyncio

from agno.agent import Agent as AgnoAgent
from agno.models.openai import OpenAIChat

from band import Agent
from band.adapters import AgnoAdapter


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


editor = AgnoAgent(model=OpenAIChat(id="gpt-6-luna"), tools=[count_words], telemetry=False)
adapter = AgnoAdapter(agent=editor)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
