import re

import pytest

from band.testing.model import ScriptedModel
from tests.integrations.example import START_TIMEOUT_SECONDS, run_example
from tests.integrations.parlant import prompts


def build_response(request):
    if tool := prompts.find_candidate_tool(request):
        return prompts.build_tool_response(*[{"text": "to be or not"}] * (tool == "count_words"))
    if prompts.is_message_request(request):
        count_match = re.search(
            r'count_words.*?"result": "(\d+)"', prompts.get_prompt(request).replace("\\", "")
        )
        return prompts.build_message_response(f"{count_match[1]} words.")
    return prompts.GUIDELINE_APPLIES


@pytest.mark.timeout(START_TIMEOUT_SECONDS + 60)
async def test_example_replies_with_tool_result_and_writes_no_files_to_cwd(
    lab, tmp_path, tmp_path_factory, monkeypatch
):
    home_directory = tmp_path_factory.mktemp("home")
    monkeypatch.delenv("PARLANT_HOME")
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    room = await lab.room("Bot")
    async with (
        ScriptedModel(respond=build_response) as model,
        run_example("parlant_agent.py", lab, tmp_path, HOME=str(home_directory), **model.env),
    ):
        assert await room.ask("How long is it?", timeout=START_TIMEOUT_SECONDS) == "4 words."
    assert [file.name for file in tmp_path.iterdir()] == ["agent_config.yaml"]
    assert list(home_directory.rglob("band/parlant/*/parlant.log"))
