"""The gateway's HTTP routes."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial

from band.errors import require_extra
from band.generated.platform import Peer
from band.integrations.a2a.gateway.config import DEFAULT_CALLER, A2AGatewayAdapterConfig
from band.integrations.a2a.gateway.directory import Directory, build_agent_card
from band.integrations.a2a.gateway.handler import Call, GatewayHandler, TaskExecutor
from band.integrations.relay import RelayAdapter

with require_extra("a2a-gateway"):
    from a2a.compat.v0_3.conversions import to_compat_agent_card
    from a2a.server.context import ServerCallContext
    from a2a.server.request_handlers.response_helpers import agent_card_to_dict
    from a2a.server.routes import create_jsonrpc_routes, create_rest_routes
    from a2a.server.routes.common import DefaultServerCallContextBuilder
    from starlette.applications import Starlette
    from starlette.requests import Request
    from starlette.responses import JSONResponse, Response
    from starlette.routing import Route

    from band.engines.listener import get_bearer_token, serve_app

PEER_PATH = "/agents/{peer}"
REST_PATH_SUFFIXES = ("/message:send", "/message:stream", "/card")
# The body limit allows for maximum-size text with every character JSON-escaped.
MAX_BODY_BYTES = 4 * 1024 * 1024

Endpoint = Callable[[Request], Awaitable[Response]]


class GatewayServer:
    """Serves an agent card and an endpoint for each peer. Peers are resolved per request."""

    def __init__(
        self, bridge: RelayAdapter, config: A2AGatewayAdapterConfig, execute_task: TaskExecutor
    ) -> None:
        self._bridge = bridge
        self._config = config
        self._callers_by_token = config.callers_by_token
        self._handler = GatewayHandler(execute_task)
        self._directory = Directory([], config.peers)
        self.public_url = config.public_url

    @asynccontextmanager
    async def serve(self) -> AsyncIterator[None]:
        config = self._config
        async with serve_app(
            Starlette(routes=self._build_routes()),
            host=config.host,
            port=config.port,
            token=list(self._callers_by_token),
            public_urls=[config.gateway_url] if config.gateway_url else [],
            max_body_bytes=MAX_BODY_BYTES,
        ) as address:
            self.public_url = config.model_copy(update={"port": address.port}).public_url
            try:
                yield
            finally:
                await self._handler.worker_tasks.cancel()

    def _build_routes(self) -> list[Route]:
        context_builder = _ContextBuilder()
        rest_routes = create_rest_routes(self._handler, context_builder, True, PEER_PATH)
        peer_routes = [
            Route(f"{PEER_PATH}/.well-known/agent-card.json", _get_card),
            Route(f"{PEER_PATH}/.well-known/agent.json", _get_legacy_card),
            *create_jsonrpc_routes(
                self._handler, PEER_PATH, context_builder, enable_v0_3_compat=True
            ),
            *(
                route
                for route in rest_routes
                if isinstance(route, Route) and route.path.endswith(REST_PATH_SUFFIXES)
            ),
        ]
        return [
            Route("/peers", self._list_peers),
            *(
                Route(
                    route.path,
                    partial(self._dispatch_request, route.endpoint),
                    methods=route.methods,
                )
                for route in peer_routes
            ),
        ]

    async def _dispatch_request(self, endpoint: Endpoint, request: Request) -> Response:
        name = request.path_params["peer"]
        peer = self._get_directory(self._bridge.peers).get(name)
        peer = peer or self._get_directory(await self._bridge.refresh_peers()).get(name)
        if peer is None:
            return JSONResponse({"error": "Unknown peer. Use GET /peers to list peers."}, 404)
        url = f"{self.public_url}/agents/{name}"
        agent_card = partial(build_agent_card, peer, url, needs_token=bool(self._callers_by_token))
        caller_name = (
            self._callers_by_token[get_bearer_token(request.scope)]
            if self._callers_by_token
            else DEFAULT_CALLER
        )
        request.state.call = Call(caller_name, peer, agent_card)
        return await endpoint(request)

    async def _list_peers(self, request: Request) -> Response:
        peer_summaries = [
            {"slug": slug, "id": peer.id, "name": peer.name, "description": peer.description or ""}
            for slug, peer in self._get_directory(
                await self._bridge.refresh_peers()
            ).by_slug.items()
        ]
        return JSONResponse({"peers": peer_summaries, "count": len(peer_summaries)})

    def _get_directory(self, peers: list[Peer]) -> Directory:
        if self._directory.source_peers is not peers:
            self._directory = Directory(peers, self._config.peers)
        return self._directory


class _ContextBuilder(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.state["call"] = request.state.call
        return context


async def _get_card(request: Request) -> Response:
    return JSONResponse(agent_card_to_dict(request.state.call.card()))


async def _get_legacy_card(request: Request) -> Response:
    agent_card = to_compat_agent_card(request.state.call.card())
    return JSONResponse(agent_card.model_dump(mode="json", by_alias=True, exclude_none=True))
