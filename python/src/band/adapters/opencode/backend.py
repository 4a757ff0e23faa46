"""Runs one room's turns on an OpenCode session, and handles its events and requests."""

import asyncio
import json
import logging
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import httpx2

from band.adapters.opencode.permissions import get_action
from band.adapters.opencode.server import Server
from band.adapters.opencode_confinement import is_workspace_read
from band.concurrency import Tasks, wait_for_first
from band.core.types import TurnUsage
from band.engines.approvals.requests import ApprovalRequest, Question
from band.engines.backend.outside_content import is_in_workspace
from band.engines.backend.session import Session
from band.engines.jsonrpc import MAX_LINE_BYTES, Json
from band.engines.provider_errors import provider_error
from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import CODING_AGENTS
from band.protocol.redaction import redact
from band.tools.calls import ToolCall, ToolResult

logger = logging.getLogger(__name__)

PROVIDER = "opencode"
# OpenCode retries a failing provider without an error, for longer than the turn timeout.
MAX_RETRIES = 2

_STATUS_BY_ERROR = {"ProviderAuthError": 401, "ContextOverflowError": 413}


class OpencodeBackend:
    accepts_questions = True

    def __init__(
        self,
        session: Session,
        server: Server,
        session_id: str,
        mcp_server_name: str,
        options: Json,
        agent_rules: list[Json],
    ) -> None:
        self.session_id = session_id
        self.is_alive = True
        self._session = session
        self._server = server
        self._mcp_server_name = mcp_server_name
        self._options = options
        self._agent_rules = agent_rules
        self._tasks = Tasks()
        self._task_by_request_id: dict[str, asyncio.Task[None]] = {}
        self._reset_turn_state()

    @asynccontextmanager
    async def subscribe_events(self) -> AsyncIterator[None]:
        async with self._server.sse("/event", max_event_size=MAX_LINE_BYTES) as event_source:
            event_source.response.raise_for_status()
            events = aiter(event_source)
            await anext(events)  # The first event confirms the subscription.
            self._read_task = self._tasks.spawn(self._read_events(events))
            try:
                yield
            finally:
                await self._tasks.cancel()

    async def run(self, prompt: str) -> None:
        self._reset_turn_state()
        body = self._options | {"parts": [{"type": "text", "text": prompt}]}
        path = f"/session/{self.session_id}/message"
        prompt_task = self._tasks.start(self._server.send_request("POST", path, body))
        await wait_for_first(prompt_task, self._read_task, return_exceptions=True)
        try:
            if not prompt_task.done():
                raise ConnectionError("The OpenCode event stream closed before the turn completed.")
            response = prompt_task.result()
        except httpx2.TransportError:
            self.is_alive = False
            raise
        except httpx2.HTTPStatusError as error:
            status = f"status {error.response.status_code}"
            raise self._failure or _create_request_error(status, error.response.text) from error
        for message_part in response["parts"]:  # The response can arrive before its events.
            self._emit_part(message_part)
        self._message_ids.clear()
        if turn_error := self._failure or _to_turn_error(response["info"].get("error")):
            raise turn_error

    async def interrupt(self) -> None:
        await self._server.send_request("POST", f"/session/{self.session_id}/abort")

    def _reset_turn_state(self) -> None:
        self._message_ids: set[str] = set()
        self._emitted_part_ids: set[str] = set()
        self._call_future_by_id: dict[str, asyncio.Future[ToolCall]] = defaultdict(asyncio.Future)
        self._failure: TurnError | None = None

    async def _read_events(self, events: AsyncIterator[httpx2.ServerSentEvent]) -> None:
        try:
            with suppress(httpx2.TransportError):
                async for event in events:
                    message = json.loads(event.data)
                    if message["properties"].get("sessionID") == self.session_id:
                        self._on_event(message["type"], message["properties"])
        finally:
            self.is_alive = False

    def _on_event(self, event_type: str, event: Json) -> None:
        match event_type, event:
            case "message.updated", {"info": {"role": "assistant"} as info}:
                # A message that is complete in its first event belongs to an interrupted turn.
                if not info.get("summary") and "completed" not in info["time"]:
                    self._message_ids.add(info["id"])
            case "message.part.updated", {"part": part} if part["messageID"] in self._message_ids:
                self._emit_part(part)
            case "todo.updated", {"todos": todos}:
                self._session.stream.set_plan_entries(todos)
            case "session.status", {"status": {"type": "retry"} as retry}:
                if retry["attempt"] > MAX_RETRIES:
                    self._failure = provider_error(PROVIDER, 503, retry["message"])
                    self._tasks.spawn(self.interrupt())
            case "permission.asked" | "question.asked", {"id": id}:
                handler = (
                    self._handle_permission_request
                    if event_type == "permission.asked"
                    else self._ask_questions
                )
                self._task_by_request_id[id] = self._tasks.spawn(handler(event))
                self._task_by_request_id[id].add_done_callback(
                    lambda task: self._task_by_request_id.pop(id)
                )
            case _, {"requestID": id} if id in self._task_by_request_id:
                # OpenCode resolved this request itself: rejecting one request rejects all others.
                self._task_by_request_id[id].cancel()

    def _emit_part(self, part: Json) -> None:
        if part["id"] in self._emitted_part_ids:
            return
        stream = self._session.stream
        match part:
            case {"type": "step-start"}:
                stream.end_text()
            case {"type": "text", "time": {"end": _}}:
                stream.append_text(part["text"])
            case {"type": "step-finish", "tokens": tokens}:
                output, cache_tokens = tokens["output"] + tokens["reasoning"], tokens["cache"]
                stream.add_usage(
                    TurnUsage(tokens["input"], output, cache_tokens["read"], cache_tokens["write"])
                )
            case {"type": "tool"} if not part["tool"].startswith(f"{self._mcp_server_name}_"):
                if not self._emit_call(part):
                    return
            case {"type": "tool"}:
                self._announce_call(part)
                return
            case _:
                return
        self._emitted_part_ids.add(part["id"])

    def _announce_call(self, part: Json) -> None:
        announced_calls, tool_state = self._session.announced_calls, part["state"]
        if tool_state["status"] not in ("pending", "running"):
            announced_calls.discard(part["callID"])
        elif tool := self._session.toolset.get(
            part["tool"].removeprefix(f"{self._mcp_server_name}_")
        ):
            announced_calls.announce(part["callID"], tool, tool_state["input"])

    def _emit_call(self, part: Json) -> bool:
        """Emit the start and result events of the tool call. Return whether it has ended."""
        tool_state, call, stream = (
            part["state"],
            self._call_future_by_id[part["callID"]],
            self._session.stream,
        )
        if tool_state["status"] != "pending" and not call.done():
            call.set_result(ToolCall(part["tool"], tool_state["input"], part["callID"]))
            stream.report_tool_call(call.result())
        if tool_state["status"] in ("pending", "running"):
            return False
        is_error = tool_state["status"] == "error"
        output = tool_state["error" if is_error else "output"]
        stream.report_tool_result(ToolResult.from_value(call.result(), output, is_error=is_error))
        return True

    async def _handle_permission_request(self, request: Json) -> None:
        path, metadata = f"/permission/{request['id']}/reply", request["metadata"]
        approval_details = {"patterns": request["patterns"]} | metadata
        if "tool" in request:  # The request's `patterns` only summarize the tool call.
            call = await asyncio.shield(self._call_future_by_id[request["tool"]["callID"]])
            if self._is_preapproved(request, call):
                self._send_reply(path, {"reply": "once"})
                return
            approval_details = call.argument_map | metadata
            # The diff exposes file content, and the tool arguments already contain the edit.
            paths = _list_paths(metadata)
            if not all(is_in_workspace(self._session.workspace, file_path) for file_path in paths):
                approval_details = call.argument_map | (
                    {"paths": paths} if "files" in metadata else {}
                )
        decision = await self._session.approve(
            ApprovalRequest(request["permission"], approval_details)
        )
        # With `message`, the model receives the rejection and continues the turn.
        rejection_body = {"reply": "reject", "message": decision.reason}
        reply_body = {"reply": "once"} if decision.is_approved else rejection_body
        self._send_reply(path, reply_body)

    def _is_preapproved(self, request: Json, call: ToolCall) -> bool:
        if CODING_AGENTS[PROVIDER].tools.get(call.name) != "workspace":
            return False
        if request["permission"] == "external_directory":
            return True  # OpenCode sends a separate request for the tool permission of this call.
        permission_actions = {
            get_action(self._agent_rules, call.name, pattern) for pattern in request["patterns"]
        }
        workspace = self._session.workspace
        return permission_actions == {"allow"} and is_workspace_read(
            workspace, call.name, call.argument_map
        )

    async def _ask_questions(self, request: Json) -> None:
        questions = [
            Question.from_mapping(
                question,
                allows_multiple=question.get("multiple", False),
                allows_text=question.get("custom", True),
            )
            for question in request["questions"]
        ]
        answers = await self._session.ask(questions) if self.accepts_questions else None
        # Rejecting a question would end the turn with no reply.
        default_answers = [[texts.QUESTION_UNANSWERED]] * len(questions)
        self._send_reply(
            f"/question/{request['id']}/reply", {"answers": answers or default_answers}
        )

    def _send_reply(self, path: str, body: Json) -> None:
        """POST `body` and ignore the status: an interrupt may have cancelled the request."""
        self._tasks.spawn(self._server.post(path, json=body))


def _list_paths(metadata: Json) -> list[str]:
    """Return the file paths in the `metadata` of an edit permission request."""
    file_entries = metadata.get("files") or [{"filePath": metadata.get("filepath", ".")}]
    return [file_entry["filePath"] for file_entry in file_entries]


def _to_turn_error(error: Json | None) -> TurnError | None:
    if error is None:
        return None
    name, message = error["name"], error["data"].get("message", "")
    if name == "APIError" or name in _STATUS_BY_ERROR:
        status = _STATUS_BY_ERROR.get(name) or error["data"].get("statusCode")
        return provider_error(PROVIDER, status, message)
    return _create_request_error(name, message)


def _create_request_error(reason: str, error_text: str) -> TurnError:
    logger.error("OpenCode failed (%s): %s", reason, redact(error_text))
    return TurnError(texts.opencode_failed(reason=reason), provider=PROVIDER)
