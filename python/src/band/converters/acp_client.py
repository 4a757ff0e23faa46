"""Convert room history for an ACP agent's session."""

from band.engines.backend.history import SessionHistoryConverter


class ACPClientHistoryConverter(SessionHistoryConverter):
    """Returns the session ID to resume, and the history text for a new session."""

    RESUME_KEY = "acp_client_session_id"
