import asyncio
import os
import sys
from pathlib import Path

from band.testing import Call

EXAMPLES_DIRECTORY = Path(__file__).parents[3] / "examples" / "adapters"


async def test_example_replies_with_its_tool(provider, model, lab, tmp_path):
    model.script(
        Call("count_words", text="to be or not"),
        lambda request: f"{request.new_results[0].text} words.",
    )
    room = await lab.room("Bot")
    account = lab.account("Bot")
    (tmp_path / "agent_config.yaml").write_text(
        f"my_agent:\n  agent_id: {account.id}\n  api_key: {account.api_key}\n"
    )
    script_path = EXAMPLES_DIRECTORY / f"{provider}_agent.py"
    environment = os.environ | lab.environment("Bot")
    agent_process = await asyncio.create_subprocess_exec(
        sys.executable, script_path, cwd=tmp_path, env=environment
    )
    try:
        assert await room.ask("How long is it?", timeout=90) == "4 words."
    finally:
        agent_process.terminate()
        await agent_process.wait()
