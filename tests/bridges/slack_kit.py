"""A test base class that connects a Slack bridge on the local platform to `FakeSlack`."""

from contextlib import AsyncExitStack

import pytest

from band.engines.listener import serve_app
from band.integrations.slack import SlackAdapter, SlackAdapterConfig, SlackApp
from band.testing import HandlerAdapter
from tests.bridges.fake_slack import FakeSlack, build_credentials
from tests.bridges.kit import Echo, list_rooms

parametrize_transports = pytest.mark.parametrize("transport", ["http", "socket"])


class SlackTests:
    @pytest.fixture(autouse=True)
    async def _test_environment(self, lab):
        async with FakeSlack() as self.slack, AsyncExitStack() as self.exit_stack:
            self.lab, self.echo = lab, Echo()
            yield
            if "Bot" in lab.agents:
                await lab.agents["Bot"].stop()

    async def start_bridge(self, inner=None, transport="http", slugs=("dev",), **settings):
        slack_apps = [SlackApp(**build_credentials(app_slug)) for app_slug in slugs]
        self.adapter = SlackAdapter(
            SlackAdapterConfig(apps=slack_apps, transport=transport, **settings),
            inner=inner or HandlerAdapter(self.echo),
            web_client_factory=self.slack.create_client,
        )
        if transport == "http":
            server_address = await self.exit_stack.enter_async_context(
                serve_app(self.adapter.router)
            )
            self.slack.events_url = server_address.url
        await self.lab.start("Bot", self.adapter)

    async def list_rooms(self):
        await self.adapter.wait_idle()
        for worker in list(self.lab.agents["Bot"].runtime.workers.values()):
            await worker.wait_until_idle()
        return await list_rooms(self.lab, "Bot")
