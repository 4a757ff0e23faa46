from band.testing.suite import AdapterSuite
from tests.typescript_adapters.bridge import OnTypeScript


class TestAnthropic(OnTypeScript, AdapterSuite):
    adapter_name = "anthropic"


class TestGemini(OnTypeScript, AdapterSuite):
    adapter_name = "gemini"


class TestOpenAI(OnTypeScript, AdapterSuite):
    adapter_name = "openai"


class TestVercelAISDK(OnTypeScript, AdapterSuite):
    adapter_name = "vercel"


class TestLangGraph(OnTypeScript, AdapterSuite):
    adapter_name = "langgraph"


class TestLangGraphWithCheckpointer(OnTypeScript, AdapterSuite):
    adapter_name = "langgraph_checkpointer"


class TestLangGraphFactory(OnTypeScript, AdapterSuite):
    adapter_name = "langgraph_factory"
