"""The backend for an ACP agent that has a tool allowlist and requests permission for reads."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import ClassVar

from band.adapters.acp_client.backend import ACPBackend
from band.adapters.acp_client.calls import AgentCall
from band.engines.backend.allowlist import get_allowed_tools
from band.generated.coding_agents import CODING_AGENTS, ToolAccess


class AllowlistedBackend(ACPBackend, ABC):
    AGENT_ID: ClassVar[str]

    @cached_property
    def tools(self) -> dict[str, ToolAccess]:
        return get_allowed_tools(CODING_AGENTS[self.AGENT_ID], self.adapter.config.builtin_tools)

    @abstractmethod
    async def is_workspace_read(self, call: AgentCall) -> bool:
        """Return whether `call`, to a `workspace`-access tool, is confined to the workspace."""

    async def is_preapproved(self, call: AgentCall) -> bool:
        # The name of a shell call can be its model-generated command string.
        is_named = self.is_recognized and call.fields.get("kind") != "execute"
        match self.tools.get(call.name) if is_named else None:
            case "turn":
                return True
            case "workspace":
                # A read outside the workspace can send two permission requests: tool and directory.
                return call.is_approved or await self.is_workspace_read(call)
        return await super().is_preapproved(call)
