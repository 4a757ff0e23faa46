"""Runs one room's turns on a Codex thread, and handles its notifications."""

import asyncio
import logging
import re
from pathlib import Path

from pydantic.alias_generators import to_snake

from band.adapters.codex.config import CodexAdapterConfig
from band.core.types import TurnUsage
from band.engines.backend.outside_content import hide_outside_diff, hide_outside_text
from band.engines.backend.session import Session
from band.engines.jsonrpc import Json, JsonRpcChild, RpcError
from band.engines.provider_errors import provider_error
from band.errors import TurnError
from band.generated import texts
from band.protocol.redaction import redact
from band.tools.calls import ToolCall, ToolResult

logger = logging.getLogger(__name__)

PROVIDER = "codex"

STATUS_OF_ERROR = {
    "unauthorized": 401,
    "usageLimitExceeded": 402,
    "apiKeySpendLimitExceeded": 402,
    "projectSpendLimitExceeded": 402,
    "organizationSpendLimitExceeded": 402,
    "modelNotFound": 404,
    "contextWindowExceeded": 413,
    "rateLimitExceeded": 429,
    "internalServerError": 500,
    "serverOverloaded": 503,
    "flexUnavailable": 503,
}
NATIVE_TOOLS = {
    "commandExecution": ("exec", ("command", "cwd")),
    "fileChange": ("file_edit", ("changes",)),
    "mcpToolCall": ("mcp:{server}/{tool}", ("arguments",)),
    "collabAgentToolCall": ("collab:{tool}", ("prompt",)),
    "webSearch": ("web_search", ("query",)),
    "imageView": ("view_image", ("path",)),
}
"""Maps each item type to its tool name in room events and its argument fields."""

_STATUS_IN_MESSAGE = re.compile(r"\bstatus:? ([45]\d\d)\b")


def get_selected_model(session: Session, config: CodexAdapterConfig) -> str | None:
    """Return the model selected with `/model` in this room, or else `config.model`."""
    model: str | None = (session.room.recall("band_codex_model") or {}).get("band_codex_model")
    return model or config.model


class CodexThread:
    child: JsonRpcChild

    def __init__(self, session: Session, config: CodexAdapterConfig) -> None:
        self.session_id = ""
        self.sandbox_policy: Json | None = None
        self.calls: dict[str, ToolCall] = {}
        """The in-progress calls to Codex's built-in tools, by item ID."""
        self._session = session
        self._config = config
        self._turn_id: asyncio.Future[str] = asyncio.Future()
        self._turn_result: asyncio.Future[Json] = asyncio.Future()
        self._total_usage: Json = {}

    @property
    def is_alive(self) -> bool:
        return self.child.is_alive

    async def run(self, prompt: str) -> None:
        self._turn_id, self._turn_result = asyncio.Future(), asyncio.Future()
        self.calls.clear()
        params = self._config.build_turn_options() | {
            "threadId": self.session_id,
            "model": get_selected_model(self._session, self._config),
            "input": [{"type": "text", "text": prompt}],
        }
        try:
            await self.child.request("turn/start", params)
        except RpcError as error:
            logger.error("Codex rejected the `turn/start` request: %s", redact(str(error)))
            raise TurnError(texts.CODEX_TURN_REJECTED, provider=PROVIDER) from error
        turn = await self.child.wait_for_result(self._turn_result)
        if turn["status"] == "failed":
            raise provider_error(
                PROVIDER, _get_http_status(turn["error"]), turn["error"]["message"]
            )

    async def interrupt(self) -> None:
        turn_id = await self.child.wait_for_result(self._turn_id)
        await self.child.request("turn/interrupt", {"threadId": self.session_id, "turnId": turn_id})

    async def list_models(self) -> list[str]:
        model_ids, cursor = [self._config.model], None
        while True:
            page = await self.child.request("model/list", {"cursor": cursor})
            model_ids += [model["model"] for model in page["data"]]
            if not (cursor := page.get("nextCursor")):
                return list(dict.fromkeys(filter(None, model_ids)))

    def on_notification(self, method: str, params: Json) -> None:
        stream = self._session.stream
        match method:
            case "item/started" if params["item"]["type"] in NATIVE_TOOLS:
                call = _parse_native_call(params["item"], self._session.workspace)
                self.calls[call.id] = call
                stream.report_tool_call(call)
            case "item/completed" if params["item"]["id"] in self.calls:
                call = self.calls.pop(params["item"]["id"])
                stream.report_tool_result(_parse_native_result(call, params["item"]))
            case _ if params.get("threadId") != self.session_id:
                pass  # Sub-agent output is not sent to the room.
            case "turn/started" if not self._turn_id.done():
                self._turn_id.set_result(params["turn"]["id"])
            case "turn/completed" if self._is_current_turn(params["turn"]["id"]):
                self._turn_result.set_result(params["turn"])
            case "item/completed" if self._is_current_turn(params["turnId"]):
                self._emit_item(params["item"])
            case "turn/plan/updated":
                stream.set_plan_entries(map(_to_plan_entry, params["plan"]))
            case "thread/tokenUsage/updated":
                token_usage = params["tokenUsage"]
                # Codex repeats the same usage on resume and with rate limit updates.
                if token_usage["total"] != self._total_usage and self._is_current_turn(
                    params["turnId"]
                ):
                    stream.add_usage(_parse_usage(token_usage["last"]))
                self._total_usage = token_usage["total"]

    def _is_current_turn(self, id: str) -> bool:
        return (
            self._turn_id.done() and self._turn_id.result() == id and not self._turn_result.done()
        )

    def _emit_item(self, item: Json) -> None:
        stream = self._session.stream
        match item["type"]:
            case "agentMessage":
                stream.append_text(f"{item['text']}\n\n")
                if item.get("phase") == "commentary":
                    stream.end_text()
            case "reasoning":
                for thought in item.get("summary") or item.get("content") or ():
                    stream.append_thought(f"{thought}\n")
            case "plan":
                stream.append_thought(f"{item['text']}\n")


def _parse_native_call(thread_item: Json, workspace: Path) -> ToolCall:
    name, argument_fields = NATIVE_TOOLS[thread_item["type"]]
    arguments = {field: thread_item.get(field) for field in argument_fields}
    if thread_item["type"] == "fileChange":
        arguments["changes"] = [
            _hide_outside_content(change, workspace) for change in thread_item["changes"]
        ]
    return ToolCall(name.format_map(thread_item), arguments, thread_item["id"])


def _hide_outside_content(file_change: Json, workspace: Path) -> Json:
    """`diff` is the new content for an add, a unified diff for an update, else the old content."""
    match file_change["kind"]["type"]:
        case "add":
            return file_change
        case "update":
            return file_change | {
                "diff": hide_outside_diff(workspace, file_change["path"], file_change["diff"])
            }
    return file_change | {
        "diff": hide_outside_text(workspace, file_change["path"], file_change["diff"])
    }


def _parse_native_result(call: ToolCall, item: Json) -> ToolResult:
    status = item.get("status", "completed")
    output = item.get("aggregatedOutput") or item.get("result") or item.get("error") or status
    return ToolResult.from_value(call, output, is_error=status != "completed")


def _to_plan_entry(plan_step: Json) -> Json:
    return {"content": plan_step["step"], "status": to_snake(plan_step["status"])}


def _parse_usage(token_counts: Json) -> TurnUsage:
    return TurnUsage(
        token_counts["inputTokens"],
        token_counts["outputTokens"],
        token_counts["cachedInputTokens"],
        token_counts.get("cacheWriteInputTokens", 0),
    )


def _get_http_status(error: Json) -> int | None:
    """Return the provider's HTTP status for `error`, or None if there was no response."""
    error_info = error.get("codexErrorInfo")
    if isinstance(error_info, dict):
        status: int | None = next(iter(error_info.values())).get("httpStatusCode")
        return status
    if error_info in STATUS_OF_ERROR:
        return STATUS_OF_ERROR[error_info]
    if status_match := _STATUS_IN_MESSAGE.search(error["message"]):
        return int(status_match[1])
    return None if error["message"].startswith("stream disconnected") else 400
