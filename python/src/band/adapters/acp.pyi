from band.adapters.acp_client import ACPClientAdapter as ACPClientAdapter
from band.adapters.acp_client import ACPClientAdapterConfig as ACPClientAdapterConfig
from band.adapters.acp_client import ACPConfigRequest as ACPConfigRequest
from band.adapters.acp_client import ACPPermissionRequest as ACPPermissionRequest
from band.integrations.acp.server import ACPServer as ACPServer
from band.integrations.acp.server_adapter import BandACPServerAdapter as BandACPServerAdapter
from band.integrations.acp.server_adapter import (
    BandACPServerAdapterConfig as BandACPServerAdapterConfig,
)
