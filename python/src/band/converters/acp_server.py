"""Extract the state of ACP editor sessions from room history."""

from dataclasses import dataclass, field
from typing import Any

from band.converters.a2a import iterate_task_metadata


@dataclass
class ACPSessionState:
    """Maps each session id to its room id, working directory and MCP servers."""

    session_to_room: dict[str, str] = field(default_factory=dict)
    session_cwd: dict[str, str] = field(default_factory=dict)
    session_mcp_servers: dict[str, list[Any]] = field(default_factory=dict)


class ACPServerHistoryConverter:
    def convert(self, raw: list[dict[str, Any]]) -> ACPSessionState:
        session_state = ACPSessionState()
        for metadata in iterate_task_metadata(raw, "acp_session_id", "acp_room_id"):
            session_id = metadata["acp_session_id"]
            session_state.session_to_room[session_id] = metadata["acp_room_id"]
            session_state.session_cwd[session_id] = metadata.get("acp_cwd", ".")
            session_state.session_mcp_servers[session_id] = metadata.get("acp_mcp_servers", [])
        return session_state
