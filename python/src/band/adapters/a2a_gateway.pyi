from band.converters.a2a_gateway import GatewaySessionState as GatewaySessionState
from band.integrations.a2a.gateway.adapter import A2AGatewayAdapter as A2AGatewayAdapter
from band.integrations.a2a.gateway.config import A2AGatewayAdapterConfig as A2AGatewayAdapterConfig
from band.integrations.a2a.gateway.server import GatewayServer as GatewayServer
from band.integrations.a2a.gateway.tasks import PendingA2ATask as PendingA2ATask
