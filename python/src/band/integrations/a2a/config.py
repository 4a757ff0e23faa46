"""The URL and credentials of a remote A2A agent."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, model_validator

from band.core.adapter_config import AdapterConfig, Secret
from band.protocol.held_secrets import hold_secret


def _check_url(url: str) -> str:
    url_parts = urlsplit(url)
    if url_parts.scheme not in ("http", "https") or not url_parts.hostname:
        raise ValueError("URL must have a hostname and start with http:// or https://")
    if url_parts.password:
        raise ValueError("URL must not contain a password, because URLs are logged. Use `auth`.")
    return url


HttpUrl = Annotated[str, AfterValidator(_check_url)]


class A2AAuth(AdapterConfig):
    """Credentials for every request, sent only to the origins of `remote_url` and `card_url`."""

    api_key: Secret = None
    bearer_token: Secret = None
    headers: dict[str, str] = Field(default={}, repr=False)

    @model_validator(mode="after")
    def _check_headers(self) -> Self:
        for name, value in self.to_headers().items():
            if not (value.isascii() and value.isprintable()) or value != value.strip():
                raise ValueError(
                    f"Header {name} must be printable ASCII without surrounding whitespace"
                )
            if any(
                keyword in name.lower() for keyword in ("auth", "key", "token", "secret", "cookie")
            ):
                hold_secret(value)
        return self

    def to_headers(self) -> dict[str, str]:
        credential_headers = {
            "X-API-Key": self.api_key,
            "Authorization": self.bearer_token and f"Bearer {self.bearer_token}",
        }
        auth_headers = {name: value for name, value in credential_headers.items() if value}
        overridden_names = {name.lower() for name in auth_headers}
        custom_headers = {
            name: value
            for name, value in self.headers.items()
            if name.lower() not in overridden_names
        }
        return custom_headers | auth_headers


class A2AAdapterConfig(AdapterConfig):
    remote_url: HttpUrl
    auth: A2AAuth | None = None
    streaming: bool = True
    card_url: HttpUrl | None = None
    """The agent card URL. Defaults to a well-known path under `remote_url`."""
