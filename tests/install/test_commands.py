"""Test each installed command end to end."""

import asyncio
import json
import re
import shutil

import pytest

from tests.install.kit import ROOT, build_environment, read_until, run, start_process

pytestmark = pytest.mark.timeout(600)


async def call_method(process, method, **params):
    request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
    process.stdin.write(json.dumps(request).encode() + b"\n")
    received_frames = []
    while not received_frames or received_frames[-1].get("id") != method:
        received_frames.append(json.loads(await read_until(process, "\n")))
    assert "result" in received_frames[-1], received_frames
    return received_frames


async def echo_message(message, tools):
    return f"You said: {message.text}"


async def test_quickstart_commands_succeed(installed, tmp_path):
    options = {"cwd": tmp_path, "env": build_environment(installed)}
    shutil.copy(ROOT / "examples/echo.py", tmp_path)
    (tmp_path / "team.yaml").write_text("agents:\n  echo:\n    command: python echo.py\n")

    async with start_process("band", "dev", "--port=0", **options) as dev_process:
        await read_until(dev_process, "Your user key")
        run("band", "agents", "register", "echo", **options)
        async with start_process("band", "run", "team.yaml", **options):
            assert run("band", "chat", "echo", "hello", **options) == "You said: hello\n"
            room_id = run("band-trigger", "--target-handle=echo", "--message=Go", **options).strip()
            chat_output = run("band", "chat", "--room", room_id, "echo", "Again", **options)
            assert chat_output.endswith("You said: Again\n")
            assert "failed" not in run("band", "doctor", **options)


async def test_band_mcp_serves_the_tools(installed, lab, tmp_path):
    room = await lab.room("bot")
    env = build_environment(installed, **lab.environment("bot"))
    client = {"capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}

    async with start_process("band", "mcp", cwd=tmp_path, env=env) as server:
        await call_method(server, "initialize", protocolVersion="2025-06-18", **client)
        server.stdin.write(b'{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        arguments = {"room_id": room.id, "content": "Hello", "mentions": ["You"]}
        await call_method(server, "tools/call", name="band_send_message", arguments=arguments)

    assert room.replies == ["Hello"]


async def test_band_acp_forwards_a_prompt_to_a_peer(installed, lab, tmp_path):
    lab.register("editor")
    await lab.start("echo", echo_message)
    env = build_environment(installed, **lab.environment("editor"))

    async with start_process("band-acp", "--peer=echo", cwd=tmp_path, env=env) as server:
        await call_method(server, "initialize", protocolVersion=1)
        *_, session_response = await call_method(
            server, "session/new", cwd=str(tmp_path), mcpServers=[]
        )
        session, prompt = (
            session_response["result"]["sessionId"],
            [{"type": "text", "text": "hello"}],
        )
        prompt_frames = await call_method(
            server, "session/prompt", sessionId=session, prompt=prompt
        )

    assert re.search(r"You said: .*hello", json.dumps(prompt_frames))


@pytest.mark.parametrize("language", ["python", "typescript"])
async def test_commands_printed_by_init_start_a_team(language, installed, tmp_path):
    options = {"cwd": tmp_path, "env": build_environment(installed)}
    init_output = run("band", "init", "--language", language, **options)
    *setup_commands, test_command, dev_command, chat_command = re.findall(
        r"^  (\S.*)", init_output, re.MULTILINE
    )

    for command in setup_commands:
        run("sh", "-c", command, **options)
    assert re.search(r"1 passed|pass 1", run("sh", "-c", test_command, **options))
    # The default port may be in use on the test machine.
    async with start_process("sh", "-c", f"exec {dev_command} --port=0", **options) as dev_process:
        await read_until(dev_process, "Your user key")
        chat_output = await asyncio.to_thread(run, "sh", "-c", chat_command, **options)
    assert chat_output == "The reviewer says: Ship it.\n"

    (tmp_path / ".env").write_text("BAND_API_KEY=band_local_a_secret\n")
    run("git", "init", "--quiet", **options)
    for name in run("git", "ls-files", "--others", "--exclude-standard", **options).splitlines():
        assert "band_local_" not in (tmp_path / name).read_text(), name
