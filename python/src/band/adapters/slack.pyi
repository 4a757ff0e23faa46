from band.integrations.slack.adapter import SlackAdapter as SlackAdapter
from band.integrations.slack.api import WebClientFactory as WebClientFactory
from band.integrations.slack.config import SlackAdapterConfig as SlackAdapterConfig
from band.integrations.slack.config import SlackApp as SlackApp
from band.integrations.slack.events import SlackSessionState as SlackSessionState
