"""Convert room history for a Claude Code session."""

from band.engines.backend.history import SessionHistoryConverter


class ClaudeSDKHistoryConverter(SessionHistoryConverter):
    """Returns the session ID to resume, and the history text for a new session."""

    RESUME_KEY = "claude_sdk_session_id"
