# Texts for a client of an MCP server whose owner finds each room's tools.
mcp_room_unknown: room_id must be the id of a room that this server is serving.
mcp_room_context: "You are in room {id}. Pass that as room_id to any tool that takes one."
