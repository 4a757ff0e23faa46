from band.converters.acp_server import ACPSessionState as ACPSessionState
from band.integrations.acp.events import EventConverter as EventConverter
from band.integrations.acp.push_handler import ACPPushHandler as ACPPushHandler
from band.integrations.acp.router import AgentRouter as AgentRouter
from band.integrations.acp.server import ACPServer as ACPServer
from band.integrations.acp.server import run_acp_server as run_acp_server
from band.integrations.acp.server_adapter import BandACPServerAdapter as BandACPServerAdapter
from band.integrations.acp.server_adapter import (
    BandACPServerAdapterConfig as BandACPServerAdapterConfig,
)
