"""Runs one room's turns on a Copilot session, and handles its events and requests."""

import asyncio
import logging

import copilot
from copilot import session_events as events
from copilot.rpc import PermissionDecisionApproveOnce, PermissionDecisionReject
from copilot.session import PreToolUseHookInput, PreToolUseHookOutput

from band.adapters.copilot_edits import check_edit
from band.core.types import TurnUsage
from band.engines.approvals.requests import ApprovalRequest, Question
from band.engines.backend.outside_content import hide_outside_diff
from band.engines.backend.session import Session
from band.engines.provider_errors import provider_error
from band.errors import TurnError
from band.generated import texts
from band.protocol.redaction import redact
from band.tools.calls import ToolCall, ToolResult

logger = logging.getLogger(__name__)

PROVIDER = "copilot_sdk"
# The Copilot SDK emits no event when its runtime exits, so the client state is polled.
LIVENESS_POLL_SECONDS = 0.5


class CopilotBackend:
    conversation: copilot.CopilotSession

    def __init__(self, session: Session, client: copilot.CopilotClient) -> None:
        self._session = session
        self._client = client
        self._open_calls: dict[str, ToolCall] = {}
        self._error: events.SessionErrorData | None = None
        self._has_started = False
        self._idle_future: asyncio.Future[None] = asyncio.Future()

    @property
    def session_id(self) -> str:
        return self.conversation.session_id

    @property
    def is_alive(self) -> bool:
        return self._client._state == "connected"  # The SDK has no public state property.

    async def run(self, prompt: str) -> None:
        self._open_calls, self._error, self._has_started = {}, None, False
        self._idle_future = asyncio.Future()
        await self.conversation.send(prompt)
        while not self._idle_future.done():
            if not self.is_alive:
                raise ConnectionError("The Copilot runtime exited before the turn completed.")
            await asyncio.wait([self._idle_future], timeout=LIVENESS_POLL_SECONDS)
        if self._error:
            raise _create_turn_error(self._error)

    async def interrupt(self) -> None:
        await self.conversation.abort()

    def build_tools(self) -> list[copilot.Tool]:
        return [
            copilot.Tool(
                name=tool.name,
                description=tool.description,
                parameters=tool.parameters,
                handler=self._call_tool,
                skip_permission=True,
                overrides_built_in_tool=tool.is_custom,
                defer="never",
            )
            for tool in self._session.toolset
        ]

    def on_event(self, event: events.SessionEvent) -> None:
        stream, is_main_agent = self._session.stream, event.agent_id is None
        self._announce_calls(event)
        match event_data := event.data:
            case events.AssistantUsageData():
                token_counts = event_data.input_tokens, event_data.output_tokens
                cache_counts = event_data.cache_read_tokens, event_data.cache_write_tokens
                stream.add_usage(
                    TurnUsage(
                        *(int(token_count or 0) for token_count in token_counts + cache_counts)
                    )
                )
            case events.ToolExecutionStartData() if not self._session.toolset.get(
                event_data.tool_name
            ):
                call = ToolCall(event_data.tool_name, event_data.arguments, event_data.tool_call_id)
                self._open_calls[call.id] = call
                stream.report_tool_call(call)
            case events.ToolExecutionCompleteData() if event_data.tool_call_id in self._open_calls:
                call = self._open_calls.pop(event_data.tool_call_id)
                output = (
                    event_data.error.message
                    if event_data.error
                    else event_data.result and event_data.result.content
                )
                stream.report_tool_result(
                    ToolResult.from_value(call, output or "", is_error=not event_data.success)
                )
            case _ if not is_main_agent:
                pass
            case events.UserMessageData():
                self._has_started = True
            case events.AssistantMessageData():
                stream.append_thought(f"{event_data.reasoning_text or ''}\n")
                stream.append_text(event_data.content)
                if event_data.tool_requests:
                    stream.end_text()
            case events.SessionErrorData():
                self._error, self._has_started = event_data, True
            case events.SessionIdleData() if self._has_started and not self._idle_future.done():
                self._idle_future.set_result(None)

    def _announce_calls(self, event: events.SessionEvent) -> None:
        announced_calls = self._session.announced_calls
        match event_data := event.data:
            case events.AssistantMessageData():
                for request in event_data.tool_requests or ():
                    if tool := self._session.toolset.get(request.name):
                        announced_calls.announce(request.tool_call_id, tool, request.arguments)
            case events.ToolExecutionCompleteData():
                announced_calls.discard(event_data.tool_call_id)

    def check_call(self, call: PreToolUseHookInput, context: object) -> PreToolUseHookOutput | None:
        if self._session.toolset.get(call["toolName"]):
            return None
        if reason := check_edit(self._session.workspace, call["toolName"], call["toolArgs"]):
            return {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return None

    async def on_permission_request(
        self, request: copilot.PermissionRequest, context: object
    ) -> copilot.PermissionRequestResult:
        approval_details = request.to_dict()
        permission_kind = approval_details.pop("kind")
        approval_details.pop(
            "toolCallId", None
        )  # A unique ID would prevent matching an earlier approval.
        if isinstance(request, events.PermissionRequestShell):
            approval_details = {"command": request.full_command_text}
        elif isinstance(request, events.PermissionRequestWrite):
            # The other fields of `request` contain the file's full content.
            diff = hide_outside_diff(self._session.workspace, request.file_name, request.diff)
            visible_fields = (
                "fileName",
                "resolvedPath",
                "requestSandboxBypass",
                "sandboxPathGrant",
            )
            approval_details = {
                name: approval_details[name]
                for name in visible_fields
                if approval_details.get(name)
            } | {"diff": diff}
        decision = await self._session.approve(ApprovalRequest(permission_kind, approval_details))
        if decision.is_approved:
            return PermissionDecisionApproveOnce()
        return PermissionDecisionReject(feedback=decision.reason)

    async def ask_question(
        self, request: copilot.UserInputRequest, context: object
    ) -> copilot.UserInputResponse:
        choices = {choice: choice for choice in request.get("choices") or ()}
        allows_text = request.get("allowFreeform", True) or not choices
        question = Question(request["question"], choices, allows_text=allows_text)
        answers = await self._session.ask([question])
        answer = answers[0][0] if answers else texts.QUESTION_UNANSWERED
        return {"answer": answer, "wasFreeform": answer not in choices}

    async def _call_tool(self, invocation: copilot.ToolInvocation) -> copilot.ToolResult:
        call = ToolCall(invocation.tool_name, invocation.arguments, invocation.tool_call_id)
        result = await self._session.call(call)
        images = [
            copilot.ToolBinaryResult(data=image.base64, mime_type=image.media_type, type="image")
            for image in result.images
        ]
        return copilot.ToolResult(
            text_result_for_llm=result.text,
            result_type="failure" if result.is_error else "success",
            binary_results_for_llm=images or None,
        )


def _create_turn_error(error: events.SessionErrorData) -> TurnError:
    status = error.status_code or {"authentication": 401, "quota": 402}.get(error.error_type)
    if status or error.error_type == "query":
        return provider_error(PROVIDER, status, error.message)
    logger.error("Copilot failed (%s): %s", error.error_type, redact(error.message))
    return TurnError(
        texts.acp_prompt_failed(name="Copilot", code=error.error_type), provider=PROVIDER
    )
