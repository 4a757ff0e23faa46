// Generated from schema/ by `make codegen`. Do not edit.

/** The longest message, in UTF-8. */
export const MAX_MESSAGE_BYTES = 524288;

/** The longest event content, in code points. */
export const MAX_EVENT_CHARACTERS = 16384;

/** The largest event metadata, as compact JSON. */
export const MAX_EVENT_METADATA_BYTES = 65536;

/** The largest text file that a tool call sends, in UTF-8. */
export const MAX_TEXT_FILE_BYTES = 1000000;

/** The largest text file that is shown to a model. */
export const MAX_INLINE_TEXT_BYTES = 16384;

/** The largest image that is shown to a model. */
export const MAX_INLINE_IMAGE_BYTES = 5242880;

/** The image types that are shown to a model. */
export const INLINE_IMAGE_TYPES: ReadonlySet<string> = new Set([
  "image/jpeg",
  "image/png",
  "image/gif",
  "image/webp",
]);

/** How deep lists and objects may nest in one tool argument. */
export const MAX_ARGUMENT_DEPTH = 32;

/** Event metadata keys that hold an adapter's resume state; a model may not write them. */
export const RESUME_KEYS: ReadonlySet<string> = new Set([
  "claude_sdk_session_id",
  "claude_session_id",
  "copilot_session_id",
  "codex_thread_id",
  "codex_room_id",
  "codex_created_at",
  "opencode_session_id",
  "opencode_room_id",
  "opencode_created_at",
  "opencode_mcp_server_name",
  "letta_agent_id",
  "letta_conversation_id",
  "letta_room_id",
  "letta_created_at",
  "a2a_context_id",
  "a2a_task_id",
  "a2a_task_state",
  "gateway_context_id",
  "gateway_room_id",
  "gateway_task_id",
  "gateway_peer_id",
  "gateway_peer_slug",
  "acp_client_session_id",
  "acp_client_room_id",
  "acp_session_id",
  "acp_room_id",
  "acp_cwd",
  "acp_mcp_servers",
  "slack_app_slug",
  "slack_channel_id",
  "slack_thread_ts",
  "slack_user_id",
  "slack_room_id",
  "crewai_flow",
]);

/** Stored as a failed attempt's error, and compared on resume. Never reword it. */
export const ATTEMPT_INTERRUPTED = "interrupted: the agent's process ended during this attempt";

/** Stored as a failed attempt's error, and compared on resume. Never reword it. */
export const ATTEMPT_PAUSED = "paused: the agent shut down during this attempt";

/** The prefix by which other agents recognise a question. Never reword it. */
export const QUESTION_MARKER = "[question]";

/** The prefix by which other agents recognise a notice. Never reword it. */
export const NOTICE_MARKER = "[notice]";

/** How every key of the local platform starts. */
export const LOCAL_KEY_PREFIX = "band_local_";

/** The origin of the hosted service. */
export const HOSTED_REST_URL = "https://app.band.ai";
