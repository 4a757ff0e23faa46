import json

import pytest

from band.testing.model import Call, ScriptedModel
from tests.integrations.example import START_TIMEOUT_SECONDS, run_example
from tests.integrations.letta.server import MODEL


@pytest.mark.timeout(START_TIMEOUT_SECONDS + 60, func_only=True)
async def test_example_replies_with_tool_result(letta, lab, tmp_path):
    room = await lab.room("Bot")
    model_steps = (
        Call("count_words", text="to be or not"),
        lambda request: f"{json.loads(request.new_results[0].text)['message']} words.",
    )
    environment = {"LETTA_BASE_URL": letta.url, "LETTA_MODEL": MODEL}
    async with (
        ScriptedModel(*model_steps, "Nothing to save.", port=letta.model_port),
        run_example("letta_agent.py", lab, tmp_path, **environment),
    ):
        assert await room.ask("How long is it?", timeout=START_TIMEOUT_SECONDS) == "4 words."
