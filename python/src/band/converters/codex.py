"""Convert room history for a Codex thread."""

from band.engines.backend.history import SessionHistoryConverter


class CodexHistoryConverter(SessionHistoryConverter):
    """Returns the session ID to resume, and the history text for a new session."""

    RESUME_KEY = "codex_thread_id"
