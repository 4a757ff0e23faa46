"""Handles requests from the Codex app-server: tool calls, approvals and questions."""

from collections.abc import Mapping

from band.engines.approvals.requests import ApprovalRequest, Decision, Question
from band.engines.backend.session import Session
from band.engines.jsonrpc import METHOD_NOT_FOUND, Json, RpcError
from band.generated import texts
from band.tools.calls import ToolCall


class RequestHandler:
    def __init__(self, session: Session, native_calls: Mapping[str, ToolCall]) -> None:
        self._session = session
        self._native_calls = native_calls

    async def on_request(self, method: str, params: Json) -> Json:
        match method:
            case "item/tool/call":
                return await self._call_tool(params)
            case "item/tool/requestUserInput":
                return await self._ask_questions(params["questions"])
            case "item/commandExecution/requestApproval":
                field_names = ("command", "cwd", "additionalPermissions", "networkApprovalContext")
                tool = "write_stdin" if params.get("kind") == "writeStdin" else "exec"
                return _build_approval_response(
                    await self._approve_tool(tool, _pick_fields(params, *field_names, "reason"))
                )
            case "item/fileChange/requestApproval":
                return await self._approve_change(params)
            case "item/permissions/requestApproval":
                approval_details = _pick_fields(params, "permissions", "reason")
                decision = await self._approve_tool("permissions", approval_details)
                return {"permissions": params["permissions"] if decision.is_approved else {}}
            case "mcpServer/elicitation/request":
                return await self._approve_mcp_call(params)
        raise RpcError(METHOD_NOT_FOUND, f"Method {method} is not supported by this client.")

    async def _call_tool(self, params: Json) -> Json:
        call = ToolCall(params["tool"], params["arguments"], params["callId"])
        result = await self._session.call(call)
        images = [
            {"type": "inputImage", "imageUrl": f"data:{image.media_type};base64,{image.base64}"}
            for image in result.images
        ]
        content = [{"type": "inputText", "text": result.text}, *images]
        return {"success": not result.is_error, "contentItems": content}

    async def _ask_questions(self, raw_questions: list[Json]) -> Json:
        # Do not post `isSecret` questions to the room.
        if any(question.get("isSecret") for question in raw_questions):
            return {"answers": {}}
        questions = [Question.from_mapping(question) for question in raw_questions]
        question_answer_pairs = zip(
            raw_questions, await self._session.ask(questions) or (), strict=False
        )
        return {
            "answers": {
                question["id"]: {"answers": answer} for question, answer in question_answer_pairs
            }
        }

    async def _approve_change(self, params: Json) -> Json:
        """Request approval for a file change, which `params` references only by `itemId`."""
        call = self._native_calls.get(params["itemId"])
        if call is None:
            return {"decision": "decline"}
        approval_details = _pick_fields(params, "reason", "grantRoot")
        for file_number, file_change in enumerate(call.argument_map["changes"], 1):
            change_description = " to ".join(
                filter(None, map(file_change["kind"].get, ("type", "move_path")))
            )
            approval_details[f"file {file_number}"] = file_change["path"]
            approval_details[f"change {file_number}"] = (
                f"{change_description}\n{file_change['diff']}"
            )
        return _build_approval_response(await self._approve_tool(call.name, approval_details))

    async def _approve_mcp_call(self, params: Json) -> Json:
        """Codex requests approval of an MCP call with an empty form. Decline other forms."""
        if params.get("mode") == "form" and not params["requestedSchema"].get("properties"):
            approval_details = _pick_fields(params, "message") | _pick_fields(
                params.get("_meta") or {}, "tool_params"
            )
            if (
                await self._approve_tool(f"mcp:{params['serverName']}", approval_details)
            ).is_approved:
                return {"action": "accept", "content": {}}
        return {"action": "decline"}

    async def _approve_tool(self, tool: str, approval_details: Json) -> Decision:
        return await self.request_approval(ApprovalRequest(tool, approval_details))

    async def request_approval(self, request: ApprovalRequest) -> Decision:
        self._record_event(texts.codex_approval_requested(tool=request.label), "approval_request")
        decision = await self._session.approve(request)
        self._record_event(
            decision.reason,
            "approval_resolution",
            codex_decision=decision.outcome,
            codex_decided_by=decision.approver_id,
        )
        return decision

    def _record_event(self, summary: str, event_type: str, **metadata: object) -> None:
        if activity := self._session.activity:
            activity.turn.report_progress(summary, {"codex_event_type": event_type, **metadata})


def _pick_fields(params: Json, *field_names: str) -> Json:
    return {name: params[name] for name in field_names if params.get(name)}


def _build_approval_response(decision: Decision) -> Json:
    rejection_decision = "cancel" if decision.outcome == "cancelled" else "decline"
    return {"decision": "accept" if decision.is_approved else rejection_decision}
