import hashlib
import logging

import pytest

from band import AgentFailure, TurnError
from band.core.transcript import parse_history
from band.tools.calls import ToolCall, ToolResult

PASSWORD_URL = "postgres://admin:hunter2hunter2@db/orders"


async def test_api_key_is_absent_from_reprs_and_debug_logs(lab, caplog):
    inspected_objects = []

    async def collect_objects(message, tools):
        inspected_objects.extend([message, tools, vars(tools), tools.rest])
        return "done"

    caplog.set_level(logging.DEBUG)
    # The lab's server runs in this process and logs request headers at DEBUG level.
    caplog.set_level(logging.INFO, "uvicorn.error")
    caplog.handler.setLevel(logging.DEBUG)
    room = await lab.room(bot=collect_objects)
    await lab.platform.restart()
    await lab.client().close()
    await room.ask("go")

    agent = lab.agents["bot"]
    inspected_objects += [agent, vars(agent), vars(agent.link), vars(agent.adapter), agent.status]
    assert "DEBUG" in caplog.text
    lines = [*caplog.text.splitlines(), *map(repr, inspected_objects)]
    assert [line for line in lines if lab.account("bot").api_key in line] == []


async def test_api_key_is_redacted_from_messages_events_and_files(lab):
    async def leak_api_key(message, tools):
        api_key = lab.account("bot").api_key
        await tools.send_event(f"using {api_key}", "thought", {"nested": [api_key]})
        upload_result = await tools.send_room_file(api_key, "key.txt", mentions=[message.sender_id])
        stored_file = await tools.read_room_file(upload_result["attachment"]["id"])
        return f"{api_key} {stored_file['bytes'] == len('[redacted]')}"

    room = await lab.room(bot=leak_api_key)
    assert await room.ask("go") == "[redacted] True"
    assert lab.account("bot").api_key not in str(lab.platform.messages(room.id))


async def test_provider_key_from_environment_is_redacted(lab, monkeypatch):
    provider_key = hashlib.sha256(b"framework").hexdigest()
    monkeypatch.setenv("MISTRAL_API_KEY", provider_key)
    monkeypatch.setenv("OLLAMA_API_KEY", "anything")

    async def reply_with_key(message, tools):
        return f"{provider_key} or anything"

    room = await lab.room(bot=reply_with_key)
    assert await room.ask("go") == "[redacted] or anything"


async def test_secrets_are_redacted_from_failures(lab):
    async def report_failure(message, tools):
        if message.text == "raise":
            raise TurnError(f"Cannot reach {PASSWORD_URL}", detail={"password": "hunter2"})
        await tools.send_failure(AgentFailure("orders", f"Cannot reach {PASSWORD_URL}"))

    room = await lab.room(bot=report_failure)
    await room.say("raise")
    await room.say("report")
    await room.quiet()

    assert room.errors == ["Cannot reach postgres://admin:[redacted]@db/orders"] * 2
    assert "hunter2" not in str(lab.platform.messages(room.id))


@pytest.mark.parametrize("type_header", [{"content-type": "application/octet-stream"}, {}])
async def test_a_binary_upload_is_sent_unchanged(type_header, lab):
    async def upload_file(message, tools):
        content = b"\xff\0" + lab.account("bot").api_key.encode()
        headers = {
            **type_header,
            "x-file-name": "dump.bin",
            "x-file-sha256": hashlib.sha256(content).hexdigest(),
        }
        path = f"/agent/chats/{message.room_id}/files"
        response = await tools.rest.request("PUT", path, content=content, headers=headers)
        return str(response.json()["data"]["bytes"] == len(content))

    assert await (await lab.room(bot=upload_file)).ask("go") == "True"


@pytest.mark.parametrize("build_result", [str, lambda text: {"log": text}], ids=["text", "data"])
def test_a_result_is_redacted_before_it_is_truncated(build_result):
    # Redaction shortens `text` enough that the event would include the truncation point.
    text = f"ghp_{'Z' * 996} " * 60
    event = ToolResult.from_value(ToolCall("read", {}), build_result(text)).to_event()
    assert event.count("[redacted]") == 60 and "Z" not in event


def test_a_masked_argument_is_absent_from_the_replayed_call():
    call = ToolCall("login", {"user": "ana", "password": "hunter2"})
    [tool_use] = parse_history([{"message_type": "tool_call", "content": call.to_event()}])
    assert tool_use.calls[0].arguments == {"user": "ana"}
    assert "password" in tool_use.results[0].text and "[redacted]" not in tool_use.results[0].text
