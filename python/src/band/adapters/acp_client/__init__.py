"""The adapter for any coding agent that implements the Agent Client Protocol on stdio."""

from band.errors import require_extra

with require_extra("acp"):
    from band.adapters.acp_client.adapter import ACPClientAdapter
    from band.adapters.acp_client.config import (
        ACPClientAdapterConfig,
        ACPConfigRequest,
        ACPPermissionRequest,
        ACPToolCall,
    )

__all__ = [
    "ACPClientAdapter",
    "ACPClientAdapterConfig",
    "ACPConfigRequest",
    "ACPPermissionRequest",
    "ACPToolCall",
]
