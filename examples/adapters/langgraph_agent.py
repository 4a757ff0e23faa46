"""A LangGraph agent with a LangChain tool. Requires langchain-openai and OPENAI_API_KEY."""

import asyncio

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

from band import Agent
from band.adapters import LangGraphAdapter


@tool
def count_words(text: str) -> int:
    """Count the words in a text."""
    return len(text.split())


adapter = LangGraphAdapter(llm=ChatOpenAI(model="gpt-6-luna"), additional_tools=[count_words])

if __name__ == "__main__":
    asyncio.run(Agent.from_config("my_agent", adapter=adapter).run())
