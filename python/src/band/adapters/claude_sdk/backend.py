"""Runs one room's turns on Claude Code, and handles its messages and permission requests."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any
from uuid import uuid4

import claude_agent_sdk as claude

from band.concurrency import wait_for_first
from band.core.types import TurnUsage
from band.engines.approvals.requests import ApprovalRequest, Question
from band.engines.backend.allowlist import check_version
from band.engines.backend.session import Session
from band.engines.provider_errors import provider_error
from band.errors import TurnError
from band.generated import texts
from band.generated.coding_agents import CodingAgent
from band.generated.tools import MCP_TOOL_PREFIX
from band.tools.calls import ToolCall, ToolResult

NAME = "Claude Code"
PROVIDER = "claude_sdk"


class ClaudeBackend:
    client: claude.ClaudeSDKClient
    read_task: asyncio.Task[None]

    def __init__(self, session: Session, session_id: str, agent: CodingAgent) -> None:
        self.session_id = session_id
        self._session = session
        self._agent = agent
        self._open_calls: dict[str, ToolCall] = {}
        self._prompt_id = ""
        self._result: asyncio.Future[claude.ResultMessage] = asyncio.Future()

    @property
    def is_alive(self) -> bool:
        return not self.read_task.done()

    def check_version(self, server_info: dict[str, Any]) -> None:
        check_version(self._agent, server_info.get("claude_code_version"), provider=PROVIDER)

    async def run(self, prompt: str) -> None:
        self._prompt_id, self._result, self._open_calls = str(uuid4()), asyncio.Future(), {}

        async def generate_messages() -> AsyncIterator[dict[str, Any]]:
            message = {"role": "user", "content": prompt}
            yield {"type": "user", "uuid": self._prompt_id, "message": message}

        await self.client.query(generate_messages())
        await wait_for_first(self._result, self.read_task, return_exceptions=True)
        if not self._result.done():
            if isinstance(error := self.read_task.exception(), TurnError):
                raise error
            raise ConnectionError(
                f"The {NAME} process exited before the turn completed."
            ) from error
        self._finalize_turn(self._result.result())

    async def interrupt(self) -> None:
        await self.client.interrupt()

    async def read_messages(self) -> None:
        """Read messages, also between turns: a finished background task triggers a response."""
        async for message in self.client.receive_messages():
            match message:
                case claude.SystemMessage(subtype="init"):
                    # Older releases report the version only in the `init` message.
                    self.check_version(message.data)
                case claude.ResultMessage() if self._is_current_turn_result(message):
                    self._result.set_result(message)
                case claude.AssistantMessage(error=None) | claude.UserMessage(content=list()):
                    is_assistant = isinstance(message, claude.AssistantMessage)
                    for block in message.content:
                        self._emit_block(
                            block, is_main_agent=is_assistant and not message.parent_tool_use_id
                        )

    async def on_permission_request(
        self, tool: str, arguments: dict[str, Any], context: object
    ) -> claude.PermissionResult:
        if tool.startswith(MCP_TOOL_PREFIX):
            return claude.PermissionResultAllow()
        if tool == "AskUserQuestion":
            return await self._ask_questions(arguments)
        decision = await self._session.approve(ApprovalRequest(tool, arguments))
        if decision.is_approved:
            return claude.PermissionResultAllow()
        return claude.PermissionResultDeny(message=decision.reason)

    async def _ask_questions(self, arguments: dict[str, Any]) -> claude.PermissionResult:
        questions = [
            Question.from_mapping(
                raw_question, allows_multiple=bool(raw_question.get("multiSelect"))
            )
            for raw_question in arguments["questions"]
        ]
        answers = await self._session.ask(questions)
        if answers is None:
            return claude.PermissionResultDeny(message=texts.QUESTION_UNANSWERED)
        answers_by_question = {
            question.text: ", ".join(answer)
            for question, answer in zip(questions, answers, strict=True)
        }
        return claude.PermissionResultAllow(
            updated_input={**arguments, "answers": answers_by_question}
        )

    def _is_current_turn_result(self, result: claude.ResultMessage) -> bool:
        prompt_ids = list(
            filter(None, [*(result.user_message_uuids or ()), result.user_message_uuid])
        )
        is_current_turn = self._prompt_id in prompt_ids or (
            not prompt_ids and result.origin is None
        )
        return is_current_turn and not self._result.done()

    def _emit_block(self, block: object, *, is_main_agent: bool) -> None:
        stream = self._session.stream
        match block:
            case claude.TextBlock(text=text) if is_main_agent:
                stream.append_text(text)
            case claude.ThinkingBlock(thinking=thought):
                stream.append_thought(f"{thought}\n")
            case claude.ToolUseBlock(name=name) if name.startswith(MCP_TOOL_PREFIX):
                stream.end_text()
            case claude.ToolUseBlock():
                self._open_calls[block.id] = ToolCall(block.name, block.input, block.id)
                stream.report_tool_call(self._open_calls[block.id])
            case claude.ToolResultBlock() if call := self._open_calls.pop(block.tool_use_id, None):
                output = block.content or ""
                if not isinstance(output, str):
                    output = "\n".join(
                        content_part.get("text", texts.IMAGE_PLACEHOLDER) for content_part in output
                    )
                stream.report_tool_result(
                    ToolResult.from_value(call, output, is_error=bool(block.is_error))
                )

    def _finalize_turn(self, result: claude.ResultMessage) -> None:
        usage = result.usage or {}
        self._session.stream.add_usage(
            TurnUsage(
                usage.get("input_tokens", 0),
                usage.get("output_tokens", 0),
                usage.get("cache_read_input_tokens", 0),
                usage.get("cache_creation_input_tokens", 0),
            )
        )
        if result.is_error:  # `subtype` can still be "success", e.g. when not logged in.
            reason = result.result or "; ".join(result.errors or [result.subtype])
            if result.api_error_status or reason.startswith("API Error"):
                raise provider_error(PROVIDER, result.api_error_status, reason)
            raise TurnError(texts.backend_failed(name=NAME, reason=reason), provider=PROVIDER)
