"""Adapter for Cursor's CLI over ACP, with its extensions (https://cursor.com/docs/cli/acp)."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar, Literal, Self

from pydantic import PositiveInt, model_validator

from band.adapters.acp_client.adapter import ACPAdapter
from band.adapters.acp_client.backend import ACPBackend
from band.adapters.acp_client.config import ACPClientAdapterConfig, Command
from band.core.adapter_config import Secret
from band.engines.approvals.requests import (
    Answers,
    ApprovalMode,
    ApprovalRequest,
    ApprovalRules,
    Question,
)
from band.engines.jsonrpc import Json
from band.generated import texts
from band.runtime.config import Seconds


class CursorACPAdapterConfig(ACPClientAdapterConfig):
    command: Command = ("agent", "acp")
    api_key: Secret = None
    auth_token: Secret = None
    auth_method: Literal["cursor_login"] | None = None
    plan_mode: ApprovalMode = "manual"
    question_mode: Literal["manual", "auto_first", "auto_cancel"] = "manual"
    decision_timeout_s: Seconds | None = None
    """An alias of `approval_wait_timeout_s`."""
    decision_authorized_senders: frozenset[str] | None = None
    """An alias of `authorized_senders`."""
    max_pending_decisions: PositiveInt = 10
    turn_timeout_s: Seconds | None = 900.0

    @model_validator(mode="after")
    def _check_credentials(self) -> Self:
        if self.api_key and self.auth_token:
            raise ValueError("Set either `api_key` or `auth_token`, not both.")
        return self

    def build_approval_rules(self) -> ApprovalRules:
        timeout_seconds = self.decision_timeout_s or self.approval_wait_timeout_s
        authorized_senders = self.decision_authorized_senders
        return replace(
            super().build_approval_rules(),
            approvers=self.authorized_senders if authorized_senders is None else authorized_senders,
            timeout_seconds=timeout_seconds,
            question_timeout_seconds=timeout_seconds,
            max_pending=self.max_pending_decisions,
        )

    def get_credentials(self) -> Mapping[str, str | None]:
        return {"CURSOR_API_KEY": self.api_key, "CURSOR_AUTH_TOKEN": self.auth_token}


class _CursorBackend(ACPBackend):
    async def on_request(self, method: str, params: Json) -> object:
        match method:
            case "cursor/ask_question":
                return {"outcome": await self._answer_questions(params["questions"])}
            case "cursor/create_plan":
                return {"outcome": await self._request_plan_approval(params["plan"])}
            case "cursor/update_todos":
                self.session.stream.set_plan_entries(params["todos"])
                return {"outcome": {"outcome": "accepted", "todos": params["todos"]}}
        return await super().on_request(method, params)

    def on_notification(self, method: str, params: Json) -> None:
        if method == "cursor/update_todos":
            self.session.stream.set_plan_entries(params["todos"])
        super().on_notification(method, params)

    async def _answer_questions(self, raw_questions: list[Json]) -> Json:
        questions = [
            Question(
                raw_question["prompt"],
                {option["id"]: option["label"] for option in raw_question["options"]},
                allows_multiple=bool(raw_question.get("allowMultiple")),
                allows_text=False,
                id=raw_question["id"],
            )
            for raw_question in raw_questions
        ]
        answers: Answers | None = None
        if self.adapter.config.question_mode == "auto_first":
            answers = [list(question.options)[:1] for question in questions]
        elif self.adapter.config.question_mode == "manual":
            answers = await self.session.ask(questions)
        if answers is None:
            return {"outcome": "cancelled"}
        selections = [
            {"questionId": question.id, "selectedOptionIds": answer}
            for question, answer in zip(questions, answers, strict=True)
        ]
        return {"outcome": "answered", "answers": selections}

    async def _request_plan_approval(self, plan: str) -> Json:
        request = ApprovalRequest(texts.ACP_PLAN_TOOL, plan, mode=self.adapter.config.plan_mode)
        decision = await self.session.approve(request)
        if decision.outcome in ("declined", "timed_out"):
            return {"outcome": "rejected", "reason": decision.reason}
        return {"outcome": "accepted" if decision.is_approved else "cancelled"}


class CursorACPAdapter(ACPAdapter[CursorACPAdapterConfig]):
    """Runs one Cursor CLI process per room. Plans and questions are sent to the room."""

    NAME = "Cursor"
    BACKEND = _CursorBackend
    CONFIG = CursorACPAdapterConfig
    COMMAND_ALIASES: ClassVar[Mapping[str, str]] = {
        "/cursor": "/approvals",
        "/cursor decisions": "/approvals",
        "/cursor select": "/approve",
        "/cursor accept": "/approve",
        "/cursor deny": "/decline",
        "/cursor reject": "/decline",
        "/cursor answer": "/answer",
    }
