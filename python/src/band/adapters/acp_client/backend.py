"""Runs one room's turns on an ACP agent, and handles the agent's updates and requests."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar

from acp import AGENT_METHODS, CLIENT_METHODS, RequestError
from acp.schema import PermissionOption

from band.adapters.acp_client.calls import AgentCall, find_band_tool
from band.adapters.acp_client.config import ACPPermissionRequest, ACPToolCall
from band.adapters.acp_client.forms import handle_form_request
from band.core.features import Emit
from band.core.turn import Turn
from band.engines.approvals.requests import CANCELLED, ApprovalRequest, Decision
from band.engines.backend.session import Session
from band.engines.jsonrpc import METHOD_NOT_FOUND, Json, JsonRpcChild, RpcError
from band.engines.processes import Environment
from band.errors import TurnError
from band.generated import texts
from band.protocol.redaction import redact
from band.tools.calls import ToolCall, ToolResult

if TYPE_CHECKING:
    from band.adapters.acp_client.adapter import ACPAdapter

AUTHENTICATION_REQUIRED = RequestError.auth_required().code


class ACPBackend:
    """The generic ACP backend. Subclasses handle an agent's extensions and protocol deviations."""

    AGENT_ID: ClassVar[str | None] = None
    """The ID, in schema/coding_agents, of the agent whose tools this backend restricts."""
    SESSION_MODE: ClassVar[str | None] = None
    """The session mode in which the tool restriction applies."""

    child: JsonRpcChild
    session_id = ""
    is_recognized = False
    """Whether the `initialize` response identified the agent as `AGENT_ID`."""

    def __init__(self, adapter: "ACPAdapter[Any]", session: Session) -> None:
        self.adapter = adapter
        self.session = session
        self.working_directory = session.workspace
        """The working directory of the agent process. `prepare_launch` may change it."""
        self.open_calls: dict[str, AgentCall] = {}
        self.call_updated = asyncio.Event()
        self.text_chunks: list[str] = []
        """The text chunks received since the agent's last tool call."""

    @property
    def is_alive(self) -> bool:
        return self.child.is_alive

    @contextmanager
    def prepare_launch(
        self, command: Sequence[str], environment: Environment
    ) -> Iterator[tuple[Sequence[str], Environment]]:
        """Yield the command and the environment for one agent process."""
        yield command, environment

    async def run(self, prompt: str) -> None:
        if self.session.is_new:
            prompt = f"{self.adapter.instructions(self.adapter.config.custom_section)}\n\n{prompt}"
        try:
            response = await self.send_prompt(prompt)
        except RpcError as error:
            raise self.create_prompt_error(error) from error
        self.check_stop_reason(response)

    def create_prompt_error(self, error: RpcError) -> TurnError:
        # The error message may quote the model provider's response, so it is only logged.
        text = texts.acp_prompt_failed(name=self.adapter.NAME, code=error.code)
        if error.code == AUTHENTICATION_REQUIRED:
            text = texts.acp_logged_out(name=self.adapter.NAME)
        return self.adapter.create_error(text, str(error.code))

    async def send_prompt(self, text: str) -> Json:
        self.open_calls, self.text_chunks = {}, []
        request = {"sessionId": self.session_id, "prompt": [{"type": "text", "text": text}]}
        response: Json = await self.child.request(AGENT_METHODS["session_prompt"], request)
        return response

    async def interrupt(self) -> None:
        self.child.notify(AGENT_METHODS["session_cancel"], {"sessionId": self.session_id})

    def check_stop_reason(self, response: Json) -> None:
        """Raise `TurnError` if the `stopReason` of `response` indicates a failed turn."""
        reason = response.get("stopReason")
        if reason != "end_turn" and not (reason == "max_tokens" and self.text_chunks):
            text = texts.acp_stopped_early(name=self.adapter.NAME, reason=reason)
            raise self.adapter.create_error(text, reason)

    def on_notification(self, method: str, params: Json) -> None:
        if method != CLIENT_METHODS["session_update"] or params["sessionId"] != self.session_id:
            return
        match params["update"]:
            case {"sessionUpdate": "agent_message_chunk", "content": {"text": str(text)}}:
                self.on_text(text)
            case {"sessionUpdate": "agent_thought_chunk", "content": {"text": str(text)}}:
                self.session.stream.append_thought(text)
            case {"sessionUpdate": "plan", "entries": list(entries)}:
                self.session.stream.set_plan_entries(entries)
            case {"sessionUpdate": "tool_call" | "tool_call_update"} as update:
                self.on_tool_call(update)

    async def on_request(self, method: str, params: Json) -> object:
        if method == CLIENT_METHODS["session_request_permission"]:
            return {"outcome": await self._handle_permission_request(params)}
        if method == CLIENT_METHODS["elicitation_create"]:
            return await handle_form_request(self.session, params)
        raise RpcError(METHOD_NOT_FOUND, f"Method {method} is not supported by this client.")

    def on_text(self, text: str) -> None:
        self.text_chunks.append(text)
        self.session.stream.append_text(text)

    def on_tool_call(self, update: Json) -> AgentCall:
        stream = self.session.stream
        if (call := self.open_calls.get(update["toolCallId"])) is None:
            call = AgentCall.from_update(update, self.session.workspace)
            self.open_calls[update["toolCallId"]] = call
            self.text_chunks = []
            stream.end_text()
        call.apply_update(update)
        if self.is_band_call(call) and (tool := find_band_tool(call.name, self.session.toolset)):
            self.session.announced_calls.announce(call.id, tool, call.arguments)
        self.call_updated.set()
        if call.has_started and not call.is_reported and not self.is_band_call(call):
            call.is_reported = True
            stream.report_tool_call(call.to_call())
        if call.has_ended:
            del self.open_calls[update["toolCallId"]]
            self.session.announced_calls.discard(call.id)
            if call.is_reported:
                stream.report_tool_result(call.to_result(), call.paths)
        return call

    def is_band_call(self, call: AgentCall) -> bool:
        """Return whether `call` is to a Band tool. Band tools skip approval and emit events."""
        is_injected = self.adapter.config.inject_band_tools
        return is_injected and call.is_call_to(find_band_tool(call.name, self.session.toolset))

    async def get_requested_call(self, update: Json) -> AgentCall:
        """Return the tool call that the permission request `update` refers to."""
        return self.on_tool_call(update)

    async def is_preapproved(self, call: AgentCall) -> bool:
        return self.is_band_call(call)

    async def decide_permission(
        self, call: ToolCall, options: Sequence[PermissionOption]
    ) -> Decision:
        """Get a decision from `resolve_permission` or the room; record the request and outcome."""
        activity = self.session.activity
        if activity is None:
            return CANCELLED
        # A new ID distinguishes the permission events from the events of `call` itself.
        permission_call = ToolCall(call.name, call.arguments)
        self._record_permission_event(activity.turn, "tool_call", permission_call, call)
        if self.adapter.resolve_permission:
            decision = await activity.wait_for_user(
                self._run_permission_resolver(call, options), CANCELLED
            )
        else:
            is_allow_by_option_id = {
                option.option_id: option.kind.startswith("allow") for option in options
            }
            decision = await activity.approve(
                ApprovalRequest(call.name, call.argument_map, is_allow_by_option_id)
            )
        self._record_permission_event(
            activity.turn,
            "tool_result",
            ToolResult(permission_call, decision.reason, is_error=not decision.is_approved),
            call,
            permission_outcome=decision.outcome,
            auto_allowed=decision.is_approved and decision.approver_id is None,
        )
        return decision

    async def _handle_permission_request(self, params: Json) -> Json:
        options = [PermissionOption.model_validate(option) for option in params["options"]]
        call = await self.get_requested_call(params["toolCall"])
        if await self.is_preapproved(call):
            decision = Decision("approved", "")
        else:
            decision = await self.decide_permission(
                ToolCall(call.name, call.detail, call.id), options
            )
            call.is_approved = decision.is_approved
        # A single approval never selects the agent's `allow_always` option.
        option_kind = "allow_once" if decision.is_approved else "reject_once"
        option_id = decision.option or next(
            (option.option_id for option in options if option.kind == option_kind), None
        )
        if option_id is None or decision.outcome == "cancelled":
            return {"outcome": "cancelled"}
        return {"outcome": "selected", "optionId": option_id}

    async def _run_permission_resolver(
        self, call: ToolCall, options: Sequence[PermissionOption]
    ) -> Decision:
        assert self.adapter.resolve_permission is not None
        tool_call = ACPToolCall(call.id, call.name, call.argument_map)
        request = ACPPermissionRequest(self.session.room.id, self.session_id, tool_call, options)
        option_id = await self.adapter.resolve_permission(request)
        kind_by_option_id = {option.option_id: option.kind for option in options}
        if option_id is not None and option_id not in kind_by_option_id:
            raise ValueError(
                f"resolve_permission must return None or one of {list(kind_by_option_id)}."
            )
        is_allowed = option_id is not None and kind_by_option_id[option_id].startswith("allow")
        return Decision(
            "approved" if is_allowed else "declined", texts.ACP_RESOLVED, option=option_id
        )

    def _record_permission_event(
        self,
        turn: Turn,
        message_type: str,
        event: ToolCall | ToolResult,
        requested_call: ToolCall,
        **outcome_metadata: object,
    ) -> None:
        if Emit.TOOL_CALLS in turn.emit:
            metadata = {
                "permission_request": True,
                "tool_name": redact(requested_call.name)[:200],
                "tool_call_id": requested_call.id,
                "acp_session_id": self.session_id,
            }
            turn.tools.scope.post_event(message_type, event.to_event(), metadata | outcome_metadata)
