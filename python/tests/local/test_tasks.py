async def test_status_is_tracked_per_assignee(user, bot, peer, room):
    socket = await user.connect(f"room_tasks:{room.id}")
    created_task = await bot.post(f"{room}/tasks", {"subject": "Write"})
    path = f"{room}/tasks/1"
    assert created_task["assignments"] == []

    await bot.post(path, {"status": "completed"})
    task = await peer.post(path, {"status": "in_progress", "active_form": "Editing"})
    assert [assignment["status"] for assignment in task["assignments"]] == [
        "completed",
        "in_progress",
    ]
    assert (task["overall_status"], task["completed_at"]) == ("in_progress", None)
    task = await peer.post(path, {"status": "completed", "comment": "Done", "state": "archived"})
    assert task["overall_status"] == "completed" and task["started_at"] < task["completed_at"]

    event_names = [entry["event"] for entry in await bot.get(f"{path}/history")]
    assert event_names == ["created", *["status_changed"] * 3, "commented", "archived"]
    assert await socket.drain_events() == ["task_created", *["task_updated"] * 3]


async def test_only_active_task_accepts_updates(bot, room):
    await bot.post(f"{room}/tasks", {"subject": "Old"})
    new_task = await bot.post(f"{room}/tasks", {"subject": "New", "supersedes_id": "1"})
    assert (await bot.get(f"{room}/tasks/1"))["superseded_by_id"] == new_task["id"]
    for body in ({"status": "completed"}, {"state": "active"}, {}):
        await bot.assert_rejected(422, "POST", f"{room}/tasks/1", body)

    await bot.post(f"{room}/tasks/{new_task['id']}", {"state": "archived"})
    assert await bot.get(f"{room}/tasks") == []
    await bot.post(f"{room}/tasks/2", {"state": "active", "subject": "Newer"})
    pages = await bot.get_pages(f"{room}/tasks", state="all", limit=1)
    assert [task["subject"] for [task] in pages] == ["Old", "Newer"]
    await bot.assert_rejected(404, "GET", f"{room}/tasks/{'9' * 30}")


async def test_embedded_history_is_truncated_to_latest_100_entries(bot, room):
    await bot.post(f"{room}/tasks", {"subject": "Talk"})
    for update_index in range(100):
        await bot.post(f"{room}/tasks/1", {"comment": str(update_index)})
    task = await bot.get(f"{room}/tasks/1", include="history")
    assert task["history_truncated"]
    assert [entry["payload"]["text"] for entry in task["history"]] == list(map(str, range(100)))


async def test_board_update_changes_only_provided_fields(user, bot, peer, room):
    assert (await bot.get(f"{room}/board"))["goal_title"] is None
    await bot.request_data("PUT", f"{room}/board", {"goal_title": "Ship"})
    await peer.request_data("PUT", f"{room}/board", {"goal_summary": "Soon"})

    board = await user.get(f"{room}/board", include="history")
    assert (board["goal_title"], board["goal_summary"]) == ("Ship", "Soon")
    assert (board["created_by"]["id"], board["updated_by"]["id"]) == (bot.id, peer.id)
    assert board["history"][1]["payload"] == {"goal_summary": {"from": None, "to": "Soon"}}
