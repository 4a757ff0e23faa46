import pytest

from band.testing.model import Call, ScriptedModel
from tests.integrations.example import START_TIMEOUT_SECONDS, run_example

pytestmark = pytest.mark.timeout(START_TIMEOUT_SECONDS + 60)


async def test_agent_replies_with_tool_result(lab, tmp_path):
    room = await lab.room("Bot")
    model_steps = (
        Call("count_words", text="to be or not"),
        lambda request: f"{request.new_results[0].text} words.",
    )
    async with (
        ScriptedModel(*model_steps) as model,
        run_example("crewai_agent.py", lab, tmp_path, **model.env),
    ):
        assert await room.ask("How long is it?", timeout=START_TIMEOUT_SECONDS) == "4 words."


async def test_flow_joins_peer_replies(lab, tmp_path):
    async def reply_yes(message, tools):
        return f"Yes to {message.text}"

    room = await lab.room("Bot", Ana=reply_yes, Ben=reply_yes)
    async with run_example("crewai_flow_agent.py", lab, tmp_path):
        reply = await room.ask("lunch", timeout=START_TIMEOUT_SECONDS)
    assert sorted(reply.split("\n\n")) == ["Ana: Yes to lunch", "Ben: Yes to lunch"]
