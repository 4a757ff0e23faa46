"""Test and benchmark helpers that call every tool once and start MCP servers with all tools."""

import sys
from pathlib import Path

from band import Capability

STDIO_SERVERS = {
    "python": [
        str(Path(sys.executable).with_name("band")),
        "mcp",
        *(f"--capability={capability.value}" for capability in Capability),
    ],
    "typescript": ["node", str(Path(__file__).with_name("server.mjs")), "stdio"],
}
MEMORY_KIND = {"system": "long_term", "type": "semantic", "segment": "user", "scope": "agent"}


async def call_all_tools(call_tool, text, peer, applicant):
    """Call every tool through `call_tool(tool, **arguments)`, which returns the parsed result.

    The agent must be a room admin. `peer` is the handle of an agent outside the room, and
    `applicant` is the handle of one with a pending contact request.
    """
    await call_tool("send_event", content=text, message_type="thought")
    await call_tool("send_message", content=text, mentions=["you"])
    await call_tool("lookup_peers")
    await call_tool("add_participant", name=peer)
    assert peer in str(await call_tool("get_participants"))
    await call_tool("remove_participant", name=peer)
    await call_tool("create_chatroom")

    await call_tool("add_contact", handle=peer)
    await call_tool("list_contact_requests")
    await call_tool("respond_contact_request", action="approve", handle=applicant)
    assert (await call_tool("list_contacts"))["data"]
    await call_tool("remove_contact", handle=applicant)

    for tool_name in "supersede_memory", "archive_memory":
        stored_memory = await call_tool(
            "store_memory", content=text, thought="Said so", **MEMORY_KIND
        )
        assert stored_memory["id"] in str(await call_tool("list_memories"))
        await call_tool("get_memory", memory_id=stored_memory["id"])
        await call_tool(tool_name, memory_id=stored_memory["id"])

    send_result = await call_tool(
        "send_room_file", content=text, filename="note.txt", mentions=["you"]
    )
    await call_tool("list_room_files")
    assert (await call_tool("read_room_file", file_id=send_result["attachment"]["id"]))[
        "text"
    ] == text

    await call_tool("set_board", goal_title="Try everything", goal_summary=text)
    await call_tool("get_board")
    task = await call_tool("create_task", subject="Report back", detail=text)
    await call_tool("update_task", id=task["id"], status="completed")
    await call_tool("get_task", id=task["id"])
    await call_tool("list_tasks")
    await call_tool("get_task_history", id=task["id"])
    await call_tool("no_reply")
