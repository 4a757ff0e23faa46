import random
from uuid import uuid4

import pytest


def get_ids(messages):
    return [message["id"] for message in messages]


async def test_agent_context_contains_only_its_messages_and_mentions(user, bot, peer, room):
    mention_id = await user.send_message(room, "Question", bot)
    thought_id = await bot.send_thought(room, "Hmm")
    peer_thought_id = await peer.send_thought(room, "Private")
    peer_mention_id = await user.send_message(room, "Aside", peer)
    reply_id = await bot.send_message(room, "Answer", user)

    assert get_ids(await bot.get(f"{room}/context")) == [mention_id, thought_id, reply_id]
    assert get_ids(await bot.get(f"{room}/messages")) == [mention_id]
    assert get_ids(await user.get(f"{room}/messages")) == [
        reply_id,
        peer_mention_id,
        peer_thought_id,
        thought_id,
        mention_id,
    ]
    await bot.assert_rejected(404, "POST", f"{room}/messages/{peer_mention_id}/processing")


@pytest.mark.parametrize(
    ("content", "expected_content"),
    [
        ("hello", "{peer} hello"),
        ("ask @you/peer-two, please", "ask {peer}, please"),
        ("@PEER TWO and @peer two.", "{peer} and {peer}."),
        ("{peer} already", "{peer} already"),
        ("@you/peer-two-2 me@peer two", "{peer} @you/peer-two-2 me@peer two"),
    ],
)
async def test_mentions_are_replaced_with_markers(user, peer, room, content, expected_content):
    mention_marker = f"@[[{peer.id}]]"
    await user.send_message(room, content.format(peer=mention_marker), peer)
    assert (await peer.get(f"{room}/messages/next"))["content"] == expected_content.format(
        peer=mention_marker
    )


async def test_reference_does_not_deliver_message(user, bot, peer, room):
    mentions = [{"handle": bot.handle}, {"id": peer.id, "kind": "reference"}]
    message = {"content": "Hi", "mentions": mentions}
    response_data = await user.post(f"{room}/messages", {"message": message})
    assert get_ids(response_data["recipients"]) == [bot.id]
    assert await peer.get(f"{room}/messages") == []


async def test_invalid_mention_returns_error_code_and_stores_nothing(platform, user, bot, room):
    error_cases = {
        "mentions_required": [{"id": user.id, "kind": "reference"}],
        "cannot_mention_self": [{"id": bot.id}],
        "duplicate_mentions": [{"id": user.id}, {"handle": "you"}],
        "mentioned_participant_not_in_room": [{"id": str(uuid4())}],
        "handle_not_found": [{"handle": "nobody"}],
        "mention_missing_identifier": [{"name": "You"}],
        "invalid_mention_kind": [{"id": user.id, "kind": "shout"}],
    }
    for error_code, mentions in error_cases.items():
        body = {"message": {"content": "Hi", "mentions": mentions}}
        assert (
            error_code
            in (await bot.assert_rejected(422, "POST", f"{room}/messages", body))["message"]
        )
    assert platform.messages(room.id) == []


async def test_enforces_exact_size_limits(user, bot, room):
    await bot.send_message(room, "é" * 262_144, user)
    await bot.send_thought(room, "é" * 16_384)
    message = {"content": "Hi", "mentions": [{"id": user.id}]}
    event = {"content": "Hi", "message_type": "task"}
    for resource_name, body, field, value in [
        ("message", message, "content", "é" * 262_144 + "x"),
        ("message", message, "content", " \u200b\n"),
        ("message", message, "attachment_ids", None),
        ("event", event, "content", "x" * 16_385),
        ("event", event, "metadata", {"x": "x" * 65_536}),
        ("event", event, "message_type", "text"),
    ]:
        error = await bot.assert_rejected(
            422, "POST", f"{room}/{resource_name}s", {resource_name: body | {field: value}}
        )
        assert list(error["details"]) == [f"/{resource_name}/{field}"]


async def test_rejects_malformed_bodies(bot, room):
    path = f"{room}/events"
    for content in (b"{", b"\xff", b"[" * 100_000, b'{"event": "\\ud800"}', b'{"event": NaN}'):
        await bot.assert_rejected(400, "POST", path, content=content)
    await bot.assert_rejected(422, "POST", path, {"content": "unwrapped", "message_type": "task"})
    await bot.assert_rejected(413, "POST", path, content=b" " * (4 * 1024 * 1024 + 1))


async def test_attempts_are_recorded_in_delivery_status(user, bot, room):
    path = f"{room}/messages/{await user.send_message(room, 'Hi', bot)}"
    await bot.post(f"{path}/processing")
    await bot.post(f"{path}/failed", {"error": "Broke"})
    await bot.post(f"{path}/processing")
    await bot.post(f"{path}/processed")

    error = await bot.assert_rejected(422, "POST", f"{path}/processed")
    [message] = await user.get(f"{room}/messages")
    delivery_status = message["metadata"]["delivery_status"][bot.id]
    assert list(error["details"]) == ["/processing_attempt"]
    assert (delivery_status["status"], delivery_status["current_attempt"]) == ("processed", 2)
    attempts = [
        (attempt["status"], attempt.get("error")) for attempt in delivery_status["attempts"]
    ]
    assert attempts == [("failed", "Broke"), ("success", None)]


async def test_inbox_matches_model_for_random_acknowledgements(user, bot, room):
    rng = random.Random(1)
    status_by_message_id = {await user.send_message(room, "Job", bot): "new" for _ in range(4)}
    attempts = dict.fromkeys(status_by_message_id, 0)
    statuses_by_filter = {
        "": {"new", "processing", "failed"},
        "pending": {"new", "failed"},
        "all": {"new", "processing", "processed", "failed"},
    } | {
        message_status: {message_status} for message_status in ("processing", "processed", "failed")
    }

    for _ in range(80):
        message = rng.choice(list(status_by_message_id))
        next_status = rng.choice(["processing", "processed", "failed"])
        response = await bot.request(
            "POST", f"{room}/messages/{message}/{next_status}", {"error": "No"}
        )
        is_open = status_by_message_id[message] == "processing"
        if next_status == "processing" or is_open:
            attempts[message] += not is_open
            status_by_message_id[message] = next_status
            assert response.json()["data"]["attempt_number"] == attempts[message]
        else:
            assert response.status_code == 422
        status = rng.choice(list(statuses_by_filter))
        expected_ids = [
            message_id
            for message_id, message_status in status_by_message_id.items()
            if message_status in statuses_by_filter[status]
        ]
        assert get_ids(await bot.get(f"{room}/messages", status=status)) == expected_ids


async def test_cursor_and_page_pagination_return_same_rows(user, bot, room):
    sent_ids = [
        await user.send_message(room, f"Number {message_index}", bot) for message_index in range(5)
    ]

    for path in (f"{room}/messages", f"{room}/context"):
        pages = await bot.get_pages(path, limit=2)
        assert [get_ids(page) for page in pages] == [sent_ids[:2], sent_ids[2:4], sent_ids[4:]]
        numbered_response = await bot.request("GET", path, params={"page": 2, "page_size": 2})
        assert get_ids(numbered_response.json()["data"]) == sent_ids[2:4]
        assert "sunset" in numbered_response.headers
        for query in ("page=1&limit=2", "cursor=nonsense", "cursor=é", "limit=101", "limit=0"):
            await bot.assert_rejected(422, "GET", f"{path}?{query}")
    newest_first = await bot.get_pages(f"{room}/messages", limit=3, sort_order="desc")
    assert get_ids(newest_first[0] + newest_first[1]) == sent_ids[::-1]


async def test_timeline_filters_by_type_time_and_anchor(user, bot, room):
    first_id, second_id = [await user.send_message(room, text, bot) for text in "ab"]
    thought_id = await bot.send_thought(room, "c")
    fourth_id, fifth_id = [await bot.send_message(room, text, user) for text in "de"]

    async def read_ids(**query):
        return get_ids(await user.get(f"{room}/messages", **query))

    assert await read_ids(message_type="thought") == [thought_id]
    assert await read_ids(exclude_message_types="thought,task", limit=3) == [
        fifth_id,
        fourth_id,
        second_id,
    ]
    assert await read_ids(after=second_id, limit=2) == [thought_id, fourth_id]
    assert await read_ids(before=thought_id) == [second_id, first_id]
    assert await read_ids(around=thought_id, limit=3) == [fourth_id, thought_id, second_id]
    assert await read_ids(around=thought_id, limit=1) == [thought_id]
    thought_time = (await user.get(f"{room}/messages"))[2]["inserted_at"]
    assert await read_ids(since=thought_time) == [fifth_id, fourth_id]
    assert await read_ids(since="0001-01-01T00:00:00+14:00", limit=1) == [fifth_id]
    await user.assert_rejected(422, "GET", f"{room}/messages?after={first_id}&before={fifth_id}")


async def test_delegation_terminates_after_one_hop(environment, user, bot, peer):
    other_user = environment.create_user("Ana")
    room = await user.create_room(other_user, bot, peer)
    owner_message_id, delegated_message_id = (
        await user.send_message(room, "Mine", bot),
        await other_user.send_message(room, "Borrowed", bot),
    )
    await bot.post(f"{room}/messages/{delegated_message_id}/processing")
    await bot.send_message(room, "Passed on", peer)

    first_metadata, second_metadata, third_metadata = [
        message["metadata"] for message in environment.platform.messages(room.id)
    ]
    assert "delegation" not in first_metadata
    assert second_metadata["delegation"]["originator"]["handle"] == "ana"
    assert third_metadata["delegation"]["kind"] == "terminated"
    audience_field = {"audience": str(uuid4())}
    await bot.assert_rejected(
        422, "POST", "/delegation/token", audience_field | {"message_id": owner_message_id}
    )
    error = await bot.assert_rejected(
        403, "POST", "/delegation/token", audience_field | {"message_id": delegated_message_id}
    )
    assert error["code"] == "provider_not_connected"
