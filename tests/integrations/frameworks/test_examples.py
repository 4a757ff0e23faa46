import asyncio
import os
import sys
from pathlib import Path

import pytest

from band.testing.model import Call, ScriptedModel

EXAMPLES_DIRECTORY = Path(__file__).parents[3] / "examples" / "adapters"


def build_response(request):
    if request.find_tool("execute_python"):
        code = "return_result(f\"{self.count_words('to be or not')} words.\")"
        return Call("execute_python", code=code)
    if request.new_results:
        return f"{request.new_results[0].text} words."
    return Call("count_words", text="to be or not")


@pytest.mark.timeout(300)
@pytest.mark.parametrize(
    "framework", ["langgraph", "pydantic_ai", "google_adk", "agno", "strands", "nooa"]
)
async def test_example_replies_with_tool_result(framework, lab, tmp_path):
    room = await lab.room("Bot")
    account = lab.account("Bot")
    (tmp_path / "agent_config.yaml").write_text(
        f"my_agent:\n  agent_id: {account.id}\n  api_key: {account.api_key}\n"
    )
    async with ScriptedModel(respond=build_response) as model:
        process = await asyncio.create_subprocess_exec(
            sys.executable,
            EXAMPLES_DIRECTORY / f"{framework}_agent.py",
            cwd=tmp_path,
            env=os.environ
            | model.env
            | {"OPENAI_API_BASE": f"{model.url}/v1"}
            | lab.environment("Bot"),
        )
        try:
            assert await room.ask("How long is it?", timeout=240) == "4 words."
        finally:
            process.terminate()
            await process.wait()
