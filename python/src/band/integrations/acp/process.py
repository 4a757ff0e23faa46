"""The `band-acp` process lifecycle: run the agent and the ACP server until either exits."""

import argparse
import asyncio
from contextlib import suppress
from typing import Any

from band.concurrency import wait_for_first
from band.errors import AgentAlreadyRunningError, BandError, require_extra
from band.integrations.acp.push_handler import ACPPushHandler
from band.integrations.acp.router import AgentRouter
from band.integrations.acp.server import INTERNAL_ERROR, ACPServer, run_acp_server
from band.integrations.acp.server_adapter import BandACPServerAdapter
from band.platform.link import ConflictPolicy
from band.runtime.agent import Agent
from band.runtime.config import AgentConfig

with require_extra("acp"):
    from acp import RequestError, schema

# After a failed start, the time allowed for the editor to call `initialize` and get the error.
STARTUP_ERROR_GRACE_SECONDS = 3.0


class _StartingServer(ACPServer):
    """Reports startup errors from `initialize`, because editors rarely display stderr."""

    def __init__(self, adapter: BandACPServerAdapter, start_task: asyncio.Task[None]) -> None:
        super().__init__(adapter)
        self._start_task = start_task

    async def initialize(self, protocol_version: int, **kwargs: Any) -> schema.InitializeResponse:
        try:
            await asyncio.shield(self._start_task)
        except BandError as error:
            raise RequestError(INTERNAL_ERROR, str(error)) from None
        return await super().initialize(protocol_version, **kwargs)


async def serve(arguments: argparse.Namespace) -> None:
    adapter = BandACPServerAdapter()
    adapter.set_router(AgentRouter(default_peer=arguments.peer))
    adapter.set_push_handler(ACPPushHandler(adapter))
    adapter.set_timeouts(arguments.timeout, arguments.quiet_period)
    agent = Agent.create(
        adapter,
        arguments.agent_id,
        arguments.api_key,
        ws_url=arguments.ws_url,
        rest_url=arguments.rest_url,
        # A second editor window, on any machine, must not supersede the first connection.
        config=AgentConfig(conflict_policy=ConflictPolicy.REJECT),
    )
    start_task = asyncio.create_task(_start_agent(agent))
    server_task = asyncio.create_task(run_acp_server(_StartingServer(adapter, start_task)))
    agent_task = asyncio.create_task(_run_agent(agent, start_task, server_task))
    try:
        await wait_for_first(server_task, agent_task, return_exceptions=True)
    finally:
        await agent.stop()
        server_task.cancel()
        with suppress(asyncio.CancelledError):
            await server_task
    await agent_task


async def _start_agent(agent: Agent) -> None:
    try:
        await agent.start()
    except AgentAlreadyRunningError:
        raise AgentAlreadyRunningError(
            f"Agent {agent.link.agent_id} is already connected, e.g. from another editor window. "
            "Use one agent id per window."
        ) from None


async def _run_agent(
    agent: Agent, start_task: asyncio.Task[None], server_task: asyncio.Task[None]
) -> None:
    try:
        await start_task
    except BandError:
        await asyncio.wait([server_task], timeout=STARTUP_ERROR_GRACE_SECONDS)
        raise
    await agent.run_forever()
