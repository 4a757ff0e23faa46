"""Converts room history for a Letta agent."""

from band.engines.backend.history import SessionHistoryConverter


class LettaHistoryConverter(SessionHistoryConverter):
    """Returns the ID of the Letta agent to resume and the history text for a new agent."""

    RESUME_KEY = "letta_agent_id"
