"""The gateway's platform adapter: maps each context to a room and each task to a peer request."""

from typing import Unpack

from band.concurrency import Scope
from band.core.features import FeatureKwargs
from band.core.types import PlatformMessage
from band.errors import require_extra
from band.generated import texts
from band.integrations.a2a.gateway.config import A2AGatewayAdapterConfig
from band.integrations.a2a.gateway.handler import Call
from band.integrations.a2a.gateway.server import GatewayServer
from band.integrations.a2a.gateway.tasks import PendingA2ATask
from band.integrations.relay import RelayAdapter
from band.platform.rest import AsyncRestClient
from band.protocol.mentions import get_mention_label
from band.protocol.redaction import redact

with require_extra("a2a-gateway"):
    from a2a.types import TaskState

PROGRESS_EVENTS = ("thought", "tool_call", "tool_result")


class A2AGatewayAdapter(RelayAdapter):
    """Serves each of the agent's peers as an A2A agent, for as long as the agent runs."""

    PROVIDER = "a2a-gateway"
    KEY_FIELDS = ("band_gateway_caller", "gateway_context_id")
    ROOM_FIELD = "gateway_room_id"

    def __init__(
        self,
        config: A2AGatewayAdapterConfig | None = None,
        *,
        rest_client: AsyncRestClient | None = None,
        **features: Unpack[FeatureKwargs],
    ) -> None:
        super().__init__(rest_client, **features)
        self.config = config or A2AGatewayAdapterConfig()
        self._server = GatewayServer(self, self.config, self._execute_task)

    @property
    def public_url(self) -> str:
        """The base URL of the peer endpoints. With `port=0`, it is set when the agent starts."""
        return self._server.public_url

    async def on_started(self, agent_name: str, agent_description: str) -> None:
        await super().on_started(agent_name, agent_description)
        server_scope = Scope(self._server.serve())
        self.add_cleanup(server_scope.close)
        await server_scope.get_value()

    async def _execute_task(self, call: Call, text: str, pending_task: PendingA2ATask) -> None:
        timeout, idle_seconds = self.config.response_timeout_s, self.config.quiet_period_s

        async def on_peer_message(message: PlatformMessage, is_relevant: bool) -> None:
            # If `quiet_period_s` is 0, the first message is the complete response.
            if (
                is_relevant
                and message.message_type == "text"
                and (idle_seconds or not pending_task.response_text)
            ):
                pending_task.append_response(message.text, is_last=not idle_seconds)
            elif is_relevant and message.message_type in PROGRESS_EVENTS:
                pending_task.set_status(TaskState.TASK_STATE_WORKING, redact(message.text))

        try:
            room_title = texts.gateway_title(peer=call.peer.name or get_mention_label(call.peer))
            binding, _ = await self.bindings.bind_room(
                [call.caller, pending_task.task.context_id], room_title
            )
            conversation = self.get_conversation(binding.room_id)
            await conversation.ask_peers(
                [call.peer], text, on_peer_message, timeout=timeout, idle_seconds=idle_seconds
            )
        except Exception as error:
            failure = self.serialize_error(error)
            pending_task.set_status(
                TaskState.TASK_STATE_FAILED, failure["message"], {"failure": failure}
            )
        else:
            pending_task.set_status(TaskState.TASK_STATE_COMPLETED, pending_task.response_text)
