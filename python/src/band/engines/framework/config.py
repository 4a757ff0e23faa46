"""Configuration shared by several framework adapters."""

from band.core.adapter_config import AdapterConfig
from band.errors import ConfigValueError


class ModelConfig(AdapterConfig):
    """Model name and prompt settings. `system_prompt` replaces the SDK's entire prompt."""

    model: str | None = None
    system_prompt: str | None = None
    custom_section: str | None = None

    def resolve_model[Model](self, llm: Model | None) -> Model | str:
        if llm is None and self.model:
            return self.model
        if llm is not None and not self.model:
            return llm
        raise ConfigValueError(f"Pass exactly one of `{type(self).__name__}.model` and `llm`.")
