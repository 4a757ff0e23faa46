from uuid import uuid4

import pytest

from band.errors import BandConfigError
from band.local import LocalPlatform


async def test_registered_agent_authenticates_with_its_key(environment, user):
    body = {"agent": {"name": "Code Reviewer", "description": "Reads diffs"}}
    first_registration, second_registration = [
        await user.post("/agents/register", body) for _ in range(2)
    ]
    api_key = first_registration["credentials"]["api_key"]
    response = await environment.http.get(
        f"{environment.platform.rest_url}/api/v1/agent/me", headers={"x-api-key": api_key}
    )

    profile = response.json()["data"]
    assert api_key.startswith("band_local_a_") and user.key.startswith("band_local_u_")
    assert (profile["handle"], profile["owner_uuid"]) == ("you/code-reviewer", user.id)
    assert profile["feature_flags"] == {"ff_file_transfer": True, "ff_room_tasks": True}
    assert second_registration["agent"]["handle"] == "you/code-reviewer-2"
    assert len(await user.get("/agents", name="review")) == 2
    assert await user.get("/agents", name="writer") == []
    assert user.key not in repr(environment.platform.user)


async def test_each_api_rejects_the_other_key_type(user, bot):
    await bot.assert_rejected(401, "GET", "/me", headers={"x-api-key": "wrong"})
    await bot.assert_rejected(403, "GET", "/me", headers={"x-api-key": user.key})
    await user.assert_rejected(403, "GET", "/profile", headers={"x-api-key": bot.key})
    bearer_headers = {"x-api-key": "", "authorization": f"Bearer {user.key}"}
    assert (await user.request_data("GET", "/profile", headers=bearer_headers))["handle"] == "you"


async def test_rejects_foreign_host_and_origin(platform, user):
    await user.assert_rejected(403, "GET", "/profile", headers={"host": "rebound.example"})
    await user.assert_rejected(403, "GET", "/profile", headers={"origin": "http://localhost:1"})
    await user.request_data("GET", "/profile", headers={"origin": platform.rest_url})


async def test_agent_peers_are_limited_to_its_owner_and_sibling_agents(
    environment, user, bot, peer
):
    other_user = environment.create_user("Ana")
    foreign_agent = environment.create_agent("Stranger", owner=other_user)
    room = await bot.create_room(peer)

    assert [entry["handle"] for entry in await bot.get("/peers")] == ["you", "you/peer-two"]
    assert [entry["id"] for entry in await bot.get("/peers", not_in_chat=room.id)] == [user.id]
    assert [entry["id"] for entry in await user.get("/peers", type="User")] == [other_user.id]
    for status, account_id in ((403, foreign_agent.id), (404, str(uuid4())), (422, peer.id)):
        body = {"participant": {"participant_id": account_id}}
        await bot.assert_rejected(status, "POST", f"{room}/participants", body)


async def test_deleting_agent_with_history_requires_force(environment, user, bot, room):
    await bot.send_message(room, "Hello", user)
    socket = await bot.connect()

    await environment.create_user("Ana").assert_rejected(404, "DELETE", f"/agents/{bot.id}")
    await user.assert_rejected(422, "DELETE", f"/agents/{bot.id}")
    deleted_agent = await user.request_data("DELETE", f"/agents/{bot.id}?force=true")

    assert deleted_agent["executions_deleted"] == 1
    await socket.connection.wait_closed()
    await bot.assert_rejected(401, "GET", "/me")
    assert (await user.get(f"{room}/messages"))[0]["sender_name"] == "Bot"


async def test_disabled_feature_is_reported_and_its_routes_return_404(start_platform):
    environment = await start_platform(features={"ff_room_tasks": False, "ff_file_transfer": False})
    bot = environment.create_agent("Bot")
    room = await bot.create_room()

    assert not any((await bot.get("/me"))["feature_flags"].values())
    await bot.assert_rejected(404, "GET", f"{room}/tasks")
    await bot.assert_rejected(404, "PUT", f"{room}/files", content=b"x")
    with pytest.raises(BandConfigError, match="Unknown feature tasks"):
        LocalPlatform(features={"tasks": False})
