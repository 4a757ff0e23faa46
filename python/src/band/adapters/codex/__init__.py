"""Adapter for OpenAI Codex, using the Codex app-server."""

from band.errors import require_extra

with require_extra("codex"):
    from band.adapters.codex.adapter import CodexAdapter
    from band.adapters.codex.config import CodexAdapterConfig

__all__ = ["CodexAdapter", "CodexAdapterConfig"]
