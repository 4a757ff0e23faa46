"""Test A2A client requests to peers through the gateway."""

import asyncio
import socket
import sys
from uuid import uuid4

import httpx
import psutil
import pytest
from a2a import types as a2a
from a2a.client import ClientConfig, create_client

from band.adapters import A2AGatewayAdapter, A2AGatewayAdapterConfig
from band.integrations.a2a.gateway import tasks
from tests.bridges.kit import (
    EXAMPLES_DIRECTORY,
    WAIT_SECONDS,
    build_environment,
    list_rooms,
    run_client,
    spawn_process,
    start_echo_agent,
    start_leaking_peer,
)

COMPLETED, FAILED = "TASK_STATE_COMPLETED", "TASK_STATE_FAILED"


@pytest.fixture
async def http():
    connection_limits = httpx.Limits(max_connections=None, max_keepalive_connections=0)
    options = {"timeout": WAIT_SECONDS, "headers": {"A2A-Version": "1.0"}, "trust_env": False}
    async with httpx.AsyncClient(limits=connection_limits, **options) as client:
        yield client


async def open_gateway(lab, http, **settings):
    adapter = A2AGatewayAdapter(A2AGatewayAdapterConfig(port=0, **settings))
    await lab.start("Gateway", adapter)
    http.base_url = adapter.public_url
    return f"{adapter.public_url}/agents/echo"


def build_message(text, **fields):
    return {"messageId": str(uuid4()), "role": "ROLE_USER", "parts": [{"text": text}], **fields}


async def call_method(http, method, peer="echo", token=None, **params):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    response = (await http.post(f"/agents/{peer}", json=body, headers=headers)).json()
    return response["error"]["code"] if "error" in response else response["result"]


async def send_message(http, text, context="", *, return_immediately=False, **call_options):
    params = {"message": build_message(text, contextId=context)}
    params["configuration"] = {"returnImmediately": return_immediately}
    return (await call_method(http, "SendMessage", **call_options, **params))["task"]


def get_outcome(task):
    return task["status"]["state"], task["status"]["message"]["parts"][0]["text"]


def build_request(text):
    message_parts = [a2a.Part(text=text)]
    return a2a.SendMessageRequest(
        message=a2a.Message(message_id=str(uuid4()), role=a2a.Role.ROLE_USER, parts=message_parts)
    )


async def test_javascript_sdk_works_with_both_protocol_versions(lab, http):
    await start_echo_agent(lab)
    results_by_version = await run_client("a2a.mjs", await open_gateway(lab, http))
    assert len(results_by_version) == 2
    for client_results in results_by_version.values():
        task, artifact, final_update = client_results["streamed"]
        assert (
            get_outcome(client_results["sent"])
            == get_outcome(client_results["fetched"])
            == (COMPLETED, "echo: one")
        )
        assert task["task"]["contextId"] == client_results["sent"]["contextId"]
        assert task["task"]["id"] != client_results["sent"]["id"]
        assert artifact["artifactUpdate"]["artifact"]["parts"] == [{"text": "echo: two"}]
        assert get_outcome(final_update["statusUpdate"]) == (COMPLETED, "echo: two")
        assert client_results["cancelled"]["status"]["state"] == "TASK_STATE_CANCELED"


@pytest.mark.parametrize("lab", [{"deliver_events": True}], indirect=True)
async def test_python_sdk_streams_redacted_progress_then_response(lab, http):
    await start_echo_agent(lab)
    client = await create_client(await open_gateway(lab, http), ClientConfig(httpx_client=http))
    stream_events = [event async for event in client.send_message(build_request("work"))]

    payload_types = [event.WhichOneof("payload") for event in stream_events]
    assert payload_types == ["task", *["status_update"] * 3, "artifact_update", "status_update"]
    assert "thinking" in str(stream_events[1]) and "abcd1234" not in str(stream_events)
    task = await client.get_task(a2a.GetTaskRequest(id=stream_events[0].task.id))
    assert task.status.state == a2a.TaskState.TASK_STATE_COMPLETED
    assert task.artifacts[0].parts[0].text == "echo: work"


async def test_task_supports_resubscription_after_stream_closes(lab, http):
    echo_adapter = await start_echo_agent(lab)
    client = await create_client(await open_gateway(lab, http), ClientConfig(httpx_client=http))
    first_stream = client.send_message(build_request("wait"))
    id = (await anext(first_stream)).task.id
    await first_stream.aclose()

    second_stream = client.subscribe(a2a.SubscribeToTaskRequest(id=id))
    assert (await anext(second_stream)).task.status.state == a2a.TaskState.TASK_STATE_WORKING
    echo_adapter.release_event.set()
    assert "echo: wait" in str([event async for event in second_stream][-1])


async def test_cards_are_served_for_existing_and_new_peers(lab, http):
    url = await open_gateway(lab, http)
    account = lab.register("Echo", "Repeats things")
    agent_card = (await http.get(f"{url}/.well-known/agent-card.json")).json()
    legacy_card = (await http.get(f"/agents/{account.id}/.well-known/agent.json")).json()

    assert (agent_card["name"], agent_card["description"]) == ("Echo", "Repeats things")
    interfaces = [
        (interface["url"], interface["protocolVersion"])
        for interface in agent_card["supportedInterfaces"]
    ]
    assert interfaces == [(url, "1.0"), (url, "0.3")] and "securitySchemes" not in agent_card
    assert legacy_card["url"].endswith(account.id) and legacy_card["capabilities"]["streaming"]
    expected_peer = {
        "slug": "echo",
        "id": account.id,
        "name": "Echo",
        "description": "Repeats things",
    }
    assert expected_peer in (await http.get("/peers")).json()["peers"]


async def test_card_is_valid_for_empty_description(lab, http, caplog):
    url = await open_gateway(lab, http)
    lab.register("Echo", "")
    agent_card = (await http.get(f"{url}/.well-known/agent-card.json")).json()
    assert agent_card["description"] == agent_card["skills"][0]["description"] == "Echo, on Band"
    assert not [
        log_record for log_record in caplog.records if log_record.name.startswith("a2a.utils.proto")
    ]


async def test_duplicate_slugs_are_disambiguated(lab, http):
    accounts = [lab.register(name) for name in ("Écho 1", "cho-1", "日本語")]
    await open_gateway(lab, http)
    slug_by_peer_id = {
        peer["id"]: peer["slug"] for peer in (await http.get("/peers")).json()["peers"]
    }
    first_id, second_id, third_id = (account.id for account in accounts)
    assert [slug_by_peer_id[first_id], slug_by_peer_id[second_id]] == [
        f"cho-1-{first_id[:8]}",
        f"cho-1-{second_id[:8]}",
    ]
    assert slug_by_peer_id[third_id] == third_id


async def test_allowlist_excludes_unlisted_peers(lab, http):
    await start_echo_agent(lab)
    hidden_account = lab.register("Private")
    await open_gateway(lab, http, peers=["echo"])
    assert (await http.get("/peers")).json()["count"] == 1
    for name in ("private", hidden_account.id):
        assert (await http.post(f"/agents/{name}", json={})).status_code == 404


async def test_rest_routes_support_both_protocol_versions(lab, http):
    await start_echo_agent(lab)
    url = await open_gateway(lab, http)
    response = await http.post(f"{url}/message:send", json={"message": build_message("hi")})
    assert get_outcome(response.json()["task"]) == (COMPLETED, "echo: hi")
    legacy_message = {"messageId": "1", "role": "ROLE_USER", "content": [{"text": "old"}]}
    http.headers["A2A-Version"] = "0.3"
    assert (
        "echo: old"
        in (await http.post(f"{url}/v1/message:stream", json={"message": legacy_message})).text
    )
    assert (await http.get(f"{url}/v1/card")).json()["name"] == "Echo"
    assert (await http.get(f"{url}/tasks")).status_code == 404


async def test_context_maps_to_one_room_across_peers(lab, http):
    echo_adapter, other_echo_adapter = (
        await start_echo_agent(lab),
        await start_echo_agent(lab, "Other"),
    )
    await open_gateway(lab, http)
    first_task = await send_message(http, "one")
    assert (
        get_outcome(await send_message(http, "two", first_task["contextId"], peer="other"))[1]
        == "echo: two"
    )
    await send_message(http, "three")
    assert (
        echo_adapter.received_messages[0].room_id
        == other_echo_adapter.received_messages[0].room_id
        != echo_adapter.received_messages[1].room_id
    )
    assert await call_method(http, "GetTask", peer="other", id=first_task["id"]) == -32001


async def test_listens_on_loopback_and_rejects_foreign_host_and_origin(lab, http):
    await open_gateway(lab, http)
    listen_addresses = [
        connection.laddr
        for connection in psutil.Process().net_connections()
        if connection.status == "LISTEN"
    ]
    assert [ip_address for ip_address, port in listen_addresses if port == http.base_url.port] == [
        "127.0.0.1"
    ]
    for header in ({"Host": "other.test"}, {"Origin": "https://other.test"}):
        assert (await http.get("/peers", headers=header)).status_code == 403


async def test_auth_token_is_required_and_declared_in_card(lab, http):
    await start_echo_agent(lab)
    url = await open_gateway(lab, http, auth_token="open-sesame")
    assert (await http.get("/peers")).status_code == 401
    assert (await http.post(url, headers={"Authorization": "Bearer no"})).status_code == 401

    http.headers["Authorization"] = "Bearer open-sesame"
    agent_card = (await http.get(f"{url}/.well-known/agent-card.json")).json()
    assert agent_card["securitySchemes"]["bearer"]["httpAuthSecurityScheme"] == {"scheme": "bearer"}
    assert (await http.get(f"{url}/.well-known/agent.json")).json()["security"] == [{"bearer": []}]
    assert get_outcome(await send_message(http, "hi")) == (COMPLETED, "echo: hi")


async def test_contexts_and_tasks_are_isolated_per_caller(lab, http):
    echo_adapter = await start_echo_agent(lab)
    await open_gateway(lab, http, caller_tokens={"ana": "ana-token", "bob": "bob-token"})
    task = await send_message(http, "mine", "same", token="ana-token")
    await send_message(http, "mine too", "same", token="bob-token")
    assert echo_adapter.received_messages[0].room_id != echo_adapter.received_messages[1].room_id
    assert await call_method(http, "GetTask", token="bob-token", id=task["id"]) == -32001
    assert await call_method(http, "GetTask", token="ana-token", id=task["id"]) == task


@pytest.mark.parametrize("keyword", ["fail", "decline"])
async def test_task_fails_if_peer_fails_or_declines(lab, http, keyword):
    await start_echo_agent(lab)
    await open_gateway(lab, http)
    task = await send_message(http, keyword)
    assert get_outcome(task)[0] == FAILED and "Echo gave no answer" in get_outcome(task)[1]
    assert task["metadata"]["failure"]["provider"] == "a2a-gateway" and "hunter2" not in str(task)


async def test_user_can_be_peer(lab, http):
    await open_gateway(lab, http)
    for attempt_number in (1, 2):
        send_rule = lab.platform.faults.on_request("POST", "*/agent/*/messages", after=True).delay(
            0
        )
        task = asyncio.create_task(
            send_message(http, f"Is {attempt_number} fine?", "c", peer="you")
        )
        await lab.platform.until(lambda rule=send_rule: rule.hits)
        [room] = await list_rooms(lab, "Gateway")
        await room.say(f"{attempt_number} is fine")
        assert get_outcome(await task) == (COMPLETED, f"{attempt_number} is fine")
    assert room.replies == ["Is 1 fine?", "Is 2 fine?"]


async def test_unresponsive_peer_times_out(lab, http):
    lab.register("Echo")
    await open_gateway(lab, http, response_timeout_s=0.1)
    assert (await send_message(http, "hi"))["metadata"]["failure"]["code"] == "timeout"


async def test_only_matching_peer_response_completes_task(lab, http):
    echo_adapter = await start_echo_agent(lab)
    await open_gateway(lab, http)
    first_task = await send_message(http, "wait", "c", return_immediately=True)
    await lab.platform.until(lambda: echo_adapter.received_messages)
    assert (await send_message(http, "too soon", "c"))["metadata"]["failure"]["code"] == "BusyError"
    await call_method(http, "CancelTask", id=first_task["id"])
    second_task = asyncio.create_task(send_message(http, "next", "c"))

    [room] = await list_rooms(lab, "Gateway")
    await room.reply(2)
    await (
        lab.agents["Gateway"]
        .runtime.get_room(room.id)
        .roster.add_peer(lab.agents["Gateway"].adapter.peers[0])
    )
    await room.say("a bystander's remark")
    echo_adapter.release_event.set()
    assert get_outcome(await second_task) == (COMPLETED, "echo: next")


async def test_reconnected_peer_response_matches_its_request(lab, http):
    lab.register("Echo")
    await open_gateway(lab, http)
    first_task = await send_message(http, "old", "c", return_immediately=True)
    await lab.platform.until(
        lambda: any(
            build_request.path.endswith("/context") for build_request in lab.platform.requests
        )
    )
    await call_method(http, "CancelTask", id=first_task["id"])
    second_task = asyncio.create_task(send_message(http, "new", "c"))
    await (await list_rooms(lab, "Gateway"))[0].reply(2)
    await start_echo_agent(lab)
    assert get_outcome(await second_task) == (COMPLETED, "echo: new")


async def test_remainder_of_previous_response_does_not_complete_next_task(lab, http):
    echo_adapter = await start_echo_agent(lab)
    await open_gateway(lab, http)
    assert get_outcome(await send_message(http, "twice", "c"))[1] == "echo: first"
    second_task = asyncio.create_task(send_message(http, "next", "c"))
    await (await list_rooms(lab, "Gateway"))[0].reply(3)
    echo_adapter.release_event.set()
    assert get_outcome(await second_task) == (COMPLETED, "echo: next")


async def test_quiet_period_s_appends_messages_to_one_artifact(lab, http):
    (await start_echo_agent(lab)).release_event.set()
    await open_gateway(lab, http, quiet_period_s=3)
    task = await send_message(http, "twice")
    assert (
        get_outcome(task) == (COMPLETED, "echo: first\n\necho: twice")
        and len(task["artifacts"]) == 1
    )


async def test_response_with_dropped_push_completes_task(lab, http):
    echo_adapter = await start_echo_agent(lab)
    await open_gateway(lab, http)
    task = asyncio.create_task(send_message(http, "wait"))
    await lab.platform.until(lambda: echo_adapter.received_messages)
    lab.platform.faults.drop_socket(agent=lab.account("Gateway").id)
    echo_adapter.release_event.set()
    assert get_outcome(await task) == (COMPLETED, "echo: wait")


async def test_response_does_not_block_on_room_read(lab, http):
    echo_adapter = await start_echo_agent(lab)
    await open_gateway(lab, http)
    await send_message(http, "one", "c")
    await (await list_rooms(lab, "Gateway"))[0].quiet()
    read_filter = {"method": "GET", "path": "*", "agent": lab.account("Gateway").id}
    read_rule = lab.platform.faults.on_request(**read_filter, after=True).delay(0)
    task = asyncio.create_task(send_message(http, "wait", "c"))
    await lab.platform.until(lambda: read_rule.hits and len(echo_adapter.received_messages) == 2)
    lab.platform.faults.on_request(**read_filter, times=None).hang()
    echo_adapter.release_event.set()
    assert get_outcome(await task) == (COMPLETED, "echo: wait")


@pytest.mark.parametrize("event", ["room deleted", "gateway stopped"])
async def test_pending_task_fails_when_room_is_removed(lab, http, event):
    echo_adapter = await start_echo_agent(lab)
    await open_gateway(lab, http, response_timeout_s=None)
    task = asyncio.create_task(send_message(http, "wait", "c"))
    await lab.platform.until(lambda: echo_adapter.received_messages)
    if event == "gateway stopped":
        await lab.agents["Gateway"].stop()
    else:
        lab.platform.delete_room(echo_adapter.received_messages[0].room_id)
    assert get_outcome(await task)[0] == FAILED
    if event == "room deleted":
        assert get_outcome(await send_message(http, "again", "c")) == (COMPLETED, "echo: again")


async def test_invalid_input_returns_error_and_creates_no_room(lab, http):
    await start_echo_agent(lab)
    url = await open_gateway(lab, http)
    completed_task_id = (await send_message(http, "hi"))["id"]
    for error_code, method, params in [
        (-32601, "Dance", {}),
        (-32601, "ListTasks", {}),
        (-32601, "GetTaskPushNotificationConfig", {"taskId": completed_task_id, "id": "1"}),
        (-32602, "SendMessage", {}),
        (-32602, "SendMessage", {"message": build_message(" ")}),
        (-32602, "SendMessage", {"message": build_message("x" * 600_000)}),
        (-32602, "SendMessage", {"message": build_message("hi", contextId="c" * 300)}),
        (-32005, "SendMessage", {"message": build_message("", parts=[{"data": {"a": 1}}])}),
        (-32001, "SendMessage", {"message": build_message("hi", taskId="nope")}),
        (-32004, "SendMessage", {"message": build_message("hi", taskId=completed_task_id)}),
        (-32001, "GetTask", {"id": "nope"}),
        (-32002, "CancelTask", {"id": completed_task_id}),
        (-32004, "SubscribeToTask", {"id": completed_task_id}),
    ]:
        assert await call_method(http, method, **params) == error_code, (method, error_code)
    for body in (b"{", b"\xff", b"[" * 100_000):
        assert (await http.post(url, content=body)).json()["error"]["code"] == -32700
    assert (await http.post(url, content=b" " * 5_000_000)).status_code == 413
    assert (await http.post("/agents/nobody", json={})).status_code == 404

    assert len(await list_rooms(lab, "Gateway")) == 1
    assert get_outcome(await send_message(http, "still there?"))[0] == COMPLETED


async def test_running_and_finished_tasks_are_limited(lab, http, monkeypatch):
    monkeypatch.setattr(tasks, "MAX_RUNNING_TASKS", 1)
    monkeypatch.setattr(tasks, "MAX_FINISHED_TASKS", 1)
    await start_echo_agent(lab)
    await open_gateway(lab, http)
    oldest_task, newest_task = await send_message(http, "one"), await send_message(http, "two")
    await send_message(http, "wait", return_immediately=True)
    assert await call_method(http, "SendMessage", message=build_message("more")) == -32603
    assert await call_method(http, "GetTask", id=oldest_task["id"]) == -32001
    assert await call_method(http, "GetTask", id=newest_task["id"]) == newest_task


async def test_200_concurrent_conversations_receive_correct_responses(lab, http):
    echo_adapter = await start_echo_agent(lab)
    await open_gateway(lab, http)

    async def run_conversation(number):
        return [
            get_outcome(await send_message(http, f"{number} {keyword}", f"c{number}"))
            for keyword in "ab"
        ]

    conversation_results = await asyncio.gather(*map(run_conversation, range(200)))
    assert conversation_results == [
        [(COMPLETED, f"echo: {index} {keyword}") for keyword in "ab"] for index in range(200)
    ]
    received_pairs = {
        (received_message.room_id, received_message.text.split()[0])
        for received_message in echo_adapter.received_messages
    }
    assert (
        len(echo_adapter.received_messages) == 400
        and len(received_pairs) == len(dict(received_pairs)) == 200
    )


async def test_example_reuses_room_after_kill_mid_request(lab, http, tmp_path):
    echo_adapter = await start_echo_agent(lab)
    with socket.create_server(("127.0.0.1", 0)) as probe_socket:
        port = probe_socket.getsockname()[1]
    http.base_url = f"http://127.0.0.1:{port}"
    environment = build_environment(lab, "Gateway", tmp_path, "gateway") | {"PORT": str(port)}
    command, id = [sys.executable, EXAMPLES_DIRECTORY / "a2a_gateway.py"], lab.account("Gateway").id

    async with spawn_process(*command, env=environment, cwd=tmp_path):
        await lab.platform.until(lambda: lab.platform.is_connected(id), WAIT_SECONDS)
        context_id = (await send_message(http, "wait", return_immediately=True))["contextId"]
        await lab.platform.until(lambda: echo_adapter.received_messages)
    await lab.platform.until(lambda: not lab.platform.is_connected(id))
    async with spawn_process(*command, env=environment, cwd=tmp_path):
        await lab.platform.until(lambda: lab.platform.is_connected(id), WAIT_SECONDS)
        task = asyncio.create_task(send_message(http, "next", context_id))
        [room] = await list_rooms(lab, "Echo")
        await room.reply(2)
        echo_adapter.release_event.set()
        assert get_outcome(await task) == (COMPLETED, "echo: next")
    assert [received_message.room_id for received_message in echo_adapter.received_messages] == [
        room.id
    ] * 2


async def test_redacts_registered_secret_from_response(lab, http):
    await start_leaking_peer(lab)
    await open_gateway(lab, http)
    task = await send_message(http, "Hello")
    assert task["artifacts"][0]["parts"][0]["text"] == "Use [redacted]"
    assert lab.account("Echo").api_key not in str(task)
