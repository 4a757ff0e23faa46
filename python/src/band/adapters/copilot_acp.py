"""Adapter for GitHub Copilot CLI over ACP."""

from collections.abc import Mapping

from band.adapters.acp_client.adapter import ACPAdapter
from band.adapters.acp_client.config import ACPClientAdapterConfig, Command
from band.adapters.acp_client.copilot import CopilotBackend
from band.core.adapter_config import Secret


class CopilotACPAdapterConfig(ACPClientAdapterConfig):
    command: Command = ("copilot", "--acp")
    github_token: Secret = None

    def get_credentials(self) -> Mapping[str, str | None]:
        return {"GITHUB_TOKEN": self.github_token}


class CopilotACPAdapter(ACPAdapter[CopilotACPAdapterConfig]):
    """Runs one GitHub Copilot CLI process per room."""

    NAME = "Copilot"
    BACKEND = CopilotBackend
    CONFIG = CopilotACPAdapterConfig
