import pytest

from band.adapters.anthropic import AnthropicAdapter, AnthropicAdapterConfig
from band.adapters.gemini import GeminiAdapter, GeminiAdapterConfig
from band.adapters.openai import OpenAIAdapter, OpenAIAdapterConfig
from band.testing.suite import AdapterSuite


class TestAnthropic(AdapterSuite):
    def make_adapter(self, model, **options):
        return AnthropicAdapter(AnthropicAdapterConfig(base_url=model.url), **options)


class TestGemini(AdapterSuite):
    def make_adapter(self, model, **options):
        config = GeminiAdapterConfig(base_url=model.url, retry_base_delay_s=0.01)
        return GeminiAdapter(config, **options)


class TestOpenAI(AdapterSuite):
    def make_adapter(self, model, **options):
        config = OpenAIAdapterConfig(base_url=f"{model.url}/v1", strict_tools=True)
        return OpenAIAdapter(config, **options)


@pytest.mark.parametrize(
    "exceptions", [{"test_that_is_not_there": "A reason."}, {"test_silence_posts_no_message": ""}]
)
def test_exception_requires_an_existing_test_name_and_a_reason(exceptions):
    with pytest.raises(ValueError, match="must name a test and have a reason"):
        type("TestMine", (AdapterSuite,), {"exceptions": exceptions})
