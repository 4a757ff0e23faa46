"""Resolves an agent's credentials and platform URLs from arguments, a file or the environment."""

from band.config.agent_file import AgentEntry, load_agent_config, load_agent_entry
from band.config.connection import PlatformConnection, resolve_connection
from band.config.urls import PlatformSettings, resolve_urls

__all__ = [
    "AgentEntry",
    "PlatformConnection",
    "PlatformSettings",
    "load_agent_config",
    "load_agent_entry",
    "resolve_connection",
    "resolve_urls",
]
