import json

import pytest
from websockets.exceptions import InvalidStatus


async def test_agent_receives_only_mentions_and_user_receives_all_pushes(user, bot, peer, room):
    agent_socket, user_socket = (
        await bot.connect(room.chat_topic),
        await user.connect(room.chat_topic),
    )
    mentioning_message = await user.send_message(room, "For you", bot)
    await user.send_message(room, "Not for you", peer)
    await peer.send_thought(room, "Hmm")
    await bot.post(f"{room}/messages/{mentioning_message}/processing")

    join_ref, ref, topic, event, message = await agent_socket.receive_frame()
    assert (join_ref, ref, topic, event) == ("1", None, room.chat_topic, "message_created")
    assert message["metadata"]["delivery_status"][bot.id]["status"] == "delivered"
    assert await agent_socket.drain_pushes() == []
    assert await user_socket.drain_events() == [
        *["message_created"] * 2,
        "event_created",
        "message_updated",
    ]


async def test_deliver_events_pushes_events_to_other_agents(start_platform):
    environment = await start_platform(deliver_events=True)
    bot, peer = environment.create_agent("Bot"), environment.create_agent("Peer")
    room = await bot.create_room(peer)
    sender_socket, peer_socket = (
        await bot.connect(room.chat_topic),
        await peer.connect(room.chat_topic),
    )
    await bot.send_thought(room, "Hmm")

    assert await sender_socket.drain_pushes() == []
    [(event, message)] = await peer_socket.drain_pushes()
    assert (event, message["message_type"]) == ("message_created", "thought")


async def test_membership_changes_are_pushed_and_removal_unsubscribes(platform, user, bot, peer):
    agent_socket, user_socket = await bot.connect(f"agent_rooms:{bot.id}"), await user.connect()
    await user_socket.join(f"user_rooms:{user.id}")
    room = await user.create_room(bot)
    await agent_socket.join(f"room_participants:{room.id}")
    await user.request_data("DELETE", f"{room}/participants/{bot.id}")
    await user.post(f"{room}/participants", {"participant": {"participant_id": peer.id}})
    await user.send_message(room, "A title", peer)
    platform.delete_room(room.id)

    assert await agent_socket.drain_events() == [
        "room_added",
        "participant_removed",
        "room_removed",
    ]
    assert await user_socket.drain_events() == ["room_added", "room_updated", "room_removed"]


async def test_users_receive_agent_presence_events(user, bot, room):
    user_socket = await user.connect(f"room_participants:{room.id}")
    agent_socket = await bot.connect(room.chat_topic)
    assert (await user.get(f"{room}/participants"))[1]["online"] is True
    await agent_socket.connection.close()
    event_names = [(await user_socket.receive_frame())[3] for _ in range(4)]
    assert event_names[1::2] == ["agent_connected", "agent_disconnected"]


async def test_rejects_unauthorized_joins(environment, user, bot, room):
    socket = await environment.create_agent("Outsider").connect()
    for topic in (room.chat_topic, f"agent_rooms:{bot.id}", f"user_rooms:{user.id}"):
        assert await socket.join(topic) == {
            "status": "error",
            "response": {"reason": "unauthorized"},
        }


async def test_duplicate_join_or_leave_closes_channel(user, bot, room):
    socket = await bot.connect(room.chat_topic, room.chat_topic)
    assert await socket.drain_events() == ["phx_close"]
    assert (await socket.send_request(room.chat_topic, "phx_leave", join_ref="2"))["status"] == "ok"
    await user.send_message(room, "Unheard", bot)
    assert await socket.drain_events() == ["phx_close"]


async def test_new_agent_socket_supersedes_previous_socket(platform, user, bot):
    first_socket = await bot.connect(f"agent_control:{bot.id}")
    second_socket = await user.connect(
        f"agent_control:{bot.id}", query=f"vsn=2.0.0&agent_id={bot.id}"
    )

    assert (await first_socket.receive_frame())[3] == "supersede"
    await first_socket.connection.wait_closed()
    assert await second_socket.drain_pushes() == []
    assert platform.is_connected(bot.id)


async def test_rejected_upgrade_has_standard_error_body(bot, peer):
    await bot.connect(f"agent_rooms:{bot.id}")
    for options, status, code in [
        ({"query": "vsn=2.0.0&on_conflict=reject"}, 409, "connection_conflict"),
        ({"query": "vsn=2.0.0&on_conflict=maybe"}, 400, "invalid_on_conflict"),
        ({"query": f"vsn=2.0.0&agent_id={peer.id}"}, 403, "forbidden"),
        ({"origin": "http://elsewhere.example"}, 403, "forbidden"),
    ]:
        with pytest.raises(InvalidStatus) as error_info:
            await bot.connect(**options)
        response = error_info.value.response
        assert (response.status_code, json.loads(response.body)["error"]["code"]) == (status, code)


async def test_wrong_version_malformed_frame_or_idle_timeout_closes_socket(user, monkeypatch):
    unversioned_socket, malformed_socket = await user.connect(query=""), await user.connect()
    await malformed_socket.connection.send("{}")
    monkeypatch.setattr("band.local.sockets.IDLE_TIMEOUT_SECONDS", 0.05)
    idle_socket = await user.connect()

    for socket, code in ((unversioned_socket, 1011), (malformed_socket, 1007), (idle_socket, 1000)):
        await socket.connection.wait_closed()
        assert socket.connection.close_code == code
