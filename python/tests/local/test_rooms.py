import pytest


async def test_room_returns_404_for_non_members(environment, room):
    non_member = environment.create_agent("Outsider")
    for path in ("", "/participants", "/messages", "/context", "/tasks", "/board"):
        await non_member.assert_rejected(404, "GET", f"{room}{path}")
    await environment.create_user("Ana").assert_rejected(404, "POST", f"{room}/agents/stop")
    await non_member.assert_rejected(422, "GET", "/chats/not-a-uuid")


async def test_rooms_paginate_by_page_for_agents_and_by_cursor_for_users(user, bot):
    room_ids = [(await user.create_room(bot)).id for _ in range(5)]

    query = {"page": 2, "page_size": 2, "include": "participants"}
    body = (await bot.request("GET", "/chats", params=query)).json()
    assert [room["id"] for room in body["data"]] == room_ids[2:4]
    assert (body["metadata"]["total_count"], body["metadata"]["total_pages"]) == (5, 3)
    assert body["data"][0]["participant_count"] == len(body["data"][0]["participants"]) == 2
    pages = await user.get_pages("/chats", limit=2)
    assert [room["id"] for page in pages for room in page] == room_ids[::-1]


async def test_first_message_sets_room_title(user, bot, room):
    await user.send_message(room, "@bot plan\nthe trip", bot)
    await user.send_message(room, "Something else", bot)
    room_data = await user.get(f"{room}")
    assert room_data["title"] == "plan the trip"
    assert room_data["last_message_at"] == (await user.get(f"{room}/messages"))[0]["inserted_at"]


@pytest.mark.parametrize("title", [" ", "a\nb", "x" * 121, 7])
async def test_rejects_invalid_title(bot, title):
    error = await bot.assert_rejected(422, "POST", "/chats", {"chat": {"title": title}})
    assert list(error["details"]) == ["/chat/title"]


async def test_rename_and_removal_require_role(user, bot, peer):
    room = await bot.create_room(peer, user)
    rename_body = {"chat": {"title": " New "}}

    await peer.assert_rejected(403, "PATCH", f"{room}", rename_body)
    assert (await bot.request_data("PATCH", f"{room}", rename_body))["title"] == "New"
    await peer.assert_rejected(403, "DELETE", f"{room}/participants/{user.id}")
    error = await bot.assert_rejected(403, "DELETE", f"{room}/participants/{bot.id}")
    assert error["code"] == "cannot_remove_sole_owner"
    await bot.request_data("DELETE", f"{room}/participants/{peer.id}")
    assert [participant["id"] for participant in await bot.get(f"{room}/participants")] == [
        bot.id,
        user.id,
    ]


async def test_stopped_agent_is_rejected_until_play(user, bot, room):
    socket = await bot.connect(f"agent_control:{bot.id}")
    await user.post(f"{room}/agents/stop")
    message = await user.send_message(room, "Piles up", bot)

    assert (await bot.request("GET", f"{room}/messages/next")).status_code == 204
    assert (await bot.request("POST", f"{room}/messages/{message}/processing")).status_code == 204
    assert await bot.post(f"{room}/activity", {"working": True}) == {"working": False}
    reply_body = {"message": {"content": "Hi", "mentions": [{"id": user.id}]}}
    error = await bot.assert_rejected(403, "POST", f"{room}/messages", reply_body)
    assert "execution is stopped" in error["message"]

    await user.post(f"{room}/agents/play")
    assert (await bot.get(f"{room}/messages/next"))["id"] == message
    control_commands = [
        (payload["mode"], payload["room_id"]) for _, payload in await socket.drain_pushes()
    ]
    assert control_commands == [("stop", room.id), ("play", room.id)]


async def test_only_owner_can_interrupt_agent(environment, user, bot, room):
    socket = await bot.connect(f"agent_control:{bot.id}")
    [execution] = await user.get(f"/agents/{bot.id}/executions")
    path = f"/agents/{bot.id}/executions/{execution['id']}/interrupt"

    await environment.create_user("Ana").assert_rejected(404, "POST", path)
    await user.post(path)

    [(event, payload)] = await socket.drain_pushes()
    assert event == "agent.control"
    assert (payload["mode"], payload["scope"], payload["room_id"]) == ("interrupt", "agent", None)


async def test_working_indicator_publishes_changes_and_expires(user, bot, room, monkeypatch):
    topic, path = f"room_activity:{room.id}", f"{room}/activity"
    activity_report = {"working": True, "activity": {"kind": "tool_call", "name": "read file"}}
    await bot.assert_rejected(
        422, "POST", path, {"working": True, "activity": {"kind": "tool_call"}}
    )
    await bot.post(path, activity_report)
    socket = await user.connect()

    [working_state] = (await socket.join(topic))["response"]["working"]
    assert working_state["activity"] == {"kind": "tool_call", "name": "read_file"}
    monkeypatch.setattr("band.local.store.activity.EXPIRY_SECONDS", 0.01)
    await bot.post(path, activity_report)
    assert (await socket.receive_frame())[4]["working"] is False
