from band.adapters.acp_client import ACPClientAdapter as ACPClientAdapter
from band.adapters.acp_client import ACPClientAdapterConfig as ACPClientAdapterConfig
from band.adapters.anthropic import AnthropicAdapter as AnthropicAdapter
from band.adapters.anthropic import AnthropicAdapterConfig as AnthropicAdapterConfig
from band.adapters.claude_sdk import ClaudeApprovalOptions as ClaudeApprovalOptions
from band.adapters.claude_sdk import ClaudeCLIOptions as ClaudeCLIOptions
from band.adapters.claude_sdk import ClaudePermissionMode as ClaudePermissionMode
from band.adapters.claude_sdk import ClaudeSDKAdapter as ClaudeSDKAdapter
from band.adapters.claude_sdk import ClaudeSDKAdapterConfig as ClaudeSDKAdapterConfig
from band.adapters.copilot_acp import CopilotACPAdapter as CopilotACPAdapter
from band.adapters.copilot_acp import CopilotACPAdapterConfig as CopilotACPAdapterConfig
from band.adapters.crewai import CrewAIAdapter as CrewAIAdapter
from band.adapters.crewai import CrewAIAdapterConfig as CrewAIAdapterConfig
from band.adapters.crewai_flow import CrewAIFlowAdapter as CrewAIFlowAdapter
from band.adapters.crewai_flow import CrewAIFlowAdapterConfig as CrewAIFlowAdapterConfig
from band.adapters.cursor_acp import CursorACPAdapter as CursorACPAdapter
from band.adapters.cursor_acp import CursorACPAdapterConfig as CursorACPAdapterConfig
from band.adapters.gemini import GeminiAdapter as GeminiAdapter
from band.adapters.gemini import GeminiAdapterConfig as GeminiAdapterConfig
from band.adapters.letta import LettaAdapter as LettaAdapter
from band.adapters.letta import LettaAdapterConfig as LettaAdapterConfig
from band.adapters.omp_acp import OmpACPAdapter as OmpACPAdapter
from band.adapters.omp_acp import OmpACPAdapterConfig as OmpACPAdapterConfig
from band.adapters.openai import OpenAIAdapter as OpenAIAdapter
from band.adapters.openai import OpenAIAdapterConfig as OpenAIAdapterConfig
from band.adapters.parlant import ParlantAdapter as ParlantAdapter
from band.adapters.parlant import ParlantAdapterConfig as ParlantAdapterConfig
from band.integrations.a2a.adapter import A2AAdapter as A2AAdapter
from band.integrations.a2a.config import A2AAdapterConfig as A2AAdapterConfig
from band.integrations.a2a.config import A2AAuth as A2AAuth
from band.integrations.a2a.gateway.adapter import A2AGatewayAdapter as A2AGatewayAdapter
from band.integrations.a2a.gateway.config import A2AGatewayAdapterConfig as A2AGatewayAdapterConfig
from band.integrations.acp.server import ACPServer as ACPServer
from band.integrations.acp.server_adapter import BandACPServerAdapter as BandACPServerAdapter
from band.integrations.acp.server_adapter import (
    BandACPServerAdapterConfig as BandACPServerAdapterConfig,
)
