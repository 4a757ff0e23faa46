# What a client of the MCP server reads, where no token says which room it is in.
mcp_room_argument: The id of the room to act in.
mcp_room_required: "room_id must be the id of a room. Yours include: {rooms}"
mcp_room_entry: "{id} ({title})"
mcp_no_rooms: none yet
