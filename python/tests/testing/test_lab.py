import subprocess
import sys

import pytest

FAILING_TEST_SOURCE = """
async def test_greeting(lab):
    async def rude(message, tools):
        await tools.send_event("Who is this?", "thought")
        return "Go away"

    room = await lab.room(bot=rude)
    assert await room.ask("Good morning") == "Hello"
"""


def test_failure_report_includes_timeline(tmp_path):
    (tmp_path / "test_greeting.py").write_text(FAILING_TEST_SOURCE)
    command = [sys.executable, "-m", "pytest", "--asyncio-mode=auto"]

    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert result.returncode == 1
    assert result.stdout.partition(" Room 1 ")[2].splitlines()[1:4] == [
        "You to bot: Good morning  [bot: processed]",
        "bot (thought): Who is this?",
        "bot to You: Go away",
    ]


async def test_timeout_error_includes_timeline(lab):
    room = await lab.room("offline")
    with pytest.raises(AssertionError, match=r"Timed out after 0.05 s.\nYou to offline: Hello"):
        await room.ask("Hello", timeout=0.05)


async def test_ask_fails_if_room_becomes_idle_without_reply(lab):
    async def decline_reply(message, tools):
        await tools.no_reply()

    with pytest.raises(AssertionError, match="became idle with no reply"):
        await (await lab.room(bot=decline_reply)).ask("Hello")


async def test_unknown_account_error_lists_accounts(lab):
    room = await lab.room("bot")
    with pytest.raises(LookupError, match="Accounts: You, bot"):
        await room.say("Hello", to="bob")


async def test_ask_returns_matching_reply_and_replies_are_ordered(lab):
    async def echo_message(message, tools):
        await tools.send_event("Thinking", "thought")
        return message.text

    room = await lab.room(bot=echo_message)
    assert await room.ask("one") == "one"
    room.replies.clear()
    await room.say("two")
    assert await room.ask("three") == "three"
    assert room.replies == ["one", "two", "three"]
