from band.converters.a2a import A2ASessionState as A2ASessionState
from band.integrations.a2a.adapter import A2AAdapter as A2AAdapter
from band.integrations.a2a.config import A2AAdapterConfig as A2AAdapterConfig
from band.integrations.a2a.config import A2AAuth as A2AAuth
