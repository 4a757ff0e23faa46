import json
import subprocess
import sys
from importlib import import_module

import pytest

DOCUMENTED_EXPORTS = {
    "band": """
        Agent Capability Emit GracefulShutdown run_with_graceful_shutdown BandError BandConfigError
        BandConnectionError BandToolError AgentAlreadyRunningError LogSettings LogLevel LogStream
        LoggingStyle configure_logging build_logging_config chatty_logger_levels AgentConfig
        SessionConfig ConflictPolicy FeatureKwargs AdapterFeatures PlatformMessage AgentTools
        BandLink RoomExecutionStoppedError TOOL_MODELS MCP_TOOL_PREFIX CHAT_TOOL_NAMES
        CONTACT_TOOL_NAMES MEMORY_TOOL_NAMES BASE_TOOL_NAMES ALL_TOOL_NAMES render_system_prompt
        configure_logging_from_env __version__""",
    "band.config": "load_agent_config PlatformSettings",
    "band.converters": "AnthropicHistoryConverter",
    "band.core": """
        SimpleAdapter AgentToolsProtocol HistoryConverter FrameworkAdapter Preprocessor
        PlatformMessage HistoryProvider AgentInput""",
    "band.core.protocols": "AgentToolsProtocol HistoryConverter FrameworkAdapter Preprocessor",
    "band.core.simple_adapter": "SimpleAdapter",
    "band.core.types": """
        Capability Emit PlatformMessage PlatformConnection HistoryProvider AgentInput TurnUsage""",
    "band.credentials": "PROXY_MANAGED_API_KEY",
    "band.logging_config": "OTEL_CORRELATION_FIELDS",
    "band.platform.event": """
        ContactEvent ContactRequestReceivedEvent ContactRequestUpdatedEvent ContactAddedEvent
        ContactRemovedEvent ParticipantAddedEvent ParticipantRemovedEvent""",
    "band.platform.link": "BandLink",
    "band.runtime.contact_tools": "ContactTools",
    "band.runtime.contacts": "ContactEventConfig ContactEventStrategy",
    "band.runtime.custom_tools": "declares_turn_effect CustomToolDef",
    "band.runtime.oneshot": "OneShotInvoker OneShotEnvelopeError",
    "band.runtime.shutdown": "GracefulShutdown run_with_graceful_shutdown",
    "band.runtime.tools": "SendMessageInput platform_args_schema platform_tool TurnEffect",
    "band.testing": "FakeAgentTools",
}
ADAPTERS_BY_EXTRA = {
    "a2a": "A2A",
    "a2a-gateway": "A2AGateway",
    "acp": "ACPClient BandACPServer CopilotACP CursorACP OmpACP",
    "agno": "Agno",
    "anthropic": "Anthropic",
    "claude-sdk": "ClaudeSDK",
    "coding": "Codex",
    "copilot-sdk": "CopilotSDK",
    "crewai": "CrewAI CrewAIFlow",
    "gemini": "Gemini",
    "google-adk": "GoogleADK",
    "langgraph": "LangGraph",
    "letta": "Letta",
    "nooa": "Nooa",
    "openai": "OpenAI",
    "opencode": "Opencode",
    "parlant": "Parlant",
    "pydantic-ai": "PydanticAI",
    "slack": "Slack",
    "strands": "Strands",
}
IMPORT_ALL_WITHOUT_EXTRAS = """
import json, sys

CORE = '''band annotated_types anyio certifi dotenv h11 httpcore httpx idna pydantic pydantic_core
    sniffio typing_extensions typing_inspection websockets yaml'''.split()

class OnlyTheCore:
    def find_spec(name, path, target=None):
        if not path and name not in {*sys.stdlib_module_names, *CORE} and name[0] != "_":
            raise ModuleNotFoundError(name=name)

sys.meta_path.insert(0, OnlyTheCore)
import band.adapters, band.converters, band.errors

errors = {}
for facade in band.adapters, band.converters:
    for name in facade.__all__:
        try:
            getattr(facade, name)
        except band.errors.MissingExtraError as error:
            errors[name] = str(error)
print(json.dumps(errors))
"""


@pytest.mark.parametrize("path", DOCUMENTED_EXPORTS)
def test_documented_module_exports_its_names(path):
    module = import_module(path)
    assert [name for name in DOCUMENTED_EXPORTS[path].split() if not hasattr(module, name)] == []


@pytest.mark.parametrize("path", ["band", "band.testing"])
def test_every_name_that_a_facade_lists_can_be_loaded(path):
    module = import_module(path)
    assert module.__all__
    assert [name for name in module.__all__ if not hasattr(module, name)] == []


def test_missing_extra_error_names_the_extra():
    output = subprocess.check_output([sys.executable, "-c", IMPORT_ALL_WITHOUT_EXTRAS])
    error_by_name = json.loads(output)

    install_targets = {
        name: text.split()[-1] for name, text in error_by_name.items() if name.endswith("Adapter")
    }
    assert install_targets == {
        f"{name}Adapter": f'"./python[{extra_name}]"'
        for extra_name, adapter_names in ADAPTERS_BY_EXTRA.items()
        for name in adapter_names.split()
    }
    suggests_uv = {name for name in install_targets if "uv pip install" in error_by_name[name]}
    assert suggests_uv == {f"{name}Adapter" for name in ("CrewAI", "CrewAIFlow", "Nooa", "Parlant")}
    assert all("Python 3.13" in error_by_name[name] for name in suggests_uv)


def test_importing_the_agent_loads_no_extra_and_sets_up_no_logging():
    script = """
import logging, sys
import band.adapters, band.converters
from band import Agent, SimpleAdapter
optional = ("band.adapters.", "band.converters.", "band.integrations", "band.local")
print([name for name in sys.modules if name.startswith((*optional, "starlette", "opentelemetry"))])
print(logging.root.handlers, [type(item).__name__ for item in logging.getLogger("band").handlers])
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.splitlines() == ["[]", "[] ['NullHandler']"]
