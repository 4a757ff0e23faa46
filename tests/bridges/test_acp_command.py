"""Test `band-acp` and custom entry points as editor subprocesses."""

import asyncio
import sys
from subprocess import DEVNULL, PIPE

import pytest

from tests.bridges.editor import RpcError, spawn_editor
from tests.bridges.kit import (
    BAND_ACP,
    EXAMPLES_DIRECTORY,
    build_environment,
    list_rooms,
    run_client,
    spawn_process,
    start_echo_agent,
)

TUTORIAL_SCRIPT = """
import asyncio, os
from acp import run_agent
from band import Agent
from band.adapters import ACPServer, BandACPServerAdapter
from band.config import load_agent_config

async def main():
    agent_id, api_key = load_agent_config("my_agent")
    adapter = BandACPServerAdapter()
    server = ACPServer(adapter)
    agent = Agent.create(adapter=adapter, agent_id=agent_id, api_key=api_key,
        ws_url=os.environ["BAND_WS_URL"], rest_url=os.environ["BAND_REST_URL"])
    await agent.start()
    try:
        await run_agent(server)
    finally:
        await agent.stop()

asyncio.run(main())
"""

STDOUT_WRITER_SCRIPT = """
import os, runpy
from band.integrations.acp import AgentRouter

def resolve(self, text, mode=None):
    print("printed noise")
    os.system("echo child noise")
    return text, "Echo"

AgentRouter.resolve = resolve
runpy.run_module("band.integrations.acp", run_name="__main__")
"""


async def close_editor(editor):
    """Disconnect the editor, and return the process's exit code and standard error."""
    editor.writer.close()
    stderr = await editor.process.stderr.read()
    return await editor.process.wait(), stderr.decode()


async def test_typescript_sdk_resumes_session_after_band_acp_is_killed(lab, tmp_path):
    await start_echo_agent(lab)
    environment = build_environment(lab, "Editor", tmp_path)
    # Pass the id as an argument and the key as an environment variable, like Zed and JetBrains.
    command = [BAND_ACP, "--agent-id", environment.pop("BAND_AGENT_ID")]
    first_run, second_run = (
        await run_client("acp.mjs", *command, env=environment, cwd=tmp_path)
    ).values()

    assert first_run["initializeResult"]["agentInfo"]["name"] == "band-agent"
    assert first_run["response"] == second_run["response"] == {"stopReason": "end_turn"}
    assert first_run["updates"] == [["agent_message_chunk", "echo: one"]]
    assert [session_info["sessionId"] for session_info in second_run["listed"]["sessions"]] == [
        first_run["sessionId"]
    ]
    assert second_run["updates"] == [
        ["user_message_chunk", "one"],
        ["agent_message_chunk", "echo: one"],
        ["agent_message_chunk", "echo: two"],
    ]
    assert second_run["errorCode"] == -32002
    assert len(await list_rooms(lab, "Echo")) == 1


async def test_response_received_during_downtime_is_replayed(lab, tmp_path):
    echo_adapter = await start_echo_agent(lab)
    options = {"env": build_environment(lab, "Editor", tmp_path), "cwd": tmp_path}
    async with spawn_editor(BAND_ACP, "--peer", "Echo", **options) as editor:
        await editor.call_method("initialize", protocolVersion=1)
        session = await editor.open_session()
        editor.send_frame(
            "session/prompt", 99, sessionId=session, prompt=[{"type": "text", "text": "wait"}]
        )
        await lab.platform.until(lambda: echo_adapter.received_messages)
    echo_adapter.release_event.set()
    [room] = await list_rooms(lab, "Echo")
    await room.reply(2)

    async with spawn_editor(BAND_ACP, **options) as editor:
        await editor.call_method("initialize", protocolVersion=1)
        await editor.open_session("session/load", sessionId=session)
        assert editor.get_message_chunks(session) == ["echo: wait"]
        assert await editor.fetch_response(session, "next") == "echo: next"
    assert [message.room_id for message in echo_adapter.received_messages] == [room.id] * 2


@pytest.mark.parametrize("is_same_machine", [True, False])
async def test_second_process_with_same_agent_id_is_rejected(lab, tmp_path, is_same_machine):
    await start_echo_agent(lab)
    environment = build_environment(lab, "Editor", tmp_path)
    (second_directory := tmp_path / "elsewhere").mkdir()
    second_variables = (
        environment if is_same_machine else build_environment(lab, "Editor", second_directory)
    )
    async with spawn_editor(BAND_ACP, env=environment, cwd=tmp_path) as first_editor:
        await first_editor.call_method("initialize", protocolVersion=1)
        async with spawn_editor(BAND_ACP, env=second_variables, cwd=tmp_path) as second_editor:
            with pytest.raises(RpcError, match="one agent id per window"):
                await second_editor.call_method("initialize", protocolVersion=1)
            exit_code, stderr = await close_editor(second_editor)
        assert exit_code == 1 and "one agent id per window" in stderr and "Traceback" not in stderr
        assert (
            await first_editor.fetch_response(await first_editor.open_session(), "@echo hi")
            == "echo: hi"
        )


async def test_stdout_contains_only_frames(lab, tmp_path):
    await start_echo_agent(lab)
    environment = build_environment(lab, "Editor", tmp_path) | {"BAND_LOG_LEVEL": "debug"}
    api_key = environment.pop("BAND_API_KEY")
    command = [sys.executable, "-c", STDOUT_WRITER_SCRIPT, "--api-key", api_key]
    async with spawn_editor(*command, env=environment, cwd=tmp_path) as editor:
        await editor.call_method("initialize", protocolVersion=1)
        assert await editor.fetch_response(await editor.open_session(), "hi") == "echo: hi"
        exit_code, stderr = await close_editor(editor)

    assert exit_code == 0 and "printed noise" in stderr and "child noise" in stderr
    assert "process lists" in stderr and api_key not in stderr


@pytest.mark.parametrize(
    ("overrides", "expected_error"),
    [
        ({"BAND_AGENT_ID": ""}, "BAND_AGENT_ID"),
        ({"BAND_API_KEY": ""}, "BAND_API_KEY"),
        ({"BAND_API_KEY": "band_local_a_wrong"}, "key"),
    ],
)
async def test_invalid_credentials_exit_with_one_line_error(
    lab, tmp_path, overrides, expected_error
):
    environment = build_environment(lab, "Editor", tmp_path) | overrides
    async with spawn_editor(BAND_ACP, env=environment, cwd=tmp_path) as editor:
        stderr = (await editor.process.stderr.read()).decode()
        assert await editor.process.wait() == 1
    assert expected_error in stderr and len(stderr.splitlines()) == 1


async def test_non_pipe_stdin_is_rejected(lab, tmp_path):
    stdio_options = {"stdin": DEVNULL, "stdout": PIPE, "stderr": PIPE}
    environment = build_environment(lab, "Editor", tmp_path)
    async with spawn_process(BAND_ACP, env=environment, cwd=tmp_path, **stdio_options) as process:
        _, stderr = await process.communicate()
    assert process.returncode == 1 and b"must be pipes" in stderr


async def test_editor_disconnect_exits_during_platform_outage(lab, tmp_path):
    fault_rule = lab.platform.faults.on_request("GET", "*/me", times=None).respond(503)
    async with spawn_editor(
        BAND_ACP, env=build_environment(lab, "Editor", tmp_path), cwd=tmp_path
    ) as editor:
        await lab.platform.until(lambda: fault_rule.hits, 60)
        assert (await asyncio.wait_for(close_editor(editor), 60))[0] == 0


@pytest.mark.parametrize(
    ("arguments", "key", "text"),
    [
        (["-c", TUTORIAL_SCRIPT], "my_agent", "@echo hi"),
        ([EXAMPLES_DIRECTORY / "acp_server.py"], "editor", "/echo hi"),
    ],
    ids=["tutorial", "example"],
)
async def test_custom_entry_point_serves_prompts(lab, tmp_path, arguments, key, text):
    await start_echo_agent(lab)
    environment = build_environment(lab, "Editor", tmp_path, key)
    async with spawn_editor(sys.executable, *arguments, env=environment, cwd=tmp_path) as editor:
        await editor.call_method("initialize", protocolVersion=1)
        assert await editor.fetch_response(await editor.open_session(), text) == "echo: hi"
        assert await close_editor(editor) == (0, "")
