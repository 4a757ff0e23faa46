"""The base class and secret field types of adapter configs."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from band.protocol.held_secrets import hold_provider_key, hold_secret


def _register_secret_field(secret: str | None) -> str | None:
    hold_secret(secret)
    return secret


def _register_provider_key_field(api_key: str | None) -> str | None:
    hold_provider_key(api_key)
    return api_key


Secret = Annotated[str | None, Field(repr=False), AfterValidator(_register_secret_field)]
"""The type of a key or token field: omitted from `repr` and redacted from posted content."""

ProviderKey = Annotated[str | None, Field(repr=False), AfterValidator(_register_provider_key_field)]
"""`Secret` for a model provider's key, which may be a placeholder such as `not-needed`."""


class AdapterConfig(BaseModel):
    """Immutable settings. Unknown fields are rejected, and validation errors omit input values."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)
