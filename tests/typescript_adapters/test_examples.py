import asyncio
import os
import subprocess
from pathlib import Path

import pytest

from band.testing import Call, ScriptedModel

ROOT = Path(__file__).parents[2]
EXAMPLE_DIRECTORY = ROOT / "examples/typescript"
EXAMPLES = ["anthropic", "gemini", "openai", "vercel-ai", "langgraph"]


def test_every_example_type_checks():
    subprocess.run([ROOT / "node_modules/.bin/tsc", "-p", ROOT / "examples"], check=True)


@pytest.mark.parametrize("example", EXAMPLES)
async def test_example_replies_with_its_tool(example, lab):
    room = await lab.room("Bot")
    model_steps = (
        Call("count_words", text="to be or not"),
        lambda request: f"{request.new_results[0].text} words.",
    )
    async with ScriptedModel(*model_steps) as model:
        environment = {"PATH": os.environ["PATH"]} | model.env | lab.environment("Bot")
        if example == "vercel-ai":  # `@ai-sdk/anthropic` expects the API version in the base URL.
            environment["ANTHROPIC_BASE_URL"] += "/v1"
        agent_process = await asyncio.create_subprocess_exec(
            "node", f"{example}.ts", cwd=EXAMPLE_DIRECTORY, env=environment
        )
        try:
            assert await room.ask("How long is it?", timeout=90) == "4 words."
        finally:
            agent_process.terminate()
            await agent_process.wait()
