"""The gateway's listen address and access settings."""

from typing import Self

from pydantic import Field, model_validator

from band.core.adapter_config import AdapterConfig, Secret
from band.errors import require_extra
from band.integrations.a2a.config import HttpUrl
from band.tools.chat import ASK_TIMEOUT_SECONDS

with require_extra("a2a-gateway"):
    from band.config.urls import is_loopback
    from band.engines.listener import LOOPBACK

DEFAULT_CALLER = "default"


class A2AGatewayAdapterConfig(AdapterConfig):
    gateway_url: HttpUrl | None = None
    """The base URL in agent cards. Defaults to `http://localhost:{port}`."""
    port: int = Field(default=10000, ge=0, le=65535)
    """The TCP port to listen on. 0 selects an ephemeral port."""
    response_timeout_s: float | None = Field(default=ASK_TIMEOUT_SECONDS, gt=0)
    quiet_period_s: float = Field(default=0, ge=0)
    """Seconds to wait for further messages after a response."""
    host: str = LOOPBACK
    auth_token: Secret = None
    """A bearer token. All clients that use it share one caller identity."""
    caller_tokens: dict[str, str] = Field(default={}, repr=False)
    """A bearer token for each caller, by name. Conversations are isolated per caller."""
    peers: tuple[str, ...] | None = None
    """An allowlist of peers to serve, by handle, name or id."""

    @property
    def public_url(self) -> str:
        return (self.gateway_url or f"http://localhost:{self.port}").rstrip("/")

    @property
    def callers_by_token(self) -> dict[str, str]:
        shared_callers = {self.auth_token: DEFAULT_CALLER} if self.auth_token is not None else {}
        return shared_callers | {token: name for name, token in self.caller_tokens.items()}

    @model_validator(mode="after")
    def _check_access(self) -> Self:
        tokens = self.callers_by_token
        if len(tokens) < len(self.caller_tokens) + (self.auth_token is not None):
            raise ValueError("`auth_token` and `caller_tokens` must not contain duplicate tokens.")
        if not all(token and token == token.strip() and token.isascii() for token in tokens):
            raise ValueError(
                "`auth_token` and `caller_tokens` values must be non-empty ASCII "
                "without surrounding whitespace."
            )
        if not tokens and not is_loopback(self.host):
            raise ValueError(
                f"host={self.host!r} would expose every peer without authentication. "
                f"Set auth_token, or set host={LOOPBACK!r}."
            )
        return self
