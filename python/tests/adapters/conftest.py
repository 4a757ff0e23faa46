import pytest

from band.adapters.anthropic import AnthropicAdapter
from band.adapters.gemini import GeminiAdapter
from band.adapters.openai import OpenAIAdapter
from band.testing import ScriptedModel

ADAPTER_CLASS_BY_PROVIDER = {
    "anthropic": AnthropicAdapter,
    "gemini": GeminiAdapter,
    "openai": OpenAIAdapter,
}


@pytest.fixture
async def model(monkeypatch):
    async with ScriptedModel() as scripted_model:
        for name, value in scripted_model.env.items():
            monkeypatch.setenv(name, value)
        yield scripted_model


@pytest.fixture(params=ADAPTER_CLASS_BY_PROVIDER)
def provider(request):
    return request.param


@pytest.fixture
def create_adapter(provider, model):
    """Return an adapter factory. Keywords that are config fields are passed to the config."""

    def create_adapter(**options):
        adapter_class = ADAPTER_CLASS_BY_PROVIDER[provider]
        config_fields = options.keys() & adapter_class.config_type.model_fields
        config_values = {"max_retries": 0} | {name: options.pop(name) for name in config_fields}
        return adapter_class(adapter_class.config_type(**config_values), **options)

    return create_adapter
