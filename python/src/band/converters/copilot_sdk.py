"""Convert room history for a Copilot SDK session."""

from band.engines.backend.history import SessionHistoryConverter


class CopilotSDKHistoryConverter(SessionHistoryConverter):
    """Returns the session ID to resume, and the history text for a new session."""

    RESUME_KEY = "copilot_session_id"
