# Texts for a model when a tool fails, or has something to explain.
unknown_tool: "Unknown tool: {name}"
tool_failed: "Error executing {name}: {reason}"
tool_crashed: it raised {error}; the details are in the agent's log
reserved_metadata: The metadata key {key} is reserved. Use another.
capability_not_served: This platform does not serve the {capability} tools.
turn_cancelled: This turn was cancelled.
no_turn: Tools can be called only during a turn.

mention_required: "Mention at least one participant other than yourself. Available handles: {handles}"
mention_unknown: "Nobody here is called {name}. Mention a participant, or call band_add_participant first. Available handles: {handles}"
name_ambiguous: "{name} could be any of {candidates}. Use one of these."
participant_unknown: "Nobody here is called {name}. Available handles: {handles}"
peer_unknown: No peer is called {name}. Call band_lookup_peers to see who can be added.
no_handles: (none)
message_too_long: The message is {size} bytes and the limit is {limit}. Shorten it, or send it in parts.

file_unknown: This room has no file {id}, or it has expired. Call band_list_room_files.
file_not_readable: Not shown. Only text up to {text_limit} bytes and images up to {image_limit} bytes can be read.
file_not_utf8: The file is not valid UTF-8; bytes that could not be read were replaced.
file_caption: "Shared a file: {name}"
organization_scope: This agent belongs to no organization. Use scope "agent".

platform_rejected: "{message} (HTTP {status})"
outcome_not_known: The platform did not confirm this call, so it may or may not have happened. Check before repeating it.
