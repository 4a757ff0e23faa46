"""Configuration of the Letta adapter."""

import os
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import PositiveFloat, model_validator

from band.config.variables import add_variables
from band.core.adapter_config import AdapterConfig, ProviderKey

CLOUD_HOST = "api.letta.com"


class LettaAdapterConfig(AdapterConfig):
    """Unset fields are read from `LETTA_<FIELD>`, and the API key from `LETTA_API_KEY`."""

    base_url: str = f"https://{CLOUD_HOST}"
    provider_key: ProviderKey = None
    project: str | None = None
    org_scoped: bool | None = None
    model: str | None = None
    embedding: str | None = None
    mode: Literal["per_room", "shared"] = "per_room"
    agent_id: str | None = None
    custom_section: str = ""
    include_base_instructions: bool = True
    persona: str | None = None
    memory_blocks: tuple[dict[str, str], ...] = ()
    auto_relay: bool = True
    turn_timeout_s: PositiveFloat = 300.0
    delete_agents_on_cleanup: bool = False
    consolidate_memory_on_cleanup: bool = True
    teardown_timeout_s: PositiveFloat = 10.0

    @property
    def is_cloud(self) -> bool:
        return urlsplit(self.base_url).hostname == CLOUD_HOST

    @model_validator(mode="before")
    @classmethod
    def _add_variables(cls, explicit_fields: Any) -> Any:
        field_values = add_variables(cls, "LETTA_", explicit_fields)
        if isinstance(field_values, dict) and (api_key := os.environ.get("LETTA_API_KEY")):
            field_values.setdefault("provider_key", api_key)
        return field_values

    @model_validator(mode="after")
    def _validate_fields(self) -> Self:
        if self.agent_id and self.mode != "shared":
            raise ValueError('`agent_id` applies to all rooms, so it requires `mode="shared"`.')
        if any({"label", "value"} - memory_block.keys() for memory_block in self.memory_blocks):
            raise ValueError("Each item of `memory_blocks` requires `label` and `value` keys.")
        return self
