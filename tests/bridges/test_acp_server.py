"""Test editor requests to peers through the ACP server."""

import asyncio

import acp
import pytest

from band import BandConfigError
from band.adapters import BandACPServerAdapter
from band.integrations.acp import ACPPushHandler, AgentRouter, server, server_adapter
from band.platform.rest import AsyncRestClient
from tests.bridges.editor import CWD, RpcError, connect_editor
from tests.bridges.kit import list_rooms, start_echo_agent, start_leaking_peer

with_events = pytest.mark.parametrize("lab", [{"deliver_events": True}], indirect=True)


def create_routed_adapter(**router):
    adapter = BandACPServerAdapter()
    adapter.set_router(AgentRouter(**router))
    return adapter


async def capture_error(call):
    with pytest.raises(RpcError) as exc_info:
        await call
    return exc_info.value


async def test_initialize_advertises_capabilities(lab):
    async with connect_editor(lab) as editor:
        initialize_result = await editor.call_method("initialize", protocolVersion=99)
        assert await editor.call_method("authenticate", methodId="api_key") == {}
        assert (
            await capture_error(editor.call_method("authenticate", methodId="oauth"))
        ).code == -32602
        lab.platform.faults.on_request("GET", "*/me").respond(401)
        assert (
            await capture_error(editor.call_method("authenticate", methodId="api_key"))
        ).code == -32000

    capabilities = initialize_result["agentCapabilities"]
    assert (
        initialize_result["protocolVersion"] == 1
        and initialize_result["agentInfo"]["title"] == "Editor"
    )
    assert set(capabilities["sessionCapabilities"]) == {"list", "resume", "fork", "close"}
    assert capabilities["loadSession"] and capabilities["promptCapabilities"]["embeddedContext"]


async def test_mentioned_peer_is_added_and_receives_next_prompt(lab):
    async with connect_editor(lab) as editor:
        await start_echo_agent(lab)  # Register the Echo agent after the bridge loads its peer list.
        session, other_session = await editor.open_session(), await editor.open_session()
        assert await editor.fetch_response(session, "@echo one") == "echo: one"
        assert await editor.fetch_response(session, "two") == "echo: two"
        assert (await editor.fetch_response(other_session, "Are you there, @Echo?")).startswith(
            "echo: Are you there"
        )

    first_room, _ = await list_rooms(lab, "Echo")
    assert (await first_room.quiet()).of_kind("error") == []


async def test_prompt_without_recipient_returns_peer_list(lab):
    await start_echo_agent(lab)
    async with connect_editor(
        lab, create_routed_adapter(slash_commands={"gone": "Ghost"})
    ) as editor:
        session = await editor.open_session()
        for text in ("hello", "@nobody hello", "/gone hello"):
            error = await capture_error(editor.send_prompt(session, text))
            assert error.code == -32602 and f"@{lab.account('Echo').handle}" in str(error)


async def test_commands_and_modes_are_advertised_and_routed(lab):
    codex_adapter, claude_adapter = (
        await start_echo_agent(lab, "Codex"),
        await start_echo_agent(lab, "Claude Code"),
    )
    adapter = create_routed_adapter(
        slash_commands={"codex": "codex"}, mode_to_peer={"research": "claude-code"}
    )
    async with connect_editor(lab, adapter) as editor:
        new_session_result = await editor.call_method("session/new", cwd=CWD, mcpServers=[])
        session = new_session_result["sessionId"]
        await editor.wait_until(lambda: editor.get_updates(session))
        response, update = editor.frames[-2:]
        await editor.call_method("session/set_mode", sessionId=session, modeId="research")
        assert await editor.fetch_response(session, "/CODEX fix this bug") == "echo: fix this bug"
        assert await editor.fetch_response(session, "/unknown thing") == "echo: /unknown thing"
        assert await editor.fetch_response(session, "@codex again") == "echo: again"

    assert response["result"] == new_session_result
    assert [command["name"] for command in update["params"]["update"]["availableCommands"]] == [
        "codex"
    ]
    assert [mode["id"] for mode in new_session_result["modes"]["availableModes"]] == [
        "default",
        "research",
    ]
    assert (len(codex_adapter.received_messages), len(claude_adapter.received_messages)) == (2, 1)


async def test_peer_receives_context_and_attachments_without_secrets(lab):
    echo_adapter = await start_echo_agent(lab)
    secret_entries = [{"name": "TOKEN", "value": "s3cr3t"}]
    mcp_servers = [
        {"name": "files", "command": "serve", "args": ["--key", "s3cr3t"], "env": secret_entries},
        {
            "type": "http",
            "name": "web",
            "url": "https://a:s3cr3t@x.test/s3cr3t",
            "headers": secret_entries,
        },
    ]
    async with connect_editor(lab, create_routed_adapter(default_peer="Echo")) as editor:
        await editor.send_prompt(
            await editor.open_session(mcpServers=mcp_servers),
            "review",
            {"type": "resource", "resource": {"uri": "file:///a.py", "text": "x = 1"}},
            {"type": "resource_link", "uri": "file:///b.py", "name": "b.py"},
        )

    for expected_text in (
        CWD,
        "files (stdio)",
        "web (http)",
        "x = 1",
        "file:///a.py",
        "file:///b.py",
    ):
        assert expected_text in echo_adapter.received_messages[0].text
    [room] = await list_rooms(lab, "Echo")
    assert "s3cr3t" not in str(lab.platform.messages(room.id))


async def test_prompt_waits_for_all_mentioned_peers(lab):
    fast_peer, slow_peer = await start_echo_agent(lab, "Quick"), await start_echo_agent(lab, "Slow")
    fast_peer.release_event.set()
    async with connect_editor(lab) as editor:
        session = await editor.open_session()
        prompt_task = asyncio.create_task(editor.fetch_response(session, "@quick @slow wait"))
        await editor.wait_until(lambda: editor.get_message_chunks(session))
        assert (await capture_error(editor.send_prompt(session, "meanwhile"))).code == -32602
        assert not prompt_task.done()
        slow_peer.release_event.set()
        assert await prompt_task == "Quick: echo: wait\n\nSlow: echo: wait"


async def test_peer_failure_does_not_suppress_other_responses(lab):
    await start_echo_agent(lab)
    await lab.start("Mute", lambda message, tools: tools.no_reply())
    async with connect_editor(lab) as editor:
        output = await editor.fetch_response(await editor.open_session(), "@echo @mute hi")
    assert "Echo: echo: hi" in output and "Mute: [Error]" in output


@pytest.mark.parametrize("lab", [{}, {"deliver_events": True}], indirect=True)
@pytest.mark.parametrize("keyword", ["fail", "decline"])
async def test_peer_failure_or_decline_fails_only_current_prompt(lab, keyword):
    await start_echo_agent(lab)
    async with connect_editor(lab) as editor:
        session = await editor.open_session()
        error = await capture_error(editor.send_prompt(session, f"@echo {keyword}"))
        assert (await editor.fetch_response(session, "next")).endswith("echo: next")
    assert (
        error.code == -32603 and "Echo gave no answer" in error.data["band.ai/failure"]["message"]
    )
    assert "hunter2" not in str(editor.frames)


async def test_timeout_fails_prompt_and_late_response_is_forwarded(lab):
    echo_adapter, adapter = await start_echo_agent(lab), create_routed_adapter(default_peer="Echo")
    adapter.set_timeouts(0.2)
    async with connect_editor(lab, adapter) as editor:
        session = await editor.open_session()
        error = await capture_error(editor.send_prompt(session, "wait"))
        assert error.data["band.ai/failure"]["code"] == "timeout"
        echo_adapter.release_event.set()
        adapter.set_timeouts()
        await editor.send_prompt(session, "next")
    with pytest.raises(BandConfigError):
        adapter.set_timeouts(0)
    assert editor.get_message_chunks(session)[-1].endswith("echo: next")


async def test_cancelled_prompt_response_does_not_complete_next_prompt(lab):
    echo_adapter = await start_echo_agent(lab)
    async with connect_editor(lab) as editor:
        session = await editor.open_session()
        first_prompt = asyncio.create_task(editor.send_prompt(session, "@echo wait"))
        await lab.platform.until(lambda: echo_adapter.received_messages)
        editor.send_frame("session/cancel", sessionId=session)
        assert await first_prompt == "cancelled"
        second_prompt = asyncio.create_task(editor.fetch_response(session, "next"))
        [room] = await list_rooms(lab, "Echo")
        await room.until(lambda: len(room.replies) == 2)
        echo_adapter.release_event.set()
        assert await second_prompt == "Echo: echo: wait\n\necho: next"


async def test_messages_after_response_are_forwarded(lab):
    echo_adapter = await start_echo_agent(lab)
    async with connect_editor(lab) as editor:
        session = await editor.open_session()
        assert await editor.fetch_response(session, "@echo twice") == "echo: first"
        echo_adapter.release_event.set()
        await editor.wait_until(
            lambda: editor.get_message_chunks(session) == ["echo: first", "\n\necho: twice"]
        )


async def test_quiet_period_s_delays_prompt_completion(lab):
    echo_adapter, adapter = await start_echo_agent(lab), BandACPServerAdapter()
    adapter.set_timeouts(quiet_period_s=3600)
    async with connect_editor(lab, adapter) as editor:
        session = await editor.open_session()
        prompt_task = asyncio.create_task(editor.send_prompt(session, "@echo twice"))
        await editor.wait_until(lambda: editor.get_message_chunks(session))
        echo_adapter.release_event.set()
        await editor.wait_until(lambda: len(editor.get_message_chunks(session)) == 2)
        await editor.call_method("session/close", sessionId=session)
        assert await prompt_task == "cancelled"


@pytest.mark.parametrize("has_push_handler", [True, False])
async def test_unsolicited_messages_require_push_handler(lab, has_push_handler):
    adapter = BandACPServerAdapter()
    if has_push_handler:
        adapter.set_push_handler(ACPPushHandler(adapter))
    async with connect_editor(lab, adapter) as editor:
        session = await editor.open_session()
        [room] = await list_rooms(lab, "Editor")
        await adapter.get_session(session).room.roster.add_peer(adapter.peers[0])
        await room.say("news")
        await room.quiet()
        await editor.call_method("session/list")
    assert editor.get_message_chunks(session) == (["You: news"] if has_push_handler else [])


@with_events
async def test_thoughts_tool_calls_and_plans_are_streamed_redacted(lab):
    await start_echo_agent(lab)
    async with connect_editor(lab) as editor:
        session = await editor.open_session()
        await editor.send_prompt(session, "@echo work")

    thought_update, call_update, result_update, plan_update, message_chunk = editor.get_updates(
        session
    )
    assert thought_update["sessionUpdate"] == "agent_thought_chunk"
    assert (call_update["title"], call_update["toolCallId"], call_update["status"]) == (
        "grep",
        "c1",
        "in_progress",
    )
    assert (result_update["toolCallId"], result_update["status"]) == ("c1", "completed")
    assert plan_update["entries"][0]["content"] == "Step one"
    assert message_chunk["content"]["text"] == "echo: work" and "abcd1234" not in str(editor.frames)


async def test_peer_question_is_declined_and_prompt_awaits_response(lab):
    async def ask_then_reply(message, tools):
        with pytest.raises(Exception, match="gave no answer"):
            await tools.ask(message.sender_id, "Which file?")
        return "I guessed."

    await lab.start("Curious", ask_then_reply)
    async with connect_editor(lab) as editor:
        assert (await editor.fetch_response(await editor.open_session(), "@curious go")).endswith(
            "I guessed."
        )


async def test_fork_preserves_context_across_restart(lab):
    echo_adapter = await start_echo_agent(lab)
    async with connect_editor(lab) as editor:
        parent_session_id = await editor.open_session()
        await editor.send_prompt(parent_session_id, "@echo before")
        fork_session_id = await editor.open_session("session/fork", sessionId=parent_session_id)
        await editor.send_prompt(parent_session_id, "only in the parent")
        assert await editor.fetch_response(fork_session_id, "after") == "echo: after"
        await editor.send_prompt(fork_session_id, "again")
    async with connect_editor(lab) as editor:
        await editor.open_session("session/load", sessionId=fork_session_id)

    first_fork_prompt, second_fork_prompt = (
        message.text for message in echo_adapter.received_messages[2:]
    )
    assert (
        "[User]: before\n[Echo]: echo: before" in first_fork_prompt
        and "only in" not in first_fork_prompt
    )
    assert (
        "before" not in second_fork_prompt
        and echo_adapter.received_messages[0].room_id != echo_adapter.received_messages[2].room_id
    )
    replayed_texts = [update["content"]["text"] for update in editor.get_updates(fork_session_id)]
    assert replayed_texts == [
        "before",
        "echo: before",
        "after",
        "echo: after",
        "again",
        "echo: again",
    ]


async def test_resume_skips_replay_and_updates_cwd(lab):
    echo_adapter = await start_echo_agent(lab)
    async with connect_editor(lab) as editor:
        await editor.send_prompt(session := await editor.open_session(), "@echo one")
    async with connect_editor(lab) as editor:
        await editor.open_session("session/resume", sessionId=session, cwd="/moved")
        await editor.send_prompt(session, "two")
    assert (
        editor.get_message_chunks(session) == ["echo: two"]
        and "/moved" in echo_adapter.received_messages[1].text
    )


async def test_previous_sessions_are_paginated_and_filtered_by_cwd(lab, monkeypatch):
    monkeypatch.setattr(server, "SESSIONS_PER_PAGE", 2)
    async with connect_editor(lab) as editor:
        session_ids = [await editor.open_session(cwd=cwd) for cwd in ("/a", "/b", "/b")]
    async with connect_editor(lab) as editor:
        first_page = await editor.call_method("session/list")
        second_page = await editor.call_method("session/list", cursor=first_page["nextCursor"])
        assert await editor.call_method("session/list", cwd="/a") == second_page
        assert (await capture_error(editor.call_method("session/list", cursor="?"))).code == -32602
    assert [session_info["sessionId"] for session_info in first_page["sessions"]] == [
        session_ids[2],
        session_ids[1],
    ]
    assert second_page == {"sessions": [{"sessionId": session_ids[0], "cwd": "/a"}]}


async def test_room_removal_fails_prompt(lab):
    echo_adapter = await start_echo_agent(lab)
    async with connect_editor(lab) as editor:
        session = await editor.open_session()
        prompt_task = asyncio.create_task(editor.send_prompt(session, "@echo wait"))
        await lab.platform.until(lambda: echo_adapter.received_messages)
        lab.platform.delete_room(echo_adapter.received_messages[0].room_id)
        assert (await capture_error(prompt_task)).code == -32603
        assert (await capture_error(editor.send_prompt(session, "again"))).code == -32002


async def test_invalid_input_returns_error_and_server_continues(lab, monkeypatch):
    monkeypatch.setattr(server_adapter, "MAX_OPEN_SESSIONS", 2)
    await start_echo_agent(lab)
    async with connect_editor(lab, create_routed_adapter(default_peer="Echo")) as editor:
        session = await editor.open_session()
        editor.writer.write(b"not json\n")
        editor.send_frame("session/cancel", sessionId="nope")
        for error_code, call in [
            (-32601, editor.call_method("session/dance")),
            (-32601, editor.call_method("_other/thing")),
            (-32602, editor.call_method("session/prompt", sessionId=session)),
            (-32602, editor.send_prompt(session, "  ")),
            (-32002, editor.send_prompt("nope", "hi")),
            (-32002, editor.call_method("session/close", sessionId="nope")),
            (-32002, editor.call_method("session/set_mode", sessionId="nope", modeId="a")),
            (-32002, editor.open_session("session/load", sessionId="nope")),
            (-32002, editor.open_session("session/resume", sessionId="nope")),
            (-32002, editor.open_session("session/fork", sessionId="nope")),
        ]:
            assert (await capture_error(call)).code == error_code
        assert "524288" in str(await capture_error(editor.send_prompt(session, "x" * 5_000_000)))
        await editor.open_session()
        assert "Call `session/close`" in str(await capture_error(editor.open_session()))
        assert await editor.fetch_response(session, "still there?") == "echo: still there?"
    assert -32700 in [frame["error"]["code"] for frame in editor.frames if "error" in frame]


async def test_ignores_config_options_and_cancels_approval_requests(lab):
    async with connect_editor(lab) as editor:
        session = await editor.open_session()
        option_params = {"sessionId": session, "configId": "model", "value": "big"}
        assert await editor.call_method("session/set_config_option", **option_params) == {
            "configOptions": []
        }
        for method in ("_cursor/ask_question", "_cursor/create_plan"):
            assert await editor.call_method(method) == {"outcome": {"outcome": "cancelled"}}
        editor.send_frame("_cursor/update_todos", sessionId=session, todos=[{"content": "Ship"}])
        await editor.wait_until(lambda: editor.get_message_chunks(session) == ["- Ship"])


@pytest.mark.filterwarnings("ignore:The method session/fork")
async def test_run_agent_rejects_unstable_method(lab):
    async with connect_editor(lab, run_server=acp.run_agent) as editor:
        session = await editor.open_session()
        assert (
            await capture_error(editor.open_session("session/fork", sessionId=session))
        ).code == -32601


async def test_injected_client_sends_room_and_message_requests(lab):
    await start_echo_agent(lab)
    request_paths = []

    class RecordingClient(AsyncRestClient):
        async def post(self, path, *args, **options):
            request_paths.append(path.rpartition("/")[2])
            return await super().post(path, *args, **options)

    client = RecordingClient(lab.register("Editor").api_key, lab.platform.rest_url)
    async with client, connect_editor(lab, BandACPServerAdapter(rest_client=client)) as editor:
        assert await editor.fetch_response(await editor.open_session(), "@echo hi") == "echo: hi"
    assert request_paths == ["chats", "participants", "messages"]


async def test_200_concurrent_sessions_receive_correct_responses(lab):
    await start_echo_agent(lab)
    async with connect_editor(lab, create_routed_adapter(default_peer="Echo")) as editor:

        async def run_conversation(session_index):
            return await editor.fetch_response(
                await editor.open_session(), f"question {session_index}"
            )

        responses = await asyncio.gather(*map(run_conversation, range(200)))
    assert responses == [f"echo: question {session_index}" for session_index in range(200)]


async def test_redacts_registered_secret_from_update(lab):
    await start_leaking_peer(lab)
    async with connect_editor(lab) as editor:
        assert (
            await editor.fetch_response(await editor.open_session(), "@echo Hello")
            == "Use [redacted]"
        )
