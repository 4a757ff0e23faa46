# Texts that the ACP server and the A2A bridges send to a peer or a room.

# A replayed session is split at these tags, so they never change.
editor_context_start: "<editor-context>"
editor_context_end: "</editor-context>"
editor_directory: "Working directory: {cwd}"
editor_servers: "The editor's MCP servers: {servers}"
editor_previous_conversation: "This conversation continues an earlier one:\n{transcript}"
editor_user: User
editor_title: "Editor session in {folder}"
editor_resource: "Contents of {uri}:\n{text}"
editor_link: "[{name}]({uri})"

gateway_title: "A2A conversation with {peer}"

a2a_state: "Remote task: {state}"
a2a_context: Started a conversation with the remote agent.
a2a_input_required: The remote agent needs more input.
a2a_no_text: The remote agent finished without a result.
a2a_ended: "The remote agent's task ended as {state}."
a2a_unreachable: "The remote agent cannot be reached ({reason})."
a2a_call_failed: "The call to the remote agent failed: {reason}"
