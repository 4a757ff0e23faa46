"""Convert room history for an OpenCode session."""

from band.engines.backend.history import SessionHistoryConverter


class OpencodeHistoryConverter(SessionHistoryConverter):
    """Returns the session ID to resume, and the history text for a new session."""

    RESUME_KEY = "opencode_session_id"
