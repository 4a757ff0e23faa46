"""A Parlant agent with one guideline and a custom tool. Requires OPENAI_API_KEY."""

import asyncio

from band import Agent
from band.adapters.parlant import NLPServices, ParlantAdapter


def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = ParlantAdapter(nlp_service=NLPServices.openai, additional_tools=[count_words])
adapter.add_guideline("Someone asks how long a text is", "Count its words and tell them.")

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
