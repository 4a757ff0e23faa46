"""Test `A2AAdapter` against a remote agent built on the A2A SDK's server."""

import asyncio
import sys

import pytest
from starlette.responses import RedirectResponse

from band import BandConnectionError, SessionConfig
from band.adapters import A2AAdapter, A2AAdapterConfig, A2AGatewayAdapter, A2AGatewayAdapterConfig
from band.adapters.a2a import A2AAuth
from band.errors import BandConfigError
from band.protocol.held_secrets import hold_secret
from tests.bridges.kit import (
    EXAMPLES_DIRECTORY,
    WAIT_SECONDS,
    build_environment,
    post_key,
    spawn_process,
    start_echo_agent,
)
from tests.bridges.remote import Remote

parametrize_streaming = pytest.mark.parametrize(
    "streaming", [True, False], ids=["streaming", "polling"]
)


@pytest.fixture
async def remote():
    agent = Remote()
    async with agent.exit_stack:
        yield agent
        agent.release_event.set()


def create_adapter(remote, **settings):
    return A2AAdapter(A2AAdapterConfig(remote_url=remote.url, **settings))


def get_task_states(room):
    return [line.metadata.get("a2a_task_state") for line in room.timeline.of_kind("task")]


@parametrize_streaming
@pytest.mark.parametrize(
    "server_options", [{}, {"version": "0.3"}, {"binding": "HTTP+JSON"}], ids=str
)
async def test_next_message_creates_task_in_same_context(lab, remote, streaming, server_options):
    await remote.serve(**server_options)
    room, other_room = (
        await lab.room(Bridge=create_adapter(remote, streaming=streaming)),
        await lab.room("Bridge"),
    )
    assert [await room.ask("one"), await room.ask("two")] == ["done: one", "done: two"]
    await other_room.ask("three")

    message_texts, context_ids, task_ids = zip(*remote.received_messages, strict=True)
    assert message_texts == ("one", "two", "three") and len(set(task_ids)) == 3
    assert context_ids[0] == context_ids[1] != context_ids[2]
    assert get_task_states(room)[-1] == "TASK_STATE_COMPLETED"


@parametrize_streaming
async def test_input_resumes_task_after_restart(lab, remote, streaming):
    room = await lab.room(Bridge=create_adapter(await remote.serve(), streaming=streaming))
    assert await room.ask("book") == "Which day?"
    await lab.start("Bridge", create_adapter(remote, streaming=streaming))
    other_user = lab.person("Bob")
    await room.add("Bob")
    await room.say("Friday", by=other_user)

    reply = (await room.quiet()).of_kind("text")[-1]
    assert (reply.text, set(reply.to)) == ("done: Friday", {"You", "Bob"})
    assert remote.received_messages[0][1:] == remote.received_messages[1][1:]


@parametrize_streaming
async def test_chunks_are_joined_and_every_artifact_is_delivered(lab, remote, streaming):
    room = await lab.room(Bridge=create_adapter(await remote.serve(), streaming=streaming))
    await room.ask("chunks")
    assert room.replies == ['Hello\n\n{"ok":true}']


async def test_bare_message_context_is_persisted(lab, remote):
    room = await lab.room(Bridge=create_adapter(await remote.serve()))
    assert await room.ask("chat") == "hi"
    await lab.start("Bridge", create_adapter(remote))
    await room.ask("chat")
    assert remote.received_messages[0][1] == remote.received_messages[1][1]


@pytest.mark.parametrize(
    ("state", "delivery"),
    [
        ("TASK_STATE_FAILED", "failed"),
        ("TASK_STATE_REJECTED", "failed"),
        ("TASK_STATE_CANCELED", "processed"),
        ("TASK_STATE_AUTH_REQUIRED", "processed"),
    ],
)
async def test_unsuccessful_task_is_reported_once(lab, remote, state, delivery):
    room = await lab.room(Bridge=create_adapter(await remote.serve()))
    await room.say(state)
    timeline = await room.quiet()

    [error] = timeline.of_kind("error")
    assert (error.text, timeline[0].delivery) == ("No: token=[redacted]", {"Bridge": delivery})
    assert (error.metadata["failure"]["provider"], error.metadata["failure"]["code"]) == (
        "a2a",
        state,
    )
    assert await room.ask("next") == "done: next"


@parametrize_streaming
async def test_interrupt_cancels_remote_task(lab, remote, streaming):
    room = await lab.room(Bridge=create_adapter(await remote.serve(), streaming=streaming))
    await room.say("wait")
    await room.until(lambda: room.timeline.of_kind("thought").texts == ["Working on it"])
    await room.interrupt()
    await room.quiet()

    assert await room.ask("next") == "done: next"
    assert (
        remote.cancelled_task_ids == [remote.received_messages[0][2]]
        and remote.received_messages[0][1] == remote.received_messages[1][1]
    )
    assert room.errors == []


async def test_stop_cancels_remote_task_and_play_starts_new_task(lab, remote):
    room = await lab.room(Bridge=create_adapter(await remote.serve()))
    await room.say("wait")
    await room.until(lambda: room.timeline.of_kind("thought"))
    await room.stop()
    await room.play()
    await room.until(lambda: get_task_states(room).count("TASK_STATE_SUBMITTED") == 2)
    remote.release_event.set()

    await room.quiet()
    assert room.replies == ["done: wait"] and remote.cancelled_task_ids == [
        remote.received_messages[0][2]
    ]


async def test_stream_failure_does_not_drop_or_duplicate_output(lab, remote):
    room = await lab.room(Bridge=create_adapter(await remote.serve()))
    remote.should_abort_streams = True
    assert await room.ask("hi") == "done: hi"
    assert len(remote.received_messages) == 1 and room.errors == []


async def test_result_of_timed_out_turn_is_delivered_in_next_turn(lab, remote):
    room = await lab.room("Bridge")
    short_timeout_config = SessionConfig(max_cycle_seconds=3)
    await lab.start(
        "Bridge", create_adapter(await remote.serve()), session_config=short_timeout_config
    )
    await room.say("wait")
    await room.quiet()
    remote.release_event.set()
    await remote.finished_event.wait()

    await lab.start("Bridge", create_adapter(remote))
    await room.ask("next")
    assert room.replies == ["done: wait", "done: next"]


async def test_missing_remote_task_is_replaced(lab, remote):
    room = await lab.room(Bridge=create_adapter(await remote.serve()))
    await room.ask("book")
    remote.reset_task_store()
    assert await room.ask("Friday") == "done: Friday"


@pytest.mark.parametrize(("status", "replies"), [(503, ["done: hi"]), (500, [])])
async def test_request_is_retried_only_if_rejected(lab, remote, status, replies):
    room = await lab.room(Bridge=create_adapter(await remote.serve()))
    remote.queued_errors.append(status)
    await room.say("hi")
    await room.quiet()
    assert room.replies == replies and len(room.errors) == 1 and str(status) in room.errors[0]


async def test_card_is_fetched_from_legacy_path(lab, remote):
    room = await lab.room(Bridge=create_adapter(await remote.serve("/.well-known/agent.json")))
    assert await room.ask("hi") == "done: hi"


async def test_card_url_is_fetched_with_credentials(lab, remote):
    await remote.serve("/cards/7", token="open-sesame")
    auth, card_url = A2AAuth(bearer_token="open-sesame"), f"{remote.url}/cards/7"
    for settings, expected_reason in [({"card_url": card_url}, "401"), ({"auth": auth}, "404")]:
        with pytest.raises(
            BandConnectionError, match=f"{expected_reason}.*Check remote_url and auth"
        ):
            await lab.start("Bridge", create_adapter(remote, **settings))

    room = await lab.room(Bridge=create_adapter(remote, auth=auth, card_url=card_url))
    assert await room.ask("hi") == "done: hi"


@pytest.mark.parametrize("version", ["1.0", "0.3"])
@pytest.mark.parametrize("card_host", ["localhost", "0.0.0.0", "[::]"])
async def test_card_bind_address_resolves_to_configured_host(lab, remote, card_host, version):
    await remote.serve(token="open-sesame", version=version)
    [agent_interface] = remote.card.supported_interfaces
    agent_interface.url = agent_interface.url.replace("127.0.0.1", card_host)
    remote.reset_task_store()

    room = await lab.room(Bridge=create_adapter(remote, auth=A2AAuth(bearer_token="open-sesame")))
    assert await room.ask("hi") == "done: hi"


@pytest.mark.parametrize(
    "template",
    [
        "http://127.0.0.2:{port}/rpc",
        "http://127.0.0.1:{other_port}/rpc",
        "http://localhost:{other_port}/rpc",
        "https://127.0.0.1:{port}/rpc",
        "http://127.0.0.1:{port}@127.0.0.1:{other_port}/rpc",
    ],
)
async def test_auth_is_not_sent_to_unconfigured_card_origin(lab, remote, template):
    await remote.serve()
    other_remote = await Remote().serve()
    async with other_remote.exit_stack:
        port, other_port = (agent.url.rpartition(":")[2] for agent in (remote, other_remote))
        remote.card.supported_interfaces[0].url = template.format(port=port, other_port=other_port)
        remote.reset_task_store()

        with pytest.raises(BandConfigError, match="auth is sent only to the origin of remote_url"):
            await lab.start(
                "Bridge", create_adapter(remote, auth=A2AAuth(headers={"X-Tenant": "a"}))
            )


async def test_cross_origin_interface_is_used_only_without_auth(lab, remote):
    await remote.serve()
    other_remote = await Remote().serve()
    async with other_remote.exit_stack:
        remote.card.supported_interfaces.insert(0, other_remote.card.supported_interfaces[0])
        remote.reset_task_store()

        room = await lab.room(Bridge=create_adapter(remote, auth=A2AAuth(api_key="open-sesame")))
        assert await room.ask("one") == "done: one"
        await lab.start("Bridge", create_adapter(remote))
        assert await room.ask("two") == "done: two"
        assert [
            [text for text, *_ in agent.received_messages] for agent in (remote, other_remote)
        ] == [
            ["one"],
            ["two"],
        ]


async def test_redirect_is_not_followed(lab, remote):
    await remote.serve()
    other_remote = await Remote().serve()
    async with other_remote.exit_stack:
        room = await lab.room(Bridge=create_adapter(remote, auth=A2AAuth(api_key="open-sesame")))
        remote.app = RedirectResponse(f"{other_remote.url}/rpc")
        await room.say("hi")
        await room.quiet()
        assert "HTTP 307" in room.errors[0] and other_remote.received_messages == []


async def test_adapter_can_call_gateway(lab):
    await start_echo_agent(lab)
    await lab.start("Gateway", gateway := A2AGatewayAdapter(A2AGatewayAdapterConfig(port=0)))
    config = A2AAdapterConfig(remote_url=f"{gateway.public_url}/agents/echo")
    room = await lab.room(Bridge=A2AAdapter(config))
    assert await room.ask("there and back") == "echo: there and back"


async def test_200_concurrent_rooms_receive_correct_responses(lab, remote):
    await lab.start("Bridge", create_adapter(await remote.serve()))
    rooms = [await lab.room("Bridge") for _ in range(200)]
    await asyncio.gather(*(room.say(f"job {room_index}") for room_index, room in enumerate(rooms)))
    for room_index, room in enumerate(rooms):
        assert await room.reply(timeout=WAIT_SECONDS) == f"done: job {room_index}"
    assert (
        len({context_id for _, context_id, _ in remote.received_messages})
        == len(remote.received_messages)
        == 200
    )


@pytest.mark.parametrize("completes_during_downtime", [True, False])
async def test_example_delivers_result_once_after_kill_mid_task(
    lab, remote, tmp_path, completes_during_downtime
):
    await remote.serve()
    environment = build_environment(lab, "Bridge", tmp_path, "remote") | {"A2A_URL": remote.url}
    command = [sys.executable, EXAMPLES_DIRECTORY / "a2a_agent.py"]
    room = await lab.room("Bridge")
    async with spawn_process(*command, env=environment, cwd=tmp_path):
        await room.say("wait")
        await room.until(lambda: get_task_states(room), WAIT_SECONDS)
    if completes_during_downtime:
        remote.release_event.set()
        await remote.finished_event.wait()

    thought_count = len(room.timeline.of_kind("thought"))
    async with spawn_process(*command, env=environment, cwd=tmp_path):
        if not completes_during_downtime:
            await room.until(
                lambda: len(room.timeline.of_kind("thought")) > thought_count, WAIT_SECONDS
            )
            remote.release_event.set()
        await room.ask("next", timeout=WAIT_SECONDS)
    assert room.replies == ["done: wait", "done: next"]
    assert [(text, context_id) for text, context_id, _ in remote.received_messages] == [
        (text, remote.received_messages[0][1]) for text in ("wait", "next")
    ]


async def test_redacts_registered_secret_from_request(lab, remote):
    hold_secret(lab.register("Echo").api_key)
    room = await lab.room("Echo", Bridge=create_adapter(await remote.serve()))
    await post_key(lab, "Echo", room.id, lab.account("Bridge").id)
    await room.until(lambda: len(room.timeline.of_kind("text")) == 2)
    assert remote.received_messages[0][0] == "Use [redacted]"
