"""Test the `band chat` and `band-trigger` commands."""

import asyncio
import json

import pytest

from band.errors import TurnError


@pytest.fixture(autouse=True)
def signed_in(shell, lab):
    shell.sign_in(lab)


async def echo_message(message, tools):
    return f"echo: {message.text}"


async def test_prints_only_the_reply_without_control_characters(shell, lab):
    async def delegate_to_echo(message, tools):
        await tools.send_event("Thinking", "thought")
        return f"\x1b[2J{await tools.ask('echo', message.text)}"

    await lab.start("echo", echo_message)
    await lab.start("lead", delegate_to_echo)

    result = await shell.run_band("chat", "@LEAD", "-", stdin_text="héllo")

    assert (result.code, result.stdout) == (0, "[2Jecho: héllo\n")


async def test_replaces_unencodable_characters_on_stdin_and_stdout(shell, lab):
    await lab.start("echo", echo_message)
    shell.env |= {"PYTHONUTF8": "1", "PYTHONIOENCODING": "ascii"}

    chat_process = await shell.spawn_band("chat", "echo", "-")
    chat_process.stdin.write("café ".encode() + b"\xff ")
    result = await shell.wait_for_exit(chat_process, "ok")

    assert (result.code, result.stdout) == (0, "echo: caf\\xe9 \\ufffd ok\n")


async def test_reply_sent_during_disconnect_is_printed_once(shell, lab):
    user_id = lab.platform.user.id

    async def reply_across_disconnect(message, tools):
        topic = f"chat_room:{message.room_id}"
        await lab.platform.until(lambda: lab.platform.has_joined(user_id, topic))
        await tools.send_message("one", [user_id])
        lab.platform.faults.drop_socket(agent=user_id)
        return "two"

    await lab.start("bot", reply_across_disconnect)

    assert (await shell.run_band("chat", "bot", "hi")).stdout == "one\ntwo\n"


async def test_failed_turn_and_timeout_have_distinct_exit_codes(shell, lab):
    async def raise_turn_error(message, tools):
        raise TurnError("Simulated turn failure")

    await lab.start("broken", raise_turn_error)
    lab.register("asleep")

    failure_result, timeout_result, unknown_agent_result = await asyncio.gather(
        shell.run_band("chat", "broken", "hi"),
        shell.run_band("chat", "asleep", "hi", "--timeout=0.2"),
        shell.run_band("chat", "nobody", "hi"),
    )

    assert "Simulated turn failure" in failure_result.get_error()
    assert (failure_result.stdout, timeout_result.stdout, timeout_result.code) == ("", "", 3)
    assert "@you/asleep" in unknown_agent_result.get_error()


async def test_routes_lines_by_mention_and_resumes_a_room(shell, lab):
    room = await lab.room(ana=echo_message)
    await lab.start("ben", echo_message)
    await room.ask("earlier")

    arguments = ["chat", "ana", "--with=ben", "--room", room.id, "--json"]
    result = await shell.run_band(*arguments, stdin_text="one\n\n@ben two\n")

    answer_records = [
        line for line in map(json.loads, result.stdout.splitlines()) if line["is_answer"]
    ]
    assert [(line["sender"], line["text"].split()[-1]) for line in answer_records] == [
        ("ana", "earlier"),
        ("ana", "one"),
        ("ben", "two"),
    ]
    assert (
        await shell.run_band("chat", "ana", "again", "--room", room.id)
    ).stdout == "echo: again\n"


@pytest.mark.parametrize("mode", ["agent", "user"])
async def test_trigger_mentions_a_peer_in_a_new_room(shell, lab, mode):
    message_queue = asyncio.Queue()

    async def record_message(message, tools):
        message_queue.put_nowait((message.room_id, message.text, message.sender_type.lower()))
        await tools.no_reply()

    await lab.start("target", record_message)
    sender = lab.register("cron") if mode == "agent" else lab.platform.user
    shell.env |= {"BAND_API_KEY": sender.api_key, "BAND_MESSAGE": "Go"}

    result = await shell.run_trigger("--target-handle=@YOU/Target", f"--auth-mode={mode}")

    assert result.code == 0, result.stderr
    assert await asyncio.wait_for(message_queue.get(), 30) == (result.stdout.strip(), "Go", mode)


async def test_trigger_reports_missing_flag_and_partially_created_room(shell, lab):
    lab.register("target")
    lab.platform.faults.on_request("POST", "*/participants").respond(422)

    missing_flag_error = (await shell.run_trigger("--message=Go")).get_error()
    partial_failure = (
        await shell.run_trigger("--message=Go", "--target-handle=target")
    ).get_error()

    [room] = (await lab.client().get("/me/chats"))["data"]
    assert missing_flag_error == "Error: Pass --target-handle, or set BAND_TARGET_HANDLE.\n"
    assert f"Room {room['id']} was created" in partial_failure
