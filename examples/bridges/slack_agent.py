"""Answer mentions and direct messages in Slack, over Socket Mode."""

import asyncio
import os

from slack_sdk.web.async_client import AsyncWebClient

from band import Agent
from band.adapters import AnthropicAdapter
from band.integrations.slack import SlackAdapter, SlackAdapterConfig, SlackApp


def create_web_client(app: SlackApp) -> AsyncWebClient:
    """Create a client for a non-default Slack API URL, such as GovSlack's."""
    return AsyncWebClient(app.bot_token, os.getenv("SLACK_API_URL", AsyncWebClient.BASE_URL))


app = SlackApp(
    slug="dev", bot_token=os.environ["SLACK_BOT_TOKEN"], app_token=os.environ["SLACK_APP_TOKEN"]
)
adapter = SlackAdapter(
    SlackAdapterConfig(apps=(app,), transport="socket"),
    inner=AnthropicAdapter(),
    web_client_factory=create_web_client,
)
asyncio.run(Agent.from_config("slack", adapter=adapter).run())
