import json

import pytest

from band.generated import texts
from band.testing import Call
from python.tests.engines.scripted import ScriptedAgent
from tests.integrations.coding.suite import ACP_EXCEPTIONS, CodingAgentSuite

QUESTIONS = [
    {
        "id": name,
        "prompt": f"Which {name}?",
        "options": [{"id": id, "label": id.title()} for id in option_ids],
        "allowMultiple": name == "tools",
    }
    for name, option_ids in [("language", ["go", "rust"]), ("tools", ["lint", "test", "bench"])]
]
ASK_CALL = Call("request", method="cursor/ask_question", params={"questions": QUESTIONS})
PLAN_CALL = Call("request", method="cursor/create_plan", params={"plan": "Rewrite it all."})


class TestCursor(ScriptedAgent, CodingAgentSuite):
    example = "cursor_acp_agent.py"
    exceptions = ACP_EXCEPTIONS

    def get_outcome(self, exchange):
        return json.loads(self.results(exchange.requests[-1])[0])["outcome"]

    @pytest.mark.parametrize(
        "answer", ["Rust\n1, bench", "/cursor answer a-1 language=rust tools=lint,bench"]
    )
    async def test_questions_are_answered_from_the_room(self, answer):
        room = await self.open_room()
        exchange = await self.send(room, ASK_CALL, "Done.")
        await self.wait_for_request(room)
        await room.say("cobol\nlint")
        await self.wait_for_reply(room, texts.question_invalid_answer(id="a-1"))
        await room.say(answer)
        await self.settle(room)
        assert self.get_outcome(exchange)["answers"] == [
            {"questionId": "language", "selectedOptionIds": ["rust"]},
            {"questionId": "tools", "selectedOptionIds": ["lint", "bench"]},
        ]

    @pytest.mark.parametrize(
        ("subcommand", "expected_outcome"), [("accept", "accepted"), ("reject", "rejected")]
    )
    async def test_plan_requires_approval_regardless_of_approval_mode(
        self, subcommand, expected_outcome
    ):
        self.settings = {"approval_mode": "auto_accept"}
        room = await self.open_room()
        exchange = await self.send(room, PLAN_CALL, "Done.")
        id, text = await self.wait_for_request(room)
        await room.say(f"/cursor {subcommand} {id}")
        await self.settle(room)
        assert "Rewrite it all." in text
        assert self.get_outcome(exchange)["outcome"] == expected_outcome

    async def test_approver_may_select_one_of_the_agents_options(self):
        room = await self.open_room()
        exchange = await self.send(room, self.create_shell_call("true"), "Done.")
        id, _ = await self.wait_for_request(room)
        await room.say(f"/cursor select {id} allow-always")
        await self.settle(room)
        assert self.results(exchange.requests[-1]) == ["allow-always: "]

    async def test_automatic_answers_and_todos_require_no_user_input(self):
        self.settings = {"question_mode": "auto_first"}
        room = await self.open_room()
        todo_params = {"todos": [{"id": "1", "content": "Look", "status": "completed"}]}
        update_call = Call("notify", method="cursor/update_todos", params=todo_params)
        exchange = await self.exchange(room, update_call, ASK_CALL, "Done.")
        assert self.get_outcome(exchange)["answers"][0]["selectedOptionIds"] == ["go"]
        assert "- [x] Look" in room.timeline.of_kind("task").texts
        assert room.replies == ["Done."]
