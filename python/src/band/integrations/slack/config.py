"""The settings of the Slack bridge."""

from collections import Counter
from typing import Literal, Self

from pydantic import Field, model_validator

from band.core.adapter_config import AdapterConfig, Secret
from band.generated.tools import TOOLS, TurnEffect

WRITE_TOOLS = frozenset(
    name for name, tool in TOOLS.items() if tool.effect in (TurnEffect.ACT, TurnEffect.REPLY)
)


class SlackApp(AdapterConfig):
    """One Slack app. HTTP requires `signing_secret`, and Socket Mode requires `app_token`."""

    slug: str = Field(pattern=r"^[\w-][\w.-]*$")
    """The id in the route `/{slug}/events`. Thread bindings store `slug`, so it must be stable."""
    bot_token: Secret
    signing_secret: Secret = None
    app_token: Secret = None


class SlackAdapterConfig(AdapterConfig):
    """The bridge's Slack apps, transport, and progress and mirroring options."""

    apps: tuple[SlackApp, ...] = Field(min_length=1)
    transport: Literal["http", "socket"] = "http"
    write_tool_names: frozenset[str] = WRITE_TOOLS
    """The names of the tools that are highlighted in progress blocks."""
    show_tool_progress: bool = True
    mirror_slack_context: bool = True
    """Copy each Slack message that starts a turn into the room, as a thought."""

    @model_validator(mode="after")
    def _check_apps(self) -> Self:
        slug, slug_count = Counter(app.slug for app in self.apps).most_common(1)[0]
        if slug_count > 1:
            raise ValueError(f"Duplicate SlackApp slug: {slug}")
        required_credential = "signing_secret" if self.transport == "http" else "app_token"
        slugs_missing_tokens = [
            app.slug
            for app in self.apps
            if not all(
                token and token.strip()
                for token in (app.bot_token, getattr(app, required_credential))
            )
        ]
        if slugs_missing_tokens:
            raise ValueError(
                f"transport={self.transport!r} requires {required_credential} and bot_token "
                f"on every SlackApp; missing for: {', '.join(slugs_missing_tokens)}"
            )
        return self
