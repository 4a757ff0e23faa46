"""Fuzz every route with malformed input, and check that no response is a 5xx."""

import random

from band.local.api import ROUTES

BODY_FIELD_NAMES = """content mentions message_type metadata attachment_ids error working activity
    title task_id participant_id role name description handle message action request_id contact_id
    subject detail supersedes_id status state comment goal_title system type segment thought scope
    subject_id message_id audience"""
QUERY_PARAMETER_NAMES = """cursor limit page page_size status state include since after around
    message_types not_in_chat content_query scope memory_scope sent_status sort_order name"""
ENVELOPE_KEYS = ["chat", "message", "event", "participant", "memory", "agent"]
STRING_VALUES = ["", "1", "9" * 40, "-1", "\0", "all", "é²", "'\"%", "AQAAAAAAAAAB", "you/peer-two"]
FUZZ_VALUES = [*STRING_VALUES, None, True, 1e308, 10**30, [], [{}], [None], {}, {"kind": []}]


async def test_no_route_returns_5xx_for_malformed_input(user, bot, peer, room):
    rng = random.Random(1)
    message = await user.send_message(room, "Hello", bot)
    await bot.post(f"{room}/tasks", {"subject": "First"})

    status_codes = set()
    for route in ROUTES:
        client = bot if route.path.startswith("/api/v1/agent") else user
        path_template = "/" + route.path.split("/", 4)[4]
        for _ in range(8):
            resource_id = rng.choice([message, peer.id, "1", "%00"])
            path = path_template.format(chat_id=room.id, id=resource_id, execution_id=resource_id)
            query = {
                rng.choice(QUERY_PARAMETER_NAMES.split()): rng.choice(STRING_VALUES)
                for _ in range(3)
            }
            body_fields = {
                name: rng.choice(FUZZ_VALUES) for name in rng.sample(BODY_FIELD_NAMES.split(), 12)
            }
            body = body_fields | dict.fromkeys(ENVELOPE_KEYS, body_fields)
            response = await client.request(route.method, path, body, params=query)
            assert response.status_code < 500, (route.method, path, query, body_fields)
            status_codes.add(response.status_code)
    assert {200, 422} <= status_codes
