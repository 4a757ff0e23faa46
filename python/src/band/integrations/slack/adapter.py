"""Expose any adapter through Slack."""

from collections.abc import Mapping
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Any, Unpack

from band.core.features import FeatureKwargs
from band.core.simple_adapter import SimpleAdapter
from band.core.types import AgentInput
from band.errors import ConfigValueError, require_extra
from band.integrations.slack.config import SlackAdapterConfig
from band.platform.rest import AsyncRestClient
from band.runtime.lifecycle import Cleanup, start_adapter

with require_extra("slack"):
    from starlette.routing import Router

    from band.integrations.slack.api import SlackApi, WebClientFactory
    from band.integrations.slack.bridge import Bridge
    from band.integrations.slack.transports import connect_socket_mode, create_events_router


class SlackAdapter(SimpleAdapter[Any]):
    """Binds each Slack thread to a room, whose turns `inner` handles.

    Feature keywords override `inner`'s features.
    """

    def __init__(
        self,
        config: SlackAdapterConfig,
        *,
        inner: SimpleAdapter[Any],
        web_client_factory: WebClientFactory | None = None,
        rest_client: AsyncRestClient | None = None,
        **features: Unpack[FeatureKwargs],
    ) -> None:
        if not isinstance(config, SlackAdapterConfig):
            raise TypeError(f"config must be a SlackAdapterConfig, got {type(config).__name__}.")
        if not isinstance(inner, SimpleAdapter):
            raise ConfigValueError(
                f"inner must be an adapter, such as AnthropicAdapter(), got {type(inner).__name__}."
            )
        if features:
            inner.merge_features(**features)
        self.SUPPORTED_EMIT = inner.SUPPORTED_EMIT  # type: ignore[misc]
        self.SUPPORTED_CAPABILITIES = inner.SUPPORTED_CAPABILITIES  # type: ignore[misc]
        self.features = inner.features
        self.config = config
        self.inner = inner
        self.transport = config.transport
        self._apis_by_slug = {app.slug: SlackApi(app, web_client_factory) for app in config.apps}
        self._rest_client = rest_client
        self._bridge: Bridge | None = None
        self._exit_stack = AsyncExitStack()

    @cached_property
    def router(self) -> Router:
        """The routes `/{slug}/events`. Mount them in an ASGI app on the agent's event loop."""
        if self.transport != "http":
            raise RuntimeError("Socket Mode has no router. `router` requires transport='http'.")
        return create_events_router(self.config.apps, self._accept_event)

    async def wait_idle(self) -> None:
        """Wait until every accepted event has been processed."""
        if self._bridge:
            await self._bridge.wait_idle()

    async def close(self) -> None:
        """Stop accepting events and disconnect from Slack. Called when the agent stops."""
        self._bridge = None
        await self._exit_stack.aclose()

    async def on_started(self, agent_name: str, agent_description: str) -> None:
        await super().on_started(agent_name, agent_description)
        platform, host = self.require_platform(), self.host
        assert host
        await start_adapter(self.inner, host, platform)
        self.features = self.inner.features
        for api in self._apis_by_slug.values():
            await self._exit_stack.enter_async_context(api.connect())
        bridge = Bridge(
            host, self.config, self._apis_by_slug, self.inner.on_event, self._rest_client
        )
        self._exit_stack.push_async_callback(bridge.close)
        await bridge.bindings.load()
        self._bridge = bridge
        if self.transport == "socket":
            for api in self._apis_by_slug.values():
                await self._exit_stack.enter_async_context(
                    connect_socket_mode(api, self._accept_event)
                )

    async def on_event(self, inp: AgentInput) -> None:
        await (self._bridge.on_room_message(inp) if self._bridge else self.inner.on_event(inp))

    async def on_message(self, *arguments: Any, **kwargs: Any) -> None:
        await self.inner.on_message(*arguments, **kwargs)

    async def on_interrupt(self, room_id: str, mode: str) -> None:
        await self.inner.on_interrupt(room_id, mode)

    async def on_idle(self, room_id: str) -> bool:
        is_released = await self.inner.on_idle(room_id)
        if is_released and self._bridge:
            self._bridge.release_thread(room_id)
        return is_released

    async def on_cleanup(self, room_id: str) -> None:
        if self._bridge:
            self._bridge.release_thread(room_id)
            self._bridge.bindings.remove(room_id)
        await self.inner.on_cleanup(room_id)

    async def cleanup_all(self) -> None:
        try:
            await self.close()
        finally:
            await self.inner.cleanup_all()

    def pop_cleanups(self) -> tuple[Cleanup, ...]:
        return (*self.inner.pop_cleanups(), *super().pop_cleanups())

    def _accept_event(self, slug: str, payload: Mapping[str, Any], is_retry: bool) -> bool:
        return self._bridge is not None and self._bridge.accept_event(slug, payload, is_retry)
