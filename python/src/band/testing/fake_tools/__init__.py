"""`AgentTools` backed by an in-memory platform, for unit tests that need no server."""

from band.testing.fake_tools.tools import FakeAgentTools

__all__ = ["FakeAgentTools"]
