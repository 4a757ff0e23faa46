"""Validate responses against Band's published OpenAPI file, at the path `BAND_OPENAPI_FILE`."""

import json
import os
import re
from pathlib import Path
from uuid import uuid4

import pytest
from jsonschema import Draft202012Validator

UNSUPPORTED_OPERATIONS = r"\w+ /api/v1/me/(contacts|memories).*|PUT /api/v1/me/profile"


class ResponseValidator:
    """Validates each response against the schema of its operation."""

    def __init__(self, document):
        self.schemas = document["components"]["schemas"]
        self.operations = {
            f"{method.upper()} {path}": operation
            for path, operation_by_method in document["paths"].items()
            for method, operation in operation_by_method.items()
        }
        self.successful_operations = set()
        self.error_statuses = set()

    def inline_refs(self, schema):
        """Inline each `$ref`. The schema names contain unescaped slashes, which break resolvers."""
        if isinstance(schema, list):
            return [self.inline_refs(subschema) for subschema in schema]
        if not isinstance(schema, dict):
            return schema
        if "$ref" in schema:
            return self.inline_refs(
                self.schemas[schema["$ref"].removeprefix("#/components/schemas/")]
            )
        return {name: self.inline_refs(value) for name, value in schema.items()}

    async def validate_response(self, response):
        await response.aread()
        request_line = f"{response.request.method} {response.request.url.path}"
        [name] = [
            name
            for name in self.operations
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", name), request_line)
        ]
        response_spec = self.operations[name]["responses"][str(response.status_code)]
        schema = self.inline_refs(response_spec["content"]["application/json"]["schema"])
        format_checker = Draft202012Validator.FORMAT_CHECKER
        Draft202012Validator(schema, format_checker=format_checker).validate(response.json())
        if response.is_success:
            self.successful_operations.add(name)
        else:
            self.error_statuses.add(response.status_code)


@pytest.fixture
def validator(environment):
    validator = ResponseValidator(json.loads(Path(os.environ["BAND_OPENAPI_FILE"]).read_text()))
    environment.http.event_hooks = {"response": [validator.validate_response]}
    return validator


async def test_success_responses_match_openapi_schema(validator, user, bot, peer):
    await call_account_routes(user, bot)
    await call_room_routes(user, bot, peer)
    room = await user.create_room(bot)
    await call_message_routes(user, bot, room)
    await call_task_routes(bot, room)
    await call_contact_routes(bot, peer)
    await call_memory_routes(user, bot)

    served_operations = {
        operation
        for operation in validator.operations
        if not re.fullmatch(UNSUPPORTED_OPERATIONS, operation)
    }
    assert validator.successful_operations == served_operations
    assert len(served_operations) == 48


async def test_error_responses_match_openapi_schema(validator, user, bot):
    await bot.assert_rejected(400, "POST", "/contacts/remove", {})
    await bot.assert_rejected(401, "GET", "/me", headers={"x-api-key": "wrong"})
    await bot.assert_rejected(403, "GET", "/me", headers={"x-api-key": user.key})
    await bot.assert_rejected(404, "GET", f"/chats/{uuid4()}")
    await bot.assert_rejected(409, "POST", "/contacts/add", {"handle": bot.handle})
    await bot.assert_rejected(422, "POST", "/chats", {})
    assert validator.error_statuses == {400, 401, 403, 404, 409, 422}


async def call_account_routes(user, bot):
    await user.get("/profile")
    registration = await user.post(
        "/agents/register", {"agent": {"name": "New", "description": "New"}}
    )
    await user.get("/agents")
    await user.request_data("DELETE", f"/agents/{registration['agent']['id']}")
    await bot.get("/me")


async def call_room_routes(user, bot, peer):
    for client in (user, bot):
        room = await client.create_room(peer)
        for path in ("/peers", "/chats", f"{room}", f"{room}/participants"):
            await client.get(path)
        await client.request_data("DELETE", f"{room}/participants/{peer.id}")
    await bot.request_data("PATCH", f"{room}", {"chat": {"title": "Renamed"}})


async def call_message_routes(user, bot, room):
    message = f"{room}/messages/{await user.send_message(room, 'Hello', bot)}"
    await bot.get(f"{room}/messages/next")
    for delivery_status in ("processing", "failed", "processing", "processed"):
        await bot.post(f"{message}/{delivery_status}", {"error": "Broke"})
    await bot.post(f"{room}/activity", {"working": True})
    await bot.send_thought(room, "Hmm")
    await bot.send_message(room, "Hi", user)
    for pagination_query in ({"limit": 1}, {"page": 1}):
        await bot.get(f"{room}/messages", status="all", **pagination_query)
        await bot.get(f"{room}/context", **pagination_query)
        await user.get(f"{room}/messages", **pagination_query)


async def call_task_routes(bot, room):
    await bot.post(f"{room}/tasks", {"subject": "Old"})
    await bot.post(f"{room}/tasks/1", {"status": "blocked", "comment": "Stuck", "detail": "More"})
    await bot.post(f"{room}/tasks", {"subject": "New", "supersedes_id": "1"})
    await bot.get(f"{room}/tasks", state="all")
    await bot.get(f"{room}/tasks/1", include="history")
    await bot.get(f"{room}/tasks/1/history")
    await bot.get(f"{room}/board")
    await bot.request_data("PUT", f"{room}/board", {"goal_title": "Ship"})
    await bot.get(f"{room}/board", include="history")


async def call_contact_routes(bot, peer):
    await bot.post("/contacts/add", {"handle": peer.handle})
    for client in (bot, peer):
        await client.get("/contacts/requests")
    await peer.post("/contacts/requests/respond", {"action": "approve", "handle": bot.handle})
    await bot.get("/contacts")
    await bot.post("/contacts/remove", {"handle": peer.handle})


async def call_memory_routes(user, bot):
    base_fields = {
        "system": "working",
        "type": "episodic",
        "segment": "user",
        "subject_id": user.id,
    }
    memory = await bot.post(
        "/memories", {"memory": base_fields | {"content": "Tea", "thought": "Said"}}
    )
    await bot.get("/memories")
    await bot.get(f"/memories/{memory['id']}")
    for action in ("supersede", "archive"):
        await bot.post(f"/memories/{memory['id']}/{action}")
