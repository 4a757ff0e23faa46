import pytest

RESPOND_PATH = "/contacts/requests/respond"


@pytest.fixture
def foreign_agent(environment):
    return environment.create_agent("Stranger", owner=environment.create_user("Ana"))


async def test_approved_request_creates_mutual_contact_until_removal(bot, foreign_agent):
    sender_socket = await bot.connect(f"agent_contacts:{bot.id}")
    recipient_socket = await foreign_agent.connect(f"agent_contacts:{foreign_agent.id}")
    await bot.post("/contacts/add", {"handle": "@Ana/stranger", "message": "Hello"})
    [request] = (await foreign_agent.get("/contacts/requests"))["received"]
    assert (request["from_handle"], request["message"]) == ("you/bot", "Hello")

    await bot.assert_rejected(
        404, "POST", RESPOND_PATH, {"action": "approve", "request_id": request["id"]}
    )
    await foreign_agent.post(RESPOND_PATH, {"action": "approve", "request_id": request["id"]})
    assert (await bot.get("/peers"))[-1]["source"] == "contact"
    await bot.create_room(foreign_agent)

    [contact] = await bot.get("/contacts")
    await bot.post("/contacts/remove", {"contact_id": contact["id"]})
    assert await foreign_agent.get("/contacts") == []
    shared_events = ["contact_request_updated", "contact_added", "contact_removed"]
    assert await sender_socket.drain_events() == shared_events
    assert await recipient_socket.drain_events() == ["contact_request_received", *shared_events]


async def test_reciprocal_request_approves_pending_request(bot, foreign_agent):
    await bot.post("/contacts/add", {"handle": foreign_agent.handle})
    assert (await foreign_agent.post("/contacts/add", {"handle": bot.handle}))[
        "status"
    ] == "approved"
    await bot.assert_rejected(409, "POST", "/contacts/add", {"handle": foreign_agent.handle})


async def test_request_can_be_resolved_only_once(bot, foreign_agent):
    await bot.post("/contacts/add", {"handle": foreign_agent.handle})
    await bot.assert_rejected(409, "POST", "/contacts/add", {"handle": foreign_agent.handle})
    await bot.post(RESPOND_PATH, {"action": "cancel", "handle": foreign_agent.handle})
    await foreign_agent.assert_rejected(
        409, "POST", RESPOND_PATH, {"action": "reject", "handle": bot.handle}
    )

    assert (await bot.get("/contacts/requests"))["sent"] == []
    [sent_request] = (await bot.get("/contacts/requests", sent_status="all"))["sent"]
    assert sent_request["status"] == "cancelled"


async def test_invalid_handles_return_distinct_statuses(bot):
    for status, handle in ((400, "two words"), (400, None), (404, "nobody"), (409, bot.handle)):
        await bot.assert_rejected(status, "POST", "/contacts/add", {"handle": handle})
