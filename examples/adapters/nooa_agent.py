"""A NOOA agent with a custom method. Requires OPENAI_API_KEY. Runs model-generated code."""

import asyncio

from nooa.unifiedllm import get_llm_client

from band import Agent
from band.adapters import NooaAdapter, NooaRoomAgent


class Editor(NooaRoomAgent, llm=get_llm_client("openai/gpt-6-luna")):
    """You are an editor. Be brief."""

    def count_words(self, text: str) -> int:
        """Count the words in a text."""
        return len(text.split())


adapter = NooaAdapter(agent=Editor)

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
