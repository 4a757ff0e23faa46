BASE_FIELDS = {"system": "long_term", "type": "semantic", "segment": "user", "thought": "Useful"}


async def store_memory(agent, content, **fields):
    return await agent.post("/memories", {"memory": BASE_FIELDS | {"content": content} | fields})


async def list_memory_contents(agent, **query):
    return [memory["content"] for memory in await agent.get("/memories", **query)]


async def test_scope_controls_memory_visibility(user, bot, peer):
    agent_memory = await store_memory(bot, "Private")
    subject_memory = await store_memory(bot, "About you", subject_id=user.id)
    await store_memory(bot, "Shared", scope="organization")

    assert (agent_memory["scope"], subject_memory["scope"]) == ("agent", "subject")
    assert await list_memory_contents(bot) == ["Shared", "About you", "Private"]
    assert await list_memory_contents(peer) == []
    for scope in ("", "all", "agent", "subject"):
        assert await list_memory_contents(peer, memory_scope="org", scope=scope) == ["Shared"]
    subject_fields = {"scope": "subject", "subject_id": user.id}
    assert await list_memory_contents(peer, memory_scope="org", **subject_fields) == ["About you"]
    await peer.assert_rejected(404, "GET", f"/memories/{agent_memory['id']}")
    await peer.assert_rejected(403, "POST", f"/memories/{subject_memory['id']}/archive")


async def test_inactive_memories_require_status_filter(bot):
    for action in ("supersede", "archive"):
        await bot.post(f"/memories/{(await store_memory(bot, action))['id']}/{action}")
    assert await list_memory_contents(bot) == []
    assert await list_memory_contents(bot, status="superseded") == ["supersede"]
    assert await list_memory_contents(bot, status="all") == ["archive", "supersede"]


async def test_search_matches_terms_and_ignores_operators(bot):
    await store_memory(bot, "Likes green tea")
    await store_memory(bot, "Drinks coffee")
    assert await list_memory_contents(bot, content_query="TEA like") == ["Likes green tea"]
    for query in ("tea OR coffee", '"', "content:*"):
        assert await list_memory_contents(bot, content_query=query) == []


async def test_rejects_inconsistent_memory_fields(bot):
    for invalid_fields in ({"type": "iconic"}, {"system": "sensory"}, {"scope": "subject"}):
        await bot.assert_rejected(
            422, "POST", "/memories", {"memory": BASE_FIELDS | {"content": "x"} | invalid_fields}
        )
